// The arithmetic of time that both threads must agree on.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "earful/sound.hpp"

namespace earful::detail {

/// Clip frames in 32.32 fixed point. Negative only in the block in which a scheduled sound starts.
using Cursor = std::int64_t;
inline constexpr Cursor kOneFrame = Cursor{1} << 32;

/// The furthest that any resampler reads on either side of its cursor.
inline constexpr std::int64_t kMaxReach = 456;

/// At least as far as any resampler reads at this step.
constexpr Cursor ring_out(Cursor step) noexcept { return 8 * (step + kOneFrame); }

/// A frame of the audio clock or, with kPending, "so long after this plan, or a later one, is first adopted".
/// A pending moment compares later than every frame, which is what it is until a report says otherwise.
using Moment = std::uint64_t;
inline constexpr Moment kPending = Moment{1} << 63;
inline constexpr Moment kNever = kPending - 1;
inline constexpr Moment kLastFrame = Moment{1} << 62;  // leaves room to add any length

/// The plan's number keeps only its low half, which is enough to compare it with recent ones. `delay` is below 2^31.
constexpr Moment after_adoption(std::uint64_t plan, std::uint32_t delay) noexcept {
    return kPending | Moment{delay} << 32 | std::uint32_t(plan);
}
constexpr std::uint32_t delay_of(Moment pending) noexcept { return std::uint32_t((pending - kPending) >> 32); }

/// A level that runs from `from` to `to`. With no length it changes at once, on `start`.
struct Fade {
    Moment start = 0;
    std::uint32_t length = 0;
    float from = 1;
    float to = 1;
    FadeShape shape = FadeShape::linear;

    friend bool operator==(const Fade&, const Fade&) = default;

    [[nodiscard]] bool over(std::uint64_t frame) const noexcept { return frame >= start && frame - start >= length; }
    [[nodiscard]] float at(std::uint64_t frame) const noexcept {
        if (over(frame)) return to;
        if (frame <= start) return from;
        const auto progress = float(double(frame - start) / length);
        if (shape == FadeShape::linear) return from + (to - from) * progress;
        // The two ends' powers are weighed by sin^2 and cos^2, so any fade and its reverse sum to a constant power.
        constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
        return std::hypot(from * std::sin((1 - progress) * kQuarterTurn), to * std::sin(progress * kQuarterTurn));
    }
};
static_assert(sizeof(Fade) == 24, "every planned track holds two");

/// The last plans that the mixer adopted, oldest first. At most three come between a plan and the scene's hearing of
/// it.
class Adoptions {
public:
    void add(std::uint64_t plan, std::uint64_t frame) noexcept {
        recent_ = {recent_[1], recent_[2], recent_[3], Adoption{plan, frame}};
    }

    [[nodiscard]] Moment resolve(Moment moment) const noexcept {
        if (moment < kPending) return moment;
        for (const Adoption& adoption : recent_) {
            const bool adopted = adoption.plan != 0 && std::int32_t(adoption.plan - moment) >= 0;
            if (adopted) return adoption.frame + delay_of(moment);
        }
        return moment;
    }

    [[nodiscard]] Fade resolve(Fade fade) const noexcept {
        fade.start = resolve(fade.start);
        return fade;
    }

private:
    struct Adoption {
        std::uint64_t plan = 0, frame = 0;  // plans count from 1
    };
    std::array<Adoption, 4> recent_{};
};

struct Extent {
    std::uint32_t frames = 0, loop_start = 0, loop_end = 0;

    [[nodiscard]] Cursor end() const noexcept { return Cursor{frames} << 32; }
    [[nodiscard]] std::uint32_t loop_frames() const noexcept { return loop_end - loop_start; }

    /// Where a frame of the unrolled playback lies in the clip. A one-shot stops at its end.
    [[nodiscard]] std::uint64_t fold(std::uint64_t frame, bool looping) const noexcept {
        if (!looping) return std::min<std::uint64_t>(frame, frames);
        return frame < loop_end ? frame : loop_start + (frame - loop_start) % loop_frames();
    }

    /// Exact for a century of frames: the product is taken in halves, so it needs no 128-bit type.
    [[nodiscard]] Cursor advance(Cursor cursor, Cursor step, std::uint64_t elapsed, bool looping) const noexcept {
        constexpr std::uint64_t kLow = 0xffffffff;
        const std::uint64_t step_low = std::uint64_t(step) & kLow;
        const std::uint64_t fraction = step_low * (elapsed & kLow) + (std::uint64_t(cursor) & kLow);
        const std::uint64_t whole = std::uint64_t(cursor >> 32) + std::uint64_t(step >> 32) * elapsed +
                                    step_low * (elapsed >> 32) + (fraction >> 32);
        return Cursor(fold(whole, looping) << 32 | (fraction & kLow));
    }
};

/// The lengths that follow from the sample rate and the block size.
struct Pace {
    std::uint32_t sample_rate, block_frames;

    /// A glide lasts whole blocks, and at least 5 ms, which is long enough not to click.
    [[nodiscard]] std::uint32_t glide_blocks(double seconds) const noexcept {
        const double blocks = std::clamp(seconds, 0.005, 0.05) * sample_rate / block_frames;
        return std::uint32_t(blocks + 0.999);
    }
    [[nodiscard]] std::uint32_t fade_blocks() const noexcept { return glide_blocks(0); }
    [[nodiscard]] std::uint64_t frames(double seconds) const noexcept {
        return std::uint64_t(std::llround(seconds * sample_rate));
    }
};

/// One block's move toward a target that is `blocks_left` away.
template <class T>
T glide(T value, T target, float blocks_left) noexcept {
    return blocks_left > 1 ? value + (target - value) / T(blocks_left) : target;
}

}  // namespace earful::detail
