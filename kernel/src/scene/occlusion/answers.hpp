// The owner of every emitter's occlusion: it takes the provider's answers and the game's own values, and smooths them.
#pragma once

#include "scene/groups/layers.hpp"

namespace earful::detail {

class OcclusionAnswers {
public:
    OcclusionAnswers(const Kernels& kernels, EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups,
                     const Listeners& listeners, const Timelines& timelines, Perception& perception, Swarms& swarms,
                     Layers& layers);

    // ---- The game's own values, for one row

    void start(Row row, float blocked) noexcept;
    void set_blocked(Row row, float blocked) noexcept;
    void set_path(Row row, const std::optional<SoundPath>& path) noexcept;
    /// Makes it clear if its occlusion comes from the provider, which will not be asked again.
    void drop_answer(Row row) noexcept;

    // ---- Asking. Each update's queries have a ticket, by which late answers are put in order.

    void begin_asking() noexcept;
    void end_asking() noexcept { asking_ = false; }
    [[nodiscard]] std::uint32_t ticket() const noexcept { return ticket_; }
    [[nodiscard]] std::uint16_t updates_since_asked(Row row) const noexcept { return age(pool_.asked_ticket[row]); }
    /// A newcomer's answer will be taken with no seek.
    void note_asked(Row row, bool newcomer) noexcept;
    void make_newcomer(Row row) noexcept { pool_.occlusion.at(row).asked = false; }

    /// False if the emitter has ended, or the query is from before a reset.
    bool take(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept;
    /// For a newcomer that has not been asked about: takes another emitter's answer for now.
    void borrow(Row row, Row donor, bool snap) noexcept;
    /// Measures again those whose level has jumped by an answer in this update, and says whether there were any.
    bool measure_jumps() noexcept;
    /// Makes the targets clear, of every emitter or only of those that the provider set, and ignores late answers.
    void forget(bool everything) noexcept;

    // ---- Smoothing

    /// Moves each `blocked` toward its target, measures again, and says whether any moved.
    bool smooth(double dt) noexcept;
    void set_seek_seconds(double seconds) noexcept { seek_seconds_ = seconds; }
    [[nodiscard]] double seek_seconds() const noexcept { return seek_seconds_; }
    /// False only if no page is occluded.
    [[nodiscard]] bool in_use() const noexcept { return in_use_; }

    void validate(Validation& check) const noexcept;

private:
    [[nodiscard]] std::uint16_t age(std::uint32_t ticket) const noexcept { return std::uint16_t(ticket_ - ticket); }
    [[nodiscard]] bool clearer(Row row, float blocked, float length) const noexcept;

    const Kernels& kernels_;
    EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Listeners& listeners_;
    const Timelines& timelines_;
    Perception& perception_;
    Swarms& swarms_;
    Layers& layers_;
    double seek_seconds_ = 0.25;
    std::uint32_t ticket_ = 0, stale_ticket_ = 0;  // the current one, and the last from before a reset
    bool in_use_ = false;
    bool asking_ = false;  // so an answer can still change this update
    bool jumped_ = false;
};

}  // namespace earful::detail
