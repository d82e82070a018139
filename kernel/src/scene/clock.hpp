// The scene's view of audio time: the mixer's newest report, and the number of the plan that is being drafted.
#pragma once

#include "handover/plan.hpp"

namespace earful::detail {

class Clock {
public:
    explicit Clock(TripleBuffer<Report>& reports) noexcept : reports_(reports), report_(&reports.latest()) {}

    /// While one lives, time stands still: an update, or an edit of several layers, must see one time throughout.
    class Freeze {
    public:
        explicit Freeze(Clock& clock) noexcept : clock_(clock) {
            clock.poll();
            ++clock.freezes_;
        }
        ~Freeze() { --clock_.freezes_; }
        Freeze(const Freeze&) = delete;
        Freeze& operator=(const Freeze&) = delete;

    private:
        Clock& clock_;
    };

    /// For a backend, whose driver writes the report in the mixer's stead.
    void follow(const Report& report) noexcept {
        report_ = &report;
        ++freezes_;
    }
    /// Takes the mixer's newest report.
    void poll() noexcept {
        if (freezes_ == 0 && reports_.refresh()) report_ = &reports_.latest();
    }
    void begin_next_plan() noexcept { ++plan_; }

    [[nodiscard]] const Report& report() const noexcept { return *report_; }
    [[nodiscard]] std::uint64_t now() const noexcept { return report_->clock; }
    /// The number of the next plan to be published, from 1.
    [[nodiscard]] std::uint64_t plan() const noexcept { return plan_; }
    /// When what is decided now takes effect.
    [[nodiscard]] Moment next_adoption(std::uint32_t delay = 0) const noexcept { return after_adoption(plan_, delay); }
    /// A Moment or a Fade, with its frame filled in if the mixer has reported it.
    template <class Timed>
    [[nodiscard]] Timed resolve(const Timed& timed) const noexcept {
        return report_->adoptions.resolve(timed);
    }

private:
    TripleBuffer<Report>& reports_;
    const Report* report_;
    std::uint64_t plan_ = 1;
    std::uint32_t freezes_ = 0;
};

}  // namespace earful::detail
