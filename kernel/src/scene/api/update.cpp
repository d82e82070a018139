#include <cstdio>
#include <cstdlib>

#include "base/checks.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

bool Scene::update(double dt) noexcept {
    SceneState& s = state_;
    if (!s.refusals.idle()) return false;
    if (!within(dt, 0, 1e6)) return s.refusals.bad_value("dt must be from 0 to 1e6 seconds");
    const Clock::Freeze freeze(s.clock);
    s.refusals.set_updating(true);
    Plan& plan = s.plans.draft();
    if (s.backend) s.backend->pass_time(plan, dt);

    s.sounds.refresh_lists();
    s.cooldowns.prune();
    s.snapshots.update(dt);
    s.bus_control.update(dt);
    s.scatters.update(dt);
    s.expiry.update(dt);
    s.streams.stop_drained();
    s.endings.end_finished(dt);
    s.swarms.sum(dt, s.occlusion.seek_seconds());
    s.propagator.before_ranking(dt, s.occlusion.seek_seconds());
    s.layers.drive_all(dt);
    s.perception.measure_all();
    s.limiter.choose();
    s.queries.update(dt);
    s.limiter.assign();
    s.propagator.after_ranking(dt);
    s.ducking.update(dt);
    s.streams.steer();
    s.planner.write(plan, dt);
    s.graph_planner.write(plan, s.plans.draft_slot());
    if (s.backend) {
        s.backend->drive(plan);
    } else {
        s.plans.publish();
    }
    s.endings.end_virtual();

    s.clock.begin_next_plan();
    s.refusals.set_updating(false);
#ifndef NDEBUG
    if (const char* broken = broken_invariant(*this)) {
        std::fprintf(stderr, "earful: this invariant does not hold: %s\n", broken);
        std::abort();
    }
#endif
    return true;
}

SceneState& detail::state_of(Scene& scene) noexcept { return scene.state_; }

const char* detail::broken_invariant(const Scene& scene) noexcept {
    const SceneState& s = scene.state_;
    Validation check;
    s.sounds.validate(check);
    s.buses.validate(check);
    s.pool.validate(check);
    if (check.broken() != nullptr) return check.broken();  // the rest walk the pool
    s.groups.validate(check);
    s.overrides.validate(check);
    s.voices.validate(check);
    s.timelines.validate(check);
    s.occlusion.validate(check);
    return check.broken();
}

}  // namespace earful
