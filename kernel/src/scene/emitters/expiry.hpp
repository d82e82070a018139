// Ends the one-shots that have waited too long to begin. It goes by the updates' `dt`, since what holds them up, a
// paused bus or a stalled device, also holds the audio clock.
#pragma once

#include "scene/emitters/timelines.hpp"

namespace earful::detail {

class Expiry {
public:
    Expiry(const EngineConfig& config, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
           const GroupTable& groups, Timelines& timelines);

    /// Set-up. Nothing is allocated until a sound has a `max_wait`.
    void reserve(const CompiledSound& sound);
    void start(Row row) noexcept;
    void update(double dt) noexcept;

private:
    void wait(Row row, double max_wait, double dt) noexcept;

    const EngineConfig& config_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    Timelines& timelines_;
    Column<float> late_;  // in seconds, by slot; minus infinity once it has begun
};

}  // namespace earful::detail
