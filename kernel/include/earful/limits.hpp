// The bounds of what earful accepts. Past them comes a quick refusal that names the argument.
#pragma once

#include <cstddef>
#include <cstdint>

namespace earful::limits {

inline constexpr std::uint32_t kEmitters = 4'194'304;
inline constexpr std::uint32_t kVoices = 16'384;
inline constexpr std::uint32_t kSounds = 65'535;
inline constexpr std::uint32_t kBuses = 4'096;
inline constexpr std::uint32_t kBusBuffers = 256;          // buses that carry audio
inline constexpr std::uint32_t kBusEffects = 8;            // on one bus
inline constexpr std::uint32_t kBusSends = 8;              // from one bus
inline constexpr std::uint32_t kVoiceSends = 4;            // of a sound and its emitter together
inline constexpr std::uint32_t kSendingEmitters = 65'535;  // with sends of their own, at once
inline constexpr std::uint32_t kSnapshots = 1'024;
inline constexpr std::uint32_t kDucks = 262'144;
inline constexpr std::uint32_t kParameterNames = 1'048'576;  // in a scene, over its whole life
inline constexpr std::uint32_t kNameBytes = 1'024;           // of a sound or a blend
inline constexpr std::uint32_t kCooldownStarts = 4'096;      // remembered at once, besides each sound's latest
inline constexpr std::uint32_t kStreams = 4'096;
inline constexpr std::uint32_t kBlends = 65'535;   // blends and swarms playing at once
inline constexpr std::uint32_t kScatters = 1'024;  // playing at once
inline constexpr std::uint32_t kListeners = 8;
inline constexpr std::uint32_t kChannels = 8;
inline constexpr std::uint32_t kClipsPerSound = 256;
inline constexpr std::uint32_t kLayers = 16;
inline constexpr std::uint32_t kParameters = 16;  // named in one blend
inline constexpr std::uint32_t kCurvePoints = 256;
inline constexpr std::uint32_t kSwarmPoints = 16'777'216;
inline constexpr std::uint32_t kOcclusionBudget = 65'536;

inline constexpr std::uint32_t kMinEngineRate = 8'000;
inline constexpr std::uint32_t kMaxEngineRate = 192'000;
inline constexpr std::uint32_t kMinClipRate = 1'000;
inline constexpr std::uint32_t kMaxClipRate = 384'000;
inline constexpr std::uint64_t kClipBytes = std::uint64_t{2} << 30;  // a default, which the caller may raise
inline constexpr std::uint32_t kClipFrames = 2'000'000'000;          // cursors are signed 32.32 fixed point
inline constexpr std::uint32_t kHrtfDirections = 32'768;
inline constexpr std::uint32_t kHrtfFrames = 8'192;  // of a response, and of its delay
inline constexpr std::uint64_t kSofaBytes = std::uint64_t{512} << 20;

inline constexpr float kMinPitch = 1.0f / 16;
inline constexpr float kMaxPitch = 16;
inline constexpr double kMaxStep = 64;  // clip frames an output frame: pitch x Doppler x rate ratio is clamped to it
inline constexpr int kMinPriority = -32'768;
inline constexpr int kMaxPriority = 32'767;
inline constexpr float kMinCutoffHz = 10;
inline constexpr float kOpenCutoffHz = 20'000;  // from here up the low-pass is out of the path
inline constexpr float kMinDistanceScale = 1e-3f;
inline constexpr float kMaxDistanceScale = 1e3f;
inline constexpr double kFadeSeconds = 3'600;

// These keep every product and sum finite in float.
inline constexpr float kGain = 1e4f;
inline constexpr float kSample = 1e6f;
inline constexpr float kWeight = 1e9f;       // of a swarm's point
inline constexpr double kCoordinate = 1e15;  // also bounds velocities, distances and parameters

}  // namespace earful::limits
