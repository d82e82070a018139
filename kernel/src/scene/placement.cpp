// Where emitters and listeners are, and which way they move and face.
#include <cmath>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr const char* kBadPosition = "position must be finite, and within 1e15";
constexpr const char* kBadVelocity = "velocity must be finite, and within 1e15";

void prefetch([[maybe_unused]] const double* address) {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#endif
}

Vector difference(const Position& a, const Position& b) {
    return {float(a.x - b.x), float(a.y - b.y), float(a.z - b.z)};
}

template <class Change>
bool edit_parts(SceneState& s, Emitter emitter, Change change) {
    const Row row = s.editable(emitter);
    if (row == kNone) return false;
    s.for_each_part(row, [&](Row part) { change(part), s.pool.note_change(part); });
    return true;
}

/// Moves emitters from `next` on, until one is stale or needs more than its position written, and returns that one's
/// index.
template <class Point>
std::size_t place_plain(EmitterPool& pool, std::span<const Emitter> emitters, const Point* points,
                        const Position origin, std::size_t next) {
    // Copies, since the stores below could alias the pool's members for all that the compiler knows.
    const EmitterPool::Slot* const slots = pool.slots.data();
    double *const x = pool.x.data(), *const y = pool.y.data(), *const z = pool.z.data();
    for (const std::uint32_t capacity = pool.capacity(); next < emitters.size(); ++next) {
        const std::uint64_t id = emitters[next].id;
        if (std::uint32_t(id) >= capacity) break;
        const EmitterPool::Slot slot = slots[std::uint32_t(id)];
        if (slot.generation != id >> 32 || slot.row >= EmitterPool::kSlowMove) break;
        // Each sound's rows are a stream of their own, and there are too many for the hardware to follow.
        const std::size_t row = slot.row;
        if (row % kLanes == 0)
            prefetch(x + row + kLanes / 2), prefetch(y + row + kLanes / 2), prefetch(z + row + kLanes / 2);
        x[row] = origin.x + points[next].x, y[row] = origin.y + points[next].y, z[row] = origin.z + points[next].z;
    }
    return next;
}

template <class Point>
std::size_t place_all(SceneState& s, std::span<const Emitter> emitters, std::span<const Point> points,
                      const Position origin) {
    if (!s.idle()) return 0;
    if (emitters.size() != points.size()) return s.refuse("positions needs one entry for each emitter"), 0;
    if (!valid(origin) || !valid(s.kernels, points))
        return s.refuse("positions and origin must be finite, and within 1e15"), 0;

    std::size_t missed = 0;
    for (std::size_t i = 0; (i = place_plain(s.pool, emitters, points.data(), origin, i)) < emitters.size(); ++i) {
        if (const Row row = s.pool.find(emitters[i]); row != kNone) {
            place(s, row, {origin.x + points[i].x, origin.y + points[i].y, origin.z + points[i].z});
        } else {
            ++missed;
        }
    }
    return emitters.size() - missed;
}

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
    listener.forward = unit(forward), listener.up = unit(cross(right, forward));
    return true;
}

void gather_ears(Listeners& listeners) {
    listeners.count = 0, listeners.moving = false;
    for (const std::optional<Listener>& l : listeners.by_index) {
        if (!l) continue;
        const Vector right = unit(cross(to_axis(l->forward), to_axis(l->up)));
        listeners.ears[listeners.count] = {{l->position.x, l->position.y, l->position.z},
                                           {right.x, right.y, right.z},
                                           {l->up.x, l->up.y, l->up.z},
                                           {l->forward.x, l->forward.y, l->forward.z}};
        listeners.velocities[listeners.count++] = l->velocity;
        listeners.moving = listeners.moving || l->velocity != Vector{};
    }
}

}  // namespace

bool detail::valid(const Kernels& kernels, std::span<const Position> points) noexcept {
    return kernels.doubles_within(reinterpret_cast<const double*>(points.data()), 3 * points.size(),
                                  float(limits::kCoordinate));
}

bool detail::valid(const Kernels& kernels, std::span<const Vector> points) noexcept {
    return kernels.floats_within(reinterpret_cast<const float*>(points.data()), 3 * points.size(),
                                 float(limits::kCoordinate));
}

bool detail::valid(const std::optional<SoundPath>& path) noexcept {
    return !path || (valid(path->apparent_position) && within(path->length, 0, limits::kCoordinate));
}

void detail::place(SceneState& s, Row row, const Position& position) noexcept {
    EmitterPool& pool = s.pool;
    s.for_each_part(row, [&](Row part) {
        if (pool.has(part, kOnPath)) {  // the doorway stays where it is
            const Vector back = difference(pool.position(part), position), old = pool.apparent[part];
            pool.apparent[part] = {old.x + back.x, old.y + back.y, old.z + back.z};
        }
        pool.x[part] = position.x, pool.y[part] = position.y, pool.z[part] = position.z;
        if (!pool.has(part, kNoPosition)) return;
        // Its channels now go elsewhere, which takes new tracks.
        poll_report(s);
        settle(s, part);
        if (pool.seat[part] != kNoSeat) s.seats[pool.seat[part]].serial = 0;
        pool.set_flag(part, kNoPosition, false);
        pool.note_change(part);
    });
}

