#include "scene/propagation/propagator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "assets/curve_table.hpp"

namespace earful::detail {
namespace {

// Emitters with no voice that are estimated again in one update: at least so many pages, and all within so many
// updates.
constexpr std::uint32_t kPagesInTurn = 32;
constexpr std::uint32_t kLongestTurn = 64;
constexpr std::size_t kSwarmSamples = 16;

// The most that a voice changes in the occlusion's `seek_seconds`. Walking is far slower, and so is followed exactly.
constexpr float kSeekRatio = 100;  // 40 dB
constexpr float kSeekOctaves = 6;
constexpr float kSeekHeading = 2;      // from one side to the other
constexpr float kQuietFactor = 1e-4f;  // a glide in decibels starts and ends here
constexpr float kLoudestFactor = 1e6f;

/// NaN gives `low`.
float held_within(float value, float low, float high) noexcept { return value > low ? std::min(value, high) : low; }

float approached(float from, float to, float step) noexcept { return std::clamp(to, from - step, from + step); }

float magnitude(const Vector& v) noexcept { return scalar::length({v.x, v.y, v.z}); }

Vector part_way(const Vector& a, const Vector& b, float share) noexcept {
    return {std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share), std::lerp(a.z, b.z, share)};
}

Vector offset_between(const Position& from, const Position& to) noexcept {
    return {float(to.x - from.x), float(to.y - from.y), float(to.z - from.z)};
}

struct RowRolloff {
    const Perception& perception;
    Row row;

    static float gain(const void* context, float distance) noexcept {
        const auto& own = *static_cast<const RowRolloff*>(context);
        return own.perception.distance_gain(own.row, held_within(distance, 0, limits::kCoordinate));
    }
};

}  // namespace

Propagator::Propagator(const EngineConfig& config, EmitterPool& pool, const SoundTable& sounds,
                       const GroupTable& groups, const Listeners& listeners, VoiceTable& voices, Buses& buses,
                       const Routing& routing, Perception& perception, const Swarms& swarms, AudioGraph& graph)
    : config_(config),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      listeners_(listeners),
      voices_(voices),
      buses_(buses),
      routing_(routing),
      perception_(perception),
      swarms_(swarms),
      graph_(graph),
      states_(config.memory),
      sources_(config.memory) {}

std::shared_ptr<Propagation> Propagator::set(std::shared_ptr<Propagation> propagation, Bus bus) {
    if (propagation) {
        states_.grow(config_.max_voices);
        sources_.reserve(config_.max_voices);
    }
    perception_.set_propagating(propagation ? config_.max_emitters : 0);
    bus_ = bus;
    forget();
    return std::exchange(propagation_, std::move(propagation));
}

void Propagator::forget() noexcept {
    if (!propagation_) return;
    pool_.for_each_row([&](Row row) { pool_.set_flag(row, kPropagated, false); });
    for (AssignedVoice& voice : voices_) voice.propagated = nullptr;
}

bool Propagator::concerns(Row row) const noexcept {
    if (pool_.has(row, kNoPosition) || bus_index_ == kNone) return false;
    return bus_index_ == 0 || buses_.contains(bus_index_, routing_.bus_index(row));
}

/// The gain that it gives is not yet out of anything.
Propagator::Heard Propagator::ask(Row row, const Position& source, std::uint32_t listener, bool exactly) noexcept {
    const RowRolloff rolloff{perception_, row};
    const Propagation::Query query{source, listener, &RowRolloff::gain, &rolloff};
    std::uint32_t& hint = perception_.propagated(row).hint;
    Propagation::Way way = exactly ? propagation_->trace(query, hint) : propagation_->estimate(query, hint);
    way.transmission = held_within(way.transmission, 0, 1);
    way.length = held_within(way.length, 0, limits::kCoordinate);
    way.cutoff_hz = held_within(way.cutoff_hz, limits::kMinCutoffHz, kInfinity);
    if (way.direction && !(magnitude(*way.direction) < 1.001f)) way.direction.reset();
    if (way.transmission == 0) return {0, way, source};
    const float straight = magnitude(offset_between(listeners_.position(listener), source));
    const float distance = std::max({straight, way.length, pool_.path_length[row]});
    return {way.transmission * perception_.distance_gain(row, distance), way, source};
}

