#include "scene/streams/stream_pool.hpp"

#include <cassert>

namespace earful::detail {

StreamPool::StreamPool(std::pmr::memory_resource* memory, const Clock& clock)
    : clock_(clock), streams_(memory), free_(memory), returned_(memory) {}

void StreamPool::reserve(std::size_t streams, const StreamSource& source) {
    streams_.reserve(streams);
    free_.reserve(streams);
    returned_.reserve(streams);
    while (streams_.size() < streams) free_.push_back(&Ring::of(*streams_.emplace_back(source.make_pooled_stream())));
}

Ring* StreamPool::borrow() noexcept {
    if (free_.empty()) return nullptr;
    Ring* const ring = free_.back();
    free_.pop_back();
    [[maybe_unused]] const bool was_free = ring->try_bind();
    assert(was_free);
    return ring;
}

void StreamPool::give_back(Ring& ring, bool was_planned) noexcept {
    ring.lend(nullptr);
    returned_.push_back({&ring, was_planned ? clock_.plan() : 0});
}

void StreamPool::reclaim() noexcept {
    std::erase_if(returned_, [&](const Returned& returned) {
        if (returned.plan > clock_.report().settled_plan) return false;
        returned.ring->unbind();
        free_.push_back(returned.ring);
        return true;
    });
}

}  // namespace earful::detail
