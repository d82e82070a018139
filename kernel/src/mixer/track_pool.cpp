#include "mixer/track_pool.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace earful::detail {
namespace {

/// Takes on a new fade with no jump in the level. One that is shorter than `smooth_frames` is exact if it is on time.
/// If it comes late its exactness is lost, and the rest of it would only be an edge, so a glide takes its place.
void replace(Fade& fade, float& residue, Fade next, std::uint64_t now, std::uint32_t smooth_frames) {
    if (fade == next) return;
    constexpr float kSameLevel = 1e-3f;
    if (next.start < now && next.length < smooth_frames && std::abs(fade.at(now) - next.at(now)) > kSameLevel) {
        next.length = 0;
    }
    residue += fade.at(now) - next.at(now);
    fade = next;
}

void carry_on(Track& track, const PlannedTrack& planned, const Adoptions& adoptions, std::uint64_t now,
              std::uint32_t smooth_frames) {
    const PlannedTrack& old = track.planned;
    if (old.step == planned.step && old.looping == planned.looping && old.level == planned.level &&
        old.stop == planned.stop)
        return;
    track.steady_until = 0;
    track.planned.step = planned.step;
    replace(track.planned.level, track.level_residue, adoptions.resolve(planned.level), now, smooth_frames);
    const Fade stop = adoptions.resolve(planned.stop);
    if (stop.start == now && stop.length == 0 && stop.to == 0) {  // a cut on this very frame is meant to be a jump
        track.planned.stop = stop;
        track.stop_residue = 0;
    }
    replace(track.planned.stop, track.stop_residue, stop, now, smooth_frames);
    track.leaving_loop = track.planned.looping && !planned.looping;
}

bool is_silent_for_good(const Track& track, std::uint64_t now) {
    const PlannedTrack& planned = track.planned;
    if (track.start >= now || (planned.stop.over(now) && planned.stop.to == 0 && track.stop_residue == 0)) return true;
    if (track.filtering || track.high_pass.in_path()) return false;
    if (planned.source.ring != nullptr) return planned.source.ring->has_rung_out(planned.run);
    return !planned.looping && track.cursor >= planned.source.extent.end() + ring_out(track.step);
}

}  // namespace

TrackPool::TrackPool(std::pmr::memory_resource* memory, const Format& format)
    : columns(format.gain_columns() + 1),
      cutoff_column(format.gain_columns()),
      first_fading(std::uint32_t(round_up(format.max_tracks(), 16))),
      tracks(memory, std::size_t{2} * first_fading),
      values_(memory, 3 * columns + 1, std::size_t{2} * first_fading),
      fade_blocks_(format.pace.fade_blocks()),
      block_frames_(format.pace.block_frames) {}

void TrackPool::move(std::uint32_t from, std::uint32_t to) noexcept {
    tracks[to] = tracks[from];
    if (routes.active()) routes.move(from, to);
    for (std::uint32_t column = 0; column < columns; ++column) before(column)[to] = before(column)[from];
}

void TrackPool::drop(std::uint32_t index, std::uint64_t now) noexcept {
    if (is_silent_for_good(tracks[index], now)) return;
    assert(fading < first_fading);
    const std::uint32_t to = first_fading + fading++;
    move(index, to);
    for (std::uint32_t column = 0; column < cutoff_column; ++column) target(column)[to] = 0;
    target(cutoff_column)[to] = before(cutoff_column)[to];
    blocks_left()[to] = float(fade_blocks_);
    tracks[to].planned.step = tracks[to].step;
}

void TrackPool::begin(std::uint32_t index, const Plan& plan, const Adoptions& adoptions, std::uint64_t now) noexcept {
    const PlannedTrack& planned = plan.tracks[index];
    const std::uint64_t anchor = adoptions.resolve(planned.anchor);
    const bool attack = planned.attack && anchor >= now;
    assert(planned.source.ring != nullptr || planned.source.samples != nullptr);
    assert(anchor < kPending);

    // One that starts now fades in by its gains. They move by whole blocks, so one that waits needs a fade of its own.
    const bool at_full_gain = attack || anchor > now;
    Track& track = tracks[index] = {.cursor = planned.cursor,
                                    .step = planned.step,
                                    .samples = planned.source.samples,
                                    .scale = planned.source.scale,
                                    .int16 = planned.source.int16,
                                    .serial = planned.serial,
                                    .start = std::max(anchor, now),
                                    .planned = planned};
    track.planned.level = adoptions.resolve(planned.level);
    track.planned.stop = adoptions.resolve(planned.stop);
    track.planned.attack = attack;
    track.entering = at_full_gain && !attack;
    if (anchor < now && planned.source.ring == nullptr) {
        track.cursor = planned.source.extent.advance(planned.cursor, planned.step, now - anchor, planned.looping);
        if (!planned.looping && track.cursor >= planned.source.extent.end()) track.cursor += kMaxReach * 2 * kOneFrame;
    }
    if (routes.active()) routes.begin(index, at_full_gain);
    for (std::uint32_t column = 0; column < cutoff_column; ++column)
        before(column)[index] = at_full_gain ? plan.targets[column][index] : 0;
    before(cutoff_column)[index] = plan.targets[cutoff_column][index];
    track.filtering = attack && before(cutoff_column)[index] > 0;  // from rest, as if the filter had always been there
    blocks_left()[index] = float(fade_blocks_);
}

/// A copy of the track has been dropped on its old route. It rises on the new one as fast, which adds up to no change.
void TrackPool::reroute(std::uint32_t index) noexcept {
    for (std::uint32_t column = 0; column < cutoff_column; ++column) before(column)[index] = 0;
    blocks_left()[index] = float(fade_blocks_);
    routes.begin(index, false);
}

