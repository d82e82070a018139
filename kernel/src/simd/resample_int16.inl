// Reading 16-bit clips, across time.

EARFUL_KERNEL void widen(const std::int16_t* in, const void* next, float scale, float* out,
                         std::size_t count) noexcept {
    constexpr std::size_t kLine = 64 / sizeof(std::int16_t);
    const auto convert = [&](std::size_t i) { store(out + i, to_float(load_widened(in + i)) * all(scale)); };
    std::size_t i = 0;
    for (; i + kLine <= count; i += kLine) {
        prefetch(reinterpret_cast<const float*>(static_cast<const std::int16_t*>(next) + i));
        EARFUL_UNROLL
        for (std::size_t j = 0; j < kLine; j += kWidth) convert(i + j);
    }
    prefetch(reinterpret_cast<const float*>(static_cast<const std::int16_t*>(next) + i));
    for (; i + kWidth <= count; i += kWidth) convert(i);
    if (count >= kWidth) {
        convert(count - kWidth);
        return;
    }
    for (; i < count; ++i) out[i] = float(in[i]) * scale;
}

/// One multiply-add of pairs covers a vector of taps, which a high multiply has first moved to between two phases.
/// Every instruction set gets the same integers.
template <std::uint32_t Taps>
inline void resample_sinc_int16(const ResampleInt16Args& a) {
    constexpr std::uint32_t kRun = 64;
    constexpr std::int32_t kRowBytes = 2 * Taps * sizeof(std::int16_t);
    const std::int16_t* const source = a.source - (Taps / 2 - 1);
    const auto* const rows = reinterpret_cast<const char*>(a.sinc->int16_rows);
    const auto* const next = static_cast<const std::int16_t*>(a.next);
    float* const out = a.out;
    const std::uint64_t step = a.step;
    const Floats scale = all(a.scale * a.sinc->int16_tap_value);

    // Each frame's row is found beforehand, for all lanes at once, which halves the loop's scalar work.
    std::int32_t row_offsets[kLongestBlock];
    Ints fraction = lane_fractions<1>(a.fraction, step);
    for (std::size_t i = 0, frames = a.frames; i < frames; i += kRun) {
        EARFUL_UNROLL
        for (std::size_t j = 0; j < kRun; j += kWidth, fraction += Ints(std::int32_t(step * kWidth))) {
            constexpr int kShift = 32 - kInt16PhaseBits - (Taps == 16 ? 6 : 7);
            ((fraction >> kShift) & Ints(kRowBytes * ((1 << kInt16PhaseBits) - 1)))
                .store_unaligned(row_offsets + i + j);
        }
    }

    // Four frames' ways from the middles of their phases, in the high halves of each quad's lanes.
    std::uint32_t first_quad[kWidth];
    EARFUL_UNROLL
    for (std::uint32_t lane = 0; lane < kWidth; ++lane)
        first_quad[lane] = std::uint32_t((a.fraction + step * (lane % 4)) << kInt16PhaseBits) ^ 0x80000000U;
    Ints between = load(first_quad);
    const Ints stride(std::int32_t((step * 4) << kInt16PhaseBits));
    std::uint64_t cursor = a.fraction;

    for (std::size_t i = 0, frames = a.frames; i < frames; i += kWidth) {
        prefetch(reinterpret_cast<const float*>(next + (cursor >> 32)));
        Ints products[kWidth];
        const auto convolve = [&](std::size_t lane, Shorts way) {
            const std::int16_t* const x = source + (cursor >> 32);
            const auto* const row = reinterpret_cast<const std::int16_t*>(rows + row_offsets[i + lane]);
            cursor += step;
            EARFUL_UNROLL
            for (std::size_t tap = 0; tap < Taps; tap += 2 * kWidth) {
                const Shorts taps = add_high_product(load_shorts(row + tap), way, load_shorts(row + Taps + tap));
                const Ints part = multiply_pairs(taps, load_shorts(x + tap));
                products[lane] = tap == 0 ? part : products[lane] + part;
            }
        };
        EARFUL_UNROLL
        for (std::size_t lane = 0; lane < kWidth; lane += 4, between += stride) {
            const Ints odd = between | Ints(0x10000);
            convolve(lane, spread_high_half<0>(odd));
            convolve(lane + 1, spread_high_half<1>(odd));
            convolve(lane + 2, spread_high_half<2>(odd));
            convolve(lane + 3, spread_high_half<3>(odd));
        }
        store(out + i, to_float(sum_each(products)) * scale);
    }
}

EARFUL_KERNEL void sinc_int16(const ResampleInt16Args& args) noexcept {
    args.sinc->taps == 16 ? resample_sinc_int16<16>(args) : resample_sinc_int16<32>(args);
}
