// The worklet's side. The page makes it, and the worklet runs its copy, which never allocates.
#pragma once

#include <array>
#include <vector>

#include "earful/effects.hpp"
#include "earful/engine.hpp"
#include "handover/plan.hpp"
#include "heap.hpp"

namespace earful::web {

/// A staged plan is a row of these, each followed by its bytes. The first is the Plan itself, and the last is empty.
struct Patch {
    const std::byte* address;
    std::size_t size;
};

class RemoteMixer {
public:
    static constexpr std::size_t kFrames = 128;  // at most, in one render

    explicit RemoteMixer(Engine& engine);

    /// It replaces any plan that is still waiting.
    void receive(const std::byte* staged_plan) noexcept { waiting_ = staged_plan; }
    const float* render(std::size_t frames) noexcept;
    /// Fills in what follows, and returns where it is.
    const std::array<Bytes, 4>& write_report() noexcept;

    struct Summary {
        std::uint64_t clock = 0;
        std::uint64_t settled_plan = 0;
        detail::Adoptions adoptions;
        Meters meters;  // since the last report
        std::size_t cursors = 0;
        std::size_t bus_readings = 0;
        std::size_t reductions = 0;
    };
    struct BusReading {
        const detail::BusMeter* meter;
        BusMeters levels;
    };
    struct Reduction {
        const Compressor* compressor;
        float db;
    };

    Summary summary;
    std::vector<detail::TrackCursor> cursors;
    std::vector<BusReading> bus_readings;
    std::vector<Reduction> reductions;

private:
    void publish_waiting_plan() noexcept;
    void read_graph(const detail::PlannedGraph& graph) noexcept;

    Mixer& mixer_;
    detail::TripleBuffer<detail::Plan>& plans_;
    detail::TripleBuffer<detail::Report>& reports_;
    const std::size_t channels_;
    const std::byte* waiting_ = nullptr;
    std::uint64_t published_ = 0;
    std::array<Bytes, 4> report_ranges_{};
    std::array<float, kFrames * limits::kChannels> output_{};
};

}  // namespace earful::web
