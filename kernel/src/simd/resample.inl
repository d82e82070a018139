// Resampling, across time.

constexpr std::int64_t kOne = std::int64_t{1} << 32;

/// The low 32 bits of first + step x (lane - lane % Span).
template <std::uint32_t Span>
inline Ints lane_fractions(std::uint64_t first, std::uint64_t step) {
    std::uint32_t lanes[kWidth];
    EARFUL_UNROLL
    for (std::uint32_t lane = 0; lane < kWidth; ++lane)
        lanes[lane] = std::uint32_t(first + step * (lane - lane % Span));
    return load(lanes);
}

inline Floats unit_fraction(Ints fraction) { return to_float((fraction >> 8) & Ints(0xffffff)) * all(0x1p-24f); }

struct Linear {
    static constexpr bool kFourPoints = false;
    static Floats between(Floats /*before*/, Floats from, Floats to, Floats /*after*/, Floats t) {
        return fma(to - from, t, from);
    }
};

struct CatmullRom {
    static constexpr bool kFourPoints = true;
    /// The straight line, less a bend that is made of the two second differences.
    static Floats between(Floats before, Floats from, Floats to, Floats after, Floats t) {
        const Floats rise = to - from;
        const Floats bend = (before - from) + rise;
        const Floats change = fnma(all(3), rise, after - before);
        return fma(fma(fma(change, t, bend), fma(t, all(0.5f), all(-0.5f)), rise), t, from);
    }
};

/// Steps near 1 need no shuffles. Over `Span` lanes the cursor strays less than a frame from a plain run of the
/// source, so each lane interpolates from its own frame of that run toward the neighbour on one side or the other.
template <class Shape, std::uint32_t Span>
inline void resample_near_unity(const ResampleArgs& a) {
    const float* const source = a.source;
    const float* const next = a.next;
    float* const out = a.out;
    const auto step = std::int64_t(a.step);
    const std::int64_t drift = step - kOne;
    const std::int64_t middle = std::int64_t{a.fraction} + drift * (Span - 1) / 2;
    const Floats lanes = Span == kWidth ? load(kCounting) : repeat_quad(kCounting);
    const Floats lane_drift = (lanes - all(float(Span - 1) / 2)) * all(float(drift) * 0x1p-32f);
    const Ints stride(std::int32_t(step * kWidth));
    Ints stray = lane_fractions<Span>(std::uint64_t(middle), a.step);  // signed: from the nearest frame
    std::int64_t cursor = middle + kOne / 2;

    for (std::size_t block = 0, frames = a.frames; block < frames; block += kLanes) {
        prefetch(next + block + block / 8);
        EARFUL_UNROLL
        for (std::uint32_t i = 0; i < kLanes; i += kWidth, cursor += step * kWidth, stray += stride) {
            const float* const low = source + (cursor >> 32);
            const float* const high = source + ((cursor + 4 * step) >> 32);
            const auto run = [&](int shift) {
                return Span == kWidth ? load(low + shift) : load_quads(low + shift, high + shift);
            };
            const Floats offset = fma(to_float(stray), all(0x1p-32f), lane_drift);
            const Floats from = run(0);
            const Floats left = run(-1);
            const Floats right = run(1);
            const Floats to = select_by_sign(offset, left, right);
            Floats before = from;
            Floats after = from;
            if constexpr (Shape::kFourPoints) {
                before = select_by_sign(offset, right, left);
                after = select_by_sign(offset, run(-2), run(2));
            }
            store(out + block + i, Shape::between(before, from, to, after, abs(offset)));
        }
    }
}

/// Any step: four frames are loaded for each lane and transposed.
template <class Shape>
inline void resample_far(const ResampleArgs& a) {
    const float* const source = a.source - 1;
    const float* const next = a.next;
    float* const out = a.out;
    const std::uint64_t step = a.step;
    const Ints stride(std::int32_t(step * kWidth));
    Ints fraction = lane_fractions<1>(a.fraction, step);
    std::uint64_t cursor = a.fraction;
    for (std::size_t i = 0, frames = a.frames; i < frames; i += kWidth, fraction += stride) {
        prefetch(next + (cursor >> 32));
        const float* frame[kWidth];
        EARFUL_UNROLL
        for (const float*& p : frame) {
            p = source + (cursor >> 32);
            cursor += step;
        }
        Floats y[4];
        EARFUL_UNROLL
        for (std::uint32_t j = 0; j < 4; ++j) y[j] = load_quads(frame[j], frame[j + kWidth - 4]);
        transpose_quads(y);
        store(out + i, Shape::between(y[0], y[1], y[2], y[3], unit_fraction(fraction)));
    }
}

