// Finds the walls and doors near a place, whatever the size of the level.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "shape.hpp"

namespace earful::hearing::detail {

struct Entry {
    std::shared_ptr<const Shape> shape;
    bool is_door = false;
    bool open = false;
    double loss = 0;
};

/// Holds the addresses of entries. It hides Boost's R-tree, which is slow to compile.
class Index {
public:
    Index();
    ~Index();
    Index(const Index&) = delete;
    Index& operator=(const Index&) = delete;

    void insert(const Entry& entry);
    void remove(const Entry& entry);
    /// Each replaces `found` with the entries whose bounds meet the argument.
    void find(const Box& box, std::vector<const Entry*>& found) const;
    void find(const Segment& segment, std::vector<const Entry*>& found) const;

private:
    struct Tree;
    std::unique_ptr<Tree> tree_;
};

struct LevelState {
    using Entries = std::map<std::uint64_t, Entry>;  // by id, so in the order of adding; addresses are stable

    Entries walls, doors;
    Index index;
    std::uint64_t revision = 0;  ///< Counts changes.
    /// See AttachStats. The scenes that count here may be on different threads.
    mutable std::atomic<std::uint64_t> deferred{0};
    mutable std::atomic<std::uint64_t> over_limit{0};
};

}  // namespace earful::hearing::detail
