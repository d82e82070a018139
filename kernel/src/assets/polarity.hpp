#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "assets/products.hpp"
#include "assets/speaker_map.hpp"

namespace earful::detail {

/// Finds the channels that would cancel in a downmix, from the sums of their products.
class Polarity {
public:
    explicit Polarity(std::uint32_t channels) noexcept : channels_(channels) {}

    /// Takes `frames` of each channel; the channels are `stride` samples apart.
    template <class Sample>
    void add(const Sample* samples, std::size_t stride, std::size_t frames) noexcept {
        frames_ += frames;
        for (std::uint32_t a = 0; a < channels_ && channels_ > 1; ++a) {
            for (std::uint32_t b = 0; b <= a; ++b) {
                if (a == lfe_channel(channels_) || b == lfe_channel(channels_)) continue;
                products_[a][b] += sum_of_products(samples + a * stride, samples + b * stride, frames);
            }
        }
    }

    /// A bit for each channel to subtract. None is set unless that gives over `advantage` times the energy.
    /// Unrelated channels give the same energy with any signs, so 2 leaves ordinary stereo alone.
    [[nodiscard]] std::uint8_t inverted(double advantage = 2) const noexcept;
    /// The same for a stream, of which only a part has been heard. The less that is, the plainer the case must be.
    [[nodiscard]] std::uint8_t inverted_so_far(std::uint8_t current) const noexcept;

private:
    [[nodiscard]] double agreement(std::uint32_t channel, std::uint8_t inverted) const noexcept;
    [[nodiscard]] double energy(std::uint8_t inverted) const noexcept;

    std::uint32_t channels_;
    std::uint64_t frames_ = 0;
    std::array<std::array<double, kChannels>, kChannels> products_{};  // the lower triangle
};

}  // namespace earful::detail
