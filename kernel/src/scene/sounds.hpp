// Sounds and blends as the scene keeps them.
#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <string>
#include <vector>

#include "assets/curve_table.hpp"
#include "earful/blend.hpp"
#include "earful/sound.hpp"
#include "handover/plan.hpp"

namespace earful::detail {

/// A layer's inputs: the blend's own parameters, then these.
enum BuiltIn : std::uint8_t { kDistance = limits::kParameters, kSpeed, kBlocked, kIntensity, kInputs };

struct LayerRecord {
    explicit LayerRecord(std::pmr::memory_resource* memory) : gain(memory), pitch(memory), cutoff(memory) {}

    Sound sound;
    std::uint8_t gain_input = 0, pitch_input = 0, cutoff_input = 0;
    CurveTable gain, pitch, cutoff;
    std::optional<Crossfade> fade_in, fade_out;
};

struct BlendParameter {
    Parameter id;
    float rate = 0;  // units a second; infinite for no seek
};

/// A stream that this scene has bound. The deleter gives it back, so that another sound may take it.
struct Unbind {
    std::shared_ptr<Stream> stream;
    void operator()(Ring* ring) const noexcept { ring->unbind(); }
};

struct StreamRecord {
    std::unique_ptr<Ring, Unbind> ring;
    PlannedStream planned;
    Emitter emitter;            // the one playing, if it is not stale
    double backend_cursor = 0;  // in its frames: where a backend has it, which does not wait for the ring
    bool seek_wanted = false;   // to the emitter's cursor
    bool rewound = false;       // the ring holds the stream's beginning, so a play need not wait for its producer
};

struct SoundRecord {
    explicit SoundRecord(std::pmr::memory_resource* memory)
        : clips(memory),
          rolloff_curve(memory),
          occlusion_gain(memory),
          occlusion_cutoff(memory),
          distance_cutoff(memory),
          layers(memory),
          parameters(memory) {}

    [[nodiscard]] bool is_blend() const noexcept { return !layers.empty(); }

    std::uint32_t generation = 0;
    bool live = false;
    std::uint64_t removed_in_plan = 0;

    float pitch = 1, focus = 1, doppler = 1;
    float pitch_variation = 0, gain_variation = 0;  // octaves, and powers of two
    bool loop = false, pan = true, bus_paused = false;
    bool plain = false;  // it is panned, and unfiltered while clear, so most of its voices can be planned the short way
    bool follows_blocked = false;  // a blend with a layer whose gain does
    std::uint64_t cooldown_frames = 0;
    std::optional<std::uint64_t> last_start;
    std::uint64_t latest_start = 0;  // the furthest `at_frame` yet
    std::uint64_t last_birth = 0, last_scheduled_birth = 0;
    std::uint32_t last_variant = 0;

    std::pmr::vector<Clip> clips;
    StreamRecord stream;
    CurveTable rolloff_curve, occlusion_gain, occlusion_cutoff, distance_cutoff;
    std::pmr::vector<LayerRecord> layers;
    std::pmr::vector<BlendParameter> parameters;
};

/// What the voice limiter reads for every page, kept small.
struct SoundRank {
    float gain = 0;
    std::uint16_t bus = 0;
    Steal steal = Steal::quietest;
    bool crowded = false;        // it has more emitters than its limit
    std::uint32_t priority = 0;  // from 1 up
    std::uint32_t limit = 0;
    std::uint32_t incumbents = 0;
    std::uint64_t floor = 0;  // while crowded, the lowest instance key that is within the limit
};

/// Sound 0 has no handle: its rows are those of the blends and swarms that are playing.
inline constexpr std::uint32_t kGroupSound = 0;

struct Sounds {
    explicit Sounds(std::pmr::memory_resource* memory)
        : records(memory),
          falloffs(memory, 1),
          ranks(memory, 1),
          limited(memory),
          ending_when_virtual(memory),
          streams(memory),
          removed(memory),
          free(memory),
          parameter_names(memory) {
        records.emplace_back(memory);
    }

    /// Null for a stale handle.
    [[nodiscard]] SoundRecord* find(Sound sound) noexcept {
        const auto index = std::uint32_t(sound.id);
        const bool alive = index < records.size() && records[index].live && records[index].generation == sound.id >> 32;
        return alive ? &records[index] : nullptr;
    }
    [[nodiscard]] Sound handle(std::uint32_t index) const noexcept {
        return {std::uint64_t{records[index].generation} << 32 | index};
    }

    std::pmr::vector<SoundRecord> records;
    Column<Falloff> falloffs;
    Column<SoundRank> ranks;
    /// Indexes, so that a feature costs nothing for the sounds that do not use it.
    std::pmr::vector<std::uint32_t> limited, ending_when_virtual, streams, removed, free;
    std::pmr::vector<std::pmr::string> parameter_names;  // a Parameter's id is its place here, from 1
};

inline Extent extent_of(const Clip& clip) noexcept {
    const LoopRegion loop = clip.loop_region().value_or(LoopRegion{0, clip.frames()});
    return {clip.frames(), std::uint32_t(loop.start), std::uint32_t(loop.end)};
}

}  // namespace earful::detail
