// Whether the scene is heard on headphones, and the speakers that it then pretends to have.
#pragma once

#include "scene/context.hpp"

namespace earful::detail {

class Headphones {
public:
    explicit Headphones(const EngineConfig& config) : on_(config.headphones) {}

    [[nodiscard]] bool on() const noexcept { return on_; }
    void set(bool on) noexcept { on_ = on; }

    /// Those from which a swarm surrounds the listener. A swarm has a read for each of them on any engine with a head,
    /// so that a switch need not restart it.
    [[nodiscard]] const SpeakerMap& virtual_speakers() const noexcept { return virtual_speakers_; }
    static constexpr std::uint32_t kSwarmReads = 7;

private:
    bool on_;
    SpeakerMap virtual_speakers_{Layout::surround_71};
};

}  // namespace earful::detail
