#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <type_traits>

namespace earful::detail {

inline std::pmr::memory_resource* or_default(std::pmr::memory_resource* memory) noexcept {
    return memory != nullptr ? memory : std::pmr::get_default_resource();
}

constexpr std::size_t round_up(std::size_t count, std::size_t unit) noexcept {
    return (count + unit - 1) / unit * unit;
}

/// An array on a cache line, padded so that a vector kernel may run to the next multiple of 16. Every element is
/// written when it is allocated, so that no page fault is left for a per-frame call.
template <class T>
class Column {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    explicit Column(std::pmr::memory_resource* memory, std::size_t size = 0) : memory_(memory) { grow(size); }
    ~Column() { release(); }
    Column(const Column&) = delete;
    Column& operator=(const Column&) = delete;
    Column(Column&& other) noexcept : memory_(other.memory_), data_(other.data_), size_(other.size_) {
        other.data_ = nullptr, other.size_ = 0;
    }

    /// Keeps the contents, and never shrinks.
    void grow(std::size_t size) {
        size = round_up(size, 16);
        if (size <= size_) return;
        T* const larger = static_cast<T*>(memory_->allocate(size * sizeof(T), kAlignment));
        std::uninitialized_value_construct(std::uninitialized_copy_n(data_, size_, larger), larger + size);
        release();
        data_ = larger, size_ = size;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] T* data() noexcept { return data_; }
    [[nodiscard]] const T* data() const noexcept { return data_; }
    T& operator[](std::size_t index) noexcept { return data_[index]; }
    const T& operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    static constexpr std::size_t kAlignment = 64;

    void release() noexcept {
        if (data_ != nullptr) memory_->deallocate(data_, size_ * sizeof(T), kAlignment);
    }

    std::pmr::memory_resource* memory_;
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// A list that never allocates as it is filled. Whoever fills it knows why it cannot overflow.
template <class T>
class List {
public:
    explicit List(std::pmr::memory_resource* memory, std::size_t capacity = 0) : items_(memory, capacity) {}

    void reserve(std::size_t capacity) { items_.grow(capacity); }
    T& push(const T& item) noexcept { return items_[size_++] = item; }
    T pop() noexcept { return items_[--size_]; }
    void clear() noexcept { size_ = 0; }
    void resize(std::size_t size) noexcept { size_ = size; }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] T* begin() noexcept { return items_.data(); }
    [[nodiscard]] T* end() noexcept { return items_.data() + size_; }
    [[nodiscard]] const T* begin() const noexcept { return items_.data(); }
    [[nodiscard]] const T* end() const noexcept { return items_.data() + size_; }
    T& operator[](std::size_t index) noexcept { return items_[index]; }
    const T& operator[](std::size_t index) const noexcept { return items_[index]; }

private:
    Column<T> items_;
    std::size_t size_ = 0;
};

/// Columns of one length in one allocation.
template <class T>
class Columns {
public:
    // The extra cache line keeps equal indexes of different columns out of the same cache set.
    Columns(std::pmr::memory_resource* memory, std::size_t columns, std::size_t rows)
        : stride_(round_up(rows, 16) + 16), items_(memory, columns * stride_) {}

    T* operator[](std::size_t column) noexcept { return items_.data() + column * stride_; }
    const T* operator[](std::size_t column) const noexcept { return items_.data() + column * stride_; }

private:
    std::size_t stride_;
    Column<T> items_;
};

}  // namespace earful::detail
