#include "scene/space/listeners.hpp"

#include <cmath>
#include <numbers>

#include "simd/scalar.hpp"

namespace earful::detail {
namespace {

using Axis = std::array<double, 3>;

Axis cross(const Axis& a, const Axis& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
double length(const Axis& a) { return std::sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]); }
Axis to_axis(const Vector& v) { return {v.x, v.y, v.z}; }

Vector unit(const Axis& a) {
    const double size = length(a);
    return {float(a[0] / size), float(a[1] / size), float(a[2] / size)};
}

/// False, changing nothing, if the two are zero or parallel.
bool orient(Listener& listener, const Axis& forward, const Axis& up) {
    const Axis right = cross(forward, up);
    if (length(right) <= 1e-6 * length(forward) * length(up)) return false;
    listener.forward = unit(forward);
    listener.up = unit(cross(right, forward));
    return true;
}

}  // namespace

bool Listeners::set(std::uint32_t index, const Listener& listener) noexcept {
    Listener kept = by_index_[index].value_or(Listener{});
    kept.position = listener.position;
    kept.velocity = listener.velocity;
    const double yaw = listener.yaw.value_or(0) * (std::numbers::pi / 180);
    const Axis forward = listener.yaw ? Axis{-std::sin(yaw), 0, -std::cos(yaw)} : to_axis(listener.forward);
    const bool oriented = orient(kept, forward, to_axis(listener.up));
    by_index_[index] = kept;
    gather();
    return oriented;
}

void Listeners::remove(std::uint32_t index) noexcept {
    by_index_[index].reset();
    gather();
}

void Listeners::gather() noexcept {
    count_ = 0;
    moving_ = false;
    for (const std::optional<Listener>& l : by_index_) {
        if (!l) continue;
        const Vector right = unit(cross(to_axis(l->forward), to_axis(l->up)));
        poses_[count_] = {{l->position.x, l->position.y, l->position.z},
                          {right.x, right.y, right.z},
                          {l->up.x, l->up.y, l->up.z},
                          {l->forward.x, l->forward.y, l->forward.z}};
        velocities_[count_++] = l->velocity;
        moving_ = moving_ || l->velocity != Vector{};
    }
}

Listeners::Nearest Listeners::nearest(const Position& position) const noexcept {
    Nearest found;
    for (std::uint32_t listener = 0; listener < count_; ++listener) {
        const double* const at = poses_[listener].position;
        const float distance =
            scalar::length({float(position.x - at[0]), float(position.y - at[1]), float(position.z - at[2])});
        if (distance < found.distance) found = {listener, distance};
    }
    return found;
}

}  // namespace earful::detail
