// Gain ramps, summing and metering.

EARFUL_KERNEL void glide(const float* before, const float* target, const float* blocks_left, float* after,
                         std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; i += kWidth) {
        const Floats from = load(before + i);
        const Floats to = load(target + i);
        const Floats left = load(blocks_left + i);
        store(after + i, select(left > all(1), from + (to - from) / max(left, all(1)), to));
    }
}

template <class Level>
inline void ramp_by(const RampArgs& a, const float* in, float* out, std::uint32_t frames, Level level) {
    Floats frame = load(kCounting);
    for (std::uint32_t i = 0; i < frames; i += kWidth, frame += all(kWidth)) {
        const Floats progress = clamp(fma(frame, all(a.progress_step), all(a.progress)), 0, 1);
        const Floats gain = level(progress) + fma(frame, all(a.residue_step), all(a.residue));
        store(out + i, load(in + i) * gain);
    }
}

EARFUL_KERNEL void ramp(const RampArgs& args, const float* in, float* out, std::uint32_t frames) noexcept {
    const RampArgs a = args;
    if (!a.equal_power) {
        ramp_by(a, in, out, frames, [&](Floats progress) { return fma(progress, all(a.span), all(a.from)); });
        return;
    }
    ramp_by(a, in, out, frames, [&](Floats progress) {
        const Floats going = all(a.from) * quarter_sine(all(1) - progress);
        const Floats coming = all(a.from + a.span) * quarter_sine(progress);
        return sqrt(fma(going, going, coming * coming));
    });
}

/// Several rows a pass, so that the outputs are loaded and stored once for all of them. The gains advance by addition,
/// which leaves the multipliers free. `ahead` are the rows of the next pass.
template <std::uint32_t Rows, std::uint32_t Channels>
inline void mix_pass(const MixArgs& a, std::uint32_t channel, const MixInput* inputs, const MixInput* ahead) {
    const float per_frame = 1.0f / float(a.frames);
    const float *rows[Rows], *next[Rows];
    float* out[Channels];
    Floats gain[Rows][Channels], stride[Rows][Channels];
    EARFUL_UNROLL
    for (std::uint32_t r = 0; r < Rows; ++r) {
        const MixInput& input = inputs[r];
        rows[r] = input.samples;
        next[r] = ahead[r].samples;
        EARFUL_UNROLL
        for (std::uint32_t c = 0; c < Channels; ++c) {
            const float before = a.before[channel + c][input.track] * input.level_before;
            const float after = a.after[channel + c][input.track] * input.level_after;
            const Floats slope = all((after - before) * per_frame);
            gain[r][c] = fma(load(kCounting), slope, all(before));
            stride[r][c] = slope * all(kWidth);
            out[c] = a.out[channel + c];
        }
    }

    for (std::size_t block = 0, frames = a.frames; block < frames; block += kLanes) {
        EARFUL_UNROLL
        for (const float* row : next) prefetch(row + block);
        EARFUL_UNROLL
        for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
            const std::size_t i = block + lane;
            Floats sum[Channels];
            EARFUL_UNROLL
            for (std::uint32_t c = 0; c < Channels; ++c) sum[c] = load(out[c] + i);
            EARFUL_UNROLL
            for (std::uint32_t r = 0; r < Rows; ++r) {
                const Floats sample = load(rows[r] + i);
                EARFUL_UNROLL
                for (std::uint32_t c = 0; c < Channels; ++c) {
                    sum[c] = fma(sample, gain[r][c], sum[c]);
                    gain[r][c] += stride[r][c];
                }
            }
            EARFUL_UNROLL
            for (std::uint32_t c = 0; c < Channels; ++c) store(out[c] + i, sum[c]);
        }
    }
}

template <std::uint32_t Rows>
inline void mix_rows(const MixArgs& a, const MixInput* inputs, const MixInput* ahead) {
    std::uint32_t channel = 0;
    if (a.channels == 1) {
        mix_pass<Rows, 1>(a, 0, inputs, ahead);
        return;
    }
    if (a.channels % 2 != 0) {  // as for stereo with a send
        // Two rows at a time, since the gains of four would not fit in the registers.
        constexpr std::uint32_t kAtOnce = Rows < 2 ? Rows : 2;
        for (std::uint32_t row = 0; row < Rows; row += kAtOnce) mix_pass<kAtOnce, 3>(a, 0, inputs + row, ahead + row);
        channel = 3;
    }
    for (; channel < a.channels; channel += 2) mix_pass<Rows, 2>(a, channel, inputs, ahead);
}

EARFUL_KERNEL void mix(const MixArgs& args, const MixInput* inputs, std::uint32_t count) noexcept {
    for (; count >= 4; count -= 4, inputs += 4) mix_rows<4>(args, inputs, count >= 8 ? inputs + 4 : inputs);
    for (; count > 0; --count, ++inputs) mix_rows<1>(args, inputs, inputs);
}

EARFUL_KERNEL float meter(const float* row, std::uint32_t frames, float& peak) noexcept {
    Floats highest = all(peak);
    Floats energy = all(0);
    for (std::uint32_t i = 0; i < frames; i += kWidth) {
        const Floats sample = load(row + i);
        highest = max(highest, abs(sample));
        energy = fma(sample, sample, energy);
    }
    peak = largest(highest);
    return total(energy);
}
