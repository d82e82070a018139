#include "heap.hpp"

#include <algorithm>

namespace earful::web {

class Heap {
public:
    /// Never destroyed, and made by the first `new`, which may come before any constructor.
    static Heap& instance() {
        static Heap* const heap = new (Unmirrored<Heap>().allocate(1)) Heap;
        return *heap;
    }

    void* allocate(std::size_t size, std::size_t alignment, bool on_demand) {
        void* memory = nullptr;
        size = std::max<std::size_t>(size, 1);
        if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), size) != 0) throw std::bad_alloc();
        const Bytes block(static_cast<const std::byte*>(memory), size);
        try {
            blocks_.emplace(block.data(), Block{size, on_demand});
            for (Mirror* const mirror : mirrors_) mirror->add(block, on_demand);
        } catch (const std::bad_alloc&) {
            for (Mirror* const mirror : mirrors_) {
                for (Mirror::Unsent& unsent : mirror->unsent_) unsent.erase(block.data());
            }
            blocks_.erase(block.data());
            std::free(memory);
            throw;
        }
        return memory;
    }

    void free(void* memory) noexcept {
        if (memory == nullptr) return;
        const auto* const address = static_cast<const std::byte*>(memory);
        Block& block = blocks_.find(address)->second;
        block.deleted = true;
        for (Mirror* const mirror : mirrors_) block.holders += mirror->hold(address) ? 1 : 0;
        let_go(address);
    }

    void let_go(const std::byte* address) noexcept {
        const auto found = blocks_.find(address);
        if (--found->second.holders > 0) return;
        blocks_.erase(found);
        std::free(const_cast<std::byte*>(address));
    }

    [[nodiscard]] Bytes around(const void* object) const {
        const auto& [address, block] = *std::prev(blocks_.upper_bound(static_cast<const std::byte*>(object)));
        return {address, block.size};
    }

    void join(Mirror& mirror) {
        for (const auto& [address, block] : blocks_) {
            if (!block.deleted) mirror.add({address, block.size}, block.on_demand);
        }
        mirrors_.push_back(&mirror);
    }
    void leave(Mirror& mirror) noexcept { std::erase(mirrors_, &mirror); }

private:
    struct Block {
        std::size_t size;
        bool on_demand;
        bool deleted = false;
        std::uint32_t holders = 1;  // its owner, and then the mirrors whose mixers may still read it
    };

    ByAddress<Block> blocks_;
    UnmirroredVector<Mirror*> mirrors_;
};

namespace {

class ClipMemory : public std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t alignment) override {
        return Heap::instance().allocate(size, alignment, true);
    }
    void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
        Heap::instance().free(block);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* clip_memory() {
    static ClipMemory memory;
    return &memory;
}

Bytes block_around(const void* object) { return Heap::instance().around(object); }

Mirror::Mirror(const std::uint64_t& next_plan) : next_plan_(next_plan) { Heap::instance().join(*this); }

Mirror::~Mirror() {
    Heap::instance().leave(*this);
    settle(UINT64_MAX);
}

void Mirror::add(Bytes block, bool on_demand) {
    spare_.emplace_back();
    unsent(on_demand ? Urgency::unasked : Urgency::before_next_plan).emplace(block.data(), block);
}

bool Mirror::hold(const std::byte* block) noexcept {
    for (Unsent& unsent : unsent_) {
        if (unsent.erase(block) == 0) continue;
        spare_.pop_back();
        return false;
    }
    freed_.splice(freed_.end(), spare_, spare_.begin());
    freed_.back() = {block, next_plan_};
    return true;
}

void Mirror::settle(std::uint64_t plan) noexcept {
    for (; !freed_.empty() && freed_.front().plan <= plan; freed_.pop_front()) {
        Heap::instance().let_go(freed_.front().block);
    }
}

void Mirror::ask_for(const void* block, Urgency urgency) {
    for (std::size_t lower = std::size_t(urgency) + 1; lower < unsent_.size(); ++lower) {
        unsent(urgency).insert(unsent_[lower].extract(static_cast<const std::byte*>(block)));
    }
}

bool Mirror::lacks(const void* block) const noexcept {
    const auto* const address = static_cast<const std::byte*>(block);
    return std::ranges::any_of(unsent_, [&](const Unsent& unsent) { return unsent.contains(address); });
}

void Mirror::take(Urgency urgency, std::size_t budget, UnmirroredVector<Bytes>& out) {
    constexpr std::size_t kLeastCost = 256;  // a small block takes as long to copy as so many bytes
    Unsent& blocks = unsent(urgency);
    while (!blocks.empty() && budget >= kLeastCost) {
        Bytes& left = blocks.begin()->second;
        const std::size_t size = std::min(left.size(), budget);
        out.push_back(left.first(size));
        budget -= std::max(size, kLeastCost);
        left = left.subspan(size);
        if (left.empty()) blocks.erase(blocks.begin());
    }
}

}  // namespace earful::web

// libc++'s other forms call these.
void* operator new(std::size_t size) {
    return earful::web::Heap::instance().allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__, false);
}
void* operator new(std::size_t size, std::align_val_t alignment) {
    return earful::web::Heap::instance().allocate(size, std::size_t(alignment), false);
}
void operator delete(void* block) noexcept { earful::web::Heap::instance().free(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
    earful::web::Heap::instance().free(block);
}
