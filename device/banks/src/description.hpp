// What a bank says, with names where a scene would have handles.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "earful/scene.hpp"
#include "fields.hpp"

namespace earful::detail::banks {

inline constexpr std::string_view kMaster = "master";

struct EffectEntry {
    /// What no parameter can change. An effect is kept over a reload, with its tail, if this and its side chain stay.
    std::string shape{};
    std::function<std::shared_ptr<Effect>(Bus sidechain)> make{};
    std::shared_ptr<const Effect> model{};  ///< Holds the parameters' values. Null after a mistake.
    Reference sidechain{};
    bool bypass = false;
};

/// What is left out is as the bus was before the bank.
struct BusSettings {
    std::optional<float> gain{};
    std::optional<float> pitch{};
    std::optional<float> cutoff_hz{};
    std::optional<bool> muted{};
    std::optional<bool> metered{};
    std::optional<Position> position{};
    std::optional<float> spread{};
    bool buffered = false;  ///< A scene keeps such a buffer for as long as it has the bus.
};

struct BusEntry {
    std::string name{};
    Place place{};
    Reference parent{};
    BusSettings settings{};
    std::vector<EffectEntry> effects{};
    std::vector<SendEntry> sends{};
};

struct DuckEntry {
    Place place{};
    std::uint64_t digest = 0;
    Reference target{};
    Reference by{};
    DuckDef def{};
};

struct SnapshotValue {
    Place place{};
    std::size_t effect = 0;  ///< Its index on the bus.
    std::string parameter{};
    float value = 0;
};

struct SnapshotBusEntry {
    Reference bus{};
    SnapshotBus def{};
    std::vector<SendEntry> sends{};
    std::vector<SnapshotValue> values{};
};

struct SnapshotEntry {
    std::string name{};
    Place place{};
    std::uint64_t digest = 0;
    std::vector<SnapshotBusEntry> buses{};
};

enum class Storage : std::uint8_t { float32, int16, streamed };

/// A file, decoded or ready to stream. It is the same object for as long as the file sounds the same.
struct Audio {
    std::uint64_t serial = 0;  ///< Unique in the process.
    Clip clip{};
    std::shared_ptr<StreamedFile> streamed{};
};

struct Take {
    std::string path{};
    std::shared_ptr<const Audio> audio{};
};

/// A sound, a blend or a scatter.
struct SoundEntry {
    enum class Kind : std::uint8_t { sound, blend, scatter };

    Kind kind = Kind::sound;
    std::string name{};
    Place place{};
    std::uint64_t digest = 0;  ///< Of its keys, with those that `like` brings.

    // The one of its kind counts. They have no handles and no clips.
    SoundDef sound{};
    BlendDef blend{};
    ScatterDef scatter{};

    Reference bus{};
    std::vector<SendEntry> sends{};
    std::vector<Reference> parts{};  ///< The sound of each layer, or the one that is scattered.
    std::vector<Reference> files{};  ///< As they are typed.
    Storage storage = Storage::int16;
    std::optional<LoopRegion> loop_region{};
    std::vector<Take> takes{};  ///< Filled in when the files are read.
};

struct Description {
    std::vector<BusEntry> buses{};     ///< A parent comes before its children.
    std::vector<SoundEntry> sounds{};  ///< Sounds, then blends, then scatters.
    std::vector<SnapshotEntry> snapshots{};
    std::vector<DuckEntry> ducks{};
};

/// Checks all that can be checked with no files and no scene.
[[nodiscard]] Description describe(const Node& root, Mistakes& mistakes);

// Its parts.
[[nodiscard]] EffectEntry read_effect(const Node& table, Mistakes& mistakes);
[[nodiscard]] BusEntry read_bus(const Node& table, Mistakes& mistakes);
[[nodiscard]] DuckEntry read_duck(const Node& table, Mistakes& mistakes);
[[nodiscard]] SnapshotEntry read_snapshot(const Node& table, Mistakes& mistakes);
/// `complete` is false if `like` failed, so that what it would have brought is not missed.
void read_sound(Fields& fields, bool complete, SoundEntry& entry);
void read_blend(Fields& fields, bool complete, SoundEntry& entry);
void read_scatter(Fields& fields, bool complete, SoundEntry& entry);

}  // namespace earful::detail::banks
