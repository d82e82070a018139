// A definition as the game gave it, kept in the engine's memory and not on the ordinary heap.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "earful/blend.hpp"
#include "earful/sound.hpp"

namespace earful::detail {

/// The fields that are kept as they are. All are named here, so that a new one cannot be forgotten.
inline auto plain_fields(SoundDef& def) {
    auto& [clip, clips, stream, gain, pitch, loop, rolloff, priority, max_instances, cone, spread, doppler, bus, pan,
           attenuate, occlusion_gain, occlusion_cutoff_hz, distance_cutoff_hz, steal, when_virtual, cooldown,
           pitch_variation_semitones, gain_variation_db, name, pan_radius, cooldown_radius, max_wait, high_pass_hz,
           sends, send_rolloff, streamed_file, pick, random_start] = def;
    return std::tie(stream, gain, pitch, loop, rolloff, priority, max_instances, cone, spread, doppler, bus, pan,
                    attenuate, steal, when_virtual, cooldown, pitch_variation_semitones, gain_variation_db, pan_radius,
                    cooldown_radius, max_wait, high_pass_hz, send_rolloff, streamed_file, pick, random_start);
}

class StoredDefinition {
public:
    explicit StoredDefinition(std::pmr::memory_resource* memory) : points_(memory) {}

    void store(SoundDef def);
    /// The name and the clips are those that the compiled sound keeps. So are the sends, which it leaves out.
    [[nodiscard]] SoundDef restore(std::string_view name, std::span<const Clip> clips) const;

private:
    template <class... Fields>
    static std::tuple<Fields...> copy_of(std::tuple<Fields&...> fields);

    // A third of the size of a SoundDef, which counts when a game has a sound for every line of its speech.
    std::optional<decltype(copy_of(plain_fields(std::declval<SoundDef&>())))> plain_;
    bool clip_list_ = false;
    std::pmr::vector<std::pmr::vector<Curve::Point>> points_;  // the rolloff's, then the other curves'; empty for none
};

class StoredBlend {
public:
    StoredBlend(std::pmr::memory_resource* memory, const BlendDef& def);

    [[nodiscard]] BlendDef restore(std::string_view name) const;

private:
    BlendDef options_;                                         // with no name and no layers, so it holds no memory
    std::pmr::vector<Layer> layers_;                           // likewise with no names and no curves
    std::pmr::vector<std::pmr::string> names_;                 // three for each layer
    std::pmr::vector<std::pmr::vector<Curve::Point>> points_;  // likewise; empty for no curve
};

}  // namespace earful::detail
