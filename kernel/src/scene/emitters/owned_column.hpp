#pragma once

#include "base/column.hpp"

namespace earful::detail {

class EmitterPool;

/// A column of the pool that any part of the scene may read, and only `Owner` may write.
template <class T, class Owner>
class OwnedColumn {
public:
    explicit OwnedColumn(std::pmr::memory_resource* memory) : values_(memory) {}

    const T& operator[](std::size_t index) const noexcept { return values_[index]; }
    [[nodiscard]] const T* data() const noexcept { return values_.data(); }

private:
    friend Owner;
    friend EmitterPool;  // which moves rows

    T& at(std::size_t index) noexcept { return values_[index]; }
    void grow(std::size_t size) { values_.grow(size); }

    Column<T> values_;
};

}  // namespace earful::detail