/// The points are drawn by their energy with nothing between, so the mean of what each keeps is what the swarm keeps.
/// Its way is that of the point that keeps most.
Propagator::Heard Propagator::ask_swarm(Row row, std::span<const Position> points, std::uint32_t listener,
                                        bool exactly) noexcept {
    float power = 0;
    float bent = 0;
    Heard best{.position = points[0]};
    for (const Position& point : points) {
        Heard heard = ask(row, point, listener, false);
        const float open =
            perception_.distance_gain(row, std::max(listeners_.nearest(point).distance, pool_.path_length[row]));
        heard.gain = open > 0 ? std::min(heard.gain / open, 1.0f) : heard.way.transmission;
        power += heard.gain * heard.gain;
        bent += heard.gain * heard.gain * (1 - heard.gain * heard.gain);
        if (heard.gain > best.gain) best = heard;
    }
    if (exactly) best = ask(row, best.position, listener, true);
    best.bent = power > 0 && best.way.direction ? bent / power : 0;
    best.gain = std::sqrt(power / float(points.size()));
    return best;
}

std::uint32_t Propagator::ask_all(Row row, bool exactly) noexcept {
    const std::span<Heard> all = std::span(hearing_).first(listeners_.count());
    if (pool_.has(row, kSwarmVoice)) {
        std::array<Position, kSwarmSamples> points;
        swarms_.draw_points(row, points);
        for (std::uint32_t i = 0; i < all.size(); ++i) all[i] = ask_swarm(row, points, i, exactly);
    } else {
        const Position source = pool_.position(row);
        float open = 0;
        bool any = false;
        for (std::uint32_t i = 0; i < all.size(); ++i) {
            all[i] = ask(row, source, i, exactly);
            any = any || all[i].way.transmission > 0;
        }
        for (std::uint32_t i = 0; any && i < all.size(); ++i) {
            const float straight = magnitude(offset_between(listeners_.position(i), source));
            open = std::max(open, perception_.distance_gain(row, std::max(straight, pool_.path_length[row])));
        }
        for (Heard& heard : all)
            heard.gain = open > 0 ? std::min(heard.gain / open, kLoudestFactor) : heard.way.transmission;
    }
    return std::uint32_t(std::ranges::max_element(all, {}, &Heard::gain) - all.begin());
}

/// A blend's own row gets the length too, for the layers that follow distance.
void Propagator::store(Row row, float factor, float length, float muffling) noexcept {
    PropagatedEmitter& record = perception_.propagated(row);
    record = {factor, length, muffling, record.hint};
    if (pool_.has(row, kLayer)) perception_.propagated(groups_.owner(row)).length = length;
}

void Propagator::estimate(Row row) noexcept {
    if (!concerns(row) || pool_.has(row, kRelative)) return store(row, 1, 0, 0);
    const Heard& best = hearing_[ask_all(row, false)];
    store(row, best.gain, best.way.length, muffling_of(best.way.cutoff_hz));
}

void Propagator::estimate_some() noexcept {
    const std::uint32_t pages = pool_.pages();
    const std::uint32_t in_turn = std::max(kPagesInTurn, pages / kLongestTurn + 1);
    const std::uint32_t first = next_page_ < pages ? next_page_ : 0;
    next_page_ = first + in_turn;
    for (std::uint32_t page = 0; page < pages; ++page) {
        if (pool_.page_sound[page] == kGroupSound) continue;
        const bool due = page - first < in_turn;
        const std::uint32_t* const flags = &pool_.flags[page * kLanes];
        std::uint32_t known = 0;
        for (std::uint32_t lane = 0; lane < kLanes; ++lane) known += (flags[lane] & kPropagated) != 0 ? 1 : 0;
        if (!due && known == pool_.page_count[page]) continue;
        pool_.for_each_in_page(page, [&](Row row) {
            if (!pool_.has(row, kPropagated) || (due && !pool_.has_voice(row))) estimate(row);
        });
    }
}

