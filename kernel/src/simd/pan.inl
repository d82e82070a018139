// The pan law, across voices.

/// The power of the stereo side that is away from the source: sin^2((1 - |side|) pi / 4), within 2e-7 of itself.
/// That side is the one computed, since it needs the relative precision.
template <std::size_t Chains>
inline void quiet_powers(const Floats* side, Floats* power) {
    Floats u[Chains];
    abreast<Chains>([&](std::size_t j) { u[j] = all(1) - abs(side[j]); });
    abreast<Chains>([&](std::size_t j) { u[j] *= u[j]; });
    abreast<Chains>([&](std::size_t j) { power[j] = fma(u[j], all(-0.000435066f), all(0.010416510f)); });
    abreast<Chains>([&](std::size_t j) { power[j] = fma(power[j], u[j], all(-0.126831718f)); });
    abreast<Chains>([&](std::size_t j) { power[j] = fma(power[j], u[j], all(0.616850180f)); });
    abreast<Chains>([&](std::size_t j) { power[j] *= u[j]; });
}

/// Calls take(speaker, power) for each speaker. `side` and `ahead` are the source's offset over max(distance, r), times
/// the focus: what they lack of unit length is shared among all the speakers.
template <class Take>
inline void speaker_powers(const SpeakerRing& ring, std::uint32_t speakers, Floats side, Floats ahead, Take take) {
    if (speakers == 1) {
        take(0U, all(1));
    } else if (speakers == 2) {
        Floats quiet;
        quiet_powers<1>(&side, &quiet);
        const Floats low = select(side == all(0), all(0.5f), quiet);
        const Floats high = all(1) - low;  // the centre is exactly even
        take(0U, select_by_sign(side, high, low));
        take(1U, select_by_sign(side, low, high));
    } else {
        const Floats azimuth = arctangent(side, ahead);
        const Floats length = sqrt(fma(side, side, ahead * ahead));
        // Rounding must not leak into the far speakers, where the square root would raise 1e-7 to 1e-4.
        const Floats focus = select(length > all(0.999999f), all(1), length);
        const Floats shared = (all(1) - focus) * all(1.0f / float(speakers));
        for (std::uint32_t speaker = 0; speaker < speakers; ++speaker) {
            Floats turn = azimuth - all(ring.angle[speaker]);
            turn = select(turn > all(kPi), turn - all(2 * kPi), select(turn < all(-kPi), turn + all(2 * kPi), turn));
            const Floats way = max(turn * all(1 / ring.after[speaker]), turn * all(-1 / ring.before[speaker]));
            const Floats gain = quarter_sine(max(all(1) - way, all(0)));
            take(speaker, fma(gain * gain, focus, shared));
        }
    }
}

EARFUL_KERNEL void pan(const PanArgs& a, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; i += kWidth) {
        const Vectors offset{load(a.x + i), load(a.y + i), load(a.z + i)};
        const Floats reach = max(max(sqrt(dot(offset, offset)), load(a.min_distance + i)), all(kTiny));
        const Floats side = dot(offset, a.listener->right) / reach * load(a.focus + i);
        const Floats ahead = dot(offset, a.listener->forward) / reach * load(a.focus + i);
        const Floats weight = a.weight != nullptr ? load(a.weight + i) : all(1);
        store(a.pan + i, fma(side, weight, a.first ? all(0) : load(a.pan + i)));
        speaker_powers(*a.ring, a.ring->count, side, ahead, [&](std::uint32_t speaker, Floats power) {
            float* const out = a.gains[speaker] + i;
            const Floats sum = fma(power, weight, a.first ? all(0) : load(out));
            store(out, a.last ? sqrt(sum) * load(a.gain + i) : sum);
        });
    }
}
