// How much of a room's reverb a listener hears, and how much of a source's sound rings in each room.
// They are one rule, since sound goes the same both ways: a point shares in the room beyond an opening by the solid
// angle that the opening fills, which is half of everything in the doorway itself.
#pragma once

#include "tracer.hpp"

namespace earful::rooms::detail {

struct HeardRoom {
    double power = 0;   ///< 1 deep inside it.
    Point heading{};    ///< From the listener, of unit length.
    double spread = 1;  ///< 0 (a point) to 1 (all round).
};

/// The search of one listener, and what follows from it alone.
class Earshot {
public:
    explicit Earshot(std::uint32_t most_ways) : search_(most_ways) {}

    /// Does nothing if neither the listener nor the building has changed.
    void update(const Model& model, const Point& listener) noexcept;

    [[nodiscard]] const Search& search() const noexcept { return search_; }
    /// Null outdoors.
    [[nodiscard]] const RoomRecord* room() const noexcept { return model_->cells[search_.ways()[0].cell].room; }
    [[nodiscard]] double power_of(const RoomRecord& room) const noexcept;
    [[nodiscard]] HeardRoom hear(const RoomRecord& room, Tracer& tracer) const noexcept;
    /// The share of a source's power that comes into the listener's room by the loudest way.
    [[nodiscard]] double share_from(const Point& source, Index cell) const noexcept;

private:
    [[nodiscard]] double power_by(const Way& way) const noexcept;
    template <class Visit>
    void for_each_way_into(const RoomRecord& room, const Visit& visit) const noexcept;

    const Model* model_ = nullptr;
    std::uint64_t revision_ = 0;
    Search search_;
    double own_power_ = 1;
};

struct Share {
    const RoomRecord* room = nullptr;
    double power = 0;
};

/// For the source's own room, the one next door that gets most, and the listener's.
std::array<Share, 3> shares_of(const Model& model, const Earshot& earshot, const Point& source, Index cell) noexcept;

}  // namespace earful::rooms::detail
