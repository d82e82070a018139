// What the audio thread remembers of the parts of a bus graph. The scene allocates these, and graphs borrow them, so
// rebuilding a graph changes nothing that is heard.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/column.hpp"
#include "dsp/effect_runner.hpp"
#include "handover/ear_tails.hpp"
#include "handover/time.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// A value that runs straight to its target, and does not start again while the target stays the same.
struct Glide {
    float before = 0, after = 0;  // at the two ends of the block
    float target = 0, blocks_left = 0;

    void jump(float to) noexcept { *this = {to, to, to, 0}; }
    void step(float to, float blocks) noexcept {
        if (to != target) blocks_left = blocks;
        target = to;
        before = after;
        after = glide(after, target, blocks_left);
        blocks_left = std::max(blocks_left - 1, 0.0f);
    }
    [[nodiscard]] bool stays_at(float value) const noexcept { return before == value && after == value; }
};

/// A bus's buffer. Rows that are not sounding hold zeros.
struct BusNode {
    BusNode(std::pmr::memory_resource* memory, std::uint32_t channels, std::uint32_t frames)
        : rows(memory, channels, frames), sent(memory, channels + 1, frames), stem_backlog(memory) {}

    Columns<float> rows;  // by channel
    bool sounding = false, was_sounding = false;
    Glide fader;

    /// What is sent to it: a row for each channel, and then one for mono tracks.
    Columns<float> sent;
    bool sent_channels = false, sent_mono = false;
    /// Mono tracks that wait for a pass of the mix kernel.
    std::array<MixInput, kLanes> waiting{};
    std::uint32_t waiting_count = 0;
    BusNode* next_waiting = nullptr;
    bool listed = false;  // on that list

    /// The low-pass on what is sent to it.
    struct Filter {
        Glide octaves;
        std::array<float, kMixWidth> band{}, low{};
        bool ringing = false;
    } filter;

    /// Its output as it is heard from a place.
    struct Placing {
        Glide wide{1, 1, 1, 0};
        std::array<Glide, kMixWidth> speakers{};
        std::array<Glide, 4> ears{};               // as a track's kEarColumns
        float channel_energy = 0, sum_energy = 0;  // smoothed
        float downmix = 1;                         // the gain of the channels' sum
    } placing;

    EarTails ear_tails;

    /// Its part of TrackRoutes' order.
    std::uint32_t first_track = 0, track_count = 0;

    /// The last frames of its stem, which the output limiter's latency holds back, and the frame that follows them.
    Column<float> stem_backlog;
    std::uint64_t stem_frame = 0;
};

/// An effect in an engine.
struct InsertedEffect {
    InsertedEffect(std::shared_ptr<Effect> effect, const EffectFormat& format) : runner(std::move(effect), format) {}

    EffectRunner runner;
    bool started = false;
};

}  // namespace earful::detail
