// How a room rings, from its volume and surfaces.
#pragma once

#include "outline.hpp"

namespace earful::rooms::detail {

inline constexpr double kSpeedOfSound = 343.3;

/// Throws std::invalid_argument if an absorption or an override is out of range.
Acoustics acoustics_of(const RoomDef& def, const Outline& outline);

}  // namespace earful::rooms::detail
