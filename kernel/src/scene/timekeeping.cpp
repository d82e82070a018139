// Only the audio clock moves a timeline. A virtual emitter costs nothing here until something about it falls due.
#include <algorithm>
#include <cmath>

#include "scene/stages.hpp"

namespace earful::detail {
namespace {

const TrackCursor* find_reported(const Report& report, std::uint64_t serial) {
    const TrackCursor* found =
        std::lower_bound(report.cursors.begin(), report.cursors.end(), serial,
                         [](const TrackCursor& track, std::uint64_t key) { return track.serial < key; });
    return found != report.cursors.end() && found->serial == serial ? found : nullptr;
}

void resolve_moments(SceneState& s, Row row) {
    EmitterPool& pool = s.pool;
    const Adoptions& adoptions = s.report->adoptions;
    if (!pool.has(row, kHalted)) pool.anchor[row] = adoptions.resolve(pool.anchor[row]);
    pool.fade_start[row] = adoptions.resolve(pool.fade_start[row]);
    pool.stop_start[row] = adoptions.resolve(pool.stop_start[row]);
}

/// Its moments must have been resolved.
void settle_alone(SceneState& s, Row row) {
    EmitterPool& pool = s.pool;
    if (pool.anchor[row] >= s.now() || pool.has(row, kHalted)) return;
    pool.flags[row] &= ~kFresh;
    if (clip_of(s, row) != nullptr) pool.cursor[row] = cursor_now(s, row), pool.anchor[row] = s.now();
}

/// Output frames, rounded down, from this cursor to the clip's end.
std::uint64_t frames_left(const SceneState& s, Row row, const Clip& clip, Cursor cursor) {
    return std::uint64_t(double(std::max<Cursor>((Cursor{clip.frames()} << 32) - cursor, 0)) / double(step_of(s, row)));
}

/// Doppler can take a voice to its end sooner than its timeline says.
void wake_finished_voices(SceneState& s) {
    const TrackCursor* reported = s.report->cursors.begin();
    const TrackCursor* const end = s.report->cursors.end();
    for (const Seat& seat : s.seats) {
        while (reported != end && reported->serial < seat.serial) ++reported;
        if (reported == end) return;
        const bool finished = reported->serial == seat.serial && reported->cursor >= seat.source.extent.end();
        if (finished && seat.source.ring == nullptr && seat.row != kNone) s.pool.wake(seat.row);
    }
}

/// While an emitter is paused, a frame that it waits for is kept as kLastFrame plus the wait, and so never comes.
void hold(Moment& moment, std::uint64_t now) {
    if (moment > now && moment < kLastFrame) moment = kLastFrame + (moment - now);
}

void let_go(Moment& moment, std::uint64_t now) {
    if (moment >= kLastFrame && moment < kNever) moment = std::min(now + (moment - kLastFrame), kLastFrame - 1);
}

/// A fade stands still too, and goes on from its level.
void halt(SceneState& s, Row row) {
    EmitterPool& pool = s.pool;
    settle(s, row);
    pool.flags[row] |= kHalted | kSilent;
    hold(pool.anchor[row], s.now());
    if (pool.fade_length[row] == 0) return;
    pool.fade_from[row] = pool.level(row).at(s.now());
    if (pool.fade_start[row] < s.now()) pool.fade_length[row] -= std::uint32_t(s.now() - pool.fade_start[row]);
    hold(pool.fade_start[row], s.now());
    if (pool.fade_start[row] < kLastFrame || pool.fade_start[row] >= kPending) pool.fade_start[row] = kNever;
}

void carry_on(SceneState& s, Row row) {
    EmitterPool& pool = s.pool;
    pool.flags[row] &= ~(kHalted | kSilent);
    let_go(pool.anchor[row], s.now()), let_go(pool.stop_start[row], s.now());
    std::uint64_t& latest_start = s.sounds.records[pool.sound_of(row)].latest_start;
    if (s.scheduled(row)) latest_start = std::max(latest_start, pool.anchor[row]);
    if (pool.anchor[row] <= s.now() || pool.anchor[row] >= kPending) pool.anchor[row] = s.next_adoption();
    let_go(pool.fade_start[row], s.now());
    if (pool.fade_start[row] == kNever) pool.fade_start[row] = s.next_adoption();
}

/// A layer that is paused while its group's fade goes on will have to fade in by itself.
void leave_paused_layers_behind(SceneState& s, Row group) {
    s.for_each_part(group, [&](Row part) {
        if (s.pool.has(part, kBusPaused)) s.pool.flags[part] &= ~kFresh;
    });
}

/// A pending moment needs a look at every update.
std::uint64_t due_after(Moment start, std::uint64_t length) {
    return start >= kPending ? 0 : start == kNever ? kNever : start + length;
}

/// When a one-shot will have played out, or nothing if it has.
std::optional<std::uint64_t> end_frame(SceneState& s, Row row, const Clip& clip) {
    EmitterPool& pool = s.pool;
    const Cursor end = Cursor{clip.frames()} << 32;
    const auto predict = [&] { return pool.anchor[row] + frames_left(s, row, clip, pool.cursor[row]); };
    if (const std::uint64_t frame = predict(); frame > s.now() && pool.seat[row] == kNoSeat) return frame;
    settle(s, row);
    if (pool.cursor[row] >= end && pool.anchor[row] <= s.now()) return std::nullopt;
    return predict();
}

/// Acts on whatever has fallen due, and returns when to look again, or nothing if the emitter has ended.
std::optional<std::uint64_t> review(SceneState& s, Row row, std::uint64_t look_ahead) {
    EmitterPool& pool = s.pool;
    const std::uint64_t now = s.now();
    if (pool.has(row, kStopped)) return std::nullopt;
    resolve_moments(s, row);
    if (pool.stop(row).over(now)) return std::nullopt;
    if (pool.fade_length[row] != 0 && pool.level(row).over(now)) pool.fade_length[row] = 0, pool.fade_from[row] = 0;

    const bool paused = pool.has(row, kPaused | kBusPaused);
    if (paused != pool.has(row, kHalted)) paused ? halt(s, row) : carry_on(s, row);
    if (paused) hold(pool.stop_start[row], now);
    std::uint64_t due = due_after(pool.stop_start[row], pool.stop_length[row]);
    if (paused) return due;
    if (pool.fade_length[row] != 0) {
        due = std::min(due, due_after(pool.fade_start[row], pool.fade_length[row]));
        if (pool.has(row, kGroup)) leave_paused_layers_behind(s, row);
    }

    const Moment anchor = pool.anchor[row];
    const bool waiting = anchor < kPending && anchor > now + look_ahead;
    pool.set_flag(row, kWaiting, waiting);
    if (anchor >= kPending) return 0;
    if (waiting) return std::min(due, anchor - look_ahead);
    const Clip* const clip = pool.has(row, kLooping) ? nullptr : clip_of(s, row);
    if (clip == nullptr) return due;
    const auto end = end_frame(s, row, *clip);
    return end ? std::optional(std::min(due, *end)) : std::nullopt;
}

void remove_row(SceneState& s, Row row) {
    EmitterPool& pool = s.pool;
    if (pool.seat[row] != kNoSeat) s.seats[pool.seat[row]].row = kNone;
    if (pool.remove(row) && pool.seat[row] != kNoSeat) s.seats[pool.seat[row]].row = row;
}

/// Returns the handle of its group if this was the last layer, which ends the group.
Emitter remove_layer(SceneState& s, Row row) {
    Groups& groups = s.groups;
    const std::uint16_t index = s.pool.tag[row];
    Group& group = groups.all[index];
    group.layer_slots[group.layer_of(s.pool.slot[row])] = kNone;
    remove_row(s, row);
    --groups.layer_rows;
    if (--group.sounding > 0) return {};

    const Emitter handle = s.pool.handle(s.pool.row_of(group.slot));
    remove_row(s, s.pool.row_of(group.slot));
    if (group.swarm != kNone) groups.swarms[group.swarm].state.in_use = false;
    const std::uint16_t last = groups.playing.pop();
    groups.playing[group.place] = last, groups.all[last].place = group.place;
    groups.free.push(index);
    return handle;
}

}  // namespace

void poll_report(SceneState& s) noexcept {
    if (!s.updating && !s.backend && s.handover.reports.refresh()) s.report = &s.handover.reports.latest();
}

const Clip* clip_of(const SceneState& s, Row row) noexcept {
    const auto& clips = s.sounds.records[s.pool.sound_of(row)].clips;
    return clips.empty() ? nullptr : &clips[s.pool.flags[row] >> kVariantShift];
}

Cursor step_of(const SceneState& s, Row row) noexcept {
    const SoundRecord& sound = s.sounds.records[s.pool.sound_of(row)];
    const Clip* const clip = clip_of(s, row);
    const double rate = clip != nullptr ? clip->sample_rate() : sound.stream.ring->sample_rate;
    return to_step(rate / s.config.sample_rate * (sound.pitch * s.pool.pitch[row]));
}

Cursor cursor_now(const SceneState& s, Row row) noexcept {
    const EmitterPool& pool = s.pool;
    const Moment anchor = s.report->adoptions.resolve(pool.anchor[row]);
    if (anchor >= s.now() || pool.has(row, kHalted)) return pool.cursor[row];
    if (pool.seat[row] != kNoSeat) {
        if (const TrackCursor* mixed = find_reported(*s.report, s.seats[pool.seat[row]].serial)) return mixed->cursor;
    }
    return extent_of(*clip_of(s, row))
        .advance(pool.cursor[row], step_of(s, row), s.now() - anchor, pool.has(row, kLooping));
}

void settle(SceneState& s, Row row) noexcept {
    resolve_moments(s, row);
    if (s.pool.has(row, kLayer) && s.pool.anchor[row] < s.now()) keep_in_step(s, s.group_of(row));
    settle_alone(s, row);
}

void keep_in_step(SceneState& s, const Group& group) noexcept {
    EmitterPool& pool = s.pool;
    std::optional<double> drift;  // in output frames
    s.for_each_layer(group, [&](Row row, std::uint32_t) {
        resolve_moments(s, row);
        if (pool.seat[row] == kNoSeat || pool.has(row, kHalted) || pool.anchor[row] >= s.now()) return;
        const Extent extent = extent_of(*clip_of(s, row));
        const Cursor step = step_of(s, row);
        const Cursor expected =
            extent.advance(pool.cursor[row], step, s.now() - pool.anchor[row], pool.has(row, kLooping));
        settle_alone(s, row);
        if (drift || std::max(expected, pool.cursor[row]) >= extent.end()) return;
        const auto ahead = double(pool.cursor[row] - expected);
        drift = (pool.has(row, kLooping) ? std::remainder(ahead, extent.loop_frames() * 0x1p32) : ahead) / double(step);
    });
    if (drift.value_or(0) == 0) return;
    s.for_each_layer(group, [&](Row row, std::uint32_t) {
        if (pool.seat[row] != kNoSeat || pool.has(row, kHalted) || pool.anchor[row] > s.now()) return;
        settle_alone(s, row);
        const Extent extent = extent_of(*clip_of(s, row));
        const bool looping = pool.has(row, kLooping);
        const double shift = drift.value_or(0) * double(step_of(s, row)), loop = extent.loop_frames() * 0x1p32;
        Cursor cursor =
            pool.cursor[row] + Cursor(std::clamp(looping ? std::fmod(shift, loop) : shift, -0x1p58, 0x1p58));
        if (cursor < 0) cursor = looping ? cursor + Cursor(loop) : 0;
        pool.cursor[row] = extent.advance(cursor, 0, 0, looping);
        if (!looping) pool.wake(row);
    });
}

std::uint64_t expected_end(const SceneState& s, Row row) noexcept {
    const auto from = [&](Moment moment) { return moment >= kPending ? s.now() : moment; };
    const Fade stop = s.pool.stop(row);
    const std::uint64_t stopped = stop.start == kNever ? kNever : from(stop.start) + stop.length;
    const Clip* const clip = s.pool.has(row, kLooping) ? nullptr : clip_of(s, row);
    if (clip == nullptr) return stopped;
    return std::min(stopped,
                    std::max(from(s.pool.anchor[row]), s.now()) + frames_left(s, row, *clip, cursor_now(s, row)));
}

float level_now(const SceneState& s, Row row) noexcept {
    const auto now = [&](Fade fade) { return s.report->adoptions.resolve(fade).at(s.now()); };
    return now(s.pool.level(s.owner(row))) * now(s.pool.stop(row));
}

void end_finished(SceneState& s, double dt) noexcept {
    EmitterPool& pool = s.pool;
    s.ended.clear();
    wake_finished_voices(s);
    // Long enough for a scheduled sound to be in the mixer's hands before its frame, whatever the game's frame rate.
    const std::uint64_t look_ahead = s.format.pace.frames(std::max(0.1, 2 * dt)), now = s.now();
    const std::uint64_t* const page_due = pool.page_due.data();
    for (std::uint32_t page = 0, pages = pool.pages(); page < pages; ++page) {
        if (page_due[page] > now) continue;
        std::uint64_t due = kNever;
        std::uint8_t traits = pool.page_sound[page] == kGroupSound ? kPageSkipped : 0;
        pool.for_each_in_page(page, [&](Row row) {
            if (const auto next = review(s, row, look_ahead)) {
                due = std::min(due, *next), traits |= pool.traits(row);
            } else if (!pool.has(row, kGroup)) {  // which ends with its last layer
                s.ended.push(pool.handle(row));
            }
        });
        pool.page_due[page] = due, pool.page_traits[page] = traits;
    }
    remove_ended(s, 0);
}

void remove_ended(SceneState& s, std::size_t first) noexcept {
    // Backward, since a sound's last row leaves with no other being moved.
    for (std::size_t i = s.ended.size(); i-- > first;) {
        const Row row = s.pool.row_of(std::uint32_t(s.ended[i].id));
        if (s.pool.has(row, kLayer)) {
            s.ended[i] = remove_layer(s, row);
        } else {
            remove_row(s, row);
        }
    }
    s.ended.resize(std::size_t(std::remove(s.ended.begin() + first, s.ended.end(), Emitter{}) - s.ended.begin()));
}

}  // namespace earful::detail
