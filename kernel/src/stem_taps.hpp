// Takes copies of some buses' buffers as the mixer renders offline.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mixer/mixer_state.hpp"
#include "scene/scene_state.hpp"

namespace earful::detail {

class StemTaps {
public:
    /// A set-up call of the scene.
    StemTaps(SceneState& scene, MixerState& mixer, std::span<const Bus> buses);

    [[nodiscard]] std::size_t size() const noexcept { return taps_.size(); }
    /// With the mixer claimed. Each stem is written from sample `offset` on.
    void render(std::span<float> mix, std::span<const std::span<float>> stems, std::size_t offset) noexcept;

private:
    void delay(BusNode& node, std::span<float> stem, std::uint64_t first_frame) const noexcept;

    MixerState& mixer_;
    const std::size_t backlog_;                    // samples
    std::vector<std::shared_ptr<BusNode>> nodes_;  // kept, in case a bus is removed meanwhile
    std::vector<MixerState::Tap> taps_;
};

}  // namespace earful::detail
