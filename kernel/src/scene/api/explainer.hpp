// Answers "why can't I hear it?" for one emitter. It only reads.
#pragma once

#include "scene/planning/filtering.hpp"
#include "scene/streams/streams.hpp"
#include "scene/voices/voice_limiter.hpp"

namespace earful::detail {

struct Explainer {
    /// For a group, that of its loudest layer.
    [[nodiscard]] EmitterInfo info(Row row) const noexcept;
    [[nodiscard]] EmitterSettings settings(Row row) const noexcept;

    [[nodiscard]] EmitterInfo explain(Row row) const noexcept;
    [[nodiscard]] Reason why_virtual(Row row, const EmitterInfo& info) const noexcept;
    /// As the measure kernel has it.
    [[nodiscard]] float loudness(Row row, bool as_if_clear) const noexcept;

    const EmitterPool& pool;
    const SoundTable& sounds;
    const GroupTable& groups;
    const Overrides& overrides;
    const Buses& buses;
    const Variations& variations;
    const Timelines& timelines;
    const Routing& routing;
    const Streams& streams;
    const Perception& perception;
    const Swarms& swarms;
    const Layers& layers;
    const Filtering& filtering;
    const VoiceLimiter& limiter;
};

}  // namespace earful::detail
