// A swarm's power sum, across its points. Each step is a short pass over a run of points that stays in the first-level
// cache: as one loop, it has more sums than there are registers and a chain too long to overlap.

constexpr std::uint32_t kSwarmRun = 256;

inline Vectors minus(const Vectors& point, const Vectors& origin) {
    return {point.x - origin.x, point.y - origin.y, point.z - origin.z};
}
inline Vectors position_of(const ListenerPose& listener) {
    return {all(float(listener.position[0])), all(float(listener.position[1])), all(float(listener.position[2]))};
}

inline void add_scaled(Vectors& sum, const Vectors& v, Floats scale) {
    sum = {fma(v.x, scale, sum.x), fma(v.y, scale, sum.y), fma(v.z, scale, sum.z)};
}

class SwarmRun {
public:
    SwarmRun(const SwarmArgs& args, std::uint32_t first)
        : a_(args),
          first_(first),
          x_(args.x + first),
          y_(args.y + first),
          z_(args.z + first),
          weight_(args.weight + first),
          count_(args.count - first < kSwarmRun ? args.count - first : kSwarmRun),
          ahead_(args.count - first < 2 * kSwarmRun ? 0 : kSwarmRun) {}

    struct Lanes {
        Floats power[kChannels];
        Vectors position, direction;
    };

    void add_to(Lanes& sums, SwarmSums& totals) {
        for (std::uint32_t listener = 0; listener < a_.listener_count; ++listener) {
            hear(listener);
            find_loudest(listener, totals);
        }
        if (a_.listener_count > 1) share_among_listeners();
        for (std::uint32_t listener = 0; listener < a_.listener_count; ++listener) {
            add_positions(listener, sums);
            a_.ring->count == 2 ? add_stereo(listener, sums) : add_surround(listener, sums);
        }
    }

private:
    [[nodiscard]] Vectors point(std::size_t i) const { return {load(x_ + i), load(y_ + i), load(z_ + i)}; }

    void hear(std::uint32_t listener) {
        const ListenerPose& e = a_.listeners[listener];
        const Vectors origin = position_of(e);
        const Vectors right{all(e.right[0] * a_.focus), all(e.right[1] * a_.focus), all(e.right[2] * a_.focus)};
        float* const inverse = inverse_[listener];
        float* const energy = energy_[listener];
        float* const side = side_[listener];
        const float* const x = x_;
        const float* const y = y_;
        const float* const z = z_;
        const float* const weight = weight_;
        const std::size_t count = count_;
        for (std::size_t i = 0; i < count; i += kLanes) {
            Vectors offset[kAbreast];
            Floats square[kAbreast], across[kAbreast];
            abreast([&](std::size_t j) {
                const std::size_t at = i + j * kWidth;
                offset[j] = minus({load(x + at), load(y + at), load(z + at)}, origin);
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].x, offset[j].x, all(kTiny));
                across[j] = offset[j].x * right.x;
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].y, offset[j].y, square[j]);
                across[j] = fma(offset[j].y, right.y, across[j]);
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].z, offset[j].z, square[j]);
                across[j] = fma(offset[j].z, right.z, across[j]);
            });
            abreast([&](std::size_t j) {
                store(energy + i + j * kWidth, square[j]);
                store(side + i + j * kWidth, across[j]);
            });
        }
        // A step of Newton's method gives the distance and its inverse within 3e-7, and keeps the divider free.
        for (std::size_t i = 0; i < count; i += kLanes) {
            Floats guess[kAbreast], fix[kAbreast], root[kAbreast];
            abreast([&](std::size_t j) { guess[j] = rough_inverse_root(load(energy + i + j * kWidth)); });
            abreast([&](std::size_t j) {
                root[j] = guess[j] * load(energy + i + j * kWidth);
                fix[j] = guess[j] * all(-0.5f);
            });
            abreast([&](std::size_t j) { fix[j] = fma(root[j], fix[j], all(1.5f)); });
            abreast([&](std::size_t j) {
                store(inverse + i + j * kWidth, guess[j] * fix[j]);
                store(energy + i + j * kWidth, root[j] * fix[j]);
            });
        }
        const Floats nearest = all(1 / a_.pan_radius);
        with_attenuation(*a_.rolloff, [&](auto gain_at) {
            for (std::size_t i = 0; i < count; i += kLanes) {
                Floats gain[kAbreast];
                abreast([&](std::size_t j) { gain[j] = gain_at(load(energy + i + j * kWidth)); });
                abreast([&](std::size_t j) {
                    const std::size_t at = i + j * kWidth;
                    store(side + at, load(side + at) * min(load(inverse + at), nearest));
                });
                abreast([&](std::size_t j) {
                    store(energy + i + j * kWidth, gain[j] * (gain[j] * load(weight + i + j * kWidth)));
                });
            }
        });
    }

    void find_loudest(std::uint32_t listener, SwarmSums& totals) const {
        const float* const energy = energy_[listener];
        Floats highest[kAbreast];
        abreast([&](std::size_t j) { highest[j] = all(0); });
        for (std::size_t i = 0, count = count_; i < count; i += kLanes)
            abreast([&](std::size_t j) { highest[j] = max(highest[j], load(energy + i + j * kWidth)); });
        abreast([&](std::size_t j) { highest[0] = max(highest[0], highest[j]); });
        const float most = largest(highest[0]);
        if (!(most > totals.loudest_energy)) return;
        std::uint32_t i = 0;
        while (i + 1 < count_ && energy[i] != most) ++i;
        totals.loudest_energy = most;
        totals.loudest = first_ + i;
    }

    /// A point has the energy that its loudest listener hears, split among them all by how loudly they hear it.
    void share_among_listeners() {
        const std::uint32_t listeners = a_.listener_count;
        for (std::size_t i = 0; i < count_; i += kWidth) {
            Floats loudest = all(0);
            Floats sum = all(kTiny);
            for (std::uint32_t listener = 0; listener < listeners; ++listener) {
                loudest = max(loudest, load(energy_[listener] + i));
                sum += load(energy_[listener] + i);
            }
            const Floats scale = loudest / sum;
            for (std::uint32_t listener = 0; listener < listeners; ++listener)
                store(energy_[listener] + i, load(energy_[listener] + i) * scale);
        }
    }

    void add_positions(std::uint32_t listener, Lanes& sums) {
        const ListenerPose& e = a_.listeners[listener];
        const Vectors origin = position_of(e);
        Vectors position = sums.position;
        Vectors direction{all(0), all(0), all(0)};
        for (std::size_t i = 0, count = count_; i < count; i += kWidth) {
            const Floats energy = load(energy_[listener] + i);
            add_scaled(position, point(i), energy);
            add_scaled(direction, minus(point(i), origin), energy * load(inverse_[listener] + i));
        }
        sums.position = position;
        add_scaled(sums.direction, {dot(direction, e.right), dot(direction, e.up), dot(direction, e.forward)}, all(1));
    }

    void add_stereo(std::uint32_t listener, Lanes& sums) {
        Floats left[kAbreast], right[kAbreast];
        abreast([&](std::size_t j) { left[j] = right[j] = all(0); });
        const float* const energy = energy_[listener];
        for (std::size_t i = 0, count = count_; i < count; i += kLanes) {
            prefetch(x_ + ahead_ + i);
            prefetch(y_ + ahead_ + i);
            prefetch(z_ + ahead_ + i);
            prefetch(weight_ + ahead_ + i);
            Floats side[kAbreast], quiet[kAbreast];
            abreast([&](std::size_t j) { side[j] = load(side_[listener] + i + j * kWidth); });
            quiet_powers<kAbreast>(side, quiet);
            abreast([&](std::size_t j) { quiet[j] *= load(energy + i + j * kWidth); });
            abreast([&](std::size_t j) {
                const Floats loud = load(energy + i + j * kWidth) - quiet[j];
                left[j] += select_by_sign(side[j], loud, quiet[j]);
                right[j] += select_by_sign(side[j], quiet[j], loud);
            });
        }
        abreast([&](std::size_t j) {
            sums.power[0] += left[j];
            sums.power[1] += right[j];
        });
    }

    void add_surround(std::uint32_t listener, Lanes& sums) {
        const Vectors origin = position_of(a_.listeners[listener]);
        for (std::size_t i = 0; i < count_; i += kWidth) {
            const Floats scale = min(load(inverse_[listener] + i), all(1 / a_.pan_radius)) * all(a_.focus);
            const Floats ahead = dot(minus(point(i), origin), a_.listeners[listener].forward) * scale;
            speaker_powers(*a_.ring, a_.ring->count, load(side_[listener] + i), ahead,
                           [&](std::uint32_t speaker, Floats share) {
                               sums.power[speaker] = fma(share, load(energy_[listener] + i), sums.power[speaker]);
                           });
        }
    }

    const SwarmArgs a_;
    const std::uint32_t first_;
    const float *const x_, *const y_, *const z_, *const weight_;
    const std::uint32_t count_, ahead_;  // ahead: to the next run, which is prefetched
    // By listener. On its way to the energy, that row holds the squared distance and then the distance.
    alignas(64) float inverse_[limits::kListeners][kSwarmRun], energy_[limits::kListeners][kSwarmRun],
        side_[limits::kListeners][kSwarmRun];
};

