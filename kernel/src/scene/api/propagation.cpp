#include "base/checks.hpp"
#include "scene/scene_state.hpp"

namespace earful {

void Scene::set_propagation(std::shared_ptr<Propagation> propagation, Bus bus) {
    state_.refusals.require_idle();
    if (state_.buses.find(bus) == detail::kNone) detail::reject("bus", "not a bus of this scene");
    const std::shared_ptr<Propagation> old = state_.propagator.set(std::move(propagation), bus);
    if (old && old != state_.propagator.get()) old->detach(*this);
}

const std::shared_ptr<Propagation>& Scene::propagation() const noexcept { return state_.propagator.get(); }

}  // namespace earful
