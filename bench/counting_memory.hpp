#pragma once

#include <memory_resource>

namespace earful::bench {

class CountingMemory final : public std::pmr::memory_resource {
public:
    [[nodiscard]] double held_bytes() const noexcept { return static_cast<double>(held_); }

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        held_ += bytes;
        return std::pmr::new_delete_resource()->allocate(bytes, alignment);
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        held_ -= bytes;
        std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    std::size_t held_ = 0;
};

}  // namespace earful::bench
