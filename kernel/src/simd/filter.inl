// The two-pole low-pass, across voices. Two vectors of them are interleaved to hide the recursion's latency.

template <std::uint32_t Groups>
inline void filter_lanes(FilterBatch& batch, std::uint32_t first, std::uint32_t frames) {
    Floats band[Groups], low[Groups], keep[Groups], cross[Groups], feed[Groups];
    EARFUL_UNROLL
    for (std::uint32_t g = 0; g < Groups; ++g) {
        const std::uint32_t lane = first + g * kWidth;
        const Floats t = two_to_the(load(batch.octave + lane) + all(1));
        const Floats sine = quarter_sine(t), cosine = quarter_sine(all(1) - t);
        const Floats scale = all(2) / fma(sine * cosine, all(1.41421356f), all(1));
        keep[g] = fma(cosine * cosine, scale, all(-1)), cross[g] = sine * cosine * scale, feed[g] = sine * sine * scale;
        band[g] = load(batch.band + lane), low[g] = load(batch.low + lane);
    }

    for (std::size_t i = 0; i < frames; i += 4) {
        EARFUL_UNROLL
        for (std::uint32_t g = 0; g < Groups; ++g) {
            const std::uint32_t lane = first + g * kWidth;
            Floats x[4];
            EARFUL_UNROLL
            for (std::uint32_t j = 0; j < 4; ++j) {
                x[j] = load_quads(batch.in[lane + j] + i, batch.in[lane + j + kWidth - 4] + i);
            }
            transpose_quads(x);
            EARFUL_UNROLL
            for (Floats& sample : x) {
                const Floats error = sample - low[g], rise = fma(feed[g], error, cross[g] * band[g]);
                band[g] = fma(cross[g], error, keep[g] * band[g]);
                sample = fma(rise, all(0.5f), low[g]);
                low[g] += rise;
            }
            transpose_quads(x);
            EARFUL_UNROLL
            for (std::uint32_t j = 0; j < 4; ++j) {
                store_quads(batch.out[lane + j] + i, batch.out[lane + j + kWidth - 4] + i, x[j]);
            }
        }
    }

    EARFUL_UNROLL
    for (std::uint32_t g = 0; g < Groups; ++g) {
        store(batch.band + first + g * kWidth, band[g]);
        store(batch.low + first + g * kWidth, low[g]);
    }
}

EARFUL_KERNEL void filter(FilterBatch& batch, std::uint32_t rows, std::uint32_t frames) noexcept {
    std::uint32_t first = 0;
    for (; first + kWidth < rows; first += 2 * kWidth) filter_lanes<2>(batch, first, frames);
    if (first < rows) filter_lanes<1>(batch, first, frames);
}
