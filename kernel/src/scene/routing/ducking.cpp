#include "scene/routing/ducking.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace earful::detail {

Ducking::Ducking(std::pmr::memory_resource* memory, Buses& buses, const Routing& routing, const VoiceTable& voices,
                 const Timelines& timelines)
    : buses_(buses), routing_(routing), voices_(voices), timelines_(timelines), ducks_(memory), tallies_(memory) {}

void Ducking::add(Bus target, const DuckDef& def) {
    Duck duck{buses_.find(target), buses_.find(def.by), def.depth_db, def.attack, def.release};
    if (duck.target == kNone) reject("target", "not a bus of this scene");
    if (duck.by == kNone) reject("by", "not a bus of this scene");
    if (buses_.contains(duck.by, duck.target) || buses_.contains(duck.target, duck.by))
        reject("by", "a bus cannot duck itself, or one above or below it");
    require_within("depth_db", def.depth_db, -120, 0);
    require_within("attack", def.attack, 0, limits::kFadeSeconds);
    require_within("release", def.release, 0, limits::kFadeSeconds);

    tallies_.grow(limits::kBuses);
    for (Duck& old : ducks_) {
        if (old.target != duck.target || old.by != duck.by) continue;
        duck.amount = old.amount;
        old = duck;
        return;
    }
    ducks_.push_back(duck);
}

void Ducking::find_voiced_buses() noexcept {
    std::fill_n(tallies_.data(), buses_.size(), Tally{});
    for (const AssignedVoice& voice : voices_) {
        if (timelines_.life(voice.row) != Life::waiting) tallies_[routing_.bus_index(voice.row)].voiced = true;
    }
    for (std::uint32_t bus = buses_.size() - 1; bus > 0; --bus) {
        if (tallies_[bus].voiced) tallies_[buses_.parent(bus)].voiced = true;
    }
}

void Ducking::update(double dt) noexcept {
    if (ducks_.empty()) return;
    find_voiced_buses();
    for (Duck& duck : ducks_) {
        const bool down = tallies_[duck.by].voiced;
        const double seconds = down ? duck.attack : duck.release, step = dt < seconds ? dt / seconds : 1;
        if (!buses_.effective()[duck.target].paused)
            duck.amount = std::clamp(duck.amount + (down ? step : -step), 0.0, 1.0);
        if (duck.amount > 0) tallies_[duck.target].gain *= std::pow(10.0f, float(duck.amount) * duck.depth_db / 20);
    }
    for (std::uint32_t bus = 0; bus < buses_.size(); ++bus) buses_.set_duck_gain(bus, tallies_[bus].gain);
    buses_.resolve();
}

}  // namespace earful::detail
