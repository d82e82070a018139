#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "dsp/metering.hpp"
#include "dsp/output_limiter.hpp"
#include "earful/engine.hpp"
#include "handover/plan.hpp"
#include "mixer/block_mixer.hpp"
#include "mixer/bus_graph.hpp"
#include "mixer/track_pool.hpp"

namespace earful::detail {

/// Works in fixed blocks and keeps the remainder, so that the output does not depend on the host's callback size.
class MixerState {
public:
    MixerState(const EngineConfig& config, const Format& format, const Kernels& kernels, const SpeakerMap& speakers,
               Handover& handover);

    /// Takes a copy of a node's output, as long as the mix.
    struct Tap {
        const BusNode* node;
        float* interleaved;
    };

    /// Offline, it may wait for a stream's producer.
    void render(std::span<float> interleaved, bool offline, std::span<const Tap> taps = {}) noexcept;
    /// The frame of the clock that the next render begins with.
    [[nodiscard]] std::uint64_t next_frame() const noexcept { return clock_ - (pace_.block_frames - delivered_); }
    [[nodiscard]] std::uint32_t latency_frames() const noexcept { return limiter_ ? limiter_->latency() : 0; }

    Metering metering;
    std::atomic<bool> claimed{false};

private:
    void adopt_newest_plan() noexcept;
    void mix_block(bool offline) noexcept;
    void interleave(const Columns<float>& block, std::uint32_t frames, float* out) const noexcept;
    void report() noexcept;

    const Pace pace_;
    const std::uint32_t channels_;
    Handover& handover_;
    TrackPool pool_;
    BlockMixer block_mixer_;
    BusGraph graph_;
    std::optional<OutputLimiter> limiter_;

    std::uint64_t clock_;
    std::uint32_t delivered_;  // frames of the graph's output
    float glide_blocks_left_ = 0;
    std::uint64_t settled_plan_ = 0;
    Adoptions adoptions_;
};

}  // namespace earful::detail
