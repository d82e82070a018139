// Adding and removing sounds and blends.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

std::size_t Scene::release_removed() {
    state_.refusals.require_idle();
    return state_.sounds.release_retired();
}

Sound Scene::add_sound(const SoundDef& def) {
    SceneState& s = state_;
    release_removed();
    const std::uint32_t slots = s.sounds.slots_after_add();
    auto sound = compile_sound(s.context, def, s.buses.find(def.bus));
    if (def.stream) s.streams.reserve(slots);
    s.limiter.reserve(*sound, slots);
    s.pool.reserve_sounds(slots);
    const std::uint32_t index = s.sounds.add(std::move(sound));
    if (def.stream) s.streams.add(index);
    return s.sounds.handle(index);
}

Sound Scene::add_blend(const BlendDef& def) {
    SceneState& s = state_;
    release_removed();
    auto blend = s.blend_compiler.compile(def);
    s.layers.reserve();
    s.pool.reserve_sounds(s.sounds.slots_after_add());
    return s.sounds.handle(s.sounds.add(std::move(blend)));
}

bool Scene::remove_sound(Sound sound) {
    SceneState& s = state_;
    release_removed();
    const std::uint32_t index = s.sounds.find(sound);
    if (index == kNone) return false;
    s.sounds.remove(index);
    s.streams.remove(index);
    const auto stop = [&](Row row) { s.timelines.stop(row); };
    s.pool.for_each_row(index, stop);
    for (const GroupIndex group : s.groups.playing()) {
        if (s.groups[group].sound == sound) s.edits.apply(s.groups.row_of(group), stop);
    }
    return true;
}

bool Scene::contains(Sound sound) const noexcept { return state_.sounds.find(sound) != kNone; }

}  // namespace earful
