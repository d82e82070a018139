#include "scene/planning/backend_driver.hpp"

#include <utility>

namespace earful::detail {
namespace {

bool sounds_alike(const Voice& a, const Voice& b) {
    return a.gain == b.gain && a.pan == b.pan && a.pitch == b.pitch && a.cutoff_hz == b.cutoff_hz &&
           a.high_pass_hz == b.high_pass_hz && a.direction == b.direction;
}

}  // namespace

BackendDriver::BackendDriver(const SceneContext& context, Clock& clock, const EmitterPool& pool,
                             const GroupTable& groups, const VoiceTable& voices, Timelines& timelines, Streams& streams,
                             Endings& endings, const Planner& planner)
    : backend_(*context.config.backend),
      sample_rate_(context.config.sample_rate),
      clock_(clock),
      pool_(pool),
      groups_(groups),
      voices_(voices),
      timelines_(timelines),
      streams_(streams),
      endings_(endings),
      planner_(planner),
      report_(context.config.memory, context.format),
      started_(context.config.memory, context.config.max_voices),
      failures_(context.config.memory, context.config.max_voices) {
    clock.follow(report_);
}

/// A backend can start a voice only at an update. A one-shot whose frame has just passed starts now, and whole.
void BackendDriver::put_off_one_shots(std::uint64_t last_clock) noexcept {
    for (const AssignedVoice& voice : voices_) {
        if (voice.row == kNone || voice.source.ring != nullptr || timelines_.looping(voice.row)) continue;
        const Moment start = timelines_.start_frame(voice.row);
        if (start <= last_clock || start >= clock_.now()) continue;
        groups_.for_each_part(groups_.owner(voice.row), [&](Row row) { timelines_.put_off(row, start); });
    }
}

void BackendDriver::pass_time(const Plan& plan, double dt) noexcept {
    const double exact = spare_frames_ + dt * sample_rate_;
    const auto elapsed = std::uint64_t(exact + 1e-6);
    spare_frames_ = exact - double(elapsed);
    const std::uint64_t last_clock = std::exchange(report_.clock, report_.clock + elapsed);
    report_.cursors.clear();
    for (BackendVoice& voice : started_) {
        if (voice.id == 0 || voice.extent.frames == 0) continue;
        voice.cursor = voice.extent.advance(voice.cursor, voice.step, elapsed, voice.looping);
        report_.cursors.push({voice.serial, voice.cursor});
    }
    put_off_one_shots(last_clock);
    streams_.pass_backend_time(last_clock, plan.streams);
}

/// Stops those that are voices no longer, and leaves the rest lined up with the first voices.
void BackendDriver::stop_dropped() noexcept {
    std::size_t kept = 0;
    for (BackendVoice& voice : started_) {
        const bool goes_on = kept < voices_.size() && voices_[kept].serial == voice.serial;
        // A backend cannot be told to leave a loop, so the rest is played by a new voice.
        if (voice.id != 0 && (!goes_on || voice.looping != timelines_.looping(voices_[kept].row)))
            backend_.stop(std::exchange(voice.id, 0));
        if (goes_on) started_[kept++] = voice;
    }
    started_.resize(kept);
}

void BackendDriver::start(BackendVoice& voice, Row row) noexcept {
    const Clip* const clip = timelines_.clip(row);
    voice.looping = timelines_.looping(row);
    voice.cursor = clip != nullptr ? timelines_.cursor_now(row) : 0;
    const int code = backend_.start(++last_id_, voice.voice, {clip, streams_.cursor_frames(row), voice.looping});
    if (code == 0) {
        voice.id = last_id_;
        return;
    }
    failures_.push({voice.voice.emitter, voice.voice.sound, code});
    endings_.mark(row, EndReason::failed);
}

void BackendDriver::drive(const Plan& plan) noexcept {
    report_.adoptions.add(plan.number, clock_.now());
    report_.settled_plan = plan.number;
    failures_.clear();
    stop_dropped();
    for (std::size_t i = 0; i < voices_.size(); ++i) {
        const AssignedVoice& assigned = voices_[i];
        if (i == started_.size()) started_.push({.serial = assigned.serial, .extent = assigned.source.extent});
        BackendVoice& voice = started_[i];
        const Voice before = std::exchange(voice.voice, planner_.describe(assigned));
        voice.step = plan.tracks[assigned.first_track].step;
        if (voice.id != 0) {
            if (!sounds_alike(before, voice.voice)) backend_.update(voice.id, voice.voice);
        } else if (clock_.resolve(pool_.anchor[assigned.row]) <= clock_.now()) {
            start(voice, assigned.row);
        }
    }
    endings_.remove_marked();
}

}  // namespace earful::detail
