// Offline rendering that also records what some buses put out.
#pragma once

#include <memory>
#include <span>

#include "earful/handles.hpp"

namespace earful {

class Engine;

/// A bus's output after its effects and its own gain, and before its place and the buses above it.
/// If the bus is already playing and has no buffer, its stem starts up to a block late and fades in over 5 ms.
struct Stem {
    Bus bus{};
    std::span<float> interleaved{};  ///< As long as the mix.
};

/// What Engine::run_stems is made of, for a game loop of your own. It must not outlive the engine.
class StemRecorder {
public:
    /// A set-up call of the scene, which gives each bus a buffer for good from the next update on. Throws as
    /// Scene::reserve_buffer does.
    StemRecorder(Engine& engine, std::span<const Bus> buses);
    ~StemRecorder();
    StemRecorder(const StemRecorder&) = delete;
    StemRecorder& operator=(const StemRecorder&) = delete;

    /// Engine::render, with a stem for each bus, delayed like the mix by Engine::latency_frames. It touches the mixer
    /// alone. Also throws std::invalid_argument for a wrong number of stems, or one of a wrong length.
    void render(std::span<float> interleaved, std::span<const std::span<float>> stems);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace earful
