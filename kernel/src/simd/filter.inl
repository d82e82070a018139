// The two-pole low-pass and high-pass, across voices. Two vectors of them are interleaved to hide the recursion's
// latency.

/// The band state is held times `cross`, which takes one multiplication out of every step.
template <std::uint32_t Groups, bool HighPass>
inline void filter_lanes(FilterBatch& batch, std::uint32_t first, std::uint32_t frames) {
    Floats band[Groups], low[Groups], keep[Groups], cross[Groups], push[Groups], feed[Groups];
    Floats taken[Groups];  // the share of a step's rise that is in the low and band outputs
    EARFUL_UNROLL
    for (std::uint32_t g = 0; g < Groups; ++g) {
        const std::uint32_t lane = first + g * kWidth;
        const Floats t = two_to_the(load(batch.octave + lane) + all(1));
        const Floats sine = quarter_sine(t);
        const Floats cosine = quarter_sine(all(1) - t);
        const Floats scale = all(2) / fma(sine * cosine, all(1.41421356f), all(1));
        keep[g] = fma(cosine * cosine, scale, all(-1));
        cross[g] = sine * cosine * scale;
        feed[g] = sine * sine * scale;
        push[g] = cross[g] * cross[g];
        taken[g] = HighPass ? fma(cosine / sine, all(0.70710678f), all(0.5f)) : all(0.5f);
        band[g] = load(batch.band + lane) * cross[g];
        low[g] = load(batch.low + lane);
    }

    constexpr std::size_t kStride = sizeof batch.rows[0] / sizeof(float);
    constexpr std::size_t kHigh = (kWidth - 4) * kStride;
    for (float *at = reinterpret_cast<float*>(batch.rows) + first * kStride, *const end = at + frames; at < end;
         at += 4) {
        const auto row = [&](std::uint32_t g, std::uint32_t j) { return at + (g * kWidth + j) * kStride; };
        Floats x[Groups][4];
        EARFUL_UNROLL
        for (std::uint32_t g = 0; g < Groups; ++g) {
            EARFUL_UNROLL
            for (std::uint32_t j = 0; j < 4; ++j) x[g][j] = load_quads(row(g, j), row(g, j) + kHigh);
            transpose_quads(x[g]);
        }
        EARFUL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) {
            EARFUL_UNROLL
            for (std::uint32_t g = 0; g < Groups; ++g) {
                const Floats error = x[g][j] - low[g];
                const Floats rise = fma(feed[g], error, band[g]);
                band[g] = fma(push[g], error, keep[g] * band[g]);
                x[g][j] = HighPass ? fnma(rise, taken[g], error) : fma(rise, all(0.5f), low[g]);
                low[g] += rise;
            }
        }
        EARFUL_UNROLL
        for (std::uint32_t g = 0; g < Groups; ++g) {
            transpose_quads(x[g]);
            EARFUL_UNROLL
            for (std::uint32_t j = 0; j < 4; ++j) store_quads(row(g, j), row(g, j) + kHigh, x[g][j]);
        }
    }

    EARFUL_UNROLL
    for (std::uint32_t g = 0; g < Groups; ++g) {
        store(batch.band + first + g * kWidth, band[g] / cross[g]);
        store(batch.low + first + g * kWidth, low[g]);
    }
}

template <bool HighPass>
EARFUL_KERNEL void filter(FilterBatch& batch, std::uint32_t rows, std::uint32_t frames) noexcept {
    std::uint32_t first = 0;
    for (; first + kWidth < rows; first += 2 * kWidth) filter_lanes<2, HighPass>(batch, first, frames);
    if (first < rows) filter_lanes<1, HighPass>(batch, first, frames);
}
