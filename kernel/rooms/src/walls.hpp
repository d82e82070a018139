// Puts a room's cells into the model, and finds the walls and floors that it shares with its neighbours.
#pragma once

#include "model.hpp"

namespace earful::rooms::detail {

Box room_bounds(const RoomRecord& room) noexcept;
/// Throws std::invalid_argument, naming the other room, if the pieces would overlap one.
void require_clear(const Model& model, const RoomRecord& room, std::span<const Outline> pieces);
void raise_walls(Model& model, RoomRecord& room, std::span<const Outline> pieces);
/// Its portals must be unlinked first.
void pull_down_walls(Model& model, RoomRecord& room);

}  // namespace earful::rooms::detail
