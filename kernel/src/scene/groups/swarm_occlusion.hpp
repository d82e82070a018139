// One ray cannot speak for a whole swarm. Each asking draws a point by its share of the energy, and the latest answers
// are averaged in power, so that a wall takes away only what lies behind it.
#pragma once

#include <array>

#include "scene/context.hpp"

namespace earful::detail {

/// How one of a swarm's points gets through to the listeners.
struct SwarmSample {
    /// `straight` is the point's distance.
    static SwarmSample of(const Falloff& falloff, float straight, const OcclusionAnswer& answer) noexcept;

    float power = 1;  // of what it would bring in the clear
    float blocked = 0;
    float bent = 0;  // the share that comes from the apparent position
    Position apparent{};
};

class SwarmOcclusion {
public:
    /// The share of the energy, below 1, at which the next point to ask about lies.
    double next_share() noexcept;
    void start_afresh() noexcept { answered_ = 0; }
    /// Returns the answer for the whole swarm. Of the rays of one asking, the clearest counts.
    OcclusionAnswer add(const SwarmSample& sample, bool same_asking) noexcept;
    /// For a swarm that no provider answers for.
    void set(const SwarmSample& sample) noexcept { mean_ = sample; }
    /// Moves `gain` and `bent` toward the mean's, by at most `step`.
    void seek(const Falloff& falloff, float step) noexcept;

    /// What `blocked` leaves to be done.
    [[nodiscard]] float gain() const noexcept { return gain_; }
    [[nodiscard]] float bent() const noexcept { return bent_; }

private:
    static constexpr std::uint32_t kSamples = 16;

    std::array<SwarmSample, kSamples> samples_{};  // the latest, in a ring
    std::uint64_t drawn_ = 0, answered_ = 0;
    SwarmSample mean_;
    float gain_ = 1, bent_ = 0;
};

}  // namespace earful::detail
