#include "scene/sounds/sound_table.hpp"

#include "base/checks.hpp"

namespace earful::detail {

SoundTable::SoundTable(std::pmr::memory_resource* memory, RetireList& retired)
    : retired_(retired),
      slots_(memory),
      falloffs_(memory, 1),
      ranks_(memory, 1),
      limited_(memory),
      ending_when_virtual_(memory),
      free_(memory) {
    slots_.emplace_back().compiled = new_compiled_sound(memory);
}

std::uint32_t SoundTable::slots_after_add() const {
    if (!free_.empty()) return slots();
    if (slots() > limits::kSounds) reject("sound", "a scene holds at most 65535");
    return slots() + 1;
}

void SoundTable::reserve(std::size_t count) {
    falloffs_.grow(count);
    ranks_.grow(count);
    for (auto* list : {&limited_, &ending_when_virtual_, &free_}) list->reserve(count);
    slots_.reserve(count);
}

std::uint32_t SoundTable::add(std::shared_ptr<const CompiledSound> sound) {
    if (const std::size_t count = slots_after_add(); count > slots_.size()) {
        if (count > slots_.capacity()) reserve(2 * count);
        slots_.emplace_back();
        free_.push_back(std::uint32_t(count - 1));
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    falloffs_[index] = sound->falloff;
    ranks_[index] = sound->rank;
    if (sound->rank.limit != kNone) limited_.push_back(index);
    if (sound->ends_when_virtual) ending_when_virtual_.push_back(index);
    slots_[index] = {std::move(sound), slots_[index].generation + 1, true, {}};
    return index;
}

void SoundTable::remove(std::uint32_t index) {
    retired_.make_room();
    retired_.retire(slots_[index].compiled, index);
    slots_[index].live = false;
    lists_stale_ = true;
}

std::size_t SoundTable::release_retired() {
    retired_.release([&](std::uint32_t index) {
        slots_[index].compiled = nullptr;
        free_.push_back(index);
    });
    return retired_.removed_sounds();
}

void SoundTable::prune_lists() noexcept {
    if (!std::exchange(lists_stale_, false)) return;
    for (auto* list : {&limited_, &ending_when_virtual_})
        std::erase_if(*list, [&](std::uint32_t index) { return !slots_[index].live; });
}

void SoundTable::validate(Validation& check) const noexcept {
    for (const std::uint32_t index : free_)
        check.expect(!slots_[index].live && slots_[index].compiled == nullptr, "a free slot holds no sound");
    for (const std::uint32_t index : limited_)
        check.expect(lists_stale_ || (slots_[index].live && ranks_[index].limit != kNone),
                     "a limited sound has a limit");
}

}  // namespace earful::detail
