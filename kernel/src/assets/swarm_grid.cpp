#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checks.hpp"
#include "base/column.hpp"
#include "base/hash.hpp"
#include "earful/swarm.hpp"

namespace earful {

SwarmGrid::SwarmGrid(const SwarmGridDef& def)
    : chunk_size_(def.chunk_size),
      buckets_(detail::or_default(def.memory)),
      chunks_(buckets_.get_allocator()),
      means_(buckets_.get_allocator()),
      weights_(buckets_.get_allocator()) {
    detail::require_within("chunk_size", def.chunk_size, 1e-3, limits::kCoordinate);  // chunk numbers fit 64 bits
    detail::require_within("max_chunks", def.max_chunks, 1, limits::kSwarmPoints);
    buckets_.resize(std::bit_ceil(2 * def.max_chunks));  // at most half full, so probes stay short
    chunks_.resize(def.max_chunks);
    means_.resize(def.max_chunks);
    weights_.resize(def.max_chunks);
}

bool SwarmGrid::add(const Position& position, float weight) noexcept {
    if (!detail::valid(position) || !detail::within(weight, 0, limits::kWeight)) return false;
    if (weight == 0) return true;
    const auto number = [&](double coordinate) { return std::int64_t(std::floor(coordinate / chunk_size_)); };
    const std::int64_t x = number(position.x);
    const std::int64_t y = number(position.y);
    const std::int64_t z = number(position.z);

    using detail::scramble;
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = scramble(scramble(scramble(std::uint64_t(x)) + std::uint64_t(y)) + std::uint64_t(z)) & mask;
    for (; buckets_[bucket] != 0; bucket = (bucket + 1) & mask) {
        const Chunk& chunk = chunks_[buckets_[bucket] - 1];
        if (chunk.x == x && chunk.y == y && chunk.z == z) break;
    }
    if (buckets_[bucket] == 0) {
        if (used_ == chunks_.size()) return false;
        chunks_[used_] = {x, y, z, 0, std::uint32_t(bucket)};
        means_[used_] = position;
        buckets_[bucket] = std::uint32_t(++used_);
    }

    const std::size_t index = buckets_[bucket] - 1;
    chunks_[index].weight += weight;
    const double total = chunks_[index].weight;
    const double share = weight / total;
    Position& mean = means_[index];
    mean = {std::lerp(mean.x, position.x, share), std::lerp(mean.y, position.y, share),
            std::lerp(mean.z, position.z, share)};
    weights_[index] = std::min(float(total), limits::kWeight);
    return true;
}

void SwarmGrid::clear() noexcept {
    while (used_ > 0) buckets_[chunks_[--used_].bucket] = 0;
}

}  // namespace earful
