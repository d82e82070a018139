// Lists that are copied into the caller's memory.
#pragma once

#include "bridge.hpp"

namespace earful::c {

/// As many as fit. Each has the layout of a C.
template <class C>
void copy_list(const auto& items, C* to, std::size_t capacity, std::size_t* count) {
    *required(count, "count") = items.size();
    if (capacity > 0) required(to, "the list");
    for (std::size_t i = 0; i < std::min(capacity, items.size()); ++i) to[i] = std::bit_cast<C>(items[i]);
}

template <class T>
void fill_or_throw(T* to, const T& from) {
    if (!fill(to, from)) throw std::invalid_argument(kBadStruct);
}

}  // namespace earful::c
