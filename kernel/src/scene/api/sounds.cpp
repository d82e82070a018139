// Adding, changing and removing sounds, blends and scatters.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

/// Gives a buffer to each bus that a sound sends to, unless `change` throws.
void with_sends(SceneState& s, const CompiledSound& sound, const std::function<void()>& change) {
    std::vector<std::uint32_t> targets;
    for (const Send& send : sound.sends) {
        targets.push_back(s.buses.find(send.bus));
        if (targets.back() == kNone) reject("sends", "one is to no bus of this scene");
        if (std::ranges::count(targets, targets.back()) > 1)
            reject("sends", "there are two to " + s.buses.quoted_name(targets.back()));
    }
    s.graph.reserve_buffers(targets, "sends", change);
}

}  // namespace

std::size_t Scene::release_removed() {
    state_.refusals.require_idle();
    state_.graph.release();
    return state_.sounds.release_retired();
}

void Scene::reserve_sounds(std::size_t count) {
    state_.refusals.require_idle();
    require_within("count", double(count), 0, limits::kSounds);
    state_.pool.reserve_sounds(std::uint32_t(count + 1));
    state_.sounds.reserve(count + 1);
}

Sound Scene::add_sound(const SoundDef& def) {
    SceneState& s = state_;
    release_removed();
    const auto sound = compile_sound(s.context, def, s.buses.find(def.bus));
    std::uint32_t index = kNone;
    with_sends(s, *sound, [&] { index = s.sound_editor.add(sound); });
    return s.sounds.handle(index);
}

Sound Scene::add_blend(const BlendDef& def) {
    SceneState& s = state_;
    release_removed();
    auto blend = s.blend_compiler.compile(def);
    s.layers.reserve(s.sounds.slots_after_add());
    return s.sounds.handle(s.sound_editor.add(std::move(blend)));
}

Sound Scene::add_scatter(const ScatterDef& def) {
    SceneState& s = state_;
    release_removed();
    return s.sounds.handle(s.sound_editor.add(s.scatters.compile(def)));
}

void Scene::update_sound(Sound sound, const SoundDef& def) {
    SceneState& s = state_;
    release_removed();
    const std::uint32_t index = s.sounds.find(sound);
    if (index == kNone) reject("sound", "not a sound of this scene");
    if (s.sounds[index].is_blend()) reject("sound", "it is a blend, so use update_blend");
    if (s.sounds[index].scatter) reject("sound", "it is a scatter, so use update_scatter");
    const auto compiled = compile_sound(s.context, def, s.buses.find(def.bus), &s.sounds[index]);
    with_sends(s, *compiled, [&] { s.sound_editor.replace(index, compiled); });
    s.scatters.follow_buses();
}

void Scene::update_blend(Sound blend, const BlendDef& def) {
    SceneState& s = state_;
    release_removed();
    const std::uint32_t index = s.sounds.find(blend);
    if (index == kNone || !s.sounds[index].is_blend()) reject("blend", "not a blend of this scene");
    s.blend_editor.replace(index, s.blend_compiler.compile(def));
    s.scatters.follow_buses();
}

void Scene::update_scatter(Sound scatter, const ScatterDef& def) {
    SceneState& s = state_;
    release_removed();
    const std::uint32_t index = s.sounds.find(scatter);
    if (index == kNone || !s.sounds[index].scatter) reject("scatter", "not a scatter of this scene");
    s.sounds.replace(index, s.scatters.compile(def));
}

std::optional<SoundDef> Scene::definition(Sound sound) const {
    const SceneState& s = state_;
    const std::uint32_t index = s.sounds.find(sound);
    if (index == kNone || s.sounds[index].is_blend() || s.sounds[index].scatter) return std::nullopt;
    SoundDef def = s.sounds[index].definition.restore(s.sounds[index].name, s.sounds[index].clips);
    if (def.bus) def.bus = s.buses.handle(s.sounds.ranks()[index].bus);  // the one that was given may have been removed
    for (const Send& send : s.sounds[index].sends) {
        if (s.buses.find(send.bus) != kNone) def.sends.push_back(send);
    }
    return def;
}

std::optional<BlendDef> Scene::blend_definition(Sound blend) const {
    const std::uint32_t index = state_.sounds.find(blend);
    if (index == kNone || !state_.sounds[index].is_blend()) return std::nullopt;
    return state_.sounds[index].blend_definition->restore(state_.sounds[index].name);
}

std::optional<ScatterDef> Scene::scatter_definition(Sound scatter) const {
    const std::uint32_t index = state_.sounds.find(scatter);
    if (index == kNone) return std::nullopt;
    const std::optional<CompiledScatter>& compiled = state_.sounds[index].scatter;
    if (!compiled) return std::nullopt;
    return ScatterDef{compiled->sound, compiled->interval, compiled->radius, std::string(state_.sounds[index].name)};
}

bool Scene::remove_sound(Sound sound) {
    release_removed();
    const std::uint32_t index = state_.sounds.find(sound);
    if (index != kNone) state_.sound_editor.remove(index);
    return index != kNone;
}

bool Scene::contains(Sound sound) const noexcept { return state_.sounds.find(sound) != kNone; }

}  // namespace earful
