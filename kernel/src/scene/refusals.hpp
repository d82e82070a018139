// The per-frame calls that were turned down, and the guard against calls from inside an update.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "earful/report.hpp"

namespace earful::detail {

class Refusals {
public:
    /// Counts it, and returns false. The message must live for ever.
    bool refuse(Refusal::Kind kind, const char* message) noexcept {
        ++count_;
        ++by_kind_[std::size_t(kind)];
        last_ = {kind, message};
        return false;
    }
    bool bad_value(const char* message) noexcept { return refuse(Refusal::Kind::bad_value, message); }

    void set_updating(bool updating) noexcept { updating_ = updating; }
    /// False, and refused, inside a provider or a backend.
    bool idle() noexcept { return !updating_ || refuse(Refusal::Kind::reentry, kReentry); }
    /// The same for a set-up call, which throws.
    void require_idle() const {
        if (updating_) throw std::logic_error(kReentry);
    }

    [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
    [[nodiscard]] const decltype(Stats::refused_by_kind)& by_kind() const noexcept { return by_kind_; }
    [[nodiscard]] Refusal last() const noexcept { return last_; }

private:
    static constexpr const char* kReentry = "the scene cannot be changed from inside its own update";

    std::uint64_t count_ = 0;
    decltype(Stats::refused_by_kind) by_kind_{};
    Refusal last_;
    bool updating_ = false;
};

}  // namespace earful::detail
