// The sends that the game has set on single emitters. Few have any, so they are kept apart from the pool.
#pragma once

#include <array>
#include <span>

#include "earful/bus.hpp"
#include "scene/emitters/emitter_pool.hpp"

namespace earful::detail {

struct SendList {
    std::array<Send, limits::kVoiceSends> sends{};
    std::uint32_t count = 0;

    [[nodiscard]] const Send* begin() const noexcept { return sends.data(); }
    [[nodiscard]] const Send* end() const noexcept { return sends.data() + count; }
    /// Null if it has none to that bus.
    [[nodiscard]] const Send* to(Bus bus) const noexcept {
        const Send* const found = std::ranges::find(begin(), end(), bus, &Send::bus);
        return found != end() ? found : nullptr;
    }
};

/// Nothing is done when an emitter ends: its list is found to be stale when room is next needed.
class EmitterSends {
public:
    EmitterSends(const EngineConfig& config, const EmitterPool& pool)
        : pool_(pool), max_emitters_(config.max_emitters), record_of_slot_(config.memory), records_(config.memory) {}

    /// Set-up, before the first bus has a buffer.
    void reserve() {
        records_.grow(capacity() + 1);
        record_of_slot_.grow(max_emitters_);
    }

    /// For the row that the game's handle names. Empty if it has none.
    [[nodiscard]] const SendList& of(Row row) const noexcept {
        if (!any_) return none_;
        const Record& record = records_[record_of_slot_[pool_.slot[row]]];
        return record.emitter == pool_.handle(row) ? record.list : none_;
    }
    /// False if too many emitters have sends.
    bool set(Row row, const SendList& list) noexcept;

private:
    struct Record {
        Emitter emitter;
        SendList list;
    };

    [[nodiscard]] std::uint32_t capacity() const noexcept { return std::min(max_emitters_, limits::kSendingEmitters); }
    [[nodiscard]] bool in_use(const Record& record) const noexcept;

    const EmitterPool& pool_;
    const std::uint32_t max_emitters_;
    Column<std::uint16_t> record_of_slot_;
    Column<Record> records_;  // the first is never used
    std::uint32_t last_taken_ = 0;
    SendList none_;
    bool any_ = false;
};

}  // namespace earful::detail
