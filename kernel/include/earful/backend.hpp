// Lets the scene drive another engine's mixer, or none.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "earful/clip.hpp"
#include "earful/report.hpp"

namespace earful {

struct VoiceStart {
    const Clip* clip = nullptr;  ///< Null for a stream. Valid during the call; copy the Clip to keep it.
    double offset_frames = 0;    ///< Where in the clip to begin.
    bool loop = false;
};

/// Called inside Scene::update, on the game thread, stops first. With a backend, time passes by the `dt` of each
/// update, and Mixer::render gives silence. Voice ids are never reused, and every voice that started gets one stop.
///
/// A seek, a resume or a return from virtual is a new `start`, with an offset. A scheduled start comes at the first
/// update after its frame: a one-shot from its beginning, and a loop where it would be.
class Backend {
public:
    virtual ~Backend() = default;

    /// Returns 0, or an error code of the backend's own. Then the emitter, or that layer of a blend, ends, and
    /// Scene::backend_failures lists it. For a stream there is no clip: play the sound's source by your own means.
    virtual int start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept = 0;
    /// When gain, pan, direction, pitch or cutoff has changed.
    virtual void update(std::uint64_t id, const Voice& voice) noexcept = 0;
    virtual void stop(std::uint64_t id) noexcept = 0;
};

struct BackendFailure {
    Emitter emitter{};
    Sound sound{};
    int code = 0;
};

/// Makes no sound and records every call: for game tests, headless servers and "sound off".
class SilentBackend final : public Backend {
public:
    struct Call {
        enum class Kind : std::uint8_t { start, update, stop };
        Kind kind = Kind::start;
        std::uint64_t id = 0;
        Voice voice{};             ///< Not for a stop.
        double offset_frames = 0;  ///< For a start.
        bool loop = false;         ///< For a start.
    };

    /// Keeps up to `capacity` calls until `clear`, and only counts the rest, so that a server's memory stays flat.
    explicit SilentBackend(std::size_t capacity = 65'536, std::pmr::memory_resource* memory = nullptr);

    [[nodiscard]] std::span<const Call> calls() const noexcept { return calls_; }
    [[nodiscard]] std::uint64_t dropped() const noexcept { return dropped_; }
    void clear() noexcept;

    int start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept override;
    void update(std::uint64_t id, const Voice& voice) noexcept override;
    void stop(std::uint64_t id) noexcept override;

private:
    void record(const Call& call) noexcept;

    std::size_t capacity_;
    std::pmr::vector<Call> calls_;
    std::uint64_t dropped_ = 0;
};

}  // namespace earful
