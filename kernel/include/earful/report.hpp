// What a scene tells the game about itself.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>

#include "earful/handles.hpp"
#include "earful/occlusion.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"

namespace earful {

/// An emitter that is being mixed. A blend has one for each audible layer.
struct Voice {
    Emitter emitter{};
    Sound sound{};
    float gain = 0;               ///< Everything but the pan law.
    float pan = 0;                ///< -1 (left) to 1 (right).
    float pitch = 1;              ///< Doppler included.
    float cutoff_hz = kInfinity;  ///< Infinite when the filter is out of the path.
    float high_pass_hz = 0;       ///< 0 is none.
    /// Toward where it seems to be, in the listener's frame: +X right, +Y up, -Z ahead. Of unit length, or zero if it
    /// has no position or is at the listener.
    Vector direction{};
};

/// What the game has set on an emitter.
struct EmitterSettings {
    Sound sound{};
    std::optional<Position> position{};
    Vector velocity{};
    std::optional<Vector> direction{};  ///< Of unit length, and kept to about 0.005 degrees.
    float gain = 1;                     ///< During a fade, its target.
    float pitch = 1;
    float blocked = 0;  ///< The target; EmitterInfo has the smoothed value.
    std::optional<SoundPath> path{};
    bool relative = false;
    std::uint64_t user_data = 0;
    Bus bus{};  ///< Null is the sound's.
    std::optional<float> pan{};
    std::optional<float> spread{};
    float distance_scale = 1;
    float cutoff_hz = kInfinity;
    float high_pass_hz = 0;
    float trim = 1;
};

/// `virtual_` is "virtual" everywhere but in C++.
enum class State : std::uint8_t { mixed, virtual_, paused, ended };

/// Why an emitter is not heard. "Inaudible" is below -80 dB.
enum class Reason : std::uint8_t {
    none,            ///< It is mixed, has ended, or has not yet been through an update.
    out_of_range,    ///< Distance or its cone makes it inaudible; or it is a swarm with no points in range.
    blocked,         ///< It would have a voice if it were clear.
    instance_limit,  ///< Other instances of its sound have the voices that it may use.
    outranked,       ///< Every voice is taken by something louder or of higher priority.
    muted,           ///< Its bus is muted, or its own, its sound's and its bus's gains make it inaudible.
    paused,          ///< It or one of its buses is paused.
    scheduled,       ///< Its `at_frame` or the end of its `delay` is still to come.
};

/// The answer to "why can't I hear it?". For a blend the gains are those of its loudest layer.
struct EmitterInfo {
    State state = State::ended;
    Reason reason = Reason::none;
    float distance = 0;  ///< To the listener who hears it loudest; along its path, if it has one.
    float blocked = 0;   ///< Smoothed.

    float gain = 0;           ///< The product of the factors below.
    float sound_gain = 0;     ///< With this playback's variation, and a blend's layer gain.
    float emitter_gain = 0;   ///< With its trim; as it is now, part of the way through any fade.
    float bus_gain = 0;       ///< Of its bus and all above it, with mutes and ducking.
    float distance_gain = 0;  ///< For a swarm, its intensity, less what walls take beyond `occlusion_gain`.
    float cone_gain = 0;
    float occlusion_gain = 0;

    float doppler = 1;  ///< The pitch ratio.
    float cutoff_hz = kInfinity;
    /// Where in its clip or file it is. For a stream that cannot seek: the frames played so far.
    double cursor_frames = 0;
    std::uint32_t clip_index = 0;  ///< Which of its sound's clips it plays.
};

struct Stats {
    std::uint32_t emitters = 0;  ///< Alive. A blend or a swarm counts once.
    std::uint32_t voices = 0;    ///< Given by the last update, and not waiting for a scheduled start.
    std::uint32_t virtual_ = 0;  ///< Emitters with no voice, paused ones included.
    std::uint64_t refused = 0;   ///< Per-frame calls and occlusion answers refused since the engine was made.
    std::array<std::uint64_t, 16> refused_by_kind{};  ///< Indexed by Refusal::Kind, with room for more kinds.
};

struct Refusal {
    enum class Kind : std::uint8_t {
        none,
        bad_value,    ///< Not finite, or out of range. Nothing changed.
        no_room,      ///< A pool is full, or a stream is already playing.
        cooldown,     ///< The sound started too recently.
        orientation,  ///< The listener's axes were zero or parallel. Its position and velocity were taken.
        bad_answer,   ///< An occlusion answer was not finite.
        reentry,      ///< A provider or a backend tried to change the scene during an update.
        removed,      ///< The sound or the bus that was given has been removed.
    };

    Kind kind = Kind::none;
    const char* message = "";  ///< Names the argument and the cause. Lives for ever.
};

enum class EndReason : std::uint8_t {
    finished,  ///< It played to its end.
    stopped,   ///< By the game: the emitter itself, or its bus.
    no_voice,  ///< It had none, and its sound says WhenVirtual::end.
    expired,   ///< It waited longer than its sound's `max_wait`.
    removed,   ///< Its sound or its bus was.
    failed,    ///< A backend could not start it, or its stream could not be read.
};

struct Ending {
    Emitter emitter{};
    EndReason why = EndReason::finished;
    std::uint64_t user_data = 0;
};

/// A view of the last update's endings, which the scene keeps as columns.
class EndingList {
public:
    class Iterator;

    EndingList() noexcept = default;
    EndingList(std::span<const Emitter> emitters, const EndReason* reasons, const std::uint64_t* user_data) noexcept
        : emitters_(emitters), reasons_(reasons), user_data_(user_data) {}

    [[nodiscard]] std::size_t size() const noexcept { return emitters_.size(); }
    [[nodiscard]] bool empty() const noexcept { return emitters_.empty(); }
    Ending operator[](std::size_t index) const noexcept {
        return {emitters_[index], reasons_[index], user_data_[index]};
    }
    [[nodiscard]] Iterator begin() const noexcept;
    [[nodiscard]] Iterator end() const noexcept;

private:
    std::span<const Emitter> emitters_;
    const EndReason* reasons_ = nullptr;
    const std::uint64_t* user_data_ = nullptr;
};

class EndingList::Iterator {
public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Ending;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Ending;

    Iterator() noexcept = default;
    Iterator(const EndingList& list, std::size_t index) noexcept : list_(list), index_(index) {}

    Ending operator*() const noexcept { return list_[index_]; }
    Iterator& operator++() noexcept {
        ++index_;
        return *this;
    }
    Iterator operator++(int) noexcept { return {list_, index_++}; }
    friend bool operator==(const Iterator& a, const Iterator& b) noexcept { return a.index_ == b.index_; }

private:
    EndingList list_;
    std::size_t index_ = 0;
};

inline EndingList::Iterator EndingList::begin() const noexcept { return {*this, 0}; }
inline EndingList::Iterator EndingList::end() const noexcept { return {*this, size()}; }

/// Which emitters to list. A null handle lets all through.
struct EmitterFilter {
    Sound sound{};  ///< As it was played: a blend's emitters are the blend's, not its layers'.
    Bus bus{};      ///< This bus or one below it; for a blend, that of any layer.
};

}  // namespace earful
