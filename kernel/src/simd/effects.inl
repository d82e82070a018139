// The built-in effects' kernels. Delays and matrices go wide across time, and the reverb's shelves across its lines.

/// A Ramp's value at each frame of a vector.
struct Slope {
    Slope() = default;
    Slope(Ramp ramp, float per_frame) : start(ramp.before), step((ramp.after - ramp.before) * per_frame) {}
    [[nodiscard]] Floats at(Floats frame) const { return fma(frame, all(step), all(start)); }

    float start, step;
};

inline Floats frames_from(std::uint32_t first) { return load(kCounting) + all(float(first)); }

template <bool Moving, std::uint32_t Vectors>
inline void weigh_tile(const WeighedRow* rows, std::uint32_t count, float* out, std::size_t first, float per_frame) {
    Floats sums[Vectors];
    abreast<Vectors>([&](std::size_t j) { sums[j] = all(kSubnormalSink); });
    for (const WeighedRow* row = rows; row != rows + count; ++row) {
        const Slope slope(row->gain, per_frame);
        Floats gain = Moving ? slope.at(frames_from(std::uint32_t(first))) : all(row->gain.before);
        abreast<Vectors>([&](std::size_t j) {
            sums[j] = fma(load(row->samples + first + j * kWidth), gain, sums[j]);
            if constexpr (Moving) gain += all(slope.step * kWidth);
        });
    }
    abreast<Vectors>([&](std::size_t j) { store(out + first + j * kWidth, sums[j] - all(kSubnormalSink)); });
}

template <bool Moving>
inline void weigh_rows(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t frames) {
    const float per_frame = 1 / float(frames);
    std::size_t first = 0;
    for (; first + 8 * kWidth <= frames; first += 8 * kWidth) weigh_tile<Moving, 8>(rows, count, out, first, per_frame);
    for (; first < frames; first += kWidth) weigh_tile<Moving, 1>(rows, count, out, first, per_frame);
}

EARFUL_KERNEL void weigh(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t frames) noexcept {
    for (std::uint32_t r = 0; r < count; ++r) {
        if (rows[r].gain.before != rows[r].gain.after) return weigh_rows<true>(rows, count, out, frames);
    }
    weigh_rows<false>(rows, count, out, frames);
}

/// All stages advance together, so that each store has left the queue before a load straddles it.
template <bool Moving>
inline void diffuse_sides(const DiffuseArgs& a, std::uint32_t frames) {
    const auto value = [per_frame = 1 / float(frames)](Ramp ramp, std::uint32_t first) {
        return Moving ? Slope(ramp, per_frame).at(frames_from(first)) : all(ramp.before);
    };
    for (std::uint32_t i = 0; i < frames; i += kWidth) {
        Floats x[kReverbSides];
        abreast<kReverbSides>(
            [&](std::size_t side) { x[side] = fma(load(a.in[side] + i), value(a.gain, i), all(kDiffuserBias)); });
        abreast<kDiffusers>([&](std::size_t k) {
            abreast<kReverbSides>([&](std::size_t side) {
                const Diffuser stage = a.stages[side][k];
                const Floats old = load(stage.delayed + i) * value(stage.damping, i);
                const Floats fed = fma(old, all(kDiffusion), x[side]);
                store(stage.head + i, fed);
                store(stage.mirror + i, fed);
                x[side] = fnma(fed, all(kDiffusion), old);
            });
        });
        abreast<kReverbSides>(
            [&](std::size_t side) { store(a.out[side] + i, (x[side] + all(kBiasSink)) - all(kBiasSink)); });
    }
}

EARFUL_KERNEL void diffuse(const DiffuseArgs& args, std::uint32_t frames) noexcept {
    if (args.moving) {
        diffuse_sides<true>(args, frames);
    } else {
        diffuse_sides<false>(args, frames);
    }
}

constexpr std::uint32_t kHighQuad = kWidth - 4;

/// A pass of its own: joined to the shelves, it makes chains longer than a CPU looks ahead.
inline void gather_lines(const AbsorbArgs& a, ReverbFrames& out, std::uint32_t frames) {
    for (std::uint32_t first = 0; first < kReverbLines; first += kWidth) {
        const float* lines[kWidth];
        abreast<kWidth>([&](std::size_t j) { lines[j] = a.lines[first + j]; });
        for (std::size_t i = 0; i < frames; i += 4) {
            Floats x[4];
            abreast<4>([&](std::size_t j) { x[j] = load_quads(lines[j] + i, lines[kHighQuad + j] + i); });
            transpose_quads(x);
            abreast<4>([&](std::size_t j) { store(out[i + j] + first, x[j]); });
        }
    }
}

