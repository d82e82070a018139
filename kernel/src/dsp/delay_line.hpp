#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/column.hpp"
#include "simd/effect_kernels.hpp"

namespace earful::detail {

/// A ring that is written and read in chunks, each of which lies side by side in memory. Clearing it takes no longer
/// for a long one: what was not written since then is read from a row of zeros.
class DelayLine {
public:
    static constexpr std::uint32_t kLongestChunk = kReverbChunk;

    /// How many floats one needs.
    static constexpr std::size_t footprint(std::uint32_t longest_delay) noexcept {
        return round_up(longest_delay, kLongestChunk) + std::size_t{2} * kLongestChunk;
    }

    DelayLine() = default;
    /// Borrows zeroed memory.
    DelayLine(float* memory, std::uint32_t longest_delay) noexcept
        : ring_(memory), size_(std::uint32_t(footprint(longest_delay)) - kLongestChunk) {}

    /// Where the next chunk goes. A chunk must not cross a multiple of kLongestChunk.
    [[nodiscard]] float* head() noexcept { return ring_ + head_; }
    /// The ring's start is repeated past its end. This is where the head's chunk is repeated, or else the head.
    [[nodiscard]] float* mirror() noexcept { return head_ < kLongestChunk ? head() + size_ : head(); }
    /// Call it when a chunk has been written to the head alone.
    void seal(std::uint32_t frames) noexcept {
        if (head_ < kLongestChunk) std::memcpy(head() + size_, head(), frames * sizeof(float));
    }

    /// The chunk that starts `delay` frames before the head.
    [[nodiscard]] const float* tap(std::uint32_t delay) const noexcept {
        if (!wrapped_ && delay > head_ + kLongestChunk) return kZeros;
        const std::uint32_t at = head_ - delay;
        return ring_ + std::min(at, at + size_);  // whichever is not below zero, with no branch to mispredict
    }

    void advance(std::uint32_t frames) noexcept {
        head_ += frames;
        const bool wraps = head_ == size_;
        wrapped_ |= wraps;
        head_ *= std::uint32_t(!wraps);
    }

    void clear() noexcept {
        std::fill_n(ring_ + size_ - kLongestChunk, kLongestChunk, 0.0f);
        head_ = 0;
        wrapped_ = false;
    }

private:
    static constexpr float kZeros[kLongestChunk] = {};

    float* ring_ = nullptr;
    std::uint32_t size_ = 0, head_ = 0;
    bool wrapped_ = false;
};

/// The fade from a delay's old tap to its new one, which bends no pitch as a moving tap would. The two gains add to 1,
/// so a loop that it is in cannot gain energy.
class TapFade {
public:
    explicit TapFade(std::uint32_t sample_rate) noexcept
        : length_(std::uint32_t(round_up(sample_rate / 50, DelayLine::kLongestChunk))), done_(length_) {}

    void start() noexcept { done_ = 0; }
    void finish() noexcept { done_ = length_; }
    [[nodiscard]] bool over() const noexcept { return done_ >= length_; }

    /// The new tap's gain over the next frames.
    Ramp advance(std::uint32_t frames) noexcept {
        const float before = share();
        done_ = std::min(length_, done_ + frames);
        return {before, share()};
    }

private:
    [[nodiscard]] float share() const noexcept {
        const float x = float(done_) / float(length_);
        return x * x * (3 - 2 * x);
    }

    std::uint32_t length_, done_;  // about 20 ms
};

inline constexpr Ramp kUnity{1, 1};
inline Ramp operator*(Ramp a, Ramp b) noexcept { return {a.before * b.before, a.after * b.after}; }
inline Ramp complement(Ramp share) noexcept { return {1 - share.before, 1 - share.after}; }

/// The part of a block's ramp that falls in some of its frames.
inline Ramp part_of(Ramp whole, std::uint32_t first, std::uint32_t count, std::uint32_t frames) noexcept {
    if (whole.before == whole.after || count == frames) return whole;
    const float step = (whole.after - whole.before) / float(frames);
    return {whole.before + step * float(first), whole.before + step * float(first + count)};
}

}  // namespace earful::detail
