// The pan law, across voices and across a swarm's points.

/// Calls take(place, power) for each speaker. `side` and `ahead` are the source's offset over max(distance, r), times
/// the focus: what they lack of unit length is shared among all the speakers.
template <class Take>
inline void speaker_powers(const SpeakerRing& ring, std::uint32_t speakers, Floats side, Floats ahead, Take take) {
    if (speakers == 1) {
        take(0U, all(1));
    } else if (speakers == 2) {
        // The quieter side is computed, since it needs the relative precision.
        const Floats quiet = quarter_sine(max(fnma(abs(side), all(0.5f), all(0.5f)), all(0)));
        const Floats low = quiet * quiet, high = all(1) - low;
        take(0U, select_by_sign(side, high, low));
        take(1U, select_by_sign(side, low, high));
    } else {
        const Floats azimuth = arctangent(side, ahead), length = sqrt(fma(side, side, ahead * ahead));
        // Rounding must not leak into the far speakers, where the square root would raise 1e-7 to 1e-4.
        const Floats focus = select(length > all(0.999999f), all(1), length);
        const Floats shared = (all(1) - focus) * all(1.0f / float(speakers));
        for (std::uint32_t place = 0; place < speakers; ++place) {
            Floats turn = azimuth - all(ring.angle[place]);
            turn = select(turn > all(kPi), turn - all(2 * kPi), select(turn < all(-kPi), turn + all(2 * kPi), turn));
            const Floats way = max(turn * all(1 / ring.after[place]), turn * all(-1 / ring.before[place]));
            const Floats gain = quarter_sine(max(all(1) - way, all(0)));
            take(place, fma(gain * gain, focus, shared));
        }
    }
}

EARFUL_KERNEL void pan(const PanArgs& a, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; i += kWidth) {
        const Vectors offset{load(a.x + i), load(a.y + i), load(a.z + i)};
        const Floats reach = max(max(sqrt(dot(offset, offset)), load(a.min_distance + i)), all(kTiny));
        const Floats side = dot(offset, a.ear->right) / reach * load(a.focus + i);
        const Floats ahead = dot(offset, a.ear->forward) / reach * load(a.focus + i);
        const Floats weight = a.weight != nullptr ? load(a.weight + i) : all(1);
        store(a.pan + i, fma(side, weight, a.first ? all(0) : load(a.pan + i)));
        speaker_powers(*a.ring, a.ring->count, side, ahead, [&](std::uint32_t place, Floats power) {
            float* const out = a.gains[place] + i;
            const Floats sum = fma(power, weight, a.first ? all(0) : load(out));
            store(out, a.last ? sqrt(sum) * load(a.gain + i) : sum);
        });
    }
}

struct SwarmLanes {
    Floats energy, power[kChannels];
    Vectors position, direction;
};

inline void add_scaled(Vectors& sum, const Vectors& v, Floats scale) {
    sum = {fma(v.x, scale, sum.x), fma(v.y, scale, sum.y), fma(v.z, scale, sum.z)};
}

inline Vectors minus(const Vectors& point, const double* origin) {
    return {point.x - all(float(origin[0])), point.y - all(float(origin[1])), point.z - all(float(origin[2]))};
}

/// One listener in stereo, the common case, with its sums in registers. The direction is turned to the ear afterwards.
inline void sum_stereo_points(const SwarmArgs& a, std::uint32_t begin, std::uint32_t end, SwarmLanes& out) {
    const Ear ear = a.ears[0];
    const RolloffParams params = *a.rolloff;
    const Floats zero = all(0), nearest = all(1 / params.min_distance);
    const float right[3] = {ear.right[0] * a.focus, ear.right[1] * a.focus, ear.right[2] * a.focus};
    Floats power[2] = {zero, zero};
    Vectors position{zero, zero, zero}, direction = position;
    for (std::uint32_t i = begin; i < end; i += kWidth) {
        const Vectors offset = minus({load(a.x + i), load(a.y + i), load(a.z + i)}, ear.position);
        const Floats distance = sqrt(dot(offset, offset)), inverse = all(1) / max(distance, all(1e-15f));
        const Floats gain = attenuation(params, distance), energy = gain * gain * load(a.weight + i);
        add_scaled(position, offset, energy);
        add_scaled(direction, offset, energy * inverse);
        speaker_powers(*a.ring, 2, dot(offset, right) * min(inverse, nearest), zero,
                       [&](std::uint32_t place, Floats share) { power[place] = fma(share, energy, power[place]); });
    }
    out.energy = power[0] + power[1], out.power[0] = power[0], out.power[1] = power[1];
    out.position = position;
    add_scaled(out.position, minus({zero, zero, zero}, ear.position), -out.energy);
    out.direction = {dot(direction, ear.right), dot(direction, ear.up), dot(direction, ear.forward)};
}

inline void sum_points(const SwarmArgs& a, std::uint32_t begin, std::uint32_t end, SwarmLanes& out) {
    for (std::uint32_t i = begin; i < end; i += kWidth) {
        const Vectors point{load(a.x + i), load(a.y + i), load(a.z + i)};
        Floats distance[limits::kListeners], heard[limits::kListeners], loudest = all(0), sum = all(kTiny);
        for (std::uint32_t ear = 0; ear < a.ear_count; ++ear) {
            const Vectors offset = minus(point, a.ears[ear].position);
            distance[ear] = sqrt(dot(offset, offset));
            const Floats gain = attenuation(*a.rolloff, distance[ear]);
            heard[ear] = gain * gain, loudest = max(loudest, heard[ear]), sum += heard[ear];
        }
        const Floats energy = loudest * load(a.weight + i), per_heard = energy / sum;
        out.energy += energy;
        add_scaled(out.position, point, energy);
        for (std::uint32_t ear = 0; ear < a.ear_count; ++ear) {
            const Ear& e = a.ears[ear];
            const Vectors offset = minus(point, e.position);
            const Vectors local{dot(offset, e.right), dot(offset, e.up), dot(offset, e.forward)};
            const Floats share = heard[ear] * per_heard, inverse = all(1) / max(distance[ear], all(1e-15f));
            const Floats scale = min(inverse, all(1 / a.rolloff->min_distance)) * all(a.focus);
            add_scaled(out.direction, local, share * inverse);
            speaker_powers(*a.ring, a.ring->count, local.x * scale, local.z * scale,
                           [&](std::uint32_t place, Floats p) { out.power[place] = fma(p, share, out.power[place]); });
        }
    }
}

inline void add_total(double* sum, const Vectors& v) {
    sum[0] += total(v.x), sum[1] += total(v.y), sum[2] += total(v.z);
}

EARFUL_KERNEL void swarm(const SwarmArgs& a, SwarmSums& sums) noexcept {
    constexpr std::uint32_t kRun = 2048;  // float sums lose precision over more
    for (std::uint32_t begin = 0; begin < a.count; begin += kRun) {
        const std::uint32_t end = a.count - begin < kRun ? a.count : begin + kRun;
        const Floats z = all(0);
        SwarmLanes lanes{z, {z, z, z, z, z, z, z, z}, {z, z, z}, {z, z, z}};
        if (a.ear_count == 1 && a.ring->count == 2) {
            sum_stereo_points(a, begin, end, lanes);
        } else {
            sum_points(a, begin, end, lanes);
        }
        sums.energy += total(lanes.energy);
        for (std::uint32_t place = 0; place < a.ring->count; ++place) sums.power[place] += total(lanes.power[place]);
        add_total(sums.position, lanes.position);
        add_total(sums.direction, lanes.direction);
    }
}