void Propagator::trace(AssignedVoice& voice, float step) noexcept {
    const Row row = voice.row;
    if (pool_.has(row, kRelative)) return carry(voice);
    PropagatedVoice& state = *voice.propagated;
    const Heard& best = hearing_[ask_all(row, true)];
    if (state.listeners != listeners_.count()) step = 1;
    float factor = best.gain;
    float muffling = muffling_of(best.way.cutoff_hz);
    if (step < 1) {
        const PropagatedEmitter& last = perception_.propagated(row);
        // A swarm's points are drawn anew each time, so it follows their mean.
        if (pool_.has(row, kSwarmVoice))
            factor = std::sqrt(std::lerp(last.factor * last.factor, factor * factor, std::min(4 * step, 1.0f)));
        const float ratio = std::pow(kSeekRatio, step);
        const float from = std::max(last.factor, kQuietFactor);
        factor = std::clamp(factor, from > kQuietFactor ? from / ratio : 0, from * ratio);
        muffling = approached(last.muffling, muffling, kSeekOctaves * step);
    }
    store(row, factor, best.way.length, muffling);
    follow_bearings(state, pool_.has(row, kOnPath | kSwarmVoice), step);
    state.swarm_bent = std::lerp(state.swarm_bent, best.bent, std::min(4 * step, 1.0f));
    state.position = best.position;
    state.feed_factor = feed_factor(voice, listeners_.nearest(best.position).distance, factor);
}

/// What moves with the listener, such as the player's own gun, has nothing in its way, and rings where the listener is.
void Propagator::carry(AssignedVoice& voice) noexcept {
    store(voice.row, 1, 0, 0);
    PropagatedVoice& state = *voice.propagated;
    state = {.feed_factor = feed_factor(voice, perception_.straight_distance(voice.row), 1),
             .position = listeners_.position(0),
             .in_use = true};
    for (PropagatedVoice::Bearing& bearing : state.bearings) bearing.share = 1 / float(listeners_.count());
}

/// At one metre as the inverse law would have it, so that a feed keeps its ratio to the direct sound under any rolloff,
/// and fades with a rolloff that ends in silence. A flat rolloff must not make it grow with distance.
float Propagator::feed_factor(const AssignedVoice& voice, float distance, float factor) const noexcept {
    const float straight = std::max(distance, pool_.path_length[voice.row]);
    const float open = perception_.distance_gain(voice.row, straight);
    const float reach = sounds_[voice.sound].falloff.rolloff.min_distance / perception_.scaled(voice.row, 1);
    const float at_one_metre = std::min(open * std::max(straight, 1.0f), std::max(reach, 1.0f));
    return open * factor > 1e-30f ? at_one_metre / (open * factor) : 0;
}

