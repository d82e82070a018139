#pragma once

#include <array>
#include <atomic>

namespace earful::detail {

/// Passes the newest value from one thread to another. Neither ever waits, and a value that was not read is skipped.
template <class T>
class TripleBuffer {
public:
    template <class... Args>
    explicit TripleBuffer(const Args&... args) : slots_{T(args...), T(args...), T(args...)} {}

    /// The writer's. It holds some older value, so fill in all of it.
    T& draft() noexcept { return slots_[draft_]; }
    /// 0 to 2: for data kept beside the slots, which changes hands with them.
    [[nodiscard]] unsigned draft_slot() const noexcept { return draft_; }
    void publish() noexcept { draft_ = shared_.exchange(draft_ | kFresh, std::memory_order_acq_rel) & kIndex; }

    /// The reader's. Says whether there was a newer value, in which case the one before may no longer be read.
    bool refresh() noexcept {
        if ((shared_.load(std::memory_order_relaxed) & kFresh) == 0) return false;
        latest_ = shared_.exchange(latest_, std::memory_order_acq_rel) & kIndex;
        return true;
    }
    [[nodiscard]] const T& latest() const noexcept { return slots_[latest_]; }

private:
    static constexpr unsigned kIndex = 3, kFresh = 4;

    std::array<T, 3> slots_;
    alignas(64) unsigned draft_ = 0;
    alignas(64) std::atomic<unsigned> shared_{1};
    alignas(64) unsigned latest_ = 2;
};

}  // namespace earful::detail
