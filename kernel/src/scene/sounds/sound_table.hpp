// The slots that sounds' handles name. Each points to an immutable definition.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string_view>

#include "scene/sounds/compiled_sound.hpp"
#include "scene/sounds/play_history.hpp"
#include "scene/sounds/retire_list.hpp"

namespace earful::detail {

/// Sound 0 has no handle: its rows are those of the blends and swarms that are playing.
inline constexpr std::uint32_t kGroupSound = 0;

class SoundTable {
public:
    SoundTable(std::pmr::memory_resource* memory, RetireList& retired);

    // ---- Set-up

    /// The slots that there will be after one more `add`. Throws past the limit.
    [[nodiscard]] std::uint32_t slots_after_add() const;
    /// Returns its index, or throws with nothing changed.
    std::uint32_t add(std::shared_ptr<const CompiledSound> sound);
    /// Likewise. The old definition is kept until the mixer has finished with it.
    void replace(std::uint32_t index, std::shared_ptr<const CompiledSound> sound);
    /// For a sound whose bus is being removed.
    void set_bus(std::uint32_t index, std::uint32_t bus) noexcept { ranks_[index].bus = std::uint16_t(bus); }
    void reserve(std::size_t count);
    /// Its handle goes stale at once. Its definition and its slot are kept until the mixer has finished with them.
    void remove(std::uint32_t index);
    /// Returns how many removed sounds still wait.
    std::size_t release_retired();

    // ---- Each frame

    /// Brings the lists below up to date with removed and replaced sounds, all in one pass.
    void refresh_lists() noexcept;
    [[nodiscard]] PlayHistory& history(std::uint32_t index) noexcept { return slots_[index].history; }

    // ---- Questions

    /// kNone for a stale handle.
    [[nodiscard]] std::uint32_t find(Sound sound) const noexcept {
        const auto index = std::uint32_t(sound.id);
        const bool alive = index < slots_.size() && slots_[index].live && slots_[index].generation == sound.id >> 32;
        return alive ? index : kNone;
    }
    [[nodiscard]] std::uint32_t find(std::string_view name) const noexcept;
    [[nodiscard]] Sound handle(std::uint32_t index) const noexcept {
        return {std::uint64_t{slots_[index].generation} << 32 | index};
    }
    const CompiledSound& operator[](std::uint32_t index) const noexcept {
        assert(slots_[index].compiled != nullptr);
        return *slots_[index].compiled;
    }
    [[nodiscard]] const PlayHistory& history(std::uint32_t index) const noexcept { return slots_[index].history; }
    [[nodiscard]] std::uint32_t slots() const noexcept { return std::uint32_t(slots_.size()); }

    /// Copies of what is read for every page, side by side, by index.
    [[nodiscard]] const Falloff* falloffs() const noexcept { return falloffs_.data(); }
    [[nodiscard]] const SoundRank* ranks() const noexcept { return ranks_.data(); }

    /// Indexes, so that a feature costs nothing for the sounds that do not use it.
    [[nodiscard]] std::span<const std::uint32_t> limited() const noexcept { return limited_; }
    [[nodiscard]] std::span<const std::uint32_t> ending_when_virtual() const noexcept { return ending_when_virtual_; }
    [[nodiscard]] std::span<const std::uint32_t> expiring() const noexcept { return expiring_; }

    void validate(Validation& check) const noexcept;

private:
    struct Slot {
        std::shared_ptr<const CompiledSound> compiled;
        std::uint32_t generation = 0;
        bool live = false;
        PlayHistory history;
    };

    void take_name(std::string_view name, std::uint32_t index);
    void drop_name(std::string_view name) noexcept;
    void install(std::uint32_t index, std::shared_ptr<const CompiledSound> sound) noexcept;
    void list(std::uint32_t index) noexcept;

    RetireList& retired_;
    std::pmr::vector<Slot> slots_;
    Column<Falloff> falloffs_;
    Column<SoundRank> ranks_;
    std::pmr::vector<std::uint32_t> limited_;
    std::pmr::vector<std::uint32_t> ending_when_virtual_;
    std::pmr::vector<std::uint32_t> expiring_;
    std::pmr::vector<std::uint32_t> free_;
    std::pmr::map<std::pmr::string, std::uint32_t, std::less<>> names_;
    bool lists_stale_ = false;
};

}  // namespace earful::detail
