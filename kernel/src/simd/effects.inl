// The built-in effects' kernels. Delays and matrices go wide across time, and the reverb's shelves across its lines.

/// A Ramp's value at each frame of a vector.
struct Slope {
    Slope() = default;
    Slope(Ramp ramp, float per_frame) : start(ramp.before), step((ramp.after - ramp.before) * per_frame) {}
    [[nodiscard]] Floats at(Floats frame) const { return fma(frame, all(step), all(start)); }

    float start, step;
};

inline Floats frames_from(std::uint32_t first) { return load(kCounting) + all(float(first)); }

template <std::uint32_t Vectors>
inline void weigh_tile(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t first, float per_frame) {
    Floats sums[Vectors];
    abreast<Vectors>([&](std::size_t j) { sums[j] = all(kSubnormalSink); });
    for (const WeighedRow* row = rows; row != rows + count; ++row) {
        const float* const samples = row->samples + first;
        if (row->gain.before == row->gain.after) {
            const Floats gain = all(row->gain.before);
            abreast<Vectors>([&](std::size_t j) { sums[j] = fma(load(samples + j * kWidth), gain, sums[j]); });
        } else {
            const Slope gain(row->gain, per_frame);
            const Floats frame = frames_from(first);
            abreast<Vectors>([&](std::size_t j) {
                sums[j] = fma(load(samples + j * kWidth), gain.at(frame + all(float(j * kWidth))), sums[j]);
            });
        }
    }
    abreast<Vectors>([&](std::size_t j) { store(out + first + j * kWidth, sums[j] - all(kSubnormalSink)); });
}

EARFUL_KERNEL void weigh(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t frames) noexcept {
    const float per_frame = 1 / float(frames);
    std::uint32_t first = 0;
    for (; first + 8 * kWidth <= frames; first += 8 * kWidth) weigh_tile<8>(rows, count, out, first, per_frame);
    for (; first < frames; first += kWidth) weigh_tile<1>(rows, count, out, first, per_frame);
}

// All of them advance together, so that each store has left the queue before a load straddles it.
EARFUL_KERNEL void diffuse(const DiffuseArgs& args, std::uint32_t frames) noexcept {
    const DiffuseArgs a = args;
    const float per_frame = 1 / float(frames);
    const Slope gain(a.gain, per_frame);
    Slope damping[kReverbSides][kDiffusers];
    for (std::uint32_t side = 0; side < kReverbSides; ++side) {
        abreast<kDiffusers>([&](std::size_t k) { damping[side][k] = Slope(a.stages[side][k].damping, per_frame); });
    }
    Floats frame = load(kCounting);
    for (std::size_t i = 0; i < frames; i += kWidth, frame += all(kWidth)) {
        abreast<kReverbSides>([&](std::size_t side) {
            Floats x = load(a.in[side] + i) * gain.at(frame);
            abreast<kDiffusers>([&](std::size_t k) {
                const Diffuser& stage = a.stages[side][k];
                const Floats old = load(stage.delayed + i) * damping[side][k].at(frame);
                const Floats fed = (fma(old, all(kDiffusion), all(kSubnormalSink)) + x) - all(kSubnormalSink);
                store(stage.head + i, fed);
                store(stage.mirror + i, fed);
                x = fnma(fed, all(kDiffusion), old);
            });
            store(a.out[side] + i, x);
        });
    }
}

/// Two vectors of lines, which hide each other's latency.
template <bool Moving>
inline void absorb_lines(const AbsorbArgs& a, ReverbRows& out, std::uint32_t first, std::uint32_t frames) {
    constexpr std::uint32_t kHighQuad = kWidth - 4;
    ShelfStates& states = *a.states;
    Floats band[2], low[2], near[2], far[2];
    Floats zeros[2][ShelfZeros::kCount], steps[2][ShelfZeros::kCount];
    const float* lines[2 * kWidth];
    abreast<2>([&](std::size_t g) {
        const std::size_t lane = first + g * kWidth;
        band[g] = load(states.band + lane);
        low[g] = load(states.low + lane);
        near[g] = load(states.near + lane);
        far[g] = load(states.far + lane);
        abreast<kWidth>([&](std::size_t j) { lines[g * kWidth + j] = a.lines[lane + j]; });
        abreast<ShelfZeros::kCount>([&](std::size_t k) {
            zeros[g][k] = load(a.before->factors[k] + lane);
            steps[g][k] = (load(a.after->factors[k] + lane) - zeros[g][k]) * all(1 / float(frames));
        });
    });
    const Floats low_keep = all(a.low_keep);
    const Floats low_push = all(a.low_push);
    const Floats high_near = all(a.high_near);
    const Floats high_far = all(a.high_far);

    for (std::size_t i = 0; i < frames; i += 4) {
        abreast<2>([&](std::size_t g) {
            Floats x[4];
            abreast<4>([&](std::size_t j) {
                x[j] = load_quads(lines[g * kWidth + j] + i, lines[g * kWidth + kHighQuad + j] + i);
            });
            transpose_quads(x);
            abreast<4>([&](std::size_t j) {
                const auto zero = [&](std::size_t k) {
                    return Moving ? fma(steps[g][k], all(float(int(i + j))), zeros[g][k]) : zeros[g][k];
                };
                const Floats shelved =
                    fma(zero(ShelfZeros::kLowLevel), low[g], fma(zero(ShelfZeros::kLowBand), band[g], x[j]));
                const Floats error = x[j] - low[g];
                low[g] = fma(low_push, band[g], low[g]);
                band[g] = fma(low_keep, band[g], error);

                const Floats now = fma(high_near, near[g], fma(high_far, far[g], shelved));
                x[j] = fma(zero(ShelfZeros::kHighNow), now,
                           fma(zero(ShelfZeros::kHighNear), near[g], zero(ShelfZeros::kHighFar) * far[g]));
                far[g] = near[g];
                near[g] = now;
            });
            transpose_quads(x);
            abreast<4>([&](std::size_t j) {
                const std::size_t line = first + g * kWidth + j;
                store_quads(out[line] + i, out[line + kHighQuad] + i, x[j]);
            });
        });
    }

    abreast<2>([&](std::size_t g) {
        const std::size_t lane = first + g * kWidth;
        store(states.band + lane, band[g]);
        store(states.low + lane, low[g]);
        store(states.near + lane, near[g]);
        store(states.far + lane, far[g]);
    });
}

