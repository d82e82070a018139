// What a sound remembers of its plays: for the order of its instances and the choice of its next clip.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <optional>

#include "earful/sound.hpp"

namespace earful::detail {

/// Orders a sound's instances by their starts. Those that start together take the following numbers.
constexpr std::uint64_t birth_of(std::uint64_t frame) noexcept { return frame >> 4; }

class PlayHistory {
public:
    /// Counts a play, and returns how many came before it.
    std::uint64_t count_play() noexcept { return plays_++; }

    /// Call it before `add_start`.
    std::uint8_t pick_clip(Pick pick, std::size_t clips, std::uint64_t random) noexcept {
        if (clips < 2) return 0;
        std::uint64_t clip = last_start_ ? last_clip_ + 1 : 0;
        if (pick == Pick::random) clip += random % (last_start_ ? clips - 1 : clips);
        last_clip_ = std::uint8_t(pick == Pick::shuffle ? deal(clips, random) : clip % clips);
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
    using ClipSet = std::bitset<limits::kClipsPerSound>;

    std::size_t deal(std::size_t clips, std::uint64_t random) noexcept {
        const ClipSet all = ~ClipSet{} >> (limits::kClipsPerSound - clips);
        ClipSet left = all & ~dealt_;
        if (left.none()) {
            dealt_.reset();
            left = all;
            left[last_clip_] = false;
        }
        std::size_t clip = 0;
        for (std::size_t skip = std::size_t(random % left.count()); !left[clip] || skip-- > 0;) ++clip;
        dealt_[clip] = true;
        return clip;
    }

    std::optional<std::uint64_t> last_start_;
    std::uint64_t latest_start_ = 0, last_birth_ = 0, last_scheduled_birth_ = 0;
    std::uint8_t last_clip_ = 0;
    std::uint64_t plays_ = 0;
    ClipSet dealt_;  // in this round of a shuffle
};

}  // namespace earful::detail
