// Signals and measurements that the tests share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <thread>
#include <vector>

#include "earful/engine.hpp"

namespace earful::test {

using Samples = std::vector<float>;

inline constexpr Resampler kResamplers[] = {Resampler::linear, Resampler::cubic, Resampler::sinc};
inline constexpr Layout kLayouts[] = {Layout::mono, Layout::stereo, Layout::quad, Layout::surround_51,
                                      Layout::surround_71};

/// Even between -0.5 and 0.5, and the same on every platform.
Samples noise(std::size_t count, std::uint32_t seed = 1);
/// At half of full scale.
Samples sine(std::size_t frames, double period_frames);

/// The mixer's next frames.
Samples render(Engine& engine, std::size_t frames);
/// Game frames of 512 audio frames each: an update, then a render.
Samples advance(Engine& engine, int updates);

/// Infinite if a sample is not finite.
float peak(std::span<const float> samples);
float largest_difference(std::span<const float> a, std::span<const float> b);

/// Counts what passes through it. It takes no lock, so that it hides no race from ThreadSanitizer.
class CountingMemory final : public std::pmr::memory_resource {
public:
    explicit CountingMemory(std::pmr::memory_resource* upstream = std::pmr::new_delete_resource())
        : upstream_(upstream) {}

    std::atomic<std::int64_t> live_bytes = 0;
    std::atomic<std::int64_t> allocations = 0;
    std::atomic<std::int64_t> frees = 0;
    std::atomic<bool> used_by_another_thread = false;
    std::int64_t fail_after = INT64_MAX;  ///< Allocations from this one on throw std::bad_alloc.

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override;
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    void count(std::atomic<std::int64_t>& calls, std::int64_t bytes);

    std::pmr::memory_resource* upstream_;
    std::thread::id owner_ = std::this_thread::get_id();
};

}  // namespace earful::test
