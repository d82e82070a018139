// A delay and a short filter for each ear, across time.

/// Makes the compiler load a vector once, and not again as an operand of each product: these loads are unaligned.
inline Floats load_once(const float* p) {
    Floats v = load(p);
#if defined(__GNUC__) && defined(EARFUL_X86)
    typename Floats::register_type held = v;
    asm("" : "+x"(held));
    v = held;
#endif
    return v;
}

inline void blend_corners(const HeadFilter& filter, std::size_t first, std::size_t count, float* taps) {
    const Floats first_lane = max(all(1) - load(kCounting), all(0));
    Floats direct = first_lane * all(filter.direct);
    for (std::size_t i = 0; i < count; i += kWidth) {
        Floats sum = direct;
        EARFUL_UNROLL
        for (std::size_t corner = 0; corner < 3; ++corner)
            sum = fma(load(filter.corners[corner] + first + i), all(filter.weights[corner]), sum);
        store(taps + i, sum);
        direct = all(0);
    }
}

/// Writes half a span more on each side of the block. The later half holds what the delay pushes past its end.
inline void delay_row(const EarPath& ear, const DelayPhase* phases, const float* in, float* out, std::uint32_t frames) {
    constexpr std::size_t kVectors = 4;
    constexpr std::uint32_t kPhaseShift = kDelayFractionBits - kDelayPhaseBits;
    constexpr float kUnit = 1.0f / (1 << kDelayFractionBits);
    const Floats step = all(float(ear.delay_step) * kUnit);
    const Floats stride = step * all(kWidth);
    in -= kDelaySpan / 2;
    out -= kDelaySpan / 2;
    for (std::uint32_t span = 0; span <= frames; span += kDelaySpan) {
        const std::int32_t reached = ear.delay + ear.delay_step * std::int32_t(span);
        const std::int32_t start = reached - ear.delay_step * std::int32_t(kDelaySpan / 2);
        const std::int32_t middle = span == 0 ? ear.first_delay : span == frames ? ear.last_delay : reached;
        const std::int32_t anchor = (middle + (1 << (kPhaseShift - 1))) >> kPhaseShift;
        const DelayPhase& phase = phases[anchor & ((1 << kDelayPhaseBits) - 1)];
        const float* const newest = in - (anchor >> kDelayPhaseBits);
        Floats rest = fma(load(kCounting), step, all(float(start - anchor * (1 << kPhaseShift)) * kUnit));
        for (std::size_t at = span; at < span + kDelaySpan; at += kVectors * kWidth) {
            Floats values[kVectors], slopes[kVectors];
            abreast<kVectors>([&](std::size_t j) { values[j] = slopes[j] = all(0); });
            EARFUL_UNROLL
            for (std::size_t tap = 0; tap < kDelayTaps; ++tap) {
                const Floats value = all(phase.values[tap]);
                const Floats slope = all(phase.slopes[tap]);
                abreast<kVectors>([&](std::size_t j) {
                    const Floats sample = load_once(newest + at + j * kWidth - tap);
                    values[j] = fma(sample, value, values[j]);
                    slopes[j] = fma(sample, slope, slopes[j]);
                });
            }
            abreast<kVectors>([&](std::size_t j) {
                store(out + at + j * kWidth, fma(rest, slopes[j], values[j]));
                rest += stride;
            });
        }
    }
}

constexpr std::size_t kEarRun = 4;  // vectors of output that share their taps, and taps that share a load

/// Adds `Runs` runs of a convolution to `out`, each with its own taps. Taps that are a vector apart share each load.
/// Two runs make eight sums, which hide the latency of a product.
template <std::size_t Runs>
inline void convolve_runs(const float* in, const float* const* taps, std::size_t count, float* out) {
    Floats sums[Runs * kEarRun];
    abreast<Runs * kEarRun>([&](std::size_t j) { sums[j] = load(out + j * kWidth); });
    for (std::size_t first = 0; first < count; first += kEarRun * kWidth) {
        EARFUL_KEEP_LOOP
        for (std::size_t tap = first; tap < first + kWidth; ++tap) {
            abreast<Runs>([&](std::size_t run) {
                Floats weights[kEarRun];
                abreast<kEarRun>([&](std::size_t q) { weights[q] = all(taps[run][tap + (kEarRun - 1 - q) * kWidth]); });
                const float* const oldest = in + run * kEarRun * kWidth - tap - (kEarRun - 1) * kWidth;
                abreast<2 * kEarRun - 1>([&](std::size_t i) {
                    const Floats sample = load_once(oldest + i * kWidth);
                    abreast<kEarRun>([&](std::size_t q) {
                        if (i < q || i - q >= kEarRun) return;
                        Floats& sum = sums[run * kEarRun + i - q];
                        sum = fma(sample, weights[q], sum);
                    });
                });
            });
        }
    }
    abreast<Runs * kEarRun>([&](std::size_t j) { store(out + j * kWidth, sums[j]); });
}

EARFUL_KERNEL void binaural(const BinauralArgs& a) noexcept {
    const std::uint32_t frames = a.frames;
    const std::size_t count = a.taps;
    const float per_frame = 1 / float(frames);
    float* const input = a.rows->input + BinauralRows::kLead;
    float* const delayed = a.rows->delayed + BinauralRows::kLead;

    const Floats slope = all((a.gain_after - a.gain_before) * per_frame);
    const Floats gain = all(a.gain_before);
    const float* const samples = a.samples;
    Floats frame = load(kCounting);
    for (std::size_t i = 0; i < frames; i += kLanes) {
        prefetch(samples + frames + i);  // a clip that is read in place goes on there
        abreast([&](std::size_t j) {
            const std::size_t at = i + j * kWidth;
            store(input + at, load(samples + at) * fma(frame + all(float(j * kWidth)), slope, gain));
        });
        frame += all(kLanes);
    }

    for (std::size_t side = 0; side < 2; ++side) {
        const EarPath ear = a.ears[side];
        if (ear.out == nullptr) continue;
        alignas(64) float before[kMostEarTaps], after[kMostEarTaps], taps[2][kMostEarTaps];
        blend_corners(*a.before, side * count, count, before);
        blend_corners(*a.after, side * count, count, after);
        if (ear.interpolated) delay_row(ear, a.phases, input, delayed, frames);
        const float* const in = ear.interpolated ? delayed : input;
        const std::size_t end = frames + count + (ear.interpolated ? kDelaySpan : 0);
        for (std::size_t at = 0; at < end; at += 2 * kEarRun * kWidth) {
            const float* const runs[2] = {taps[0], taps[kEarRun * kWidth / kEarFilterSpan]};
            abreast<2 * kEarRun * kWidth / kEarFilterSpan>([&](std::size_t span) {
                const Floats share = all((float(at + span * kEarFilterSpan) + 0.5f * kEarFilterSpan) * per_frame);
                for (std::size_t i = 0; i < count; i += kWidth)
                    store(taps[span] + i, fma(load(after + i) - load(before + i), share, load(before + i)));
            });
            if (at + kEarRun * kWidth < end) {
                convolve_runs<2>(in + at, runs, count, ear.out + at);
            } else {
                convolve_runs<1>(in + at, runs, count, ear.out + at);
            }
        }
    }
}
