// A few reverbs, lent to the rooms that are heard ringing loudest.
//
// A room that loses its place is no longer fed, but keeps its reverb until the tail is far below the room that waits.
#pragma once

#include "earful/effects.hpp"
#include "earful/propagation.hpp"
#include "spill.hpp"

namespace earful::rooms::detail {

class ReverbPool {
public:
    /// Set-up: adds a bus below `parent`.
    void add(Scene& scene, Bus parent);
    void remove_all(Scene& scene);
    /// Goes on without those whose buses the game has removed.
    void drop_removed(const Scene& scene) noexcept;

    std::span<const Propagation::Outlet> update(const Model& model, std::span<const Earshot> earshots, Tracer& tracer,
                                                std::span<Propagation::Source> voices, double dt) noexcept;

    /// Each reverb's bus and room.
    [[nodiscard]] std::vector<Lease> leases() const;

private:
    enum class Phase : std::uint8_t { free, fed, draining, fading, clearing };

    struct Slot {
        std::shared_ptr<Reverb> reverb;
        Phase phase = Phase::free;
        Room room{};
        const RoomRecord* record = nullptr;  // in this update; null if the room has been removed
        double decay = 0;                    // of its longest band
        double energy = 0;                   // of its tail, where a full-scale sound at one metre is 1
        double gain = 0;                     // at which it is heard
        double fade = 1;
        double cleared_for = 0;
        Point heading{};   // the shorter, the wider
        double input = 0;  // the energy that it is fed in this update
        bool is_new = false;
        std::size_t listener = 0;

        [[nodiscard]] double heard() const noexcept { return energy * square(gain); }
    };

    /// A room that voices ring in.
    struct Bid {
        const RoomRecord* room;
        double energy;
        double heard;
    };

    Slot* slot_of(const RoomRecord* room) noexcept;
    void add_bid(const Share& share, double gain) noexcept;
    void rank_bids(std::span<const Earshot> earshots) noexcept;
    void lend() noexcept;
    static void retire(Slot& slot, double dt) noexcept;
    static void tune(Slot& slot) noexcept;
    static void listen(Slot& slot, std::span<const Earshot> earshots, Tracer& tracer, double step) noexcept;

    std::vector<Slot> slots_;
    std::vector<Propagation::Outlet> outlets_;
    std::vector<Bid> bids_;
    std::vector<std::shared_ptr<Reverb>> dropped_;         // kept, so that an update frees nothing
    std::array<std::array<Share, 3>, 256> kept_shares_{};  // of the first voices; the rest are worked out twice
};

}  // namespace earful::rooms::detail
