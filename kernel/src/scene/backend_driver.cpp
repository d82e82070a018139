// Stands in for the mixer when the engine has a backend: it keeps the clock, writes the report and makes the calls.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr std::uint64_t kMostStreamBlocks = 4096;  // in one update, so that a huge `dt` cannot stall it

bool sounds_alike(const Voice& a, const Voice& b) {
    return a.gain == b.gain && a.pan == b.pan && a.pitch == b.pitch && a.cutoff_hz == b.cutoff_hz;
}

/// Stops those that have lost their seats, and leaves the rest lined up with the first seats.
void stop_dropped(SceneState& s, BackendState& state) {
    std::size_t kept = 0;
    for (BackendVoice& voice : state.voices) {
        const bool seated = kept < s.seats.size() && s.seats[kept].serial == voice.serial;
        // A backend cannot be told to leave a loop, so the rest is played by a new voice.
        if (voice.id != 0 && (!seated || voice.looping != s.pool.has(s.seats[kept].row, kLooping)))
            s.config.backend->stop(std::exchange(voice.id, 0));
        if (seated) state.voices[kept++] = voice;
    }
    state.voices.resize(kept);
}

void start_voice(SceneState& s, BackendState& state, BackendVoice& voice, const Seat& seat) {
    const Clip* const clip = clip_of(s, seat.row);
    voice.looping = s.pool.has(seat.row, kLooping);
    voice.cursor = clip != nullptr ? cursor_now(s, seat.row) : 0;
    const int code =
        s.config.backend->start(++state.last_id, voice.voice, {clip, cursor_frames(s, seat.row), voice.looping});
    if (code == 0) {
        voice.id = state.last_id;
        return;
    }
    state.failures.push({voice.voice.emitter, voice.voice.sound, code});
    s.ended.push(s.pool.handle(seat.row));
}

/// A backend can start a voice only at an update. A one-shot whose frame has just passed starts now, and whole.
void put_off_one_shots(SceneState& s, std::uint64_t last_clock) {
    EmitterPool& pool = s.pool;
    for (const Seat& seat : s.seats) {
        if (seat.row == kNone || seat.source.ring != nullptr || pool.has(seat.row, kLooping)) continue;
        const Moment start = pool.anchor[seat.row];
        if (start <= last_clock || start >= s.now()) continue;
        s.for_each_part(s.owner(seat.row), [&](Row row) {
            if (pool.fade_start[row] == start) pool.fade_start[row] = s.now();
            if (pool.stop_start[row] > start && pool.stop_start[row] < kLastFrame)
                pool.stop_start[row] += s.now() - start;
            pool.anchor[row] = s.now();
        });
    }
}

void pass_stream_time(SceneState& s, BackendState& state, std::uint64_t last_clock) {
    const Adoptions& adoptions = state.report.adoptions;
    for (const std::uint32_t index : s.sounds.streams) {
        StreamRecord& stream = s.sounds.records[index].stream;
        const std::uint64_t from = std::max(adoptions.resolve(stream.planned.start), last_clock);
        const Row row = s.pool.find(stream.emitter);
        if (row == kNone || stream.seek_wanted) continue;
        if (stream.planned.running && from < s.now())
            stream.backend_cursor += double(s.now() - from) * double(stream.planned.step) * 0x1p-32;
        const LoopRegion loop = stream.ring->loop_region();
        if (stream.ring->looping() && loop.start < loop.end && stream.backend_cursor >= double(loop.end)) {
            stream.backend_cursor = double(loop.start) + std::fmod(stream.backend_cursor - double(loop.start),
                                                                   double(loop.end - loop.start));
        }
    }

    const Pace& pace = s.format.pace;
    state.stream_clock =
        std::max(state.stream_clock, s.now() - std::min(s.now(), kMostStreamBlocks * pace.block_frames));
    for (; state.stream_clock + pace.block_frames <= s.now(); state.stream_clock += pace.block_frames) {
        for (PlannedStream stream : s.handover.plans.draft().streams) {
            stream.start = adoptions.resolve(stream.start);
            stream.ring->begin_block(stream, state.stream_clock, pace, 1, false);
        }
    }
}

}  // namespace

void detail::pass_backend_time(SceneState& s, BackendState& state, double dt) noexcept {
    const double exact = state.spare_frames + dt * s.config.sample_rate;
    const auto elapsed = std::uint64_t(exact + 1e-6);
    state.spare_frames = exact - double(elapsed);
    Report& report = state.report;
    report.clock += elapsed;
    report.cursors.clear();
    for (BackendVoice& voice : state.voices) {
        if (voice.id == 0 || voice.extent.frames == 0) continue;
        voice.cursor = voice.extent.advance(voice.cursor, voice.step, elapsed, voice.looping);
        report.cursors.push({voice.serial, voice.cursor});
    }
    put_off_one_shots(s, report.clock - elapsed);
    pass_stream_time(s, state, report.clock - elapsed);
}

void detail::drive_backend(SceneState& s, BackendState& state) noexcept {
    const Plan& plan = s.handover.plans.draft();
    state.report.adoptions.add(plan.number, s.now());
    state.report.settled_plan = plan.number;
    state.failures.clear();
    stop_dropped(s, state);

    const std::size_t first_ended = s.ended.size();
    for (std::size_t i = 0; i < s.seats.size(); ++i) {
        const Seat& seat = s.seats[i];
        if (i == state.voices.size())
            state.voices.push({.serial = seat.serial, .voice = {}, .extent = seat.source.extent});
        BackendVoice& voice = state.voices[i];
        const Voice before = std::exchange(voice.voice, describe(s, seat));
        voice.step = plan.tracks[seat.first_track].step;
        if (voice.id != 0) {
            if (!sounds_alike(before, voice.voice)) s.config.backend->update(voice.id, voice.voice);
        } else if (s.report->adoptions.resolve(s.pool.anchor[seat.row]) <= s.now()) {
            start_voice(s, state, voice, seat);
        }
    }
    remove_ended(s, first_ended);
}

SilentBackend::SilentBackend(std::size_t capacity, std::pmr::memory_resource* memory)
    : capacity_(capacity), calls_(or_default(memory)) {
    require_within("capacity", double(capacity), 0, 1U << 26);
    calls_.resize(capacity);  // touches the pages now
    calls_.clear();
}

void SilentBackend::clear() noexcept { calls_.clear(), dropped_ = 0; }

void SilentBackend::record(const Call& call) noexcept {
    if (calls_.size() < capacity_) {
        calls_.push_back(call);
    } else {
        ++dropped_;
    }
}

int SilentBackend::start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept {
    record({Call::Kind::start, id, voice, start.offset_frames, start.loop});
    return 0;
}

void SilentBackend::update(std::uint64_t id, const Voice& voice) noexcept { record({Call::Kind::update, id, voice}); }
void SilentBackend::stop(std::uint64_t id) noexcept { record({Call::Kind::stop, id}); }

}  // namespace earful
