#include "scene/streams/streams.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "base/checks.hpp"

namespace earful::detail {

std::optional<std::uint64_t> Streams::Playback::frames() const noexcept {
    return source != nullptr ? source->frames() : planned.ring->frames();
}

LoopRegion Streams::Playback::loop() const noexcept {
    const std::optional<LoopRegion> region = source != nullptr ? source->loop_region() : planned.ring->loop_region();
    return region.value_or(LoopRegion{0, frames().value_or(0)});
}

double Streams::Playback::fold(double frame, bool loops) const noexcept {
    if (!loops) return std::min(frame, double(frames().value_or(UINT64_MAX)));
    const LoopRegion region = loop();
    if (region.start >= region.end || frame < double(region.end)) return frame;
    return double(region.start) + std::fmod(frame - double(region.start), double(region.end - region.start));
}

Streams::Streams(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                 Timelines& timelines)
    : context_(context),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      timelines_(timelines),
      spare_(context.config.memory, clock),
      playbacks_(context.config.memory),
      backend_clock_(context.format.start_frame) {}

// ---- Set-up

void Streams::reserve(const CompiledSound& sound) {
    if (!sound.streams()) return;
    const std::uint32_t most = context_.config.max_streams;
    if (sound.stream && own_streams_ >= most) {
        reject("stream", "the engine already has max_streams of them; a StreamedFile takes one only while it plays");
    }
    if (most == 0) reject("streamed_file", "the engine's max_streams is 0");
    playbacks_.reserve(context_.format.max_planned_streams());
    if (sound.streamed_file) spare_.reserve(context_.format.max_planned_streams() - most, *sound.streamed_file);
}

void Streams::add(std::uint32_t sound) noexcept {
    if (sounds_[sound].streamed_file) ++files_;
    if (!sounds_[sound].stream) return;
    Ring& ring = sounds_[sound].stream->ring();
    Playback playback{.planned = {.ring = &ring, .seekable = ring.seekable()}, .sound = sound};
    rewind(playback);
    insert(playback);
    ++own_streams_;
}

/// From the same time, in its sound's new file or round its new loop.
void Streams::restart(Playback& playback, Row row, const CompiledSound& old) noexcept {
    const CompiledSound& sound = sounds_[playback.sound];
    const double frame = cursor_frames(row) * sound.stream_rate() / old.stream_rate();
    if (playback.source != sound.streamed_file.get()) {
        spare_.reclaim();
        if (!spare_.has_one()) return timelines_.stop(row, EndReason::removed);
        spare_.give_back(*playback.planned.ring, std::exchange(playback.in_a_plan, false));
        playback.source = sound.streamed_file.get();
        playback.planned = {.ring = spare_.borrow(), .seekable = true};
    }
    timelines_.seek(row, std::uint64_t(frame));
    seek(row);
}

void Streams::redefine(std::uint32_t sound, const CompiledSound& old) noexcept {
    for (Playback& playback : playbacks_) {
        if (playback.sound != sound || !playback.planned.seekable) continue;
        playback.rewound = playback.rewound && old.loop == sounds_[sound].loop;
        const Row row = pool_.find(playback.emitter);
        if (row == kNone || timelines_.life(row) == Life::stopped) continue;
        const bool enters_loop = timelines_.looping(row) && (!playback.looping || playback.planned.leaving_loop);
        if ((enters_loop && !playback.jumped) || old.streamed_file != sounds_[sound].streamed_file)
            restart(playback, row, old);
    }
}

void Streams::remove(std::uint32_t sound) noexcept {
    if (sounds_[sound].streamed_file) --files_;
    if (!sounds_[sound].stream) return;
    own_streams_ -= std::uint32_t(std::erase_if(
        playbacks_, [&](const Playback& playback) { return playback.sound == sound && playback.source == nullptr; }));
}

// ---- The game's calls

std::size_t Streams::index_of(Emitter emitter) const noexcept {
    const auto id = [](const Playback& playback) { return playback.emitter.id; };
    return std::size_t(std::ranges::lower_bound(playbacks_, emitter.id, {}, id) - playbacks_.begin());
}

void Streams::insert(const Playback& playback) noexcept {
    assert(playbacks_.size() < playbacks_.capacity());
    playbacks_.insert(playbacks_.begin() + std::ptrdiff_t(index_of(playback.emitter)), playback);
}

bool Streams::can_seek(std::uint32_t sound) const noexcept {
    return !sounds_[sound].stream || sounds_[sound].stream->ring().seekable();
}

const char* Streams::stream_shortage(std::uint32_t sound) noexcept {
    std::uint32_t playing = 0;
    for (const Playback& playback : playbacks_) {
        const Row row = pool_.find(playback.emitter);
        if (row == kNone) continue;
        if (playback.sound == sound && playback.source == nullptr) return "a stream plays one emitter at a time";
        if (timelines_.life(row) != Life::stopped) ++playing;
    }
    if (playing >= context_.config.max_streams) return "max_streams are already playing";
    if (sounds_[sound].stream) return nullptr;
    spare_.reclaim();
    return spare_.has_one() ? nullptr : "max_streams are playing, and as many more have yet to fade out";
}

void Streams::start_stream(Row row, std::uint64_t offset_frames) noexcept {
    Playback playback{.source = sounds_[pool_.sound_of(row)].streamed_file.get(), .sound = pool_.sound_of(row)};
    if (playback.source != nullptr) {
        playback.planned = {.ring = spare_.borrow(), .seekable = true};
    } else {
        const auto own = std::ranges::find_if(
            playbacks_, [&](const Playback& each) { return each.sound == playback.sound && each.source == nullptr; });
        playback = *own;
        playbacks_.erase(own);
    }
    PlannedStream& planned = playback.planned;
    // What was decoded in advance will not do if the reader failed meanwhile: it may work again by now.
    const bool ready = playback.rewound && offset_frames == 0 && !planned.ring->failed();
    playback.emitter = pool_.handle(row);
    playback.jumped = true;
    playback.seek_wanted = planned.seekable && !ready;
    playback.rewound = false;
    playback.paused = false;
    playback.skipped_to = 0;
    planned.first_run = planned.ring->new_run();
    planned.from_play = true;
    insert(playback);
}

void Streams::seek(Row row) noexcept {
    if (!sounds_[pool_.sound_of(row)].streams() || timelines_.life(row) == Life::stopped) return;
    Playback& playback = playback_of(row);
    playback.jumped = true;
    playback.seek_wanted = true;
    playback.planned.from_play = false;
}

double Streams::cursor_frames(Row row) const noexcept {
    if (!sounds_[pool_.sound_of(row)].streams()) return double(timelines_.cursor_now(row)) * 0x1p-32;
    const std::size_t index = index_of(pool_.handle(row));
    if (index == playbacks_.size() || playbacks_[index].emitter != pool_.handle(row)) return 0;  // its sound is removed
    const Playback& playback = playbacks_[index];
    const PlannedStream& planned = playback.planned;
    const bool looping = timelines_.looping(row);
    // Until the mixer has come to it, it is where its timeline says.
    const auto since = [&](Moment start, double frame) {
        const bool moving = planned.seekable && timelines_.life(row) != Life::paused;
        const std::uint64_t late = moving ? clock_.now() - std::min(start, clock_.now()) : 0;
        return frame + double(late) * double(timelines_.step(row)) * 0x1p-32;
    };
    if (playback.jumped) return playback.fold(since(pool_.anchor[row], double(pool_.cursor[row])), looping);
    if (context_.config.backend && planned.seekable) return playback.backend_cursor;
    const double expected = since(planned.start, double(planned.origin) + planned.origin_fraction * 0x1p-32);
    return playback.fold(planned.ring->cursor_since(playback.jump_run).value_or(expected), looping);
}

// ---- The update

void Streams::stop_drained() noexcept {
    for (const Playback& playback : playbacks_) {
        const Ring& ring = *playback.planned.ring;
        const Row row = pool_.find(playback.emitter);
        if (row == kNone || playback.jumped || timelines_.life(row) == Life::stopped) continue;
        // With a backend, time may pass far faster than the producer fills the ring.
        const auto length = context_.config.backend && !timelines_.looping(row) ? playback.frames() : std::nullopt;
        if (ring.drained(playback.planned.run) || (length && playback.backend_cursor >= double(*length))) {
            timelines_.stop(row, ring.failed() ? EndReason::failed : EndReason::finished);
        }
    }
}

void Streams::give_back_unused() noexcept {
    std::erase_if(playbacks_, [&](const Playback& playback) {
        const bool unused = playback.source != nullptr && pool_.find(playback.emitter) == kNone;
        if (unused) spare_.give_back(*playback.planned.ring, playback.in_a_plan);
        return unused;
    });
    spare_.reclaim();
}

void Streams::request_seek(Playback& playback, std::uint64_t frame, bool looping) noexcept {
    PlannedStream& planned = playback.planned;
    planned.origin = std::uint64_t(playback.fold(double(frame), looping));
    planned.loop = {};
    planned.leaving_loop = false;
    playback.looping = looping;
    planned.ring->lend(playback.source);
    planned.ring->request_seek(planned, looping);
}

void Streams::rewind(Playback& playback) noexcept {
    playback.planned.running = false;
    if (playback.rewound || !playback.planned.seekable) return;
    playback.planned.origin_fraction = 0;
    request_seek(playback, 0, sounds_[playback.sound].loop);
    playback.planned.loop = playback.looping ? playback.loop() : LoopRegion{};
    playback.rewound = true;
}

void Streams::jump(Playback& playback, Row row, std::uint64_t cohort) noexcept {
    PlannedStream& planned = playback.planned;
    const Moment anchor = pool_.anchor[row];
    const bool looping = timelines_.looping(row);
    planned.run = planned.ring->new_run();
    planned.cohort = planned.seekable ? cohort : 0;
    planned.scheduled = anchor < kPending;
    planned.origin_fraction = 0;
    playback.jump_run = planned.run;
    playback.jumped = false;

    auto frame = std::uint64_t(pool_.cursor[row]);
    // The mixer would make up for a late start by having all of that time decoded.
    if (planned.seekable && anchor < clock_.now()) {
        const std::uint64_t late = std::min<std::uint64_t>(clock_.now() - anchor, std::uint64_t{1} << 40);
        const auto step = std::uint64_t(timelines_.step(row));
        const std::uint64_t fraction = (step & UINT32_MAX) * (late & UINT32_MAX);
        frame += (step >> 32) * late + (step & UINT32_MAX) * (late >> 32) + (fraction >> 32);
        planned.origin_fraction = std::uint32_t(fraction);
        playback.skipped_to = clock_.now();
        playback.seek_wanted = true;
    }
    if (planned.seekable && (playback.seek_wanted || playback.looping != looping))
        request_seek(playback, frame, looping);
    playback.seek_wanted = false;
    playback.backend_cursor = double(planned.origin);
}

void Streams::steer(Playback& playback, Row row) noexcept {
    PlannedStream& planned = playback.planned;
    const Moment anchor = pool_.anchor[row];
    const bool paused = timelines_.life(row) == Life::paused;
    if (paused && !playback.paused) {
        planned.run = planned.ring->new_run();
        if (anchor < kPending) planned.paused_at = clock_.now();  // otherwise it has not moved since it last was
    }
    playback.paused = paused;
    playback.in_a_plan = true;
    planned.running = !paused;
    planned.step = timelines_.step(row);
    planned.start = std::max(anchor, playback.skipped_to);
    planned.fading = pool_.fade_length[row] != 0;

    if (!playback.looping || planned.leaving_loop) return;
    planned.loop = playback.loop();  // its length may have come to be known
    planned.leaving_loop = !timelines_.looping(row);
    if (planned.leaving_loop && planned.loop.start >= planned.loop.end) planned.ring->stop_looping();
}

void Streams::steer() noexcept {
    if (playbacks_.capacity() == 0) return;
    give_back_unused();
    const auto jumps = std::ranges::count_if(playbacks_, [&](const Playback& playback) {
        return playback.jumped && playback.planned.seekable && pool_.find(playback.emitter) != kNone;
    });
    for (Playback& playback : playbacks_) {
        const Row row = pool_.find(playback.emitter);
        if (row == kNone) {
            rewind(playback);
            continue;
        }
        if (playback.jumped) jump(playback, row, jumps > 1 ? clock_.plan() : 0);
        steer(playback, row);
    }
}

void Streams::plan_track(AssignedVoice& voice, PlannedTrack& track) noexcept {
    PlannedStream& planned = playback_of(voice.row).planned;
    voice.source.ring = planned.ring;
    // Its producer does the looping, and its ring keeps the cursor.
    track.source.ring = planned.ring;
    track.looping = false;
    track.cursor = 0;
    track.run = planned.run;
    planned.step = track.step;
}

void Streams::write(List<PlannedStream>& planned) const noexcept {
    planned.clear();
    for (const Playback& playback : playbacks_) planned.push(playback.planned);
}

void Streams::pass_backend_time(std::uint64_t last_clock, const List<PlannedStream>& last_planned) noexcept {
    const std::uint64_t now = clock_.now();
    for (Playback& playback : playbacks_) {
        const PlannedStream& planned = playback.planned;
        const Row row = pool_.find(playback.emitter);
        const std::uint64_t from = std::max(clock_.resolve(planned.start), last_clock);
        if (row == kNone || playback.jumped || !planned.running || from >= now) continue;
        const double moved = double(now - from) * double(planned.step) * 0x1p-32;
        playback.backend_cursor = playback.fold(playback.backend_cursor + moved, timelines_.looping(row));
    }

    constexpr std::uint64_t kMostBlocks = 4096;  // in one update, so that a huge `dt` cannot stall it
    const Pace& pace = context_.format.pace;
    backend_clock_ = std::max(backend_clock_, now - std::min(now, kMostBlocks * pace.block_frames));
    for (; backend_clock_ + pace.block_frames <= now; backend_clock_ += pace.block_frames) {
        Ring::begin_blocks(last_planned, clock_.report().adoptions, {backend_clock_, pace});
    }
}

}  // namespace earful::detail
