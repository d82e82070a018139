// Spectra for designing filters at set-up. Nothing on the audio thread needs a transform.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

namespace earful::detail {

/// One real signal, which is turned into its spectrum and back in place.
class Fourier {
public:
    using Bin = std::complex<float>;

    /// The size is a power of two.
    Fourier(std::pmr::memory_resource* memory, std::size_t size);

    [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }
    /// From 0 Hz to half the sample rate.
    [[nodiscard]] std::span<Bin> bins() noexcept { return {values_.data(), size() / 2 + 1}; }

    /// Fills the bins with the spectrum of a signal, which is padded with zeros.
    void analyse(std::span<const float> signal) noexcept;
    /// Fills the bins with the spectrum that has these powers, one a bin and all above 0, and the least delay.
    void set_minimum_phase(std::span<const float> powers) noexcept;
    /// Writes the start of the signal that the bins describe, and uses them up.
    void synthesise(std::span<float> signal) noexcept;

private:
    void transform() noexcept;
    void invert() noexcept;

    std::pmr::vector<Bin> values_;
    std::pmr::vector<Bin> turns_;  // [half + i] is the i-th of a stage whose butterflies span `half`
    std::pmr::vector<std::uint32_t> reversed_;
};

}  // namespace earful::detail
