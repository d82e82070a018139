#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "earful/clip.hpp"

namespace earful {

/// Fills a clip piece by piece, as a decoder gives it, so that its samples are never in memory twice:
///
///     ClipBuilder builder(def);
///     builder.reserve(frames);
///     do {
///         for (each piece, from the start) builder.append(piece);
///     } while (builder.rewind_to_rescale());
///     const Clip clip = builder.finish();
///
/// Every call throws std::invalid_argument for what Clip's constructor would refuse.
class ClipBuilder {
public:
    explicit ClipBuilder(const ClipDef& def);
    ClipBuilder(const ClipBuilder&) = delete;
    ClipBuilder& operator=(const ClipBuilder&) = delete;

    /// Makes room at once. Without it, or past it, the samples are moved each time that they double.
    void reserve(std::uint64_t frames);
    /// Takes whole frames.
    void append(std::span<const float> interleaved);
    /// How many have been appended in this pass.
    [[nodiscard]] std::uint64_t frames() const noexcept { return frames_; }

    /// Samples that are not 16-bit PCM can be rounded to int16 only once their peak is known. For those this is true,
    /// once, and they must all be appended again.
    [[nodiscard]] bool rewind_to_rescale();

    /// Replaces the definition's, for a loop that is known only at the end.
    void set_loop_region(std::optional<LoopRegion> region) noexcept { def_.loop_region = region; }
    /// Hands over the samples, and leaves the builder empty.
    [[nodiscard]] Clip finish();

private:
    enum class Pass : std::uint8_t {
        exact,      // stores the samples as they are
        measuring,  // has met one that int16 cannot hold, and only looks for the peak
        rescaling,
    };

    void require_room(std::uint64_t frames) const;
    void move_to(std::uint64_t capacity);
    void store(std::span<const float> interleaved);

    ClipDef def_;
    std::shared_ptr<detail::ClipData> data_;
    std::uint64_t capacity_ = 0;  // frames, and so the distance between two channels
    std::uint64_t frames_ = 0;
    Pass pass_ = Pass::exact;
    float peak_ = 0;
};

}  // namespace earful