void detail::put_velocity(EmitterPool& pool, Row row, const Vector& velocity) noexcept {
    pool.velocity[row] = velocity;
    pool.set_flag(row, kMoving, velocity != Vector{});
}

void detail::put_direction(EmitterPool& pool, Row row, const std::optional<Vector>& direction) noexcept {
    const Vector axis = direction.value_or(Vector{});
    pool.set_flag(row, kDirected, axis != Vector{});
    if (axis != Vector{}) pool.direction[row] = scalar::pack_direction({axis.x, axis.y, axis.z});
}

void detail::put_path(EmitterPool& pool, Row row, const std::optional<SoundPath>& path) noexcept {
    pool.set_flag(row, kOnPath, path.has_value()), pool.set_flag(row, kOneEar | 7U << kEarShift, false);
    pool.path_length[row] = path ? path->length : 0;
    if (path) pool.apparent[row] = difference(path->apparent_position, pool.position(row));
}

bool Scene::set_position(Emitter emitter, const Position& position) noexcept {
    if (!valid(position)) return state_.refuse(kBadPosition);
    const Row row = state_.editable(emitter);
    if (row != kNone) place(state_, row, position);
    return row != kNone;
}

std::size_t Scene::set_positions(std::span<const Emitter> emitters, std::span<const Position> positions,
                                 const Position& origin) noexcept {
    return place_all(state_, emitters, positions, origin);
}

std::size_t Scene::set_positions(std::span<const Emitter> emitters, std::span<const Vector> positions,
                                 const Position& origin) noexcept {
    return place_all(state_, emitters, positions, origin);
}

bool Scene::set_velocity(Emitter emitter, const Vector& velocity) noexcept {
    if (!valid(velocity)) return state_.refuse(kBadVelocity);
    return edit_parts(state_, emitter, [&](Row row) { put_velocity(state_.pool, row, velocity); });
}

bool Scene::set_direction(Emitter emitter, const std::optional<Vector>& direction) noexcept {
    if (direction && !valid(*direction)) return state_.refuse("direction must be finite, and within 1e15");
    return edit_parts(state_, emitter, [&](Row row) { put_direction(state_.pool, row, direction); });
}

bool Scene::set_blocked(Emitter emitter, float blocked) noexcept {
    if (!within(blocked, 0, 1)) return state_.refuse("blocked must be from 0 to 1");
    return edit_parts(state_, emitter, [&](Row row) {
        EmitterPool& pool = state_.pool;
        pool.blocked_target[row] = blocked;
        if (pool.has(row, kFresh) && pool.anchor[row] == state_.next_adoption())
            pool.blocked[row] = blocked;  // as if given to `play`
        pool.set_flag(row, kAnswered, false);
        state_.occlusion.in_use = true;
    });
}

bool Scene::set_path(Emitter emitter, const std::optional<SoundPath>& path) noexcept {
    if (!valid(path)) return state_.refuse("path needs a finite apparent_position and a length from 0 to 1e15");
    return edit_parts(state_, emitter, [&](Row row) {
        put_path(state_.pool, row, path);
        state_.occlusion.in_use = true;
    });
}

bool Scene::set_listener(const Listener& listener, std::uint32_t index) noexcept {
    SceneState& s = state_;
    if (!s.idle()) return false;
    if (index >= limits::kListeners) return s.refuse("index must be from 0 to 7: there are at most 8 listeners");
    if (!valid(listener.position)) return s.refuse(kBadPosition);
    if (!valid(listener.velocity)) return s.refuse(kBadVelocity);
    if (!valid(listener.forward) || !valid(listener.up))
        return s.refuse("forward and up must be finite, and within 1e15");
    if (listener.yaw && !valid(*listener.yaw)) return s.refuse("yaw must be finite, and within 1e15");

    Listener kept = s.listeners.by_index[index].value_or(Listener{});
    kept.position = listener.position, kept.velocity = listener.velocity;
    const double yaw = listener.yaw.value_or(0) * (3.14159265358979323846 / 180);
    const bool oriented = orient(
        kept, listener.yaw ? Axis{-std::sin(yaw), 0, -std::cos(yaw)} : to_axis(listener.forward), to_axis(listener.up));
    s.listeners.by_index[index] = kept;
    gather_ears(s.listeners);
    return oriented || s.refuse(Refusal::Kind::orientation,
                                "forward and up must not be zero or parallel; the last orientation stays");
}

bool Scene::remove_listener(std::uint32_t index) noexcept {
    SceneState& s = state_;
    if (!s.idle()) return false;
    if (index >= limits::kListeners) return s.refuse("index must be from 0 to 7: there are at most 8 listeners");
    if (!s.listeners.by_index[index]) return false;
    if (s.listeners.count == 1) return s.refuse("index: the last listener cannot leave");
    s.listeners.by_index[index].reset();
    gather_ears(s.listeners);
    return true;
}

std::optional<Listener> Scene::listener(std::uint32_t index) const noexcept {
    return index < limits::kListeners ? state_.listeners.by_index[index] : std::nullopt;
}

}  // namespace earful
