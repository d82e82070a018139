#include "scene/scene_state.hpp"

namespace earful {

bool Scene::set_headphones(bool on) noexcept {
    if (!state_.refusals.idle()) return false;
    if (on && !state_.context.format.binaural)
        return state_.refusals.bad_value("headphones: the engine was made with neither `headphones` nor `hrtf`");
    state_.headphones.set(on);
    return true;
}

bool Scene::headphones() const noexcept { return state_.headphones.on(); }

}  // namespace earful