inline void add_total(double* sum, const Vectors& v) {
    sum[0] += total(v.x);
    sum[1] += total(v.y);
    sum[2] += total(v.z);
}

EARFUL_KERNEL void swarm(const SwarmArgs& a, SwarmSums& sums) noexcept {
    constexpr std::uint32_t kMostInFloat = 8 * kSwarmRun;  // longer sums lose precision
    for (std::uint32_t begin = 0; begin < a.count; begin += kMostInFloat) {
        const Floats z = all(0);
        SwarmRun::Lanes lanes{{z, z, z, z, z, z, z, z}, {z, z, z}, {z, z, z}};
        for (std::uint32_t first = begin; first < a.count && first < begin + kMostInFloat; first += kSwarmRun)
            SwarmRun(a, first).add_to(lanes, sums);
        for (std::uint32_t speaker = 0; speaker < a.ring->count; ++speaker) {
            const float power = total(lanes.power[speaker]);
            sums.power[speaker] += power;
            sums.energy += power;
        }
        add_total(sums.position, lanes.position);
        add_total(sums.direction, lanes.direction);
    }
}

EARFUL_KERNEL void split_points(const float* xyz, std::size_t count, float* x, float* y, float* z) noexcept {
    const Vectors first{all(xyz[0]), all(xyz[1]), all(xyz[2])};
    std::size_t i = 0;
    for (; i + kWidth < count; i += kWidth) {  // each load takes one float of the next point too
        Floats axis[4];
        EARFUL_UNROLL
        for (std::size_t j = 0; j < 4; ++j) axis[j] = load_quads(xyz + 3 * (i + j), xyz + 3 * (i + j + kWidth - 4));
        transpose_quads(axis);
        store(x + i, axis[0] - first.x);
        store(y + i, axis[1] - first.y);
        store(z + i, axis[2] - first.z);
    }
    for (; i < count; ++i) {
        x[i] = xyz[3 * i] - xyz[0];
        y[i] = xyz[3 * i + 1] - xyz[1];
        z[i] = xyz[3 * i + 2] - xyz[2];
    }
}
