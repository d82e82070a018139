// Rolloff, cones and occlusion, across emitters.

inline Floats inverse_gain(Floats distance, Floats r, Floats farthest, Floats k) {
    return r / fma(k, min(max(distance, r), farthest) - r, r);
}

inline Floats attenuation(const RolloffParams& p, Floats distance) {
    const Floats r = all(p.min_distance);
    const Floats k = all(p.factor);
    const Floats x = min(max(distance, r), all(p.max_distance));
    Floats gain = all(1);
    if (p.model == Rolloff::Model::inverse) {
        gain = inverse_gain(distance, r, all(p.max_distance), k);
    } else if (p.model == Rolloff::Model::linear) {
        gain = max(fnma(k, (x - r) / all(p.max_distance - p.min_distance), all(1)), all(0));
    } else if (p.model == Rolloff::Model::exponential) {
        gain = two_to_the(max(-k * log_two(x / r), all(-120)));
    } else if (p.model == Rolloff::Model::custom) {
        gain = max(evaluate(p.curve, distance), all(0));
    }
    if (p.silent_at > 0) gain *= clamp((all(p.silent_at) - distance) * all(10 / p.silent_at), 0, 1);
    return gain;
}

/// Calls use(gain at a distance), with the default model's choices already made, so that its loop has no branch.
template <class Use>
inline void with_attenuation(const RolloffParams& p, Use use) {
    if (p.model == Rolloff::Model::inverse && p.silent_at == 0) {
        const Floats r = all(p.min_distance);
        const Floats farthest = all(p.max_distance);
        const Floats k = all(p.factor);
        use([&](Floats distance) { return inverse_gain(distance, r, farthest, k); });
    } else {
        use([&](Floats distance) { return attenuation(p, distance); });
    }
}

EARFUL_KERNEL void rolloff(const RolloffParams& params, const float* distance, float* gain,
                           std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; i += kWidth) store(gain + i, attenuation(params, load(distance + i)));
}

/// Not of unit length.
inline Vectors unpack_direction(Ints packed) {
    const Floats u = to_float((packed << 16) >> 16);
    const Floats v = to_float(packed >> 16);
    const Floats z = all(kDirectionScale) - abs(u) - abs(v);
    const Floats fold = min(z, all(0));
    return {u + select_by_sign(u, -fold, fold), v + select_by_sign(v, -fold, fold), z};
}

inline Floats cone_gain(const Falloff& falloff, const Vectors& axis, const Vectors& offset, Floats distance) {
    const Floats scale = all(-1) / max(distance, all(1e-15f));
    const Vectors to{offset.x * scale, offset.y * scale, offset.z * scale};
    const Vectors across{axis.y * to.z - axis.z * to.y, axis.z * to.x - axis.x * to.z, axis.x * to.y - axis.y * to.x};
    const Floats angle = arctangent(sqrt(dot(across, across)), dot(axis, to));
    const Floats outside = clamp((angle - all(falloff.cone_inner)) / all(falloff.cone_width), 0, 1);
    return fma(outside, all(falloff.cone_outer_gain - 1), all(1));
}

inline Vectors offset_from(const MeasureArgs& a, std::size_t row, const double* origin) {
    return {narrow_difference(a.x + row, origin[0]), narrow_difference(a.y + row, origin[1]),
            narrow_difference(a.z + row, origin[2])};
}

inline Floats gather_override(const MeasureArgs& a, std::size_t row, float LevelOverride::*field) {
    float lanes[kWidth];
    for (std::uint32_t lane = 0; lane < kWidth; ++lane) lanes[lane] = a.overrides[a.override_index[row + lane]].*field;
    return load(lanes);
}

