#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>

#include "earful/limits.hpp"

namespace earful {

namespace detail {
struct ClipData;
}

struct LoopRegion {
    std::uint64_t start = 0;
    std::uint64_t end = 0;  ///< Exclusive.
    friend bool operator==(const LoopRegion&, const LoopRegion&) = default;
};

/// How a clip keeps its samples. `int16` takes half the memory. It keeps 16-bit PCM exactly, and scales anything else
/// so that its peak just fits.
enum class ClipStorage : std::uint8_t { float32, int16 };

[[nodiscard]] constexpr std::uint32_t sample_bytes(ClipStorage storage) noexcept {
    return storage == ClipStorage::int16 ? sizeof(std::int16_t) : sizeof(float);
}

struct ClipDef {
    std::uint32_t sample_rate = 48'000;
    std::uint32_t channels = 1;                    ///< 1 to 8, in WAV order.
    std::optional<LoopRegion> loop_region{};       ///< What a looping sound repeats; none is the whole clip.
    std::uint64_t max_bytes = limits::kClipBytes;  ///< As stored.
    std::pmr::memory_resource* memory = nullptr;   ///< Null is the default resource. It must outlive the clip.
    ClipStorage storage = ClipStorage::float32;
};

/// Immutable samples. Copies share them, between sounds, engines and threads.
class Clip {
public:
    /// No samples: what a SoundDef holds until it is given a clip.
    Clip() noexcept = default;
    /// Copies the samples. Throws std::invalid_argument if there are none, one is not finite, or `def` does not fit.
    explicit Clip(std::span<const float> interleaved, const ClipDef& def = {});
    /// The same from 16-bit PCM, in which -32768 is -1. `def.storage` still says how it is kept.
    [[nodiscard]] static Clip from_pcm16(std::span<const std::int16_t> interleaved, const ClipDef& def = {});

    explicit operator bool() const noexcept { return data_ != nullptr; }
    [[nodiscard]] std::uint32_t sample_rate() const noexcept { return sample_rate_; }
    [[nodiscard]] std::uint32_t channels() const noexcept { return channels_; }
    [[nodiscard]] std::uint32_t frames() const noexcept { return frames_; }
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept { return loop_region_; }
    [[nodiscard]] ClipStorage storage() const noexcept { return storage_; }
    /// What the samples take.
    [[nodiscard]] std::uint64_t nbytes() const noexcept {
        return std::uint64_t{frames_} * channels_ * sample_bytes(storage_);
    }

    /// One channel's samples; empty if there is no such channel, or the storage is not float32. Channels lie one after
    /// another in memory.
    [[nodiscard]] std::span<const float> channel(std::uint32_t index) const noexcept;
    /// The same for int16 storage. A sample's value is this times `scale`.
    [[nodiscard]] std::span<const std::int16_t> channel_int16(std::uint32_t index) const noexcept;
    /// 1 for float32 storage, and 1/32768 for 16-bit PCM in int16.
    [[nodiscard]] float scale() const noexcept { return scale_; }
    /// Copies a channel from frame `first` on, from either storage. Returns how many frames there were to copy.
    std::size_t read(std::uint32_t channel, std::uint64_t first, std::span<float> out) const noexcept;

    /// A bit for each channel that is subtracted, not added, when the clip is mixed down to be heard from one place.
    /// None is set unless that makes the downmix over 3 dB louder, as it does when two channels cancel.
    [[nodiscard]] std::uint8_t inverted_channels() const noexcept { return inverted_channels_; }

    /// The level of the loudest 35 ms from this frame to the end, as a share of the clip's loudest. It is rounded up:
    /// to 1 within 3 dB of the top, then in steps of 2 dB down to -79 dB. So a steady clip gives 1 all the way.
    [[nodiscard]] float loudest_from(std::uint64_t frame) const noexcept;
    /// The first later frame at which `loudest_from` is lower, or `frames()` if there is none.
    [[nodiscard]] std::uint64_t next_drop(std::uint64_t frame) const noexcept;

private:
    friend class ClipBuilder;

    std::shared_ptr<const detail::ClipData> data_;
    std::uint32_t sample_rate_ = 0;
    std::uint32_t channels_ = 0;
    std::uint32_t frames_ = 0;
    float scale_ = 1;
    std::optional<LoopRegion> loop_region_;
    ClipStorage storage_ = ClipStorage::float32;
    std::uint8_t inverted_channels_ = 0;
};

}  // namespace earful
