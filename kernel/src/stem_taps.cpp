#include "stem_taps.hpp"

#include <algorithm>

#include "base/checks.hpp"

namespace earful::detail {

StemTaps::StemTaps(SceneState& scene, MixerState& mixer, std::span<const Bus> buses)
    : mixer_(mixer), backlog_(std::size_t{mixer.latency_frames()} * scene.context.speakers.channels) {
    scene.refusals.require_idle();
    require_within("the number of stems", double(buses.size()), 0, limits::kBusBuffers);
    std::vector<std::uint32_t> indexes;
    for (const Bus bus : buses) {
        const std::uint32_t index = scene.buses.find(bus);
        if (index == kNone) reject("stems", "one is of no bus of this scene");
        if (std::ranges::count(indexes, index) > 0) reject("stems", scene.buses.quoted_name(index) + " is given twice");
        indexes.push_back(index);
    }
    scene.graph.reserve_buffers(indexes, "stems");
    for (const std::uint32_t index : indexes) {
        nodes_.push_back(scene.graph.node_of(index)->state);
        nodes_.back()->stem_backlog.grow(backlog_);
        taps_.push_back({nodes_.back().get(), nullptr});
    }
}

void StemTaps::render(std::span<float> mix, std::span<const std::span<float>> stems, std::size_t offset) noexcept {
    const std::uint64_t first_frame = mixer_.next_frame();
    for (std::size_t i = 0; i < taps_.size(); ++i) taps_[i].interleaved = stems[i].data() + offset;
    mixer_.render(mix, true, taps_);
    for (std::size_t i = 0; i < taps_.size(); ++i) delay(*nodes_[i], stems[i].subspan(offset, mix.size()), first_frame);
}

/// The backlog and the stem, end to end, are rotated so that the backlog comes first.
void StemTaps::delay(BusNode& node, std::span<float> stem, std::uint64_t first_frame) const noexcept {
    const std::span<float> backlog(node.stem_backlog.data(), backlog_);
    if (node.stem_frame != first_frame) std::ranges::fill(backlog, 0.0f);
    node.stem_frame = mixer_.next_frame();
    const auto swapped = std::ptrdiff_t(std::min(stem.size(), backlog.size()));
    std::rotate(stem.begin(), stem.end() - swapped, stem.end());
    std::swap_ranges(stem.begin(), stem.begin() + swapped, backlog.begin());
    std::rotate(backlog.begin(), backlog.begin() + swapped, backlog.end());
}

}  // namespace earful::detail
