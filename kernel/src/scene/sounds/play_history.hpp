// What a sound remembers of its plays: for the order of its instances and the choice of its next clip.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace earful::detail {

/// Orders a sound's instances by their starts. Those that start together take the following numbers.
constexpr std::uint64_t birth_of(std::uint64_t frame) noexcept { return frame >> 4; }

class PlayHistory {
public:
    /// Never the same twice running. Call it before `add_start`.
    std::uint8_t pick_clip(std::size_t clips, std::uint64_t random) noexcept {
        if (clips < 2) return 0;
        last_clip_ = std::uint8_t(last_start_ ? (last_clip_ + 1 + random % (clips - 1)) % clips : random % clips);
        return last_clip_;
    }

    /// Returns the new instance's birth.
    std::uint32_t add_start(std::uint64_t frame, std::uint64_t now) noexcept {
        if (frame <= now) {
            last_birth_ = std::max(last_birth_ + 1, birth_of(now));
        } else {
            last_scheduled_birth_ = last_start_ == frame ? last_scheduled_birth_ + 1 : birth_of(frame);
        }
        last_start_ = frame;
        expect_start(frame);
        return std::uint32_t(frame <= now ? last_birth_ : last_scheduled_birth_);
    }

    void expect_start(std::uint64_t frame) noexcept { latest_start_ = std::max(latest_start_, frame); }
    /// No instance is scheduled for after this frame.
    [[nodiscard]] std::uint64_t latest_start() const noexcept { return latest_start_; }

private:
    std::optional<std::uint64_t> last_start_;
    std::uint64_t latest_start_ = 0, last_birth_ = 0, last_scheduled_birth_ = 0;
    std::uint8_t last_clip_ = 0;
};

}  // namespace earful::detail
