// How the mixer moves through a ring. The cursor goes as a clip's would, and sounds wherever its frames have come in
// time. It waits for them only where that parts it from nothing.
#include <algorithm>
#include <array>

#include "handover/ring.hpp"

namespace earful::detail {
namespace {

// Past this, a cohort goes on without a member whose first frames have not come, and that one joins in step.
constexpr double kLongestWaitSeconds = 0.1;
// A stream on its own keeps time this long after a seek. If its source is slower still, it could never catch up.
constexpr double kLongestChaseSeconds = 0.5;
// Added to the tail's frames, so that `read` can tell which head a track is reading.
constexpr std::int64_t kTailFrames = std::int64_t{1} << 60;

/// By output frames, which may be negative.
void move_cursor(Ring::Block& block, std::int64_t frames) {
    const Cursor moved = block.fraction + (block.step & (kOneFrame - 1)) * frames;
    block.frame += (block.step >> 32) * frames + (moved >> 32);
    block.fraction = std::uint32_t(moved);
}

bool is_due(const PlannedStream& planned, const Ring::Time& time) {
    return planned.running && planned.start < time.now + time.pace.block_frames;
}

}  // namespace

void Ring::begin_blocks(const List<PlannedStream>& streams, const Adoptions& adoptions, const Time& time) noexcept {
    if (streams.empty()) return;
    const auto resolved = [&](PlannedStream planned) {
        planned.start = adoptions.resolve(planned.start);
        return planned;
    };
    std::array<std::uint64_t, 32> cohorts{};  // that wait; each is of an update in the last tenth of a second
    std::size_t count = 0;
    const auto waits = [&](std::uint64_t cohort) {
        return std::ranges::count(std::span(cohorts).first(count), cohort) > 0;
    };
    for (const PlannedStream& planned : streams) {
        const bool holds_up = planned.ring->prepare(resolved(planned), time);
        if (holds_up && count < cohorts.size() && !waits(planned.cohort)) cohorts[count++] = planned.cohort;
    }
    for (const PlannedStream& planned : streams) planned.ring->play(resolved(planned), time, waits(planned.cohort));
}

void Ring::wind_down(std::uint64_t now, const Pace& pace) noexcept {
    if (block_start_ == now) return;
    block_start_ = now;
    pass_block(pace);
    cut(pace);
}

// ---- Following the plan

void Ring::pass_block(const Pace& pace) noexcept {
    if (moving_) move_cursor(head_.block, pace.block_frames);
    moving_ = false;
    if (tail_blocks_ == 0) return;
    move_cursor(tail_.block, pace.block_frames);
    tail_.block.sounding = --tail_blocks_ > 0;
}

/// Its tracks fade themselves out, as a clip's do, so the tail keeps its level.
void Ring::cut(const Pace& pace) noexcept {
    head_.block.sounding = false;
    if (level_ == 0) return;
    tail_ = head_;
    tail_.block.sounding = true;
    tail_.block.frame += kTailFrames;
    tail_.block.level_before = tail_.block.level_after;
    tail_blocks_ = pace.fade_blocks();
    level_ = 0;
}

void Ring::follow(const PlannedStream& planned, const Time& time) noexcept {
    Block& block = head_.block;
    const bool new_run = planned.run != block.run;
    if (new_run || !planned.running || planned.epoch != epoch_) cut(time.pace);

    if (planned.epoch != epoch_) {
        epoch_ = planned.epoch;
        located_ = false;
        resumed_ = false;
        origin_frame_ = 0;
        block.frame = 0;
        block.fraction = planned.origin_fraction;
        exit_offset_ = kNoFrame;
        exited_ = false;
        next_epoch_ = kNoFrame;
        exit_.store(kNoExit, std::memory_order_relaxed);
    } else if (planned.first_run != first_run_) {
        resumed_ = false;
        block.fraction = 0;
        if (!planned.seekable) origin_frame_ = block.frame = std::clamp(block.frame, head_.begin, head_.end);
    } else if (new_run && started_at_ != kNever) {
        resumed_ = true;
        // A clip is paused where the scene last knew it to be.
        const std::uint64_t since = std::clamp(planned.paused_at, std::min(started_at_, time.now), time.now);
        if (planned.seekable) move_cursor(block, -std::int64_t(std::min<std::uint64_t>(time.now - since, INT32_MAX)));
        block.frame = std::max(block.frame, origin_frame_);
    }
    first_run_ = planned.first_run;
    if (!new_run) return;
    block.run = planned.run;
    due_since_ = kNever;
    started_at_ = kNever;
    sounded_ = false;
    starved_ = false;
}

// ---- What the producer has written

void Ring::look(const PlannedStream& planned) noexcept {
    // In this order, the others belong to the head's epoch whenever the last does.
    const std::uint64_t exit_served = exit_served_.load(std::memory_order_acquire);
    const bool finished = finished_.load(std::memory_order_acquire);
    const auto written = std::int64_t(written_.load(std::memory_order_acquire));
    const std::uint64_t served = served_.load(std::memory_order_acquire);
    const auto served_at = std::int64_t(frame_of(served));

    const bool current = epoch_of(served) == epoch_;
    if (!located_ && current) {
        located_ = true;
        head_.begin = served_at;
        origin_frame_ = served_at + planned.lead_in;
        head_.block.frame += origin_frame_;
    }
    ends_ = current && finished;
    if (!located_) {
        head_.begin = std::min(written, served_at);  // all before it is stale, whichever epoch that is
        head_.end = head_.begin;
        return;
    }
    if (!current) next_epoch_ = std::min(next_epoch_, served_at);
    head_.end = std::max(head_.begin, std::min(written, next_epoch_));
    if (exit_offset_ == kNoFrame || exited_) return;

    const std::int64_t exit = origin_frame_ + exit_offset_;
    exited_ = exit_served == stamp(epoch_, std::uint64_t(exit));
    if (exited_) return;
    ends_ = ends_ && head_.end < exit;
    head_.end = std::min(head_.end, exit);
    tail_.end = std::min(tail_.end, exit);
    loop_end_.store(planned.loop.end, std::memory_order_relaxed);
    exit_.store(stamp(epoch_, std::uint64_t(exit)), std::memory_order_release);
}

void Ring::plan_exit(const PlannedStream& planned) noexcept {
    const LoopRegion& loop = planned.loop;
    if (!planned.leaving_loop || exit_offset_ != kNoFrame || loop.start >= loop.end) return;
    const std::int64_t frame = located_ ? std::max(head_.block.frame, head_.begin) : head_.block.frame;
    const std::uint64_t unrolled = planned.origin + std::uint64_t(std::max<std::int64_t>(frame - origin_frame_, 0));
    const std::uint64_t length = loop.end - loop.start;
    const std::uint64_t passes = unrolled < loop.end ? 0 : (unrolled - loop.end) / length + 1;
    exit_offset_ = std::int64_t(loop.end + passes * length - planned.origin);
}

void Ring::release(const PlannedStream& planned) noexcept {
    // A pause goes back over what was mixed since the last report.
    const std::int64_t kept = kMaxReach + (planned.seekable ? std::int64_t(capacity_ / 8) : 0);
    if (located_) head_.begin = std::clamp(head_.block.frame - kept, head_.begin, head_.end);
    // That much is held back even before it has been played, so that there is always room to give to a seek.
    std::int64_t oldest = located_ && planned.seekable ? std::min(head_.begin, head_.block.frame - kept) : head_.begin;
    if (tail_blocks_ > 0) oldest = std::min(oldest, std::max(tail_.begin, tail_.block.frame - kTailFrames - kMaxReach));
    if (oldest > std::int64_t(released_.load(std::memory_order_relaxed))) {
        released_.store(std::uint64_t(oldest), std::memory_order_release);
    }
}

bool Ring::has_enough() const noexcept {
    // After running dry it waits for a margin too, but no more than a producer that writes in chunks will give.
    const std::int64_t margin = starved_ ? std::min<std::int64_t>(needed_, 4'096) : 0;
    return located_ && (ends_ || head_.end - head_.block.frame >= needed_ + margin);
}

void Ring::wait_for_producer(const PlannedStream& planned) noexcept {
    // A ring's worth at a time, for as long as that brings more.
    for (std::int64_t end = -1; end != head_.end;) {
        end = head_.end;
        const bool was_located = located_;
        owner_.catch_up();
        look(planned);
        release(planned);
        if (has_enough()) return;
        if (located_ != was_located) end = -1;
    }
}

/// For a stream that cannot seek: what lies before that frame is dropped.
void Ring::skip_to(std::int64_t frame) noexcept {
    origin_frame_ += frame - head_.block.frame;
    head_.begin = std::max(head_.begin, frame);
    head_.end = std::max(head_.end, head_.begin);
    head_.block.frame = frame;
    head_.block.fraction = 0;
    mid_sound_ = false;
    resumed_ = false;
    sounded_ = false;
    starved_ = false;
    level_ = 0;
}

// ---- One block

void Ring::set_step(const PlannedStream& planned, const Time& time) noexcept {
    // It plays on only while it has enough for this block and a whole fade after it; twice that must fit in the ring.
    const std::int64_t frames_ahead = std::int64_t{time.pace.fade_blocks() + 1} * time.pace.block_frames + 8;
    const auto room = Cursor(planned.seekable ? capacity_ / 4 * 3 : capacity_);
    const Cursor fastest = ((room - kMaxReach) / 2 - 32) * kOneFrame / frames_ahead;
    Cursor& step = head_.block.step;
    last_step_ = step;
    step = glide(step, std::min(planned.step, fastest), started_at_ != kNever ? time.glide_blocks_left : 1);
    needed_ = ((frames_ahead * step) >> 32) + 16;
}

bool Ring::at_its_beginning(const PlannedStream& planned) const noexcept {
    if (!planned.seekable) return !mid_sound_;
    return planned.origin == 0 && !resumed_ && planned.from_play;
}

bool Ring::prepare(const PlannedStream& planned, const Time& time) noexcept {
    block_start_ = time.now;
    pass_block(time.pace);
    follow(planned, time);
    set_step(planned, time);
    plan_exit(planned);
    look(planned);
    if (const std::uint64_t cleared = cleared_.load(); cleared != seen_cleared_ && level_ == 0) {
        seen_cleared_ = cleared;
        skip_to(std::int64_t(cleared));
    }
    release(planned);

    const bool due = is_due(planned, time);
    if (due) due_since_ = std::min(due_since_, time.now);
    // Such a loop's ring is kept full, so that how far it is written when it is left does not depend on a thread.
    const bool endless = looping() && planned.loop.start >= planned.loop.end;
    if (time.offline && (endless || !located_ || (due && !has_enough()))) wait_for_producer(planned);

    return due && planned.cohort != 0 && !planned.scheduled && started_at_ == kNever && at_its_beginning(planned) &&
           !has_enough() && time.now - due_since_ < time.pace.frames(kLongestWaitSeconds);
}

void Ring::start_run(const PlannedStream& planned, const Time& time) noexcept {
    const bool on_time = due_since_ == time.now && (planned.seekable || planned.start >= time.now);
    started_at_ = on_time ? planned.start : time.now;
    move_cursor(head_.block, std::min<std::int64_t>(std::int64_t(time.now - started_at_), INT32_MAX));
    if (!time.offline || has_enough()) return;
    release(planned);
    wait_for_producer(planned);
}

void Ring::play(const PlannedStream& planned, const Time& time, bool cohort_waits) noexcept {
    Block& block = head_.block;
    const std::uint32_t fade = time.pace.fade_blocks();
    const bool due = is_due(planned, time);
    const bool clearing = cleared_.load(std::memory_order_relaxed) != seen_cleared_;
    const bool in_step = planned.seekable && (planned.scheduled || planned.cohort != 0);

    const bool rung_out = head_.end - block.frame <= (sounded_ ? -(ring_out(block.step) >> 32) : 0);
    if (due && !planned.seekable && ends_ && rung_out) {
        drained_run_.store(block.run, std::memory_order_release);
        skip_to(head_.end);
        block.sounding = false;
        return;
    }

    const bool beginning = at_its_beginning(planned);
    const bool waits_for_frames = !has_enough() && !in_step && (beginning || !planned.seekable);
    const bool starts = due && started_at_ == kNever && !waits_for_frames && !(cohort_waits && !planned.scheduled);
    if (starts) start_run(planned, time);

    const bool started = due && started_at_ != kNever;
    const bool overwritten = resumed_ && block.frame < head_.begin;
    const bool playing = started && has_enough() && !clearing && !overwritten;
    if (started && !playing && level_ > 0 && !starved_ && !clearing && next_epoch_ == kNoFrame) {
        starved_ = true;
        starvations_.fetch_add(1, std::memory_order_relaxed);
    }
    if (playing && !sounded_) {
        // New tracks that begin on time fade themselves in where they need to.
        const bool on_time = starts && due_since_ == time.now;
        const bool whole = beginning && (starts || !planned.seekable);
        const bool abrupt = on_time ? planned.seekable || resumed_ || whole : whole && !planned.fading;
        level_ = abrupt ? fade : 0;
        sounded_ = true;
        mid_sound_ = true;
    }
    if (!playing && level_ > 0 && !in_step) block.step = std::min(block.step, last_step_);  // the frames last no longer

    starved_ = starved_ && !playing;
    block.sounding = playing || level_ > 0;
    block.level_before = float(level_) / float(fade);
    level_ = playing ? std::min(level_ + 1, fade) : level_ - std::min(level_, 1U);
    block.level_after = float(level_) / float(fade);

    const bool chasing =
        planned.seekable && !sounded_ && time.now - due_since_ < time.pace.frames(kLongestChaseSeconds);
    moving_ = block.sounding || (started && (in_step || chasing || overwritten));
    report(planned, time.pace);
}

void Ring::report(const PlannedStream& planned, const Pace& pace) noexcept {
    Block reached = head_.block;
    if (moving_) move_cursor(reached, pace.block_frames);
    const std::int64_t offset = reached.frame - origin_frame_;
    const LoopRegion& loop = planned.loop;
    std::uint64_t frame = planned.origin + std::uint64_t(std::max<std::int64_t>(offset, 0));
    if (offset >= exit_offset_) {
        frame = loop.end + std::uint64_t(offset - exit_offset_);
    } else if (loop.start < loop.end && frame >= loop.end) {
        frame = loop.start + (frame - loop.start) % (loop.end - loop.start);
    }
    cursor_.store(double(frame) + reached.fraction * 0x1p-32, std::memory_order_relaxed);
    cursor_run_.store(reached.run, std::memory_order_release);
    const bool drained = planned.seekable && moving_ && ends_ && reached.frame >= head_.end;
    if (drained) drained_run_.store(reached.run, std::memory_order_release);
    const std::int64_t frames_past = std::clamp<std::int64_t>(reached.frame - head_.end, 0, 2 * kMaxReach);
    rung_out_ = drained && frames_past * kOneFrame + reached.fraction >= ring_out(reached.step);
}

// ---- Reading

const Ring::Block* Ring::block(std::uint32_t run) const noexcept {
    for (const Head* head : {&head_, &tail_}) {
        if (head->block.sounding && head->block.run == run) return &head->block;
    }
    return nullptr;
}

void Ring::read(std::uint32_t channel, std::int64_t first, std::int64_t count, float* out) const noexcept {
    const bool in_tail = first > kTailFrames / 2;
    const Head& head = in_tail ? tail_ : head_;
    if (in_tail) first -= kTailFrames;
    const std::int64_t last = first + count;
    const std::int64_t begin = std::clamp(head.begin, first, last);
    const std::int64_t end = std::clamp(head.end, begin, last);
    out = std::fill_n(out, begin - first, 0.0f);
    if (begin < end) {  // a stream that has been given no frame may have no samples either
        const float* const plane = (*samples_)[channel];  // NOLINT(bugprone-unchecked-optional-access)
        const auto offset = std::int64_t(std::uint64_t(begin) & (capacity_ - 1));
        const std::int64_t before_wrap = std::min(end - begin, std::int64_t(capacity_) - offset);
        out = std::copy_n(plane + offset, before_wrap, out);
        out = std::copy_n(plane, end - begin - before_wrap, out);
    }
    std::fill_n(out, last - end, 0.0f);
}

}  // namespace earful::detail
