// The scene's side of streams. The mixer moves their cursors, so here they are only told what to do.
#include "scene/stages.hpp"

namespace earful::detail {

void rewind(SoundRecord& sound) noexcept {
    StreamRecord& stream = sound.stream;
    if (stream.rewound || !stream.ring->seekable()) return;
    stream.ring->set_looping(sound.loop);
    stream.ring->request_seek(0, stream.planned);
    stream.rewound = true;
}

double cursor_frames(const SceneState& s, Row row) noexcept {
    const StreamRecord& stream = s.sounds.records[s.pool.sound_of(row)].stream;
    if (!stream.ring) return double(cursor_now(s, row)) * 0x1p-32;
    if (stream.seek_wanted) return double(s.pool.cursor[row]);
    if (s.backend && stream.ring->seekable()) return stream.backend_cursor;
    return double(s.pool.cursor[row]) + double(stream.ring->played(stream.planned.epoch));
}

void end_drained_streams(SceneState& s) noexcept {
    for (const std::uint32_t index : s.sounds.streams) {
        StreamRecord& stream = s.sounds.records[index].stream;
        const Row row = s.pool.find(stream.emitter);
        if (row == kNone) continue;
        // With a backend, time may pass far faster than the producer fills the ring.
        const auto length = s.backend && !s.pool.has(row, kLooping) ? stream.ring->frames() : std::nullopt;
        if (stream.ring->drained(stream.planned.run) || (length && cursor_frames(s, row) >= double(*length)))
            stop_now(s, row);
    }
}

void steer_streams(SceneState& s) noexcept {
    for (const std::uint32_t index : s.sounds.streams) {
        StreamRecord& stream = s.sounds.records[index].stream;
        PlannedStream& planned = stream.planned;
        planned.ring = stream.ring.get();
        const Row row = s.pool.find(stream.emitter);
        planned.running = row != kNone && !s.pool.has(row, kHalted);
        if (row == kNone) {
            rewind(s.sounds.records[index]);
            continue;
        }
        planned.step = step_of(s, row), planned.start = s.pool.anchor[row];
        planned.fading = s.pool.fade_length[row] != 0;
        stream.ring->set_looping(s.pool.has(row, kLooping));
        if (!stream.seek_wanted) continue;
        stream.ring->request_seek(std::uint64_t(s.pool.cursor[row]), planned);
        stream.seek_wanted = false, stream.backend_cursor = double(s.pool.cursor[row]);
    }
}

}  // namespace earful::detail
