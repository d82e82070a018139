// The buffers that tracks are mixed into, and what happens between them and the output.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "assets/speaker_map.hpp"
#include "base/column.hpp"
#include "handover/plan.hpp"
#include "mixer/binaural_mixer.hpp"
#include "mixer/track_sender.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// A block to add to: a row for each output channel.
struct Destination {
    std::array<float*, kMixWidth> channels{};
    BusNode* node = nullptr;        // null for the output
    BinauralMixer* ears = nullptr;  // null on an engine with no head
    EarTails* tails = nullptr;
};

/// Any voice may send to any node, so a block mixes all the tracks first, and then runs the nodes in order.
class BusGraph {
public:
    BusGraph(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
             const SpeakerMap& speakers, const std::optional<Hrtf>& hrtf);

    void adopt(const Plan& plan) noexcept;
    /// Silences the output and every node.
    void begin_block() noexcept;
    [[nodiscard]] std::span<const GraphNode> nodes() const noexcept { return graph_.nodes; }
    /// The rows of a node, which counts as sounding from here on, or of the output for null.
    Destination open(BusNode* node) noexcept;
    /// Each node's sends, effects, fader and meter, and then its output to the next.
    void run() noexcept;

    [[nodiscard]] Columns<float>& output() noexcept { return output_; }
    [[nodiscard]] const Columns<float>& output() const noexcept { return output_; }

private:
    void ring_on(BusNode* node, EarTails& tails) noexcept;
    void take_sends(BusNode& node, float octaves) noexcept;
    void filter_sends(BusNode& node) noexcept;
    void run_effects(const GraphNode& node) noexcept;
    void apply_fader(BusNode& node, float gain) noexcept;
    void feed_links(const GraphNode& node, const BusPlacement& placement) noexcept;
    bool prepare_point(BusNode& node, const BusPlacement& placement) noexcept;
    void place(const BusNode& node, const Glide& gain, const Destination& destination) noexcept;
    void follow(Glide& value, float target, const BusNode& node) const noexcept;

    const Kernels& kernels_;
    const SpeakerMap& speakers_;
    const std::uint32_t channels_, frames_;
    const float block_seconds_, open_octave_;
    RowAdder adder_;
    Columns<float> output_;
    Column<float> point_;  // a placed node's downmix
    PlannedGraph graph_;
    std::uint32_t glide_blocks_ = 1;
    std::optional<BinauralMixer> ears_;
    EarTails output_tails_;
};

}  // namespace earful::detail
