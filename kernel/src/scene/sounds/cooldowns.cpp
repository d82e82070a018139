#include "scene/sounds/cooldowns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace earful::detail {
namespace {

bool too_close(const CompiledSound& sound, const Cooldowns::Start& a, const Cooldowns::Start& b) {
    if (std::max(a.frame, b.frame) - std::min(a.frame, b.frame) >= sound.cooldown_frames) return false;
    if (!a.position || !b.position) return true;
    const Position& from = *a.position;
    const Position& to = *b.position;
    return std::hypot(to.x - from.x, to.y - from.y, to.z - from.z) <= sound.cooldown_radius;
}

}  // namespace

void Cooldowns::reserve(const CompiledSound& sound, std::uint32_t sounds) {
    if (sound.cooldown_frames == 0) return;
    earlier_.reserve(limits::kCooldownStarts);
    latest_.grow(std::bit_ceil(sounds));
}

std::uint64_t Cooldowns::over_at(const Entry& entry) const noexcept {
    const std::uint32_t sound = sounds_.find(entry.sound);
    return sound != kNone ? entry.start.frame + sounds_[sound].cooldown_frames : 0;
}

bool Cooldowns::holds_up(std::uint32_t sound, const Start& start) const noexcept {
    if (sounds_[sound].cooldown_frames == 0) return false;
    const auto holds = [&, handle = sounds_.handle(sound)](const Entry& entry) {
        return entry.sound == handle && too_close(sounds_[sound], entry.start, start);
    };
    const Latest& latest = latest_[sound];
    return holds(latest.entry) ||
           (start.frame < latest.earlier_until && std::any_of(earlier_.begin(), earlier_.end(), holds));
}

void Cooldowns::add(std::uint32_t sound, const Start& start) noexcept {
    if (sounds_[sound].cooldown_frames == 0) return;
    Latest& latest = latest_[sound];
    if (const std::uint64_t over = over_at(latest.entry);
        over > clock_.now() && earlier_.size() < limits::kCooldownStarts) {
        earlier_.push(latest.entry);
        latest.earlier_until = std::max(latest.earlier_until, over);
    }
    latest.entry = {sounds_.handle(sound), start};
}

void Cooldowns::prune() noexcept {
    const auto over = [&](const Entry& entry) { return over_at(entry) <= clock_.now(); };
    earlier_.resize(std::size_t(std::remove_if(earlier_.begin(), earlier_.end(), over) - earlier_.begin()));
}

}  // namespace earful::detail
