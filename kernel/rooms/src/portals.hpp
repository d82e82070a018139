// Finds the rooms on each side of a portal, and cuts its openings between their cells.
#pragma once

#include "model.hpp"

namespace earful::rooms::detail {

/// The same place, as the second room has it.
Site turned_round(const Site& site) noexcept;
/// What a portal may touch: the box in which rooms that come or go can change its site.
Box portal_reach(const PortalDef& def) noexcept;
/// Nothing if it is in no wall. Throws std::invalid_argument if a room covers only a part of it. `coming` is a room
/// that is not yet in the model.
std::optional<Site> find_site(const Model& model, const PortalDef& def, const RoomRecord* coming = nullptr);

void link_portal(Model& model, Portal handle, PortalRecord& portal, const Site& site);
void unlink_portal(Model& model, PortalRecord& portal);
/// Gives the portal's openings the loss that its openness calls for.
void apply_openness(Model& model, PortalRecord& portal, double openness) noexcept;

}  // namespace earful::rooms::detail
