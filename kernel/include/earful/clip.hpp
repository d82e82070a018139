#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>

#include "earful/limits.hpp"

namespace earful {

struct LoopRegion {
    std::uint64_t start = 0;
    std::uint64_t end = 0;  ///< Exclusive.
    friend bool operator==(const LoopRegion&, const LoopRegion&) = default;
};

struct ClipDef {
    std::uint32_t sample_rate = 48'000;
    std::uint32_t channels = 1;               ///< 1 to 8, in WAV order.
    std::optional<LoopRegion> loop_region{};  ///< What a looping sound repeats; none is the whole clip.
    std::uint64_t max_bytes = limits::kClipBytes;
    std::pmr::memory_resource* memory = nullptr;  ///< Null is the default resource. It must outlive the clip.
};

/// Immutable samples. Copies share them, between sounds, engines and threads.
class Clip {
public:
    /// No samples: what a SoundDef holds until it is given a clip.
    Clip() noexcept = default;
    /// Copies the samples. Throws std::invalid_argument if there are none, one is not finite, or `def` does not fit.
    explicit Clip(std::span<const float> interleaved, const ClipDef& def = {});

    explicit operator bool() const noexcept { return samples_ != nullptr; }
    [[nodiscard]] std::uint32_t sample_rate() const noexcept { return sample_rate_; }
    [[nodiscard]] std::uint32_t channels() const noexcept { return channels_; }
    [[nodiscard]] std::uint32_t frames() const noexcept { return frames_; }
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept { return loop_region_; }
    /// One channel's samples; empty if there is no such channel. Channels lie one after another in memory.
    [[nodiscard]] std::span<const float> channel(std::uint32_t index) const noexcept;

private:
    std::shared_ptr<const float> samples_;
    std::uint32_t sample_rate_ = 0, channels_ = 0, frames_ = 0;
    std::optional<LoopRegion> loop_region_;
};

}  // namespace earful
