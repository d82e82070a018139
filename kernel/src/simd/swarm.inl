// A swarm's power sum, across its points. Each step is a short pass over a run of points that stays in the first-level
// cache: as one loop, it has more sums than there are registers and a chain too long to overlap.

constexpr std::uint32_t kSwarmRun = 256;

inline Vectors minus(const Vectors& point, const Vectors& origin) {
    return {point.x - origin.x, point.y - origin.y, point.z - origin.z};
}
inline Vectors position_of(const Ear& ear) {
    return {all(float(ear.position[0])), all(float(ear.position[1])), all(float(ear.position[2]))};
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
        for (std::uint32_t ear = 0; ear < a_.ear_count; ++ear) hear(ear), find_loudest(ear, totals);
        if (a_.ear_count > 1) share_among_ears();
        for (std::uint32_t ear = 0; ear < a_.ear_count; ++ear) {
            add_places(ear, sums);
            a_.ring->count == 2 ? add_stereo(ear, sums) : add_surround(ear, sums);
        }
    }

private:
    [[nodiscard]] Vectors point(std::size_t i) const { return {load(x_ + i), load(y_ + i), load(z_ + i)}; }

    void hear(std::uint32_t ear) {
        const Ear& e = a_.ears[ear];
        const Vectors origin = position_of(e),
                      right{all(e.right[0] * a_.focus), all(e.right[1] * a_.focus), all(e.right[2] * a_.focus)};
        float *const inverse = inverse_[ear], *const energy = energy_[ear], *const side = side_[ear];
        const float *const x = x_, *const y = y_, *const z = z_, *const weight = weight_;
        const std::size_t count = count_;
        for (std::size_t i = 0; i < count; i += kLanes) {
            Vectors offset[kAbreast];
            Floats square[kAbreast], across[kAbreast];
            abreast([&](std::size_t j) {
                const std::size_t at = i + j * kWidth;
                offset[j] = minus({load(x + at), load(y + at), load(z + at)}, origin);
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].x, offset[j].x, all(kTiny)), across[j] = offset[j].x * right.x;
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].y, offset[j].y, square[j]), across[j] = fma(offset[j].y, right.y, across[j]);
            });
            abreast([&](std::size_t j) {
                square[j] = fma(offset[j].z, offset[j].z, square[j]), across[j] = fma(offset[j].z, right.z, across[j]);
            });
            abreast([&](std::size_t j) {
                store(energy + i + j * kWidth, square[j]), store(side + i + j * kWidth, across[j]);
            });
        }
        // A step of Newton's method gives the distance and its inverse within 3e-7, and keeps the divider free.
        for (std::size_t i = 0; i < count; i += kLanes) {
            Floats guess[kAbreast], fix[kAbreast], root[kAbreast];
            abreast([&](std::size_t j) { guess[j] = rough_inverse_root(load(energy + i + j * kWidth)); });
            abreast([&](std::size_t j) {
                root[j] = guess[j] * load(energy + i + j * kWidth), fix[j] = guess[j] * all(-0.5f);
            });
            abreast([&](std::size_t j) { fix[j] = fma(root[j], fix[j], all(1.5f)); });
            abreast([&](std::size_t j) {
                store(inverse + i + j * kWidth, guess[j] * fix[j]), store(energy + i + j * kWidth, root[j] * fix[j]);
            });
        }
        const Floats nearest = all(1 / a_.rolloff->min_distance);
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

    void find_loudest(std::uint32_t ear, SwarmSums& totals) const {
        const float* const energy = energy_[ear];
        Floats highest[kAbreast];
        abreast([&](std::size_t j) { highest[j] = all(0); });
        for (std::size_t i = 0, count = count_; i < count; i += kLanes)
            abreast([&](std::size_t j) { highest[j] = max(highest[j], load(energy + i + j * kWidth)); });
        abreast([&](std::size_t j) { highest[0] = max(highest[0], highest[j]); });
        const float most = largest(highest[0]);
        if (!(most > totals.loudest_energy)) return;
        std::uint32_t i = 0;
        while (i + 1 < count_ && energy[i] != most) ++i;
        totals.loudest_energy = most, totals.loudest = first_ + i;
    }

    /// A point has the energy that its loudest listener hears, split among them all by how loudly they hear it.
    void share_among_ears() {
        const std::uint32_t ears = a_.ear_count;
        for (std::size_t i = 0; i < count_; i += kWidth) {
            Floats loudest = all(0), sum = all(kTiny);
            for (std::uint32_t ear = 0; ear < ears; ++ear)
                loudest = max(loudest, load(energy_[ear] + i)), sum += load(energy_[ear] + i);
            const Floats scale = loudest / sum;
            for (std::uint32_t ear = 0; ear < ears; ++ear) store(energy_[ear] + i, load(energy_[ear] + i) * scale);
        }
    }

    void add_places(std::uint32_t ear, Lanes& sums) {
        const Ear& e = a_.ears[ear];
        const Vectors origin = position_of(e);
        Vectors position = sums.position, direction{all(0), all(0), all(0)};
        for (std::size_t i = 0, count = count_; i < count; i += kWidth) {
            const Floats energy = load(energy_[ear] + i);
            add_scaled(position, point(i), energy);
            add_scaled(direction, minus(point(i), origin), energy * load(inverse_[ear] + i));
        }
        sums.position = position;
        add_scaled(sums.direction, {dot(direction, e.right), dot(direction, e.up), dot(direction, e.forward)}, all(1));
    }

    void add_stereo(std::uint32_t ear, Lanes& sums) {
        Floats left[kAbreast], right[kAbreast];
        abreast([&](std::size_t j) { left[j] = right[j] = all(0); });
        const float* const energy = energy_[ear];
        for (std::size_t i = 0, count = count_; i < count; i += kLanes) {
            prefetch(x_ + ahead_ + i), prefetch(y_ + ahead_ + i), prefetch(z_ + ahead_ + i),
                prefetch(weight_ + ahead_ + i);
            Floats side[kAbreast], quiet[kAbreast];
            abreast([&](std::size_t j) { side[j] = load(side_[ear] + i + j * kWidth); });
            quiet_powers<kAbreast>(side, quiet);
            abreast([&](std::size_t j) { quiet[j] *= load(energy + i + j * kWidth); });
            abreast([&](std::size_t j) {
                const Floats loud = load(energy + i + j * kWidth) - quiet[j];
                left[j] += select_by_sign(side[j], loud, quiet[j]), right[j] += select_by_sign(side[j], quiet[j], loud);
            });
        }
        abreast([&](std::size_t j) { sums.power[0] += left[j], sums.power[1] += right[j]; });
    }

    void add_surround(std::uint32_t ear, Lanes& sums) {
        const Vectors origin = position_of(a_.ears[ear]);
        for (std::size_t i = 0; i < count_; i += kWidth) {
            const Floats scale = min(load(inverse_[ear] + i), all(1 / a_.rolloff->min_distance)) * all(a_.focus);
            const Floats ahead = dot(minus(point(i), origin), a_.ears[ear].forward) * scale;
            speaker_powers(*a_.ring, a_.ring->count, load(side_[ear] + i), ahead,
                           [&](std::uint32_t place, Floats share) {
                               sums.power[place] = fma(share, load(energy_[ear] + i), sums.power[place]);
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
    sum[0] += total(v.x), sum[1] += total(v.y), sum[2] += total(v.z);
}

EARFUL_KERNEL void swarm(const SwarmArgs& a, SwarmSums& sums) noexcept {
    constexpr std::uint32_t kMostInFloat = 8 * kSwarmRun;  // longer sums lose precision
    for (std::uint32_t begin = 0; begin < a.count; begin += kMostInFloat) {
        const Floats z = all(0);
        SwarmRun::Lanes lanes{{z, z, z, z, z, z, z, z}, {z, z, z}, {z, z, z}};
        for (std::uint32_t first = begin; first < a.count && first < begin + kMostInFloat; first += kSwarmRun)
            SwarmRun(a, first).add_to(lanes, sums);
        for (std::uint32_t place = 0; place < a.ring->count; ++place) {
            const float power = total(lanes.power[place]);
            sums.power[place] += power, sums.energy += power;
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
        store(x + i, axis[0] - first.x), store(y + i, axis[1] - first.y), store(z + i, axis[2] - first.z);
    }
    for (; i < count; ++i) x[i] = xyz[3 * i] - xyz[0], y[i] = xyz[3 * i + 1] - xyz[1], z[i] = xyz[3 * i + 2] - xyz[2];
}