/// Any mixture of features; `measure` has a shorter way for plain pages.
inline Floats full_loudness(const MeasureArgs& a, const Falloff& falloff, std::uint8_t traits, std::size_t row) {
    constexpr double kOrigin[3] = {0, 0, 0};
    const bool flagged = (traits & kPageFlagged) != 0;
    const bool occluded = (traits & kPageOccluded) != 0 && !a.as_if_clear;
    const Ints flags = flagged ? load(a.flags + row) : Ints(0);
    const auto relative = has_any(flags, kRelative);
    const bool overridden = (traits & kPageOverridden) != 0;

    Floats gain = all(0);
    for (std::uint32_t listener = 0; listener < a.listener_count; ++listener) {
        Vectors offset = offset_from(a, row, a.listeners[listener].position);
        if (xsimd::any(relative)) {
            const Vectors own = offset_from(a, row, kOrigin);
            offset = {select(relative, own.x, offset.x), select(relative, own.y, offset.y),
                      select(relative, own.z, offset.z)};
        }
        const Floats distance = sqrt(dot(offset, offset));
        Floats travelled = occluded ? max(distance, load(a.path_length + row)) : distance;
        if (overridden) travelled *= gather_override(a, row, &LevelOverride::distance_factor);
        Floats heard = attenuation(falloff.rolloff, travelled);
        if (falloff.has_cone && flagged) {
            const Floats cone = cone_gain(falloff, unpack_direction(load(a.direction + row)), offset, distance);
            heard = select(has_any(flags, kDirected), heard * cone, heard);
        }
        gain = max(gain, heard);
    }

    gain = select(has_any(flags, kSwarmVoice), all(1), gain);
    gain *= occluded ? max(evaluate(falloff.occlusion_gain, load(a.blocked + row)), all(0))
                     : all(falloff.occlusion_gain.segments[0].y);
    if (!flagged) return gain * load(a.gain + row);
    gain = select(has_any(flags, kNoPosition), all(1), gain) * max(load(a.gain + row), load(a.fade_from + row));
    if (overridden) gain *= gather_override(a, row, &LevelOverride::trim);
    return select(has_any(flags, kSilent), all(0), gain);
}

/// Distances, levels and peaks are three passes over a few pages. As one, the chain from a position to its page's peak
/// is too long for the CPU to overlap with the next page's.
EARFUL_KERNEL void measure(const MeasureArgs& args, std::uint32_t first_page, std::uint32_t pages, float* loudness,
                           float* peaks) noexcept {
    constexpr std::uint32_t kRun = 8;
    const MeasureArgs a = args;  // copies, which the stores below cannot alias
    const double origin[3] = {a.listeners[0].position[0], a.listeners[0].position[1], a.listeners[0].position[2]};
    const std::uint8_t several_listeners = a.listener_count > 1 ? 0x80 : 0;
    for (std::uint32_t done = 0; done < pages; done += kRun) {
        const std::uint32_t first = first_page + done;
        const std::uint32_t count = pages - done < kRun ? pages - done : kRun;
        float* const out = loudness + std::size_t{done} * kLanes;
        for (std::size_t i = 0; i < std::size_t{count} * kLanes; i += kWidth) {
            const Vectors offset = offset_from(a, std::size_t{first} * kLanes + i, origin);
            store(out + i, sqrt(dot(offset, offset)));
        }

        Floats highest[kRun];
        for (std::uint32_t page = 0; page < count; ++page) {
            const std::uint8_t traits = a.page_traits[first + page];
            const Falloff& falloff = a.falloffs[a.page_sound[first + page]];
            const std::size_t row = std::size_t{first + page} * kLanes;
            float* const levels = out + std::size_t{page} * kLanes;
            if (done + 2 * kRun <= pages) {  // the next run, which loads while the divider is busy
                const std::size_t next = row + std::size_t{kRun} * kLanes;
                const double* const axes[3] = {a.x, a.y, a.z};
                EARFUL_UNROLL
                for (const double* column : axes) {
                    prefetch(reinterpret_cast<const float*>(column + next));
                    prefetch(reinterpret_cast<const float*>(column + next + 8));
                }
                prefetch(a.gain + next);
                prefetch(levels + std::size_t{kRun} * kLanes);
            }
            Floats peak = all(0);
            const auto fill = [&](auto level_at) {
                EARFUL_UNROLL
                for (std::uint32_t i = 0; i < kLanes; i += kWidth) {
                    const Floats level = level_at(i);
                    store(levels + i, level);
                    peak = max(peak, level);
                }
            };
            if ((traits | several_listeners) == 0) [[likely]] {
                const Floats clear = all(falloff.occlusion_gain.segments[0].y);
                with_attenuation(falloff.rolloff, [&](auto gain_at) {
                    fill([&](std::uint32_t i) { return gain_at(load(levels + i)) * (load(a.gain + row + i) * clear); });
                });
            } else if ((traits & kPageSkipped) == 0) {
                for (std::uint32_t i = 0; i < kLanes; i += kWidth)
                    store(levels + i, full_loudness(a, falloff, traits, row + i));
                fill([&](std::uint32_t i) { return load(levels + i); });
            }
            highest[page] = peak;
        }
        for (std::uint32_t page = 0; page < count; ++page) peaks[done + page] = largest(highest[page]);
    }
}

EARFUL_KERNEL bool seek(float* value, const float* target, float step, std::size_t count) noexcept {
    auto moved = all(0) != all(0);
    for (std::size_t i = 0; i < count; i += kWidth) {
        const Floats before = load(value + i);
        const Floats after = min(max(load(target + i), before - all(step)), before + all(step));
        store(value + i, after);
        moved = moved | (after != before);
    }
    return xsimd::any(moved);
}