/// A layer that joins others takes up how far their glides have taken them from the timeline, and the glide itself.
void TrackPool::follow(std::uint32_t index, const Follower& follower, std::uint64_t now) noexcept {
    const Track& leader = tracks[follower.leader];
    Track& track = tracks[index];
    const PlannedTrack& planned = track.planned;
    const Extent& extent = leader.planned.source.extent;
    const bool looping = leader.planned.looping;
    const Cursor expected = extent.advance(follower.leader_cursor, leader.planned.step, now - planned.anchor, looping);
    const Cursor reached = extent.advance(leader.cursor, 0, 0, looping);
    if (reached != expected && std::max(reached, expected) < extent.end()) {
        auto ahead = double(reached - expected);
        if (looping) ahead = std::remainder(ahead, extent.loop_frames() * 0x1p32);
        const double elapsed = std::max(double(now - planned.anchor) + ahead / double(leader.planned.step), 0.0);
        const auto part = Cursor((elapsed - std::floor(elapsed)) * double(planned.step));
        const Extent& own = planned.source.extent;
        const Cursor cursor = own.advance(planned.cursor + part, planned.step, std::uint64_t(elapsed), planned.looping);
        if (std::max(cursor, track.cursor) < own.end()) track.cursor = cursor;
    }
    if (leader.step == leader.planned.step) return;
    const double step = double(planned.step) * double(leader.step) / double(leader.planned.step);
    track.step = Cursor(std::clamp(step, 1.0, limits::kMaxStep * 0x1p32));
    blocks_left()[index] = blocks_left()[follower.leader];
}

void TrackPool::adopt_high_passes(const Plan& plan, std::uint64_t now) noexcept {
    any_high_pass_ = plan.any_high_pass;
    for (std::uint32_t index = 0; index < live; ++index) {
        Track& track = tracks[index];
        HighPassState& state = track.high_pass;
        const float hz = plan.high_pass(index);
        state.wanted = hz > 0;
        state.target_octave = state.wanted ? std::log2(std::max(hz, 1.0f)) : state.octave;
        if (!state.wanted) continue;
        track.steady_until = 0;
        if (track.start < now) continue;
        state.octave = state.target_octave;
        state.wet_blocks = std::uint16_t(fade_blocks_);
        state.running = track.planned.attack;  // from rest, as if the filter had always been there
    }
}

void TrackPool::adopt(const Plan& plan, const Adoptions& adoptions, std::uint64_t now) noexcept {
    const auto count = std::uint32_t(plan.tracks.size());
    assert(fading == 0 && count <= first_fading);
    assert(std::is_sorted(plan.tracks.begin(), plan.tracks.end(),
                          [](const PlannedTrack& a, const PlannedTrack& b) { return a.serial < b.serial; }));
    std::fill_n(blocks_left(), count, float(plan.glide_blocks));
    routes.begin_plan(plan.graph, live);
    std::uint32_t kept = 0;
    for (std::uint32_t index = 0; index < live; ++index) {
        if (kept == count || plan.tracks[kept].serial != tracks[index].serial) {
            drop(index, now);
            continue;
        }
        if (tracks[index].start >= now) {
            begin(kept, plan, adoptions, now);  // still waiting, so it has nothing to glide from
        } else {
            const bool rerouted = routes.active() && routes.must_crossfade(index, kept);
            if (rerouted) drop(index, now);
            if (kept != index) move(index, kept);
            carry_on(tracks[kept], plan.tracks[kept], adoptions, now, fade_blocks_ * block_frames_);
            if (routes.active()) rerouted ? reroute(kept) : routes.carry_on(kept);
        }
        ++kept;
    }
    for (std::uint32_t index = kept; index < count; ++index) begin(index, plan, adoptions, now);
    for (const Follower& follower : plan.followers) {
        if (follower.first < kept || follower.leader >= kept || tracks[follower.leader].start >= now) continue;
        for (std::uint32_t read = 0; read < follower.count; ++read) follow(follower.first + read, follower, now);
    }

    live = count;
    if (plan.any_high_pass || any_high_pass_) adopt_high_passes(plan, now);
    for (std::uint32_t column = 0; column < columns; ++column) std::copy_n(plan.targets[column], count, target(column));
    fading_blocks_left_ = fade_blocks_;
    plan_feeds_lfe_ = plan.feeds_lfe;
    feeds_lfe = feeds_lfe || plan_feeds_lfe_;
}

void TrackPool::end_block() noexcept {
    side_ = 1 - side_;
    routes.end_block();
    float* const left = blocks_left();
    for (std::uint32_t i = 0, count = live; i < count; ++i) left[i] -= 1;
    for (std::uint32_t i = 0, count = fading; i < count; ++i) left[first_fading + i] -= 1;
    if (fading_blocks_left_ > 0 && --fading_blocks_left_ == 0) {
        fading = 0;
        feeds_lfe = plan_feeds_lfe_;
    }
}

void TrackPool::write_cursors(List<TrackCursor>& cursors) const noexcept {
    TrackCursor* out = cursors.begin();
    for (const Track *track = tracks.data(), *end = track + live; track < end; ++track) {
        const PlannedTrack& planned = track->planned;
        if (track->serial % kTracksPerVoice != 0) continue;
        const bool wrapped =
            track->steady_until == 0 && planned.looping && track->cursor >> 32 >= planned.source.extent.loop_end;
        *out++ = {track->serial, wrapped ? planned.source.extent.advance(track->cursor, 0, 0, true) : track->cursor};
    }
    cursors.resize(std::size_t(out - cursors.begin()));
}

}  // namespace earful::detail
