// What every part of a scene may read, and none may change.
#pragma once

#include <cstdint>

#include "assets/speaker_map.hpp"
#include "base/checks.hpp"
#include "earful/engine.hpp"
#include "handover/plan.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

using Row = std::uint32_t;  // below 2^24; it changes when another emitter of the sound is removed
inline constexpr std::uint32_t kNone = 0xffffffff;
inline constexpr float kAudible = 1e-4f;  // -80 dB

inline bool valid(const std::optional<SoundPath>& path) noexcept {
    return !path || (valid(path->apparent_position) && within(path->length, 0, limits::kCoordinate));
}

inline bool valid_high_pass(float hz) noexcept {
    return hz == 0 || within(hz, limits::kMinCutoffHz, limits::kOpenCutoffHz);
}

struct SceneContext {
    const EngineConfig& config;
    const Format& format;
    const Kernels& kernels;
    const SpeakerMap& speakers;
};

/// The first invariant that a part finds broken.
class Validation {
public:
    void expect(bool holds, const char* invariant) noexcept {
        if (!holds && broken_ == nullptr) broken_ = invariant;
    }
    [[nodiscard]] const char* broken() const noexcept { return broken_; }

private:
    const char* broken_ = nullptr;
};

}  // namespace earful::detail
