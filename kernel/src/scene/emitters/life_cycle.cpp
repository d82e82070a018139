// What an update does to timelines: every change of an emitter's Life but `stop` is here.
#include <algorithm>

#include "scene/emitters/timelines.hpp"

namespace earful::detail {
namespace {

/// While an emitter is paused, a frame that it waits for is kept as kLastFrame plus the wait, and so never comes.
bool is_held(Moment moment) { return moment >= kLastFrame && moment < kNever; }

void hold(Moment& moment, std::uint64_t now) {
    if (moment > now && moment < kLastFrame) moment = kLastFrame + (moment - now);
}

void let_go(Moment& moment, std::uint64_t now) {
    if (is_held(moment)) moment = std::min(now + (moment - kLastFrame), kLastFrame - 1);
}

/// A pending moment needs a review at every update.
std::uint64_t due_after(Moment start, std::uint64_t length) {
    if (start >= kPending) return 0;
    return start == kNever ? kNever : start + length;
}

}  // namespace

/// A fade stands still too, and goes on from its level.
void Timelines::pause(Row row) noexcept {
    const std::uint64_t now = clock_.now();
    catch_up(row);
    pool_.timeline.at(row).life = Life::paused;
    pool_.set_flag(row, kSilent, true);
    hold(pool_.anchor.at(row), now);
    move_next_fade(row, hold);
    if (pool_.fade_length[row] == 0) return;
    Moment& fade_start = pool_.fade_start.at(row);
    pool_.fade_from.at(row) = level(row).at(now);
    if (fade_start < now) pool_.fade_length.at(row) -= std::uint32_t(now - fade_start);
    hold(fade_start, now);
    if (!is_held(fade_start)) fade_start = kNever;
}

void Timelines::resume(Row row) noexcept {
    const std::uint64_t now = clock_.now();
    pool_.timeline.at(row).life = Life::playing;
    pool_.set_flag(row, kSilent, false);
    for (Moment* moment : {&pool_.anchor.at(row), &pool_.stop_start.at(row), &pool_.fade_start.at(row)})
        let_go(*moment, now);
    move_next_fade(row, let_go);
    Moment& anchor = pool_.anchor.at(row);
    if (anchor >= kPending || anchor <= now) anchor = clock_.next_adoption(anchor >= kPending ? delay_of(anchor) : 0);
    if (pool_.fade_start[row] == kNever)
        pool_.fade_start.at(row) = anchor >= kPending ? anchor : clock_.next_adoption();
}

/// When a one-shot will have played out, or nothing if it has.
std::optional<std::uint64_t> Timelines::end_frame(Row row, const Clip& clip) noexcept {
    const auto predict = [&] { return pool_.anchor[row] + frames_left(row, clip, pool_.cursor[row]); };
    if (const std::uint64_t frame = predict(); frame > clock_.now() && !pool_.has_voice(row)) return frame;
    catch_up(row);
    if (pool_.cursor[row] >= extent_of(clip).end() && pool_.anchor[row] <= clock_.now()) return std::nullopt;
    return predict();
}

std::optional<std::uint64_t> Timelines::end(Row row, EndReason why) noexcept {
    if (life(row) != Life::stopped) pool_.timeline.at(row).end_reason = why;
    any_layer_ending_ = any_layer_ending_ || pool_.has(row, kLayer);
    return std::nullopt;
}

std::uint64_t Timelines::review_fade(Row row) noexcept {
    const std::uint64_t due = review_next_fade(row, 2 * update_frames_);
    if (pool_.fade_length[row] == 0) return due;
    // A layer that is paused while its group's fade goes on will have to fade in by itself.
    groups_.for_each_part(row, [&](Row part) {
        if (pool_.timeline[part].paused_by_bus) pool_.timeline.at(part).has_attack = false;
    });
    return std::min(due, due_after(pool_.fade_start[row], pool_.fade_length[row]));
}

/// Returns when to look again, or nothing if the emitter has ended.
std::optional<std::uint64_t> Timelines::review(Row row) noexcept {
    const std::uint64_t now = clock_.now();
    if (life(row) == Life::stopped) return end(row, EndReason::stopped);
    resolve_moments(row);
    if (const Fade stop = stop_fade(row); stop.over(now)) {
        if (stop.to == 0) return end(row, EndReason::stopped);
        cancel_stop(row, 0);
    }
    if (pool_.fade_length[row] != 0 && level(row).over(now)) put_fade(row, {.to = pool_.gain[row]});

    if (pause_wanted(row) && !paused(row)) pause(row);
    if (!pause_wanted(row) && paused(row)) resume(row);
    if (paused(row)) hold(pool_.stop_start.at(row), now);
    std::uint64_t due = due_after(pool_.stop_start[row], pool_.stop_length[row]);
    if (paused(row)) return due;
    due = std::min(due, review_fade(row));

    // Long enough for a scheduled sound to be in the mixer's hands before its frame, whatever the game's frame rate.
    const std::uint64_t look_ahead = std::max<std::uint64_t>(context_.config.sample_rate / 10, 2 * update_frames_);
    const std::uint64_t start = start_frame(row);
    if (start > now) history(row).expect_start(start);
    const bool waiting = start > now + look_ahead;
    pool_.timeline.at(row).life = waiting ? Life::waiting : Life::playing;
    if (pool_.anchor[row] >= kPending) return 0;
    if (waiting) return std::min(due, start - look_ahead);

    const Clip* const one_shot = looping(row) || played_out(row) ? nullptr : clip(row);
    if (one_shot == nullptr) return due;
    if (const auto last = end_frame(row, *one_shot)) return std::min(due, *last);
    if (!pool_.has(row, kLayer)) return end(row, EndReason::finished);
    pool_.timeline.at(row).played_out = true;
    any_played_out_ = any_layer_ending_ = true;
    return due;
}

/// Takes from the mixer's cursors how much each one-shot has still to come. Doppler can bring its end forward.
void Timelines::follow_voices() noexcept {
    const TrackCursor* reported = clock_.report().cursors.begin();
    const TrackCursor* const last = clock_.report().cursors.end();
    for (const AssignedVoice& voice : voices_) {
        if (voice.row == kNone || looping(voice.row)) continue;
        while (reported != last && reported->serial < voice.serial) ++reported;
        if (reported == last) return;
        if (reported->serial != voice.serial) continue;
        const Clip* const one_shot = clip(voice.row);
        if (one_shot == nullptr) continue;
        put_envelope(voice.row, *one_shot, reported->cursor);
        if (reported->cursor >= voice.source.extent.end()) pool_.mark_due(voice.row);
    }
}

void Timelines::review_due(double dt, List<Emitter>& ended) noexcept {
    follow_voices();
    update_frames_ = context_.format.pace.frames(dt);
    const std::uint64_t now = clock_.now();
    const std::uint64_t* const page_due = pool_.page_due.data();
    for (std::uint32_t page = 0, pages = pool_.pages(); page < pages; ++page) {
        if (page_due[page] > now) continue;
        pool_.set_reviewed(page, kNever, pool_.page_traits[page]);  // one row's review may make another due again
        std::uint64_t due = kNever;
        std::uint8_t traits = pool_.page_sound[page] == kGroupSound ? kPageSkipped : 0;
        pool_.for_each_in_page(page, [&](Row row) {
            const auto next = review(row);
            if (next || pool_.has(row, kGroup)) {
                due = std::min(due, next.value_or(kNever));
                traits |= pool_.traits(row);
            } else {
                ended.push(pool_.handle(row));
            }
        });
        pool_.set_reviewed(page, std::min(due, page_due[page]), traits);
    }
}

void Timelines::validate(Validation& check) const noexcept {
    pool_.for_each_row([&](Row row) {
        const bool due = pool_.page_due[row / kLanes] <= clock_.now();
        check.expect(life(row) != Life::stopped || due || pool_.has(row, kGroup), "a stopped emitter is due");
        if (life(row) == Life::stopped) return;
        check.expect(paused(row) == pool_.has(row, kSilent), "an emitter is measured as silent only while paused");
        check.expect(paused(row) == pause_wanted(row) || due || pool_.has(row, kGroup), "a pause or a resume is due");
        check.expect(paused(row) || !is_held(pool_.anchor[row]), "only a paused emitter's start is held");
        check.expect(pool_.fade_length[row] != 0 || pool_.fade_from[row] == 0, "with no fade, fade_from is 0");
        const Clip* const own = clip(row);
        if (own == nullptr) return;
        check.expect(pool_.cursor[row] >= 0, "a cursor is not before its clip");
        const bool lazy = !paused(row) && !pool_.has_voice(row) && !played_out(row) && pool_.anchor[row] < kPending;
        check.expect(!lazy || due || pool_.page_due[row / kLanes] <= expected_end(row) + 1,
                     "a virtual emitter is due by the time that it ends");
    });
}

}  // namespace earful::detail
