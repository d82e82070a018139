// The page's heap, of which each worklet keeps a copy at the same addresses. So a pointer that the scene hands to the
// mixer means the same on both sides, with no shared memory. Every `new` and `delete` in the module comes here.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <list>
#include <map>
#include <memory_resource>
#include <new>
#include <span>
#include <vector>

namespace earful::web {

using Bytes = std::span<const std::byte>;

/// For memory that is never copied, such as the heap's own records.
template <class T>
struct Unmirrored {
    using value_type = T;

    Unmirrored() = default;
    template <class Other>
    Unmirrored(const Unmirrored<Other>& /*other*/) noexcept {}

    T* allocate(std::size_t count) {
        void* const block = std::malloc(count * sizeof(T));
        if (block == nullptr) throw std::bad_alloc();
        return static_cast<T*>(block);
    }
    void deallocate(T* block, std::size_t /*count*/) noexcept { std::free(block); }
    friend bool operator==(const Unmirrored&, const Unmirrored&) = default;
};

template <class T>
using UnmirroredVector = std::vector<T, Unmirrored<T>>;
template <class T>
using ByAddress = std::map<const std::byte*, T, std::less<>, Unmirrored<std::pair<const std::byte* const, T>>>;

/// Its blocks go only to the worklets that ask for them.
std::pmr::memory_resource* clip_memory();
/// The whole block in which an object lies.
Bytes block_around(const void* object);

/// One worklet's copy. A block is sent once, as it is then: the page never mixes, so the mixer's parts are still new.
class Mirror {
public:
    enum class Urgency : std::uint8_t { before_next_plan, background, unasked };

    /// `next_plan` is the number of the first plan that cannot name what is freed now.
    explicit Mirror(const std::uint64_t& next_plan);
    ~Mirror();
    Mirror(const Mirror&) = delete;
    Mirror& operator=(const Mirror&) = delete;

    /// Makes a block of `clip_memory` at least this urgent.
    void ask_for(const void* block, Urgency urgency);
    [[nodiscard]] bool lacks(const void* block) const noexcept;
    [[nodiscard]] bool lacks_any(Urgency urgency) const noexcept { return !unsent(urgency).empty(); }
    /// Appends about `budget` bytes, which then count as sent.
    void take(Urgency urgency, std::size_t budget, UnmirroredVector<Bytes>& out);
    /// The worklet's mixer reads nothing that only plans before this one name.
    void settle(std::uint64_t plan) noexcept;

private:
    friend class Heap;
    struct Freed {
        const std::byte* block;
        std::uint64_t plan;
    };
    using Unsent = ByAddress<Bytes>;  // what is left of each block
    using FreedList = std::list<Freed, Unmirrored<Freed>>;

    [[nodiscard]] const Unsent& unsent(Urgency urgency) const noexcept { return unsent_[std::size_t(urgency)]; }
    Unsent& unsent(Urgency urgency) noexcept { return unsent_[std::size_t(urgency)]; }
    void add(Bytes block, bool on_demand);
    /// Returns whether the block's addresses must be kept from reuse. The scene counts on a mixer that is within its
    /// three plans, and a worklet's may be further behind.
    bool hold(const std::byte* block) noexcept;

    const std::uint64_t& next_plan_;
    std::array<Unsent, 3> unsent_;
    FreedList freed_;  // oldest first
    FreedList spare_;  // one for each block that it knows, so that `delete` never allocates
};

}  // namespace earful::web
