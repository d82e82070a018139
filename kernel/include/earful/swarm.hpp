// Thousands of events heard as one sound.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "earful/space.hpp"

namespace earful {

/// Each point counts for the listener who hears it loudest. A speaker's share of the power is the mean of the points'
/// squared pan gains, weighted by their power. The swarm's position is that of the point that brings the most, and air
/// absorption and a blend's "distance" are taken there. A blend's layers all take the first one's rolloff and spread.
///
/// Occlusion asks about a swarm four times as often as about a voice, and drawing the point costs as much as the sum.
/// Walls are judged to the nearest sixteenth: rain that is half hidden, with new points in each update, wanders by
/// about 1 dB. What comes by a path is heard from its apparent position, the more so the longer the detour.
struct SwarmDef {
    float saturation = 1;  ///< The total weight, all within `min_distance`, that gives full level.
    float gain = 1;
    float pitch = 1;
    std::uint32_t max_points = 4'096;  ///< Room is set aside for these; Scene::reserve_points adds more.
};

/// As of the last update. Each point counts by the power that it brings.
struct SwarmInfo {
    Position centre{};
    float intensity = 0;    ///< The level that the points sum to, 0 to 1.
    float envelopment = 0;  ///< 0 when they lie in one direction, 1 when they surround the listener.
    std::uint32_t points = 0;
};

struct SwarmGridDef {
    double chunk_size = 32;            ///< The side of a chunk, in the scene's units.
    std::uint32_t max_chunks = 4'096;  ///< That hold events at once; the world itself has no bounds.
    std::pmr::memory_resource* memory = nullptr;
};

/// Gathers single events into chunks, each with a total weight and a mean position, to give to Scene::set_points.
class SwarmGrid {
public:
    /// Throws std::invalid_argument.
    explicit SwarmGrid(const SwarmGridDef& def = {});

    /// False, changing nothing, if a value is out of range or the event needs a chunk beyond `max_chunks`.
    bool add(const Position& position, float weight = 1) noexcept;
    /// Takes time in proportion to the chunks in use.
    void clear() noexcept;

    [[nodiscard]] std::span<const Position> positions() const noexcept { return {means_.data(), used_}; }
    [[nodiscard]] std::span<const float> weights() const noexcept { return {weights_.data(), used_}; }

private:
    struct Chunk {
        std::int64_t x = 0, y = 0, z = 0;
        double weight = 0;  // a float would stop counting at 2^24 events
        std::uint32_t bucket = 0;
    };

    double chunk_size_;
    std::size_t used_ = 0;
    std::pmr::vector<std::uint32_t> buckets_;  // chunk index + 1
    std::pmr::vector<Chunk> chunks_;
    std::pmr::vector<Position> means_;
    std::pmr::vector<float> weights_;
};

}  // namespace earful