EARFUL_KERNEL void absorb(const AbsorbArgs& args, ReverbRows& out, std::uint32_t frames) noexcept {
    for (std::uint32_t first = 0; first < kReverbLines; first += 2 * kWidth) {
        if (args.before == args.after) {
            absorb_lines<false>(args, out, first, frames);
        } else {
            absorb_lines<true>(args, out, first, frames);
        }
    }
}

/// One half of the matrix's rows, so that it all fits in sixteen registers.
template <bool Upper>
inline void scatter_half(const ScatterArgs& a, ReverbRows& rows, std::uint32_t frames) {
    constexpr std::uint32_t kHalf = kReverbLines / 2;
    constexpr std::uint32_t kFirst = Upper ? kHalf : 0;
    Slope cosines[kHalf / 2], sines[kHalf / 2];
    float* heads[kHalf];
    abreast<kHalf>([&](std::size_t j) { heads[j] = a.heads[kFirst + j]; });
    abreast<kHalf / 2>([&](std::size_t pair) {
        cosines[pair] = Slope(a.cosine[kFirst / 2 + pair], 1 / float(frames));
        sines[pair] = Slope(a.sine[kFirst / 2 + pair], 1 / float(frames));
    });
    const float* const in[kReverbSides] = {a.in[0], a.in[1]};

    Floats frame = load(kCounting);
    for (std::size_t i = 0; i < frames; i += kWidth, frame += all(kWidth)) {
        Floats x[kHalf];
        abreast<kHalf>([&](std::size_t j) {
            x[j] =
                Upper ? load(rows[j] + i) - load(rows[kHalf + j] + i) : load(rows[j] + i) + load(rows[kHalf + j] + i);
        });
        abreast<3>([&](std::size_t stage) {
            abreast<kHalf>([&](std::size_t j) {
                const std::size_t other = j | std::size_t{1} << stage;
                if (other == j) return;
                const Floats difference = x[j] - x[other];
                x[j] += x[other];
                x[other] = difference;
            });
        });
        if constexpr (Upper) abreast<kHalf>([&](std::size_t j) { store(rows[j] + i, x[j]); });
        const Floats left = load(in[0] + i);
        const Floats right = load(in[1] + i);
        abreast<kHalf / 2>([&](std::size_t pair) {
            const std::size_t even = 2 * pair;
            const std::size_t odd = even + 1;
            const Floats cosine = cosines[pair].at(frame);
            const Floats sine = sines[pair].at(frame);
            const auto fed = [&](std::size_t j, Floats input) {
                const bool inverted = (kInvertedLines >> (kFirst + j) & 1) != 0;
                return inverted ? xsimd::fms(cosine, x[j], input) : fma(cosine, x[j], input);
            };
            store(heads[even] + i, fma(sine, x[odd], fed(even, left)));
            store(heads[odd] + i, fnma(sine, x[even], fed(odd, right)));
        });
    }
}

EARFUL_KERNEL void scatter(const ScatterArgs& args, ReverbRows& rows, std::uint32_t frames) noexcept {
    scatter_half<false>(args, rows, frames);
    scatter_half<true>(args, rows, frames);
}

EARFUL_KERNEL void knee(const KneeArgs& args, float* reduction, std::uint32_t frames) noexcept {
    const KneeArgs a = args;
    const Slope threshold(a.threshold, 1 / float(frames));
    const Slope width(a.width, 1 / float(frames));
    const Slope slope(a.slope, 1 / float(frames));
    Floats frame = load(kCounting);
    for (std::uint32_t i = 0; i < frames; i += kWidth, frame += all(kWidth)) {
        Floats peak = all(kTiny);
        for (std::uint32_t c = 0; c < a.channels; ++c) peak = max(peak, abs(load(a.rows[c] + i)));
        const Floats span = max(width.at(frame), all(1e-6f));
        const Floats past_foot = max(fma(span, all(0.5f), log_two(peak) - threshold.at(frame)), all(0));
        const Floats bent = min(past_foot, span);
        store(reduction + i, slope.at(frame) * (bent * bent / (span + span) + (past_foot - bent)));
    }
}

EARFUL_KERNEL void amplify(const float* levels, float* const* rows, std::uint32_t channels,
                           std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; i += kWidth) {
        const Floats gain = two_to_the(load(levels + i));
        for (std::uint32_t c = 0; c < channels; ++c) store(rows[c] + i, load(rows[c] + i) * gain);
    }
}

constexpr EffectKernels kEffectKernels{weigh, diffuse, absorb, scatter, knee, amplify};
