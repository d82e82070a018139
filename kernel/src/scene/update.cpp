#include <stdexcept>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

SceneState::SceneState(const EngineConfig& engine_config, const Format& engine_format, const Kernels& isa_kernels,
                       const SpeakerMap& speaker_map, Handover& link)
    : config(engine_config),
      format(engine_format),
      kernels(isa_kernels),
      speakers(speaker_map),
      handover(link),
      pool(config.memory, config.max_emitters),
      sounds(config.memory),
      buses(config.memory),
      groups(config.memory),
      occlusion(config.memory),
      seats(config.memory, config.max_voices),
      winners(config.memory, config.max_voices),
      instances(config.memory, 0),
      instance_ends(config.memory),
      newcomers(config.memory, config.max_voices),
      pan_columns(config.memory, kPanColumns, format.max_tracks()),
      voices(config.memory, config.max_voices),
      ended(config.memory, config.max_emitters),
      report(&handover.reports.latest()) {
    if (config.backend) report = &backend.emplace(config.memory, format).report;
}

void SceneState::require_idle() const {
    if (updating) throw std::logic_error(kReentry);
}

bool Scene::update(double dt) noexcept {
    SceneState& s = state_;
    if (!s.idle()) return false;
    if (!within(dt, 0, 1e6)) return s.refuse("dt must be from 0 to 1e6 seconds");
    poll_report(s);
    s.updating = true;
    if (s.backend) pass_backend_time(s, *s.backend, dt);

    apply_buses(s);
    end_drained_streams(s);
    end_finished(s, dt);
    sum_swarms(s, dt);
    drive_blends(s, dt);
    measure_pages(s, 0, s.pool.pages());
    choose_voices(s);
    update_occlusion(s, occlusion_, dt);
    seat_winners(s);
    duck_buses(s, dt);
    steer_streams(s);
    write_plan(s, dt);
    if (s.backend) {
        drive_backend(s, *s.backend);
    } else {
        s.handover.plans.publish();
    }
    end_virtual(s);

    ++s.next_plan;
    s.updating = false;
    return true;
}

}  // namespace earful