/// A vector of lines from each half, which hide each other's latency.
template <bool Moving, bool LowShelf>
inline void absorb_lines(const AbsorbArgs& a, ReverbFrames& out, std::uint32_t first, std::uint32_t frames) {
    ShelfStates& states = *a.states;
    Floats band[2], low[2], near[2], far[2];
    Floats zeros[2][ShelfZeros::kCount], steps[2][ShelfZeros::kCount];
    abreast<2>([&](std::size_t g) {
        const std::size_t lane = first + g * kReverbHalf;
        band[g] = load(states.band + lane);
        low[g] = load(states.low + lane);
        near[g] = load(states.near + lane);
        far[g] = load(states.far + lane);
        abreast<ShelfZeros::kCount>([&](std::size_t k) {
            zeros[g][k] = load(a.before->factors[k] + lane);
            steps[g][k] = (load(a.after->factors[k] + lane) - zeros[g][k]) * all(1 / float(frames));
        });
    });
    const Floats low_keep = all(a.poles.low_keep);
    const Floats low_push = all(a.poles.low_push);
    const Floats high_near = all(a.poles.high_near);
    const Floats high_far = all(a.poles.high_far);

    const auto filter_frame = [&](std::size_t i) {
        Floats y[2];
        abreast<2>([&](std::size_t g) {
            const auto zero = [&](std::size_t k) {
                return Moving ? fma(steps[g][k], all(float(int(i))), zeros[g][k]) : zeros[g][k];
            };
            const Floats x = load(out[i] + first + g * kReverbHalf);
            Floats shelved = x;
            if constexpr (LowShelf) {
                shelved = fma(zero(ShelfZeros::kLowBand), band[g], fma(zero(ShelfZeros::kLowLevel), low[g], x));
                const Floats error = x - low[g];
                low[g] = fma(low_push, band[g], low[g]);
                band[g] = fma(low_keep, band[g], error);
            }
            const Floats now = fma(high_near, near[g], fma(high_far, far[g], shelved));
            y[g] = fma(zero(ShelfZeros::kHighNow), now,
                       fma(zero(ShelfZeros::kHighNear), near[g], zero(ShelfZeros::kHighFar) * far[g]));
            far[g] = near[g];
            near[g] = now;
        });
        store(out[i] + first, y[0] + y[1]);
        store(out[i] + first + kReverbHalf, y[0] - y[1]);
    };
    // In twos, so that `near` and `far` swap registers and are not copied.
    for (std::size_t i = 0; i < frames; i += 2) abreast<2>([&](std::size_t j) { filter_frame(i + j); });

    abreast<2>([&](std::size_t g) {
        const std::size_t lane = first + g * kReverbHalf;
        store(states.band + lane, band[g]);
        store(states.low + lane, low[g]);
        store(states.near + lane, near[g]);
        store(states.far + lane, far[g]);
    });
}

EARFUL_KERNEL void absorb(const AbsorbArgs& args, ReverbFrames& out, std::uint32_t frames) noexcept {
    gather_lines(args, out, frames);
    for (std::uint32_t first = 0; first < kReverbHalf; first += kWidth) {
        if (args.before != args.after) {
            absorb_lines<true, true>(args, out, first, frames);
        } else if (args.low_shelf) {
            absorb_lines<false, true>(args, out, first, frames);
        } else {
            absorb_lines<false, false>(args, out, first, frames);
        }
    }
}

/// One half of the matrix's rows, so that it all fits in sixteen registers.
template <bool Upper>
inline void scatter_half(const ScatterArgs& a, const ReverbFrames& absorbed, ReverbRows& rows, std::uint32_t frames) {
    constexpr std::uint32_t kFirst = Upper ? kReverbHalf : 0;
    Slope cosines[kReverbHalf / 2], sines[kReverbHalf / 2];
    float* heads[kReverbHalf];
    abreast<kReverbHalf>([&](std::size_t j) { heads[j] = a.heads[kFirst + j]; });
    abreast<kReverbHalf / 2>([&](std::size_t pair) {
        cosines[pair] = Slope(a.cosine[kFirst / 2 + pair], 1 / float(frames));
        sines[pair] = Slope(a.sine[kFirst / 2 + pair], 1 / float(frames));
    });
    const std::uint32_t heard = a.heard;
    const float* const in[kReverbSides] = {a.in[0], a.in[1]};

    Floats frame = load(kCounting);
    for (std::size_t i = 0; i < frames; i += kWidth, frame += all(kWidth)) {
        Floats x[kReverbHalf];
        abreast<kReverbHalf / 4>([&](std::size_t quad) {
            abreast<4>([&](std::size_t j) {
                const std::size_t first = kFirst + 4 * quad;
                x[4 * quad + j] = load_quads(absorbed[i + j] + first, absorbed[i + kHighQuad + j] + first);
            });
            transpose_quads(x + 4 * quad);
        });
        abreast<3>([&](std::size_t stage) {
            abreast<kReverbHalf>([&](std::size_t j) {
                const std::size_t other = j | std::size_t{1} << stage;
                if (other == j) return;
                const Floats difference = x[j] - x[other];
                x[j] += x[other];
                x[other] = difference;
            });
        });
        abreast<kReverbHalf>([&](std::size_t j) {
            if (Upper && (heard >> j & 1) != 0) store(rows[j] + i, x[j]);
        });
        const Floats left = load(in[0] + i);
        const Floats right = load(in[1] + i);
        abreast<kReverbHalf / 2>([&](std::size_t pair) {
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

EARFUL_KERNEL void scatter(const ScatterArgs& args, const ReverbFrames& absorbed, ReverbRows& rows,
                           std::uint32_t frames) noexcept {
    scatter_half<false>(args, absorbed, rows, frames);
    scatter_half<true>(args, absorbed, rows, frames);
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
