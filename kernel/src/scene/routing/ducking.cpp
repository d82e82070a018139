#include "scene/routing/ducking.hpp"

#include <algorithm>
#include <cmath>

namespace earful::detail {

Ducking::Ducking(std::pmr::memory_resource* memory, const EmitterPool& pool, Buses& buses, const Routing& routing,
                 const VoiceTable& voices, const Timelines& timelines)
    : pool_(pool),
      buses_(buses),
      routing_(routing),
      voices_(voices),
      timelines_(timelines),
      ducks_(memory),
      index_by_key_(memory),
      tallies_(memory) {}

void Ducking::add(Bus target, const DuckDef& def) {
    Duck duck{.target = buses_.find(target),
              .by = buses_.find(def.by),
              .depth_db = def.depth_db,
              .threshold_db = def.threshold_db,
              .threshold = std::pow(10.0f, def.threshold_db / 20),
              .attack = def.attack,
              .release = def.release};
    if (duck.target == kNone) reject("target", "not a bus of this scene");
    if (duck.by == kNone) reject("by", "not a bus of this scene");
    if (buses_.contains(duck.by, duck.target) || buses_.contains(duck.target, duck.by))
        reject("by", "a bus cannot duck itself, or one above or below it");
    require_within("depth_db", def.depth_db, -120, 0);
    require_within("attack", def.attack, 0, limits::kFadeSeconds);
    require_within("release", def.release, 0, limits::kFadeSeconds);
    if (!(def.threshold_db <= 80)) reject("threshold_db", "must be at most 80", def.threshold_db);

    if (const auto old = index_by_key_.find(duck.key()); old != index_by_key_.end()) {
        duck.amount = ducks_[old->second].amount;
        ducks_[old->second] = duck;
        return;
    }
    if (ducks_.size() == limits::kDucks) reject("duck", "a scene holds at most 262144");
    tallies_.grow(limits::kBuses);
    if (ducks_.size() == ducks_.capacity()) ducks_.reserve(2 * ducks_.size() + 1);
    index_by_key_.emplace(duck.key(), ducks_.size());
    ducks_.push_back(duck);
}

bool Ducking::remove(Bus target, Bus by) noexcept {
    if (!find(target, by)) return false;
    const auto found = index_by_key_.find(key_of(buses_.find(target), buses_.find(by)));
    ducks_[found->second].removed = true;
    if (ducks_[found->second].amount > 0) return true;
    ducks_[found->second] = ducks_.back();
    index_by_key_.find(ducks_.back().key())->second = found->second;
    ducks_.pop_back();
    index_by_key_.erase(found);
    return true;
}

std::optional<DuckDef> Ducking::find(Bus target, Bus by) const noexcept {
    if (buses_.find(target) == kNone || buses_.find(by) == kNone) return std::nullopt;
    const auto found = index_by_key_.find(key_of(buses_.find(target), buses_.find(by)));
    if (found == index_by_key_.end() || ducks_[found->second].removed) return std::nullopt;
    const Duck& duck = ducks_[found->second];
    return DuckDef{by, duck.depth_db, duck.attack, duck.release, duck.threshold_db};
}

void Ducking::forget_removed_buses() noexcept {
    std::size_t kept = 0;
    for (const Duck& duck : ducks_) {
        if (buses_.live(duck.target) && buses_.live(duck.by) && !(duck.removed && duck.amount == 0)) {
            index_by_key_.find(duck.key())->second = kept;
            ducks_[kept++] = duck;
        } else {
            index_by_key_.erase(duck.key());
            buses_.set_duck_gain(duck.target, 1);
        }
    }
    ducks_.erase(ducks_.begin() + std::ptrdiff_t(kept), ducks_.end());
}

void Ducking::find_loudest_voices() noexcept {
    std::fill_n(tallies_.data(), buses_.size(), Tally{});
    const auto raise = [&](std::uint32_t bus, float gain) {
        tallies_[bus].loudest_voice = std::max(tallies_[bus].loudest_voice, gain);
    };
    for (const AssignedVoice& voice : voices_) {
        const Row row = voice.row;
        if (timelines_.life(row) != Life::waiting)
            raise(routing_.bus_index(row), pool_.loudness[row] * routing_.gain(row));
    }
    for (std::uint32_t bus = buses_.size() - 1; bus > 0; --bus) raise(buses_.parent(bus), tallies_[bus].loudest_voice);
}

void Ducking::update(double dt) noexcept {
    if (ducks_.empty()) return;
    find_loudest_voices();
    for (Duck& duck : ducks_) {
        const float loudest = tallies_[duck.by].loudest_voice;
        const bool down = !duck.removed && loudest > 0 && loudest >= duck.threshold;
        const double seconds = down ? duck.attack : duck.release;
        const double step = dt < seconds ? dt / seconds : 1;
        if (!buses_.effective()[duck.target].paused)
            duck.amount = std::clamp(duck.amount + (down ? step : -step), 0.0, 1.0);
        if (duck.amount > 0) tallies_[duck.target].gain *= std::pow(10.0f, float(duck.amount) * duck.depth_db / 20);
    }
    for (std::uint32_t bus = 0; bus < buses_.size(); ++bus) buses_.set_duck_gain(bus, tallies_[bus].gain);
    buses_.resolve();
}

}  // namespace earful::detail
