// Diffuse-field equalisation. What all directions have in common is the loudspeaker, the microphone and the ear canal.
// The player's own canal is in the path again, and a short filter fits what is left far better.
#include <algorithm>
#include <bit>
#include <vector>

#include "head/fourier.hpp"
#include "head/measurements.hpp"

namespace earful::detail {
namespace {

constexpr double kFlatBelowHz = 150;  // under it lies the loudspeaker's roll-off, and then noise
constexpr float kDeepestDip = 1e-7f;  // -70 dB from the peak: the most that is made up for

/// How much of the sphere each direction stands for, so that a crowded pole does not outvote the rest.
std::pmr::vector<float> areas_of(std::span<const Vector> directions, std::pmr::memory_resource* memory) {
    constexpr int kProbes = 8'192;
    constexpr float kReach = 0.105f;  // 6 degrees: a gap in the measurements belongs to nobody
    constexpr double kGoldenDegrees = 137.50776405;
    std::pmr::vector<float> areas(directions.size(), memory);
    for (int i = 0; i < kProbes; ++i) {
        const double elevation = std::asin((2.0 * i + 1) / kProbes - 1) * 180 / std::numbers::pi;
        const Vector probe = direction_at(i * kGoldenDegrees, elevation);
        const std::size_t nearest = nearest_direction(directions, probe);
        if (squared_chord(directions[nearest], probe) < kReach * kReach) areas[nearest] += 1;
    }
    return areas;
}

}  // namespace

std::size_t nearest_direction(std::span<const Vector> directions, const Vector& wanted) noexcept {
    std::size_t nearest = 0;
    float least = squared_chord(directions[0], wanted);
    for (std::size_t i = 1; i < directions.size(); ++i) {
        const float chord = squared_chord(directions[i], wanted);
        if (chord >= least) continue;
        least = chord;
        nearest = i;
    }
    return nearest;
}

void level_responses(std::span<const Vector> directions, std::span<const float> raw, std::uint32_t sample_rate,
                     std::span<float> levelled, std::pmr::memory_resource* memory) {
    const std::size_t count = 2 * directions.size();
    const std::size_t raw_frames = raw.size() / count;
    const std::size_t frames = levelled.size() / count;
    Fourier fourier(memory, std::bit_ceil(2 * frames));
    const std::span<Fourier::Bin> bins = fourier.bins();

    const std::pmr::vector<float> areas = areas_of(directions, memory);
    std::pmr::vector<float> powers(bins.size(), memory);
    float total_area = 0;
    for (std::size_t i = 0; i < count; ++i) {
        fourier.analyse(raw.subspan(i * raw_frames, raw_frames));
        for (std::size_t bin = 0; bin < bins.size(); ++bin) powers[bin] += areas[i / 2] * std::norm(bins[bin]);
        total_area += areas[i / 2];
    }

    const auto lowest = std::size_t(std::lround(kFlatBelowHz * double(fourier.size()) / sample_rate));
    std::fill_n(powers.begin(), lowest, powers[lowest]);
    const float floor = kDeepestDip * *std::max_element(powers.begin(), powers.end());
    for (float& power : powers) power = kCentreGain * kCentreGain * total_area / std::max(power, floor);
    fourier.set_minimum_phase(powers);
    const std::pmr::vector<Fourier::Bin> equaliser(bins.begin(), bins.end(), memory);

    for (std::size_t i = 0; i < count; ++i) {
        fourier.analyse(raw.subspan(i * raw_frames, raw_frames));
        for (std::size_t bin = 0; bin < bins.size(); ++bin) bins[bin] *= equaliser[bin];
        fourier.synthesise(levelled.subspan(i * frames, frames));
    }
}

}  // namespace earful::detail
