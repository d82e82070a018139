// Handles are plain values, safe to keep for ever: a call on a stale one does nothing. They belong to one engine.
#pragma once

#include <cstdint>

namespace earful {

template <class Tag>
struct Handle {
    std::uint64_t id = 0;  ///< Zero is null.

    explicit operator bool() const noexcept { return id != 0; }
    friend bool operator==(const Handle&, const Handle&) = default;
};

using Sound = Handle<struct SoundTag>;        ///< How a clip, a stream or a blend plays.
using Emitter = Handle<struct EmitterTag>;    ///< One playback of a sound; also a swarm.
using Bus = Handle<struct BusTag>;            ///< A group of sounds. Where one is optional, null is the master bus.
using Snapshot = Handle<struct SnapshotTag>;  ///< Settings of buses and effects, faded in as one.
using Parameter =
    Handle<struct ParameterTag>;  ///< A name that drives blends. It is the same in all of a scene's blends.

}  // namespace earful
