// Everything that a scene holds. The stages that work on it are declared in stages.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <memory_resource>
#include <string>
#include <vector>

#include "assets/speaker_map.hpp"
#include "earful/engine.hpp"
#include "handover/plan.hpp"
#include "scene/emitter_pool.hpp"
#include "scene/shortlist.hpp"
#include "scene/sounds.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

inline constexpr float kAudible = 1e-4f;  // -80 dB

struct Listeners {
    std::array<std::optional<Listener>, limits::kListeners> by_index{Listener{}};
    // Those present, in a row.
    std::array<ListenerPose, limits::kListeners> ears{ListenerPose{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};
    std::array<Vector, limits::kListeners> velocities{};
    std::uint32_t count = 1;
    bool moving = false;
};

struct BusSettings {
    std::uint32_t parent = 0;  // always an earlier bus, so one pass in order works down the tree
    float gain = 1, cutoff_hz = kInfinity, duck_gain = 1;
    bool muted = false, paused = false, voiced = false;
};

/// With those of the buses above.
struct BusEffect {
    float gain = 1;
    float closed = 0;  // the cutoff, in octaves below open; likewise wherever the word is used
    bool paused = false;
};

struct Duck {
    std::uint32_t target, by;
    float depth_db;
    double attack, release;
    double amount = 0;  // 0 to 1
};

struct Buses {
    explicit Buses(std::pmr::memory_resource* memory)
        : names(1, "master", memory), settings(1, memory), effects(1, memory), ducks(memory) {}

    std::pmr::vector<std::pmr::string> names;
    std::pmr::vector<BusSettings> settings;
    std::pmr::vector<BusEffect> effects;
    std::pmr::vector<Duck> ducks;
    bool changed = false, pause_changed = false;
};

/// A playing blend or swarm: a row that the game's handle names, and a hidden row for each layer.
struct Group {
    Sound sound;
    std::uint32_t slot = 0, swarm = kNone, place = 0;  // place in Groups::playing
    std::uint32_t layers = 0, sounding = 0;
    std::uint32_t clip_rate = 0;                               // of its first layer, in whose frames a seek is counted
    std::array<std::uint32_t, limits::kLayers> layer_slots{};  // kNone once ended
    std::array<float, limits::kLayers> gains{}, closed{};
    std::array<float, kInputs> inputs{};
    std::array<float, limits::kParameters> targets{};
    std::uint64_t voiced_plan = 0;  // the last in which a layer had a voice
    std::uint32_t listed_round = 0;
    std::uint16_t draw = 0;       // its layers vary together, and so stay in step
    bool hushed_by_path = false;  // a layer would be louder with no path
    bool heard_yet = false;       // it has been through an update, so its parameters seek

    [[nodiscard]] std::size_t layer_of(std::uint32_t layer_slot) const noexcept {
        return std::size_t(std::find(layer_slots.begin(), layer_slots.end(), layer_slot) - layer_slots.begin());
    }
};

/// How one of a swarm's points gets through to the listeners.
struct SwarmSample {
    float power = 1;  // of what it would bring in the clear
    float blocked = 0;
    float bent = 0;  // the share that comes from the apparent position
    Position apparent{};
};

struct SwarmOcclusion {
    static constexpr std::uint32_t kSamples = 16;

    std::array<SwarmSample, kSamples> samples{};  // the latest, in a ring
    std::uint64_t drawn = 0, answered = 0;
    SwarmSample mean;
    float gain = 1, bent = 0;  // these seek the mean's; the gain is what `blocked` leaves to be done
};

struct Swarm {
    explicit Swarm(std::pmr::memory_resource* memory) : x(memory), y(memory), z(memory), weight(memory) {}

    Column<float> x, y, z, weight;
    struct State {
        bool in_use = false, enveloping = false;
        std::uint32_t capacity = 0;
        float saturation = 1;
        Position origin{};  // of the points, and near them, so that floats are enough
        SwarmInfo info{};
        float last_intensity = 0;              // when it last had points in range
        float decorrelation = 0;               // 0 for one read of the loop, 1 for a read for each speaker
        std::array<float, kChannels> gains{};  // by place; their powers sum to 1
        float pan = 0;
        double energy = 0;
        SwarmOcclusion occlusion{};
    } state;
};

struct Groups {
    explicit Groups(std::pmr::memory_resource* memory) : all(memory), playing(memory), free(memory), swarms(memory) {}

    Column<Group> all;  // allocated with the first blend or swarm
    List<std::uint16_t> playing, free;
    std::pmr::vector<Swarm> swarms;  // an ended swarm's memory waits for the next, since `update` never frees
    std::uint32_t layer_rows = 0;
};

/// An emitter's hold on a voice.
struct Seat {
    std::uint64_t serial = 0;  // of its first track; 0 asks for a new one, and so a crossfade
    Row row = kNone;           // kNone once the emitter has ended
    std::uint32_t sound = 0;
    Emitter emitter;
    Source source;
    double rate_ratio = 1;
    std::uint32_t tracks = 1;
    std::uint64_t first_plan = 0;
    bool under_way = false;  // the mixer is known to be playing it, so plans need not say how it starts
    bool kept = false;

