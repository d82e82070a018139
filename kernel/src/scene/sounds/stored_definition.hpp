// A SoundDef as the game gave it, kept in the engine's memory and not on the ordinary heap.
#pragma once

#include <string_view>
#include <vector>

#include "earful/sound.hpp"

namespace earful::detail {

class StoredDefinition {
public:
    explicit StoredDefinition(std::pmr::memory_resource* memory) : points_(memory) {}

    void store(SoundDef def);
    /// The name and the clips are those that the compiled sound keeps. So are the sends, which it leaves out.
    [[nodiscard]] SoundDef restore(std::string_view name, std::span<const Clip> clips) const;

private:
    SoundDef plain_;  // with nothing in it that allocates
    bool clip_list_ = false;
    std::pmr::vector<std::pmr::vector<Curve::Point>> points_;  // the rolloff's, then the other curves'; empty for none
};

}  // namespace earful::detail
