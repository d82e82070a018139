#include "assets/polarity.hpp"

namespace earful::detail {
namespace {

double sign_of(std::uint32_t channel, std::uint8_t inverted) { return (inverted >> channel & 1) != 0 ? -1 : 1; }

}  // namespace

/// A channel's product with the downmix of those before it.
double Polarity::agreement(std::uint32_t channel, std::uint8_t inverted) const noexcept {
    double sum = 0;
    for (std::uint32_t other = 0; other < channel; ++other) sum += sign_of(other, inverted) * products_[channel][other];
    return sum;
}

double Polarity::energy(std::uint8_t inverted) const noexcept {
    double sum = 0;
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        sum += products_[channel][channel] + 2 * sign_of(channel, inverted) * agreement(channel, inverted);
    }
    return sum;
}

std::uint8_t Polarity::inverted(double advantage) const noexcept {
    std::uint8_t best = 0;
    for (std::uint32_t channel = 1; channel < channels_; ++channel) {
        if (agreement(channel, best) < 0) best |= std::uint8_t(1U << channel);
    }
    return energy(best) > advantage * energy(0) ? best : 0;
}

std::uint8_t Polarity::inverted_so_far(std::uint8_t current) const noexcept {
    constexpr double kDoubtFrames = 100'000;  // after this many it takes 3 times the energy, and after 1,000, 100 times
    constexpr double kToKeep = 1.5;
    return inverted(current != 0 ? kToKeep : 2 + kDoubtFrames / double(frames_ + 1));
}

}  // namespace earful::detail
