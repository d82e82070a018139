// A head, for binaural sound on headphones: how each direction reaches the two ears.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "earful/space.hpp"

namespace earful {

namespace detail {
struct Measurements;
}

/// Head-related impulse responses as they were measured, at any level and through any loudspeaker.
struct HrtfDef {
    std::uint32_t sample_rate = 48'000;
    /// Toward each source, in the listener's frame: +X right, +Y up, -Z ahead. Any length.
    std::span<const Vector> directions{};
    /// For each direction, the left ear's response and then the right's, all of one length.
    std::span<const float> responses{};
    /// Frames by which each of those responses is late. Empty if they hold their own delays.
    std::span<const float> delays{};
    std::pmr::memory_resource* memory = nullptr;  ///< Null is the default resource. It must outlive the head.
};

/// Immutable. Copies share the responses, between engines and threads. `load_hrtf` reads one from a SOFA file.
///
/// An engine with a head takes some tens of milliseconds longer to make, and 0.6 MB more for each 48 kHz of its rate.
/// Gaps between the measurements are filled smoothly from their rims: KEMAR has nothing below -40 degrees. The ears
/// may be up to 1 ms apart. A binaural voice is two or three frames later than on speakers. With several listeners it
/// comes from the mean of its directions, weighted by how loudly each hears it.
class Hrtf {
public:
    /// Copies the responses and levels them: their mean power over all directions becomes flat from 150 Hz up, and the
    /// same as the pan law's. Throws std::invalid_argument, naming the field.
    explicit Hrtf(const HrtfDef& def);

    /// KEMAR, measured by Bill Gardner and Keith Martin, MIT Media Lab, 1994. A game that uses it must credit them.
    [[nodiscard]] static Hrtf builtin() noexcept;

    /// Of the measurements. An engine may have any other.
    [[nodiscard]] std::uint32_t sample_rate() const noexcept;
    /// Those that were measured, of unit length.
    [[nodiscard]] std::span<const Vector> directions() const noexcept;

    /// The levelled pair that was measured nearest to a direction, as interleaved frames of left and right. Azimuth is
    /// in degrees clockwise from ahead, and elevation in degrees up. Throws std::invalid_argument.
    [[nodiscard]] std::vector<float> response(double azimuth, double elevation,
                                              std::uint32_t sample_rate = 48'000) const;

private:
    friend struct detail::Measurements;
    explicit Hrtf(std::shared_ptr<const detail::Measurements> measurements) noexcept;

    std::shared_ptr<const detail::Measurements> measurements_;
};

}  // namespace earful
