// A swarm is a group whose level and pan come from a power sum over its points.
#pragma once

#include "scene/groups/swarm_occlusion.hpp"
#include "scene/space/headphones.hpp"
#include "scene/space/listeners.hpp"
#include "scene/space/placement.hpp"

namespace earful::detail {

/// What a swarm's points come to, as of the last update.
struct SwarmState {
    SwarmInfo info{};
    float decorrelation = 0;               // 0 for one read of the loop, 1 for a read for each speaker
    std::array<float, kChannels> gains{};  // by speaker; their powers sum to 1
    bool binaural = false;                 // those are the virtual speakers of the headphones
    float pan = 0;
    Vector direction{};  // the mean of the unit vectors to its points, in the listener's frame
    SwarmOcclusion occlusion{};

    /// In place of a distance gain.
    [[nodiscard]] float gain() const noexcept { return info.intensity * occlusion.gain(); }
};

/// Rows here are a swarm's own, or one of its layers.
class Swarms {
public:
    Swarms(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups,
           const Overrides& overrides, const Listeners& listeners, const Headphones& headphones, Placement& placement);

    // ---- Set-up

    /// Returns the index of a swarm with no points, which is taken until `release`.
    std::uint32_t acquire(const SwarmDef& def);
    void reserve_points(Row row, std::size_t max_points) { reserve(swarm_of(row), max_points); }

    // ---- Each frame

    /// Does nothing for kNone.
    void release(std::uint32_t index) noexcept;
    /// False if there are more than it has room for. For Position and Vector.
    template <class Point>
    bool set_points(Row row, std::span<const Point> points, std::span<const float> weights,
                    const Position& origin) noexcept;
    /// `seek_seconds` is that of the occlusion.
    void sum(double dt, double seek_seconds) noexcept;

    /// The next point to ask the provider about. It costs as much as the sum.
    Position draw_point(Row row) noexcept;
    /// Points at even shares of its energy, for little more than the sum costs.
    void draw_points(Row row, std::span<Position> points) const noexcept;
    /// Takes the answer for one point, and returns that for the whole swarm.
    OcclusionAnswer add_answer(Row row, const Position& point, const OcclusionAnswer& answer, bool same_asking,
                               bool afresh) noexcept;
    /// Moves what the answers do to it by at most `step`, out of 1.
    void seek_occlusion(Row row, float step) noexcept;

    /// For any row: null unless it is a swarm or one of its layers.
    [[nodiscard]] const SwarmState* find(Row row) const noexcept {
        if (!pool_.has(row, kGroup | kLayer) || groups_.of(row).swarm == kNone) return nullptr;
        return &swarms_[groups_.of(row).swarm].state;
    }

private:
    struct Swarm {
        explicit Swarm(std::pmr::memory_resource* memory) : x(memory), y(memory), z(memory), weight(memory) {}

        Column<float> x, y, z, weight;
        std::uint32_t capacity = 0;
        Position origin{};  // of the points, and near them, so that floats are enough
        bool in_use = false, enveloping = false;
        float saturation = 1;
        float last_intensity = 0;  // when it last had points in range
        double energy = 0;
        SwarmState state;
    };

    static void reserve(Swarm& swarm, std::size_t points);
    template <class Point>
    [[nodiscard]] std::size_t nearest_point(std::span<const Point> points, const Position& origin) const noexcept;
    Swarm& swarm_of(Row row) noexcept { return swarms_[groups_.of(row).swarm]; }
    /// The sound whose rolloff and spread it takes: that of its first layer that has not ended.
    [[nodiscard]] std::uint32_t leading_sound(Row row) const noexcept;
    [[nodiscard]] bool is_binaural(Row row) const noexcept {
        return headphones_.on() && sounds_[leading_sound(row)].pan;
    }
    [[nodiscard]] SwarmSums sum_points(const Swarm& swarm, Row row, std::uint32_t first,
                                       std::uint32_t count) const noexcept;
    [[nodiscard]] Position point_of(const Swarm& swarm, std::uint32_t point, Row row) const noexcept;
    /// The one of `count` points at which their energy has summed to so much.
    [[nodiscard]] Position point_at(const Swarm& swarm, Row row, std::uint32_t first, std::uint32_t count,
                                    double energy) const noexcept;
    [[nodiscard]] SwarmSample sample_of(Row row, const Position& point, const OcclusionAnswer& answer) const noexcept;
    void take_sums(Swarm& swarm, const SwarmSums& sums, double dt) const noexcept;

    const SceneContext& context_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Overrides& overrides_;
    const Listeners& listeners_;
    const Headphones& headphones_;
    Placement& placement_;
    std::pmr::vector<Swarm> swarms_;  // an ended swarm's memory waits for the next, since `update` never frees
};

}  // namespace earful::detail
