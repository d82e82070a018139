// The buffers that tracks are mixed into.
#pragma once

#include <algorithm>
#include <array>

#include "base/column.hpp"
#include "handover/plan.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// A block to add to: a row for each output channel.
struct Destination {
    std::array<float*, kMixWidth> channels{};
};

/// A graph of one node, the master.
class BusGraph {
public:
    BusGraph(std::pmr::memory_resource* memory, const Format& format)
        : channels_(format.speakers), frames_(format.pace.block_frames), output_(memory, channels_, frames_) {}

    /// The master's rows, silent.
    Destination begin_block() noexcept {
        Destination master;
        for (std::uint32_t channel = 0; channel < channels_; ++channel) {
            master.channels[channel] = output_[channel];
            std::fill_n(output_[channel], frames_, 0.0f);
        }
        return master;
    }

    [[nodiscard]] Columns<float>& output() noexcept { return output_; }
    [[nodiscard]] const Columns<float>& output() const noexcept { return output_; }

private:
    const std::uint32_t channels_, frames_;
    Columns<float> output_;
};

}  // namespace earful::detail
