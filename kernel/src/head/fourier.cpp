#include "head/fourier.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>

namespace earful::detail {

Fourier::Fourier(std::pmr::memory_resource* memory, std::size_t size)
    : values_(size, memory), turns_(size, memory), reversed_(size, memory) {
    assert(size >= 2 && (size & (size - 1)) == 0);
    for (std::size_t half = 1; half < size; half *= 2) {
        for (std::size_t i = 0; i < half; ++i) {
            turns_[half + i] = Bin(std::polar(1.0, -std::numbers::pi * double(i) / double(half)));
            reversed_[half + i] = reversed_[i] + std::uint32_t(size / (2 * half));
        }
    }
}

void Fourier::transform() noexcept {
    const std::size_t count = size();
    for (std::size_t i = 0; i < count; ++i) {
        if (i < reversed_[i]) std::swap(values_[i], values_[reversed_[i]]);
    }
    // As plain floats, since the product of two std::complex stops to look for infinities.
    auto* const values = reinterpret_cast<float*>(values_.data());
    for (std::size_t half = 1; half < count; half *= 2) {
        const auto* const turns = reinterpret_cast<const float*>(turns_.data() + half);
        for (std::size_t first = 0; first < count; first += 2 * half) {
            float* const low = values + 2 * first;
            float* const high = low + 2 * half;
            for (std::size_t i = 0; i < 2 * half; i += 2) {
                const float real = high[i] * turns[i] - high[i + 1] * turns[i + 1];
                const float imaginary = high[i] * turns[i + 1] + high[i + 1] * turns[i];
                high[i] = low[i] - real;
                high[i + 1] = low[i + 1] - imaginary;
                low[i] += real;
                low[i + 1] += imaginary;
            }
        }
    }
}

/// A real signal's conjugate spectrum transforms forward to the signal.
void Fourier::invert() noexcept {
    const float scale = 1 / float(size());
    for (Bin& bin : bins()) bin = std::conj(bin) * scale;
    for (std::size_t i = 1; i < size() / 2; ++i) values_[size() - i] = std::conj(values_[i]);
    transform();
}

void Fourier::analyse(std::span<const float> signal) noexcept {
    assert(signal.size() <= size());
    std::fill(std::copy(signal.begin(), signal.end(), values_.begin()), values_.end(), Bin{});
    transform();
}

/// Folds the cepstrum onto its causal half.
void Fourier::set_minimum_phase(std::span<const float> powers) noexcept {
    const std::size_t half = size() / 2;
    for (std::size_t i = 0; i <= half; ++i) values_[i] = std::log(powers[i]) / 2;
    invert();
    for (std::size_t i = 0; i < size(); ++i) {
        const float weight = i > half ? 0.0f : i % half == 0 ? 1.0f : 2.0f;
        values_[i] = weight * values_[i].real();
    }
    transform();
    for (std::size_t i = 0; i <= half; ++i) values_[i] = std::polar(std::sqrt(powers[i]), values_[i].imag());
}

void Fourier::synthesise(std::span<float> signal) noexcept {
    assert(signal.size() <= size());
    invert();
    for (std::size_t i = 0; i < signal.size(); ++i) signal[i] = values_[i].real();
}

}  // namespace earful::detail
