// Where emitters and listeners are, and which way they move and face.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr const char* kBadListener = "index must be from 0 to 7: there are at most 8 listeners";

template <class Point>
bool accept_positions(Refusals& refusals, const Kernels& kernels, std::size_t emitters, std::span<const Point> points,
                      const Position& origin) {
    if (!refusals.idle()) return false;
    if (emitters != points.size()) return refusals.bad_value("positions needs one entry for each emitter");
    return (valid(origin) && valid(kernels, points)) || refusals.bad_value(kBadPositions);
}

}  // namespace

bool Scene::set_position(Emitter emitter, const Position& position) noexcept {
    if (!valid(position)) return state_.refusals.bad_value(kBadPosition);
    return state_.placement.move(state_.edits.find(emitter), position);
}

std::size_t Scene::set_positions(std::span<const Emitter> emitters, std::span<const Position> positions,
                                 const Position& origin) noexcept {
    if (!accept_positions(state_.refusals, state_.context.kernels, emitters.size(), positions, origin)) return 0;
    return state_.placement.move_all(emitters, positions.data(), origin);
}

std::size_t Scene::set_positions(std::span<const Emitter> emitters, std::span<const Vector> positions,
                                 const Position& origin) noexcept {
    if (!accept_positions(state_.refusals, state_.context.kernels, emitters.size(), positions, origin)) return 0;
    return state_.placement.move_all(emitters, positions.data(), origin);
}

bool Scene::set_velocity(Emitter emitter, const Vector& velocity) noexcept {
    if (!valid(velocity)) return state_.refusals.bad_value(kBadVelocity);
    return state_.edits.apply(emitter, [&](Row row) { state_.pool.set_velocity(row, velocity); });
}

bool Scene::set_direction(Emitter emitter, const std::optional<Vector>& direction) noexcept {
    if (direction && !valid(*direction)) return state_.refusals.bad_value(kBadDirection);
    return state_.edits.apply(emitter, [&](Row row) { state_.pool.set_direction(row, direction); });
}

bool Scene::set_relative(Emitter emitter, bool relative) noexcept {
    SceneState& s = state_;
    const Row row = s.edits.find(emitter);
    if (row != kNone && relative && s.swarms.find(row) != nullptr)
        return s.refusals.bad_value("relative: a swarm's points are in the world");
    return s.edits.apply(row, [&](Row part) {
        s.pool.set_flag(part, kRelative, relative);
        if (relative) s.occlusion.drop_answer(part);
    });
}

bool Scene::set_speed_of_sound(float speed) noexcept {
    if (!state_.refusals.idle()) return false;
    if (!within(speed, 1e-6, limits::kCoordinate))
        return state_.refusals.bad_value("speed_of_sound must be from 1e-6 to 1e15");
    state_.perception.set_speed_of_sound(speed);
    return true;
}

float Scene::speed_of_sound() const noexcept { return state_.perception.speed_of_sound(); }

bool Scene::set_listener(const Listener& listener, std::uint32_t index) noexcept {
    Refusals& refusals = state_.refusals;
    if (!refusals.idle()) return false;
    if (index >= limits::kListeners) return refusals.bad_value(kBadListener);
    if (!valid(listener.position)) return refusals.bad_value(kBadPosition);
    if (!valid(listener.velocity)) return refusals.bad_value(kBadVelocity);
    if (!valid(listener.forward) || !valid(listener.up))
        return refusals.bad_value("forward and up must be finite, and within 1e15");
    if (listener.yaw && !valid(*listener.yaw)) return refusals.bad_value("yaw must be finite, and within 1e15");
    return state_.listeners.set(index, listener) ||
           refusals.refuse(Refusal::Kind::orientation,
                           "forward and up must not be zero or parallel; the last orientation stays");
}

bool Scene::remove_listener(std::uint32_t index) noexcept {
    SceneState& s = state_;
    if (!s.refusals.idle()) return false;
    if (index >= limits::kListeners) return s.refusals.bad_value(kBadListener);
    if (!s.listeners.by_index(index)) return false;
    if (s.listeners.count() == 1) return s.refusals.bad_value("index: the last listener cannot leave");
    s.listeners.remove(index);
    return true;
}

std::optional<Listener> Scene::listener(std::uint32_t index) const noexcept {
    return index < limits::kListeners ? state_.listeners.by_index(index) : std::nullopt;
}

}  // namespace earful
