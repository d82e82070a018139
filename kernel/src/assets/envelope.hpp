#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>

#include "earful/clip.hpp"

namespace earful::detail {

/// How a clip dies away, as the frames on which the loudest part still to come falls past each of a ladder of levels.
/// That is as fine in time for a long clip as for a short one, in a fixed 160 bytes.
class Envelope {
public:
    Envelope() noexcept = default;
    Envelope(const Clip& clip, std::pmr::memory_resource* scratch);

    [[nodiscard]] float loudest_from(std::uint64_t frame) const noexcept;
    /// `otherwise` if it never falls again.
    [[nodiscard]] std::uint64_t next_drop(std::uint64_t frame, std::uint64_t otherwise) const noexcept;

    static constexpr std::uint32_t kRungs = 39;

private:
    [[nodiscard]] std::uint32_t rungs_passed(std::uint64_t frame) const noexcept;

    std::array<std::uint32_t, kRungs> drops_{};  // never falling
    std::uint32_t count_ = 0;
};

}  // namespace earful::detail
