#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace earful::test {

Samples noise(std::size_t count, std::uint32_t seed) {
    std::mt19937 random(seed);
    Samples samples(count);
    for (float& sample : samples) sample = static_cast<float>(random() >> 8) / (1 << 24) - 0.5f;
    return samples;
}

Samples sine(std::size_t frames, double period_frames) {
    Samples samples(frames);
    for (std::size_t i = 0; i < frames; ++i) {
        samples[i] = static_cast<float>(0.5 * std::sin(2 * std::numbers::pi * static_cast<double>(i) / period_frames));
    }
    return samples;
}

Samples render(Engine& engine, std::size_t frames) {
    Samples out(frames * engine.channels(), NAN);
    engine.mixer().render(out);
    return out;
}

Samples advance(Engine& engine, int updates) {
    Samples all;
    for (int i = 0; i < updates; ++i) {
        engine.scene().update(512.0 / engine.sample_rate());
        const Samples part = render(engine, 512);
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

float peak(std::span<const float> samples) {
    float most = 0;
    for (const float sample : samples) most = std::isfinite(sample) ? std::max(most, std::abs(sample)) : kInfinity;
    return most;
}

float largest_difference(std::span<const float> a, std::span<const float> b) {
    if (a.size() != b.size()) return kInfinity;
    Samples differences(a.size());
    std::transform(a.begin(), a.end(), b.begin(), differences.begin(), std::minus<>());
    return peak(differences);
}

void* CountingMemory::do_allocate(std::size_t bytes, std::size_t alignment) {
    if (allocations.load(std::memory_order_relaxed) >= fail_after) throw std::bad_alloc();
    void* block = upstream_->allocate(bytes, alignment);
    count(allocations, static_cast<std::int64_t>(bytes));
    return block;
}

void CountingMemory::do_deallocate(void* block, std::size_t bytes, std::size_t alignment) {
    count(frees, -static_cast<std::int64_t>(bytes));
    upstream_->deallocate(block, bytes, alignment);
}

void CountingMemory::count(std::atomic<std::int64_t>& calls, std::int64_t bytes) {
    calls.fetch_add(1, std::memory_order_relaxed);
    live_bytes.fetch_add(bytes, std::memory_order_relaxed);
    if (std::this_thread::get_id() != owner_) used_by_another_thread.store(true, std::memory_order_relaxed);
}

}  // namespace earful::test
