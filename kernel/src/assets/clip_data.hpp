#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "assets/envelope.hpp"

namespace earful::detail {

/// What one step of 16-bit PCM is worth.
inline constexpr float kPcm16Scale = 1.0f / 32768;

/// What the copies of a clip share.
struct ClipData {
    /// The samples are left unwritten, so that room which a file's header claimed in vain is never touched.
    ClipData(std::pmr::memory_resource* resource, std::size_t size)
        : memory(resource), bytes(size), samples(resource->allocate(size, kAlignment)) {}
    ~ClipData() { memory->deallocate(samples, bytes, kAlignment); }
    ClipData(const ClipData&) = delete;
    ClipData& operator=(const ClipData&) = delete;

    static constexpr std::size_t kAlignment = 64;

    std::pmr::memory_resource* const memory;
    const std::size_t bytes;
    void* const samples;  // one channel after another
    Envelope envelope;
};

}  // namespace earful::detail
