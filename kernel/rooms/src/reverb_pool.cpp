#include "reverb_pool.hpp"

#include <utility>

#include "acoustics.hpp"
#include "earful/scene.hpp"

namespace earful::rooms::detail {
namespace {

constexpr std::size_t kMostBids = 256;
// These are ratios of powers.
constexpr double kIncumbentAdvantage = 4;  // so that near-equals do not swap
constexpr double kMasked = 1e-4;           // a tail this far below the room that waits may be faded out
constexpr double kGone = 1e-10;
constexpr double kFadeSeconds = 0.05;
constexpr double kClearSeconds = 0.03;
// The most that a reverb's gain, heading and spread change in a second. Walking is slower, so is followed exactly.
constexpr double kSeeksPerSecond = 4;
constexpr double kSeekRatio = 100;
constexpr double kQuietGain = 1e-4;

double power_heard(const RoomRecord& room, std::span<const Earshot> earshots) noexcept {
    double most = 0;
    for (const Earshot& earshot : earshots) most = std::max(most, earshot.power_of(room));
    return most;
}

/// The listener who is nearest counts.
const Earshot& earshot_for(const Point& source, std::span<const Earshot> earshots) noexcept {
    const auto away = [&](const Earshot& earshot) { return distance(earshot.search().listener(), source); };
    return *std::ranges::min_element(earshots, {}, away);
}

}  // namespace

void ReverbPool::add(Scene& scene, Bus parent) {
    bids_.reserve(kMostBids + limits::kReverbs);
    dropped_.reserve(limits::kReverbs);
    const std::vector<Bus> buses = scene.buses();
    std::string name;
    for (int number = 1; name.empty(); ++number) {
        name = "room reverb " + std::to_string(number);
        if (std::ranges::any_of(buses, [&](Bus bus) { return scene.info(bus)->name == name; })) name.clear();
    }
    slots_.push_back({.reverb = std::make_shared<Reverb>()});
    outlets_.push_back({.bus = scene.add_bus(name, parent)});
    scene.set_effects(outlets_.back().bus, {slots_.back().reverb});
}

void ReverbPool::remove_all(Scene& scene) {
    for (const Propagation::Outlet& outlet : outlets_) scene.remove_bus(outlet.bus);
    outlets_.clear();
    slots_.clear();
}

void ReverbPool::drop_removed(const Scene& scene) noexcept {
    for (std::size_t i = slots_.size(); i-- > 0;) {
        if (scene.info(outlets_[i].bus)) continue;
        const auto at = static_cast<std::ptrdiff_t>(i);
        dropped_.push_back(std::move(slots_[i].reverb));
        slots_.erase(slots_.begin() + at);
        outlets_.erase(outlets_.begin() + at);
    }
}

std::vector<Lease> ReverbPool::leases() const {
    std::vector<Lease> all;
    for (std::size_t i = 0; i < slots_.size(); ++i) all.push_back({outlets_[i].bus, slots_[i].room});
    return all;
}

ReverbPool::Slot* ReverbPool::slot_of(const RoomRecord* room) noexcept {
    const auto found = std::ranges::find(slots_, room, &Slot::record);
    return room != nullptr && found != slots_.end() ? &*found : nullptr;
}

void ReverbPool::add_bid(const Share& share, double gain) noexcept {
    if (share.room == nullptr) return;
    const double energy = square(gain * share.room->acoustics.wet) * share.power;
    if (!(energy > kGone)) return;
    if (const auto bid = std::ranges::find(bids_, share.room, &Bid::room); bid != bids_.end()) {
        bid->energy += energy;
    } else if (bids_.size() < kMostBids || slot_of(share.room) != nullptr) {
        bids_.push_back({share.room, energy, 0});
    }
}

// Leaves those that should have reverbs, loudest first. A tail bids for its room too.
void ReverbPool::rank_bids(std::span<const Earshot> earshots) noexcept {
    for (Slot& slot : slots_) {
        const auto bid = std::ranges::find(bids_, slot.record, &Bid::room);
        if (bid != bids_.end()) {
            bid->energy = std::max(bid->energy, slot.energy);
        } else if (slot.record != nullptr && slot.energy > kGone) {
            bids_.push_back({slot.record, slot.energy, 0});
        }
    }
    for (Bid& bid : bids_) {
        const Slot* const slot = slot_of(bid.room);
        bid.heard = bid.energy * power_heard(*bid.room, earshots);
        if (slot != nullptr && slot->phase == Phase::fed) bid.heard *= kIncumbentAdvantage;
    }
    std::erase_if(bids_, [](const Bid& bid) { return bid.heard <= kGone; });
    std::ranges::sort(bids_, [](const Bid& a, const Bid& b) {
        return std::pair{a.heard, a.room->handle.id} > std::pair{b.heard, b.room->handle.id};
    });
    bids_.resize(std::min(bids_.size(), slots_.size()));
}

void ReverbPool::lend() noexcept {
    for (Slot& slot : slots_) {
        if (slot.phase != Phase::fed && slot.phase != Phase::draining) continue;
        const bool wanted = std::ranges::find(bids_, slot.record, &Bid::room) != bids_.end();
        slot.phase = wanted ? Phase::fed : Phase::draining;
    }
    auto on_their_way = std::ranges::count_if(slots_, [](const Slot& slot) { return slot.phase >= Phase::fading; });
    for (const Bid& bid : bids_) {
        if (slot_of(bid.room) != nullptr) continue;
        if (const auto spare = std::ranges::find(slots_, Phase::free, &Slot::phase); spare != slots_.end()) {
            *spare = {.reverb = spare->reverb,
                      .phase = Phase::fed,
                      .room = bid.room->handle,
                      .record = bid.room,
                      .is_new = true};
        } else if (on_their_way-- <= 0) {
            const auto rank = [](const Slot& slot) { return std::pair{slot.phase != Phase::draining, slot.heard()}; };
            Slot& quietest = *std::ranges::min_element(slots_, {}, rank);
            if (quietest.phase == Phase::draining && quietest.heard() < kMasked * bid.heard)
                quietest.phase = Phase::fading;
        }
    }
}

// A tail that is faint where the listener is may be loud inside, so it is faded out and cleared before the next room.
void ReverbPool::retire(Slot& slot, double dt) noexcept {
    if (slot.phase == Phase::fading && slot.fade == 0) {
        slot.reverb->reset();
        slot.phase = Phase::clearing;
    } else if (slot.phase == Phase::fading) {
        slot.fade = std::max(slot.fade - dt / kFadeSeconds, 0.0);
    } else if (slot.phase == Phase::clearing) {
        slot.cleared_for += dt;
    }
    if (slot.energy < kGone || slot.cleared_for >= kClearSeconds) slot = {.reverb = slot.reverb};
}

void ReverbPool::tune(Slot& slot) noexcept {
    const Acoustics& room = slot.record->acoustics;
    const auto set = [&](Reverb::Index index, double value, float low, float high) {
        slot.reverb->set(index, std::clamp(static_cast<float>(value), low, high));
    };
    const double decay = std::clamp(room.decay.mid, 0.1, 20.0);
    const double free_path = 4 * room.volume / room.surface;
    set(Reverb::kDecay, decay, 0.1f, 20);
    set(Reverb::kLowRatio, room.decay.low / decay, 0.1f, 4);
    set(Reverb::kHighRatio, room.decay.high / decay, 0.1f, 2);
    set(Reverb::kSize, free_path / 10, 0.25f, 4);
    set(Reverb::kPreDelay, free_path / 2 / kSpeedOfSound, 0, 0.25f);
    slot.decay = std::clamp(std::max(room.decay.low, room.decay.high), decay, 4 * decay);
}

void ReverbPool::listen(Slot& slot, std::span<const Earshot> earshots, Tracer& tracer, double step) noexcept {
    const auto power = [&](const Earshot& earshot) { return earshot.power_of(*slot.record); };
    slot.listener = static_cast<std::size_t>(std::ranges::max_element(earshots, {}, power) - earshots.begin());
    const HeardRoom heard = earshots[slot.listener].hear(*slot.record, tracer);
    double gain = std::sqrt(heard.power);
    Point heading = heard.heading * (1 - heard.spread);
    if (!std::exchange(slot.is_new, false)) {
        const double ratio = std::pow(kSeekRatio, std::min(step, 10.0));
        const double from = std::max(slot.gain, kQuietGain);
        gain = std::clamp(gain, from > kQuietGain ? from / ratio : 0, from * ratio);
        const double apart = distance(heading, slot.heading);
        if (apart > 2 * step) heading = slot.heading + (heading - slot.heading) * (2 * step / apart);
    }
    slot.gain = gain;
    slot.heading = heading;
}

std::span<const Propagation::Outlet> ReverbPool::update(const Model& model, std::span<const Earshot> earshots,
                                                        Tracer& tracer, std::span<Propagation::Source> voices,
                                                        double dt) noexcept {
    if (slots_.empty()) return {};
    for (Slot& slot : slots_) {
        if (slot.phase == Phase::free) continue;
        slot.energy *= std::pow(1e-6, dt / slot.decay);
        retire(slot, dt);
        const auto found = model.rooms.find(slot.room.id);
        slot.record = found != model.rooms.end() ? &found->second : nullptr;
    }

    const auto shares = [&](std::size_t voice) {
        const Point source = Point::of(voices[voice].position);
        return shares_of(model, earshot_for(source, earshots), source, model.cell_at(source, voices[voice].hint));
    };
    bids_.clear();
    for (std::size_t voice = 0; voice < voices.size(); ++voice) {
        const std::array<Share, 3> found = shares(voice);
        if (voice < kept_shares_.size()) kept_shares_[voice] = found;
        for (const Share& share : found) add_bid(share, voices[voice].gain);
    }
    rank_bids(earshots);
    lend();

    for (Slot& slot : slots_) slot.input = 0;
    for (std::size_t voice = 0; voice < voices.size(); ++voice) {
        Propagation::Feed* feed = voices[voice].feeds.data();
        for (const Share& share : voice < kept_shares_.size() ? kept_shares_[voice] : shares(voice)) {
            Slot* const slot = slot_of(share.room);
            if (slot == nullptr || slot->phase != Phase::fed) continue;
            const double gain = share.room->acoustics.wet * std::sqrt(share.power);
            *feed++ = {outlets_[static_cast<std::size_t>(slot - slots_.data())].bus, static_cast<float>(gain)};
            slot->input += square(gain * voices[voice].gain);
        }
    }

    for (std::size_t i = 0; i < slots_.size(); ++i) {
        Slot& slot = slots_[i];
        slot.energy = std::max(slot.energy, slot.input);
        if (slot.record != nullptr) {
            tune(slot);
            listen(slot, earshots, tracer, kSeeksPerSecond * dt);
        }
        // Two metres off, past where a placed bus widens by itself.
        const Point listener = earshots[std::min(slot.listener, earshots.size() - 1)].search().listener();
        outlets_[i].gain = static_cast<float>(slot.gain * slot.fade);
        outlets_[i].position = (listener + unit(slot.heading) * 2).position();
        outlets_[i].spread = static_cast<float>(1 - length(slot.heading));
    }
    return outlets_;
}

}  // namespace earful::rooms::detail
