#include "scene/streams/streams.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checks.hpp"

namespace earful::detail {

Streams::Streams(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                 Timelines& timelines)
    : context_(context),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      timelines_(timelines),
      streamed_sounds_(context.config.memory),
      playbacks_(context.config.memory),
      backend_clock_(context.format.start_frame) {}

void Streams::reserve(std::uint32_t sounds) {
    if (streamed_sounds_.size() >= context_.config.max_streams)
        reject("stream", "the engine already has max_streams of them");
    streamed_sounds_.reserve(context_.config.max_streams);
    playbacks_.grow(std::bit_ceil(sounds));
}

void Streams::add(std::uint32_t sound) noexcept {
    streamed_sounds_.push_back(sound);
    playbacks_[sound] = {};
    playbacks_[sound].planned.ring = &sounds_[sound].stream->ring();
    rewind(sound);
}

void Streams::remove(std::uint32_t sound) noexcept {
    if (streamed(sound)) std::erase(streamed_sounds_, sound);
}

void Streams::rewind(std::uint32_t sound) noexcept {
    Playback& playback = playbacks_[sound];
    Ring& ring = *playback.planned.ring;
    if (playback.rewound || !ring.seekable()) return;
    ring.set_looping(sounds_[sound].loop);
    ring.request_seek(0, playback.planned);
    playback.rewound = true;
}

bool Streams::can_seek(std::uint32_t sound) const noexcept {
    return !streamed(sound) || sounds_[sound].stream->ring().seekable();
}

bool Streams::busy(std::uint32_t sound) const noexcept {
    return streamed(sound) && pool_.find(playbacks_[sound].emitter) != kNone;
}

void Streams::start(Row row, std::uint64_t offset_frames) noexcept {
    if (!streamed(pool_.sound_of(row))) return;
    Playback& playback = playbacks_[pool_.sound_of(row)];
    Ring& ring = *playback.planned.ring;
    playback.emitter = pool_.handle(row);
    playback.planned.run = ring.new_run();
    playback.seek_wanted = ring.seekable() && (!playback.rewound || offset_frames != 0);
    playback.rewound = false;
    playback.backend_cursor = 0;
}

void Streams::seek(Row row) noexcept {
    if (streamed(pool_.sound_of(row))) playbacks_[pool_.sound_of(row)].seek_wanted = true;
}

double Streams::cursor_frames(Row row) const noexcept {
    if (!streamed(pool_.sound_of(row))) return double(timelines_.cursor_now(row)) * 0x1p-32;
    const Playback& playback = playbacks_[pool_.sound_of(row)];
    const Ring& ring = *playback.planned.ring;
    if (playback.seek_wanted) return double(pool_.cursor[row]);
    if (context_.config.backend && ring.seekable()) return playback.backend_cursor;
    return double(pool_.cursor[row]) + double(ring.played(playback.planned.epoch));
}

void Streams::stop_drained() noexcept {
    for (const std::uint32_t sound : streamed_sounds_) {
        const Playback& playback = playbacks_[sound];
        const Ring& ring = *playback.planned.ring;
        const Row row = pool_.find(playback.emitter);
        if (row == kNone) continue;
        // With a backend, time may pass far faster than the producer fills the ring.
        const auto length = context_.config.backend && !timelines_.looping(row) ? ring.frames() : std::nullopt;
        if (ring.drained(playback.planned.run) || (length && cursor_frames(row) >= double(*length)))
            timelines_.stop(row, EndReason::finished);
    }
}

void Streams::steer() noexcept {
    for (const std::uint32_t sound : streamed_sounds_) {
        Playback& playback = playbacks_[sound];
        PlannedStream& planned = playback.planned;
        const Row row = pool_.find(playback.emitter);
        planned.running = row != kNone && timelines_.life(row) != Life::paused;
        if (row == kNone) {
            rewind(sound);
            continue;
        }
        planned.step = timelines_.step(row);
        planned.start = pool_.anchor[row];
        planned.fading = pool_.fade_length[row] != 0;
        planned.ring->set_looping(timelines_.looping(row));
        if (!playback.seek_wanted) continue;
        planned.ring->request_seek(std::uint64_t(pool_.cursor[row]), planned);
        playback.seek_wanted = false;
        playback.backend_cursor = double(pool_.cursor[row]);
    }
}

void Streams::plan_track(std::uint32_t sound, PlannedTrack& track) noexcept {
    // Its producer does the looping, and its ring keeps the cursor.
    track.looping = false;
    track.cursor = 0;
    track.run = playbacks_[sound].planned.run;
    playbacks_[sound].planned.step = track.step;
}

void Streams::write(List<PlannedStream>& planned) const noexcept {
    planned.clear();
    for (const std::uint32_t sound : streamed_sounds_) planned.push(playbacks_[sound].planned);
}

void Streams::advance_backend_cursor(Playback& playback, std::uint64_t last_clock) noexcept {
    if (pool_.find(playback.emitter) == kNone || playback.seek_wanted) return;
    const PlannedStream& planned = playback.planned;
    double& cursor = playback.backend_cursor;
    const std::uint64_t from = std::max(clock_.resolve(planned.start), last_clock);
    if (planned.running && from < clock_.now()) cursor += double(clock_.now() - from) * double(planned.step) * 0x1p-32;
    const LoopRegion loop = planned.ring->loop_region();
    if (planned.ring->looping() && loop.start < loop.end && cursor >= double(loop.end))
        cursor = double(loop.start) + std::fmod(cursor - double(loop.start), double(loop.end - loop.start));
}

void Streams::pass_backend_time(std::uint64_t last_clock, const List<PlannedStream>& last_planned) noexcept {
    for (const std::uint32_t sound : streamed_sounds_) advance_backend_cursor(playbacks_[sound], last_clock);

    constexpr std::uint64_t kMostBlocks = 4096;  // in one update, so that a huge `dt` cannot stall it
    const Pace& pace = context_.format.pace;
    const std::uint64_t now = clock_.now();
    backend_clock_ = std::max(backend_clock_, now - std::min(now, kMostBlocks * pace.block_frames));
    for (; backend_clock_ + pace.block_frames <= now; backend_clock_ += pace.block_frames) {
        for (PlannedStream stream : last_planned) {
            stream.start = clock_.resolve(stream.start);
            stream.ring->begin_block(stream, backend_clock_, pace, 1, false);
        }
    }
}

}  // namespace earful::detail
