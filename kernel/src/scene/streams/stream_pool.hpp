// The streams that emitters of streamed files borrow. A scene has none until it has such a sound.
#pragma once

#include <memory>
#include <vector>

#include "scene/clock.hpp"

namespace earful::detail {

class StreamPool {
public:
    StreamPool(std::pmr::memory_resource* memory, const Clock& clock);

    /// Set-up. Makes as many as it lacks.
    void reserve(std::size_t streams, const StreamSource& source);

    /// Null if there is none to be had.
    [[nodiscard]] Ring* borrow() noexcept;
    [[nodiscard]] bool has_one() const noexcept { return !free_.empty(); }
    /// It is free again once the mixer has finished with the plans that name it.
    void give_back(Ring& ring, bool was_planned) noexcept;
    void reclaim() noexcept;

private:
    struct Returned {
        Ring* ring;
        std::uint64_t plan;  // the first without it
    };

    const Clock& clock_;
    std::pmr::vector<std::shared_ptr<Stream>> streams_;
    std::pmr::vector<Ring*> free_;
    std::pmr::vector<Returned> returned_;
};

}  // namespace earful::detail
