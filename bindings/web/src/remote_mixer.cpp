#include "remote_mixer.hpp"

#include <chrono>
#include <cstring>

#include "scene/scene_state.hpp"
#include "value.hpp"

namespace earful::web {

RemoteMixer::RemoteMixer(Engine& engine)
    : summary{.clock = engine.config().start_frame, .adoptions = {}, .meters = {}},
      cursors(engine.config().max_voices),
      bus_readings(limits::kBusBuffers),
      reductions(std::size_t{limits::kBusBuffers} * limits::kBusEffects),
      mixer_(engine.mixer()),
      plans_(detail::state_of(engine.scene()).plans),
      reports_(detail::state_of(engine.scene()).reports),
      channels_(engine.channels()) {}

/// A plan's arrays may lie where those of the plan in use do. So it is unpacked only when the mixer has no fade left
/// to finish, and will adopt it before it reads either.
void RemoteMixer::publish_waiting_plan() noexcept {
    reports_.refresh();
    if (waiting_ == nullptr || reports_.latest().settled_plan != published_) return;
    void* plan = &plans_.draft();
    for (Patch patch{};; waiting_ += patch.size) {
        std::memcpy(&patch, waiting_, sizeof patch);
        waiting_ += sizeof patch;
        if (patch.size == 0) break;
        void* const to = plan != nullptr ? std::exchange(plan, nullptr) : const_cast<std::byte*>(patch.address);
        std::memcpy(to, waiting_, patch.size);
    }
    waiting_ = nullptr;
    published_ = plans_.draft().number;
    plans_.publish();
}

const float* RemoteMixer::render(std::size_t frames) noexcept {
    publish_waiting_plan();
    mixer_.render({output_.data(), frames * channels_});
    return output_.data();
}

void RemoteMixer::read_graph(const detail::PlannedGraph& graph) noexcept {
    summary.bus_readings = 0;
    summary.reductions = 0;
    for (const detail::GraphNode& node : graph.nodes) {
        if (node.meter != nullptr && summary.bus_readings < bus_readings.size()) {
            bus_readings[summary.bus_readings++] = {node.meter, node.meter->read()};
        }
        for (const detail::GraphEffect& insert : std::span(graph.effects + node.first_effect, node.effect_count)) {
            const auto* const compressor = dynamic_cast<const Compressor*>(insert.effect->runner.effect().get());
            if (compressor == nullptr || summary.reductions == reductions.size()) continue;
            reductions[summary.reductions++] = {compressor, compressor->reduction_db()};
        }
    }
}

const std::array<Bytes, 4>& RemoteMixer::write_report() noexcept {
    reports_.refresh();
    const auto& [clock, settled_plan, adoptions, track_cursors] = reports_.latest();
    summary.clock = clock;
    summary.settled_plan = settled_plan;
    summary.adoptions = adoptions;
    summary.meters = mixer_.read_meters();
    summary.cursors = track_cursors.size();
    std::ranges::copy(track_cursors, cursors.begin());
    read_graph(plans_.latest().graph);
    report_ranges_ = {std::as_bytes(std::span(&summary, 1)), std::as_bytes(std::span(cursors.data(), summary.cursors)),
                      std::as_bytes(std::span(bus_readings.data(), summary.bus_readings)),
                      std::as_bytes(std::span(reductions.data(), summary.reductions))};
    return report_ranges_;
}

EARFUL_EXPORT(mixer_receive) void mixer_receive(RemoteMixer* mixer, const std::byte* plan) { mixer->receive(plan); }
EARFUL_EXPORT(mixer_render) const float* mixer_render(RemoteMixer* mixer, std::size_t frames) {
    return mixer->render(frames);
}
EARFUL_EXPORT(mixer_report) const Bytes* mixer_report(RemoteMixer* mixer) { return mixer->write_report().data(); }

}  // namespace earful::web

/// For the meters' load, in place of libc++'s. That passes JavaScript a 64-bit integer, which it allocates each time.
std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
    return time_point(milliseconds(earful::web::js::milliseconds()));
}