void Propagator::follow_bearings(PropagatedVoice& state, bool has_own_path, float step) const noexcept {
    state.listeners = listeners_.count();
    const std::span<PropagatedVoice::Bearing> bearings = std::span(state.bearings).first(state.listeners);
    float power = 0;
    for (std::uint32_t i = 0; i < state.listeners; ++i) power += hearing_[i].gain * hearing_[i].gain;
    state.focus = 0;
    for (std::uint32_t i = 0; i < state.listeners; ++i) {
        PropagatedVoice::Bearing& bearing = bearings[i];
        const Heard& heard = hearing_[i];
        const float share = power > 0 ? heard.gain * heard.gain / power : 1 / float(state.listeners);
        bearing.share = std::lerp(bearing.share, share, std::min(4 * step, 1.0f));

        const Vector offset = offset_between(listeners_.position(i), heard.position);
        const Vector straight = part_way({}, offset, 1 / std::max(magnitude(offset), 1e-9f));
        const Vector heading = heard.way.direction.value_or(straight);
        if (bearing.bent == 0) bearing.heading = straight;
        const Vector& last = bearing.heading;
        const float apart = magnitude({heading.x - last.x, heading.y - last.y, heading.z - last.z});
        const bool arrived = step == 1 || apart <= kSeekHeading * step;
        bearing.heading = arrived ? heading : part_way(last, heading, kSeekHeading * step / apart);
        bearing.length = heard.way.length;
        // The heading sets out from the straight line, so only from a game's own path is there a further way to glide.
        const float bent = approached(bearing.bent, heard.way.direction ? 1.0f : 0.0f, step);
        bearing.bent = heard.way.direction && !has_own_path ? 1 : bent;
        state.focus += bearing.share * std::min(std::lerp(1.0f, magnitude(bearing.heading), bearing.bent), 1.0f);
    }
}

void Propagator::before_ranking(double dt, double seek_seconds) noexcept {
    if (!propagation_) return;
    bus_index_ = buses_.find(bus_);
    std::array<Position, limits::kListeners> listeners;
    for (std::uint32_t i = 0; i < listeners_.count(); ++i) listeners[i] = listeners_.position(i);
    propagation_->begin(std::span(listeners).first(listeners_.count()));

    const float step = dt < seek_seconds ? float(dt / seek_seconds) : 1;
    for (AssignedVoice& voice : voices_) {
        if (voice.row == kNone) continue;
        if (voice.propagated != nullptr && concerns(voice.row)) {
            trace(voice, step);
        } else {
            voice.propagated = nullptr;
            estimate(voice.row);
        }
    }
    estimate_some();
}

void Propagator::after_ranking(double dt) noexcept {
    if (!propagation_) return;
    for (std::uint32_t i = 0; i < config_.max_voices; ++i) states_[i].in_use = false;
    for (const AssignedVoice& voice : voices_) {
        if (voice.propagated != nullptr) voice.propagated->in_use = true;
    }
    PropagatedVoice* spare = states_.data();
    for (AssignedVoice& voice : voices_) {
        if (voice.propagated != nullptr || !concerns(voice.row)) continue;
        while (spare->in_use) ++spare;
        *spare = {.in_use = true};
        voice.propagated = spare;
        trace(voice, 1);
        perception_.mark_stale(voice.row);
    }
    perception_.measure_stale();

    sources_.clear();
    for (const AssignedVoice& voice : voices_) {
        if (voice.propagated == nullptr) continue;
        const float gain = pool_.loudness[voice.row] * routing_.gain(voice.row) * voice.propagated->feed_factor;
        sources_.push({voice.propagated->position, perception_.propagated(voice.row).hint, gain});
    }
    for (const Propagation::Outlet& outlet : propagation_->finish({sources_.begin(), sources_.size()}, dt))
        set_outlet(outlet);
    const Propagation::Source* source = sources_.begin();
    for (const AssignedVoice& voice : voices_) {
        if (voice.propagated == nullptr) continue;
        voice.propagated->feeds = source++->feeds;
        for (Propagation::Feed& feed : voice.propagated->feeds) feed.gain = held_within(feed.gain, 0, limits::kGain);
    }
}

void Propagator::set_outlet(const Propagation::Outlet& outlet) noexcept {
    const std::uint32_t bus = buses_.find(outlet.bus);
    GraphLayout::Node* const node = graph_.node_of(bus);
    if (node == nullptr) return;
    buses_.fade_to(bus, held_within(outlet.gain, 0, limits::kGain), 0);
    const Position at = outlet.position.value_or(Position{});
    const bool placeable = std::abs(at.x) + std::abs(at.y) + std::abs(at.z) <= 3 * limits::kCoordinate;
    node->position = placeable ? outlet.position : std::nullopt;
    node->spread = held_within(outlet.spread, 0, 1);
}

}  // namespace earful::detail