template <class Shape>
inline void resample_polynomial(const ResampleArgs& a) {
    const std::int64_t drift = std::int64_t(a.step) - kOne;
    const std::int64_t size = drift < 0 ? -drift : drift;
    if (size * (kWidth - 1) < kOne) {
        resample_near_unity<Shape, kWidth>(a);
    } else if (size * 3 < kOne) {
        resample_near_unity<Shape, 4>(a);
    } else {
        resample_far<Shape>(a);
    }
}

EARFUL_KERNEL void linear(const ResampleArgs& args) noexcept { resample_polynomial<Linear>(args); }
EARFUL_KERNEL void cubic(const ResampleArgs& args) noexcept { resample_polynomial<CatmullRom>(args); }

/// The taps and their differences are summed apart, and the fraction between phases is applied to the two sums, for
/// all lanes at once. `FixedTaps` is 0 for any number.
template <std::uint32_t FixedTaps, std::uint32_t FixedPhaseBits>
inline void resample_sinc(const ResampleArgs& a) {
    constexpr std::uint32_t kParts = 8 / kWidth;  // vectors in four taps and their four differences
    const std::size_t taps = FixedTaps != 0 ? FixedTaps : a.sinc->taps;
    const std::uint32_t phase_bits = FixedTaps != 0 ? FixedPhaseBits : a.sinc->phase_bits;
    const float* const source = a.source - (taps / 2 - 1);
    const float* const rows = a.sinc->rows;
    const float* const next = a.next;
    float* const out = a.out;
    const std::uint64_t step = a.step;
    const Ints stride(std::int32_t((step * kWidth) << phase_bits));
    Ints between = lane_fractions<1>(std::uint64_t{a.fraction} << phase_bits, step << phase_bits);
    std::uint64_t cursor = a.fraction;

    for (std::size_t i = 0, frames = a.frames; i < frames; i += kWidth, between += stride) {
        prefetch(next + (cursor >> 32));
        Floats sums[2];
        EARFUL_UNROLL
        for (std::uint32_t quad = 0; quad < kWidth / 4; ++quad) {
            const float *x[4], *row[4];
            Floats products[kParts][4];
            EARFUL_UNROLL
            for (std::uint32_t j = 0; j < 4; ++j, cursor += step) {
                x[j] = source + (cursor >> 32);
                row[j] = rows + (std::uint32_t(cursor) >> (32 - phase_bits)) * 2 * taps;
                EARFUL_UNROLL
                for (std::uint32_t p = 0; p < kParts; ++p)
                    products[p][j] = repeat_quad(x[j]) * load(row[j] + p * kWidth);
            }
            for (std::size_t tap = 4; tap < taps; tap += 4) {
                EARFUL_UNROLL
                for (std::uint32_t j = 0; j < 4; ++j) {
                    EARFUL_UNROLL
                    for (std::uint32_t p = 0; p < kParts; ++p) {
                        products[p][j] =
                            fma(repeat_quad(x[j] + tap), load(row[j] + 2 * tap + p * kWidth), products[p][j]);
                    }
                }
            }
            EARFUL_UNROLL
            for (std::uint32_t p = 0; p < kParts; ++p) sums[quad + p] = sum_quads(products[p]);
        }
        regroup_quads(sums[0], sums[1]);
        store(out + i, fma(sums[1], unit_fraction(between), sums[0]));
    }
}

EARFUL_KERNEL void sinc(const ResampleArgs& args) noexcept {
    if (args.sinc->taps == 12 && args.sinc->phase_bits == 6) {
        resample_sinc<12, 6>(args);
    } else if (args.sinc->taps == 16 && args.sinc->phase_bits == 6) {
        resample_sinc<16, 6>(args);
    } else {
        resample_sinc<0, 0>(args);
    }
}
