#include "scene/routing/emitter_sends.hpp"

namespace earful::detail {

/// An emitter that is fading out has a stale handle, and must keep its sends.
bool EmitterSends::in_use(const Record& record) const noexcept {
    if (!record.emitter) return false;
    const Row row = pool_.row_of(std::uint32_t(record.emitter.id));
    return pool_.holds(row) && pool_.handle(row) == record.emitter;
}

bool EmitterSends::set(Row row, const SendList& list) noexcept {
    const Emitter emitter = pool_.handle(row);
    std::uint16_t& index = record_of_slot_[pool_.slot[row]];
    if (records_[index].emitter == emitter) {
        records_[index] = {list.count > 0 ? emitter : Emitter{}, list};
        return true;
    }
    if (list.count == 0) return true;
    for (std::uint32_t tried = 0; tried < capacity(); ++tried) {
        last_taken_ = last_taken_ % capacity() + 1;
        if (in_use(records_[last_taken_])) continue;
        index = std::uint16_t(last_taken_);
        records_[index] = {emitter, list};
        any_ = true;
        return true;
    }
    return false;
}

}  // namespace earful::detail
