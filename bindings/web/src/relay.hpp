// The page's side of an engine whose mixer runs in a worklet. It stands where the mixer would, at the far end of the
// hand-over: it takes the plans, and gives the reports.
#pragma once

#include <memory>
#include <optional>

#include "earful/effects.hpp"
#include "earful/engine.hpp"
#include "heap.hpp"

namespace earful::web {

class RemoteMixer;

class Relay {
public:
    /// Before the engine's first update.
    explicit Relay(Engine& engine);
    ~Relay();
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;

    /// What to copy to the worklet next, to the same addresses.
    struct Parcel {
        std::span<const Bytes> ranges;
        const RemoteMixer* mixer;  ///< Null until the worklet has all that it needs to render.
        const std::byte* plan;     ///< Null if it has none.
    };
    /// One may be on its way at a time. The scene can then miss no adoption, and a stall queues nothing.
    Parcel pack();
    /// After the worklet's answer has been copied in.
    void take_report();

    void after_update() noexcept;
    [[nodiscard]] bool has_more() const noexcept;
    /// No further plan is sent before the clip has been.
    void require(const Clip& clip);
    /// Sends the clip while plans go on, and returns whether it has all been sent.
    bool send_ahead(const Clip& clip);

    Meters read_meters() noexcept;
    std::optional<BusMeters> read_meters(Bus bus);
    /// As last reported by any worklet.
    static std::optional<float> reduction_db(const Compressor& compressor) noexcept;

private:
    void stage_plan();

    detail::SceneState& scene_;
    const std::unique_ptr<RemoteMixer> remote_;
    std::uint64_t next_plan_ = 1;
    Mirror mirror_;
    UnmirroredVector<Bytes> ranges_;
    std::vector<std::byte> staged_;
    bool has_statics_ = true;
    bool has_plan_ = false;

    Meters meters_;
    ByAddress<BusMeters> bus_meters_;
};

}  // namespace earful::web
