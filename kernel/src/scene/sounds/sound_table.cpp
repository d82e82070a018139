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
      expiring_(memory),
      free_(memory),
      names_(memory) {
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
    for (auto* indexes : {&limited_, &ending_when_virtual_, &expiring_, &free_}) indexes->reserve(count);
    slots_.reserve(count);
}

std::uint32_t SoundTable::add(std::shared_ptr<const CompiledSound> sound) {
    if (const std::size_t count = slots_after_add(); count > slots_.size()) {
        if (count > slots_.capacity()) reserve(2 * count);
        slots_.emplace_back();
        free_.push_back(std::uint32_t(count - 1));
    }
    const std::uint32_t index = free_.back();
    take_name(sound->name, index);
    free_.pop_back();
    slots_[index] = {nullptr, slots_[index].generation + 1, true, {}};
    install(index, std::move(sound));
    list(index);
    return index;
}

void SoundTable::replace(std::uint32_t index, std::shared_ptr<const CompiledSound> sound) {
    retired_.make_room();
    if (const std::string_view old = (*this)[index].name; old != sound->name) {
        take_name(sound->name, index);
        drop_name(old);
    }
    retired_.retire(slots_[index].compiled);
    install(index, std::move(sound));
    lists_stale_ = true;
}

void SoundTable::install(std::uint32_t index, std::shared_ptr<const CompiledSound> sound) noexcept {
    falloffs_[index] = sound->falloff;
    ranks_[index] = sound->rank;
    slots_[index].compiled = std::move(sound);
}

void SoundTable::list(std::uint32_t index) noexcept {
    const CompiledSound& sound = (*this)[index];
    if (sound.rank.limit != kNone) limited_.push_back(index);
    if (sound.ends_when_virtual) ending_when_virtual_.push_back(index);
    if (sound.expires()) expiring_.push_back(index);
}

void SoundTable::take_name(std::string_view name, std::uint32_t index) {
    if (!name.empty() && !names_.emplace(name, index).second)
        reject("name", "there is already a sound called '" + std::string(name) + "'");
}

void SoundTable::drop_name(std::string_view name) noexcept {
    if (!name.empty()) names_.erase(names_.find(name));
}

std::uint32_t SoundTable::find(std::string_view name) const noexcept {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : kNone;
}

void SoundTable::remove(std::uint32_t index) {
    retired_.make_room();
    retired_.retire(slots_[index].compiled, index);
    drop_name((*this)[index].name);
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

void SoundTable::refresh_lists() noexcept {
    if (!std::exchange(lists_stale_, false)) return;
    for (auto* indexes : {&limited_, &ending_when_virtual_, &expiring_}) indexes->clear();
    for (std::uint32_t index = 0; index < slots(); ++index) {
        if (slots_[index].live) list(index);
    }
}

void SoundTable::validate(Validation& check) const noexcept {
    for (const std::uint32_t index : free_)
        check.expect(!slots_[index].live && slots_[index].compiled == nullptr, "a free slot holds no sound");
    for (const std::uint32_t index : limited_)
        check.expect(lists_stale_ || (slots_[index].live && ranks_[index].limit != kNone),
                     "a limited sound has a limit");
}

}  // namespace earful::detail
