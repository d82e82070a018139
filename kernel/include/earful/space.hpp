// Places and directions. Metres; right-handed, +Y up, and the listener faces -Z.
#pragma once

#include <optional>

namespace earful {

/// Doubles, so that a world of any size needs no origin shifting.
struct Position {
    double x = 0, y = 0, z = 0;
    friend bool operator==(const Position&, const Position&) = default;
};

/// A direction, a velocity in metres a second, or an offset from a Position.
struct Vector {
    float x = 0, y = 0, z = 0;
    friend bool operator==(const Vector&, const Vector&) = default;
};

struct Listener {
    Position position{};
    Vector forward{0, 0, -1};    ///< Any length.
    Vector up{0, 1, 0};          ///< Any length; need not be square to `forward`.
    std::optional<float> yaw{};  ///< Degrees, turning left. Replaces `forward` with (-sin yaw, 0, -cos yaw).
    Vector velocity{};
};

/// For 2D games: screen coordinates (x right, y down) laid on the ground, with the top of the screen ahead.
/// The listener floats above that plane, so a sound that passes it sweeps across and does not flip sides.
class Screen {
public:
    /// Throws std::invalid_argument unless the height, in screen units, is finite and not negative.
    explicit Screen(double listener_height);

    [[nodiscard]] double listener_height() const noexcept { return listener_height_; }
    [[nodiscard]] Position position(double x, double y) const noexcept;
    [[nodiscard]] Position listener_position(double x, double y) const noexcept;
    /// A velocity or a direction.
    [[nodiscard]] Vector vector(float x, float y) const noexcept;
    /// The 3D distance of a sound that is `on_screen` away: for a Rolloff's `min_distance` and its other distances.
    [[nodiscard]] float distance(double on_screen) const noexcept;

private:
    double listener_height_;
};

}  // namespace earful