    // As last planned.
    std::uint32_t first_track = 0;
    float gain = 0, pitch = 1, closed = 0;
};

struct OcclusionState {
    explicit OcclusionState(std::pmr::memory_resource* memory)
        : shortlist(memory, 8), queries(memory, std::size_t{8} * limits::kListeners) {}

    Occlusion::Provider provider;
    Occlusion::BatchProvider batch_provider;
    std::uint32_t budget = 8;
    double seek_seconds = 0.25;
    std::uint64_t rays = 0;
    std::uint32_t ticket = 0, stale_ticket = 0;  // the current one, and the last from before a reset
    std::uint32_t round = 0;                     // counts shortlists
    bool in_use = false;                         // some page may be occluded
    bool asking = false;                         // so an answer can still change this update
    bool snapped = false;                        // an answer has changed the ranking
    Shortlist shortlist;
    List<OcclusionQuery> queries;
};

/// A voice as a backend has it.
struct BackendVoice {
    std::uint64_t serial = 0, id = 0;  // the id is 0 until it has been started
    Voice voice;
    Extent extent;
    Cursor cursor = 0, step = 0;
    bool looping = false;
};

struct BackendState {
    BackendState(std::pmr::memory_resource* memory, const Format& format)
        : report(memory, format),
          voices(memory, format.max_voices),
          failures(memory, format.max_voices),
          stream_clock(format.start_frame) {}

    Report report;  // written in the mixer's stead
    List<BackendVoice> voices;
    List<BackendFailure> failures;
    std::uint64_t last_id = 0, stream_clock;
    double spare_frames = 0;
};

struct SceneState {
    SceneState(const EngineConfig& engine_config, const Format& engine_format, const Kernels& isa_kernels,
               const SpeakerMap& speaker_map, Handover& link);

    /// Counts the refusal, and returns false.
    bool refuse(Refusal::Kind kind, const char* message) noexcept {
        ++refused, last_refusal = {kind, message};
        return false;
    }
    bool refuse(const char* message) noexcept { return refuse(Refusal::Kind::bad_value, message); }
    /// False, and refused, inside a provider or a backend.
    bool idle() noexcept { return !updating || refuse(Refusal::Kind::reentry, kReentry); }
    void require_idle() const;
    /// The row of an emitter that may be changed now, or kNone.
    Row editable(Emitter emitter) noexcept { return idle() ? pool.find(emitter) : kNone; }

    [[nodiscard]] std::uint64_t now() const noexcept { return report->clock; }
    /// When what is decided now takes effect.
    [[nodiscard]] Moment next_adoption() const noexcept { return kPending | next_plan; }
    /// Its `at_frame` is still to come.
    [[nodiscard]] bool scheduled(Row row) const noexcept {
        return pool.anchor[row] > now() && pool.anchor[row] < kPending;
    }
    [[nodiscard]] float mix_gain(std::uint32_t sound) const noexcept {
        return sounds.ranks[sound].gain * buses.effects[sounds.ranks[sound].bus].gain;
    }
    /// For a group's row or a layer.
    [[nodiscard]] Group& group_of(Row row) noexcept { return groups.all[pool.tag[row]]; }
    [[nodiscard]] const Group& group_of(Row row) const noexcept { return groups.all[pool.tag[row]]; }
    /// The row that the game's handle names: a layer's group, and otherwise the row itself.
    [[nodiscard]] Row owner(Row row) const noexcept {
        return pool.has(row, kLayer) ? pool.row_of(group_of(row).slot) : row;
    }
    /// Calls visit(row, layer) for the layers of a group that have not ended.
    template <class Visit>
    void for_each_layer(const Group& group, Visit visit) const {
        for (std::uint32_t layer = 0; layer < group.layers; ++layer) {
            if (group.layer_slots[layer] != kNone) visit(pool.row_of(group.layer_slots[layer]), layer);
        }
    }
    /// The row, and its layers if it has any.
    template <class Visit>
    void for_each_part(Row row, Visit visit) const {
        visit(row);
        if (pool.has(row, kGroup)) for_each_layer(group_of(row), [&](Row part, std::uint32_t) { visit(part); });
    }

    static constexpr const char* kReentry = "the scene cannot be changed from inside its own update";

    const EngineConfig& config;
    const Format& format;
    const Kernels& kernels;
    const SpeakerMap& speakers;
    Handover& handover;

    EmitterPool pool;
    Sounds sounds;
    Listeners listeners;
    Buses buses;
    Groups groups;
    OcclusionState occlusion;
    std::optional<BackendState> backend;

    List<Seat> seats;  // by serial
    Shortlist winners, instances;
    List<std::uint64_t> instance_ends;
    List<Row> newcomers;
    Columns<float> pan_columns;
    List<Voice> voices;
    List<Emitter> ended;

    const Report* report;
    std::uint64_t next_plan = 1, last_serial = 0;
    std::uint64_t ranked_at = 0;  // the last choice of voices, as a birth
    std::uint32_t voiced_emitters = 0;
    std::uint16_t draws = 0;  // counts plays, and wraps
    std::uint64_t refused = 0;
    Refusal last_refusal;
    bool updating = false;
};

}  // namespace earful::detail
