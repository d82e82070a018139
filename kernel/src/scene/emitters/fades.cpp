// An emitter's two fades: that of its gain, and that of its stop.
#include <algorithm>
#include <cmath>

#include "scene/emitters/timelines.hpp"

namespace earful::detail {
namespace {

constexpr double kShortestFadeSeconds = 0.005;  // that does not click

}  // namespace

void Timelines::put_fade(Row row, const Fade& fade) noexcept {
    pool_.gain.at(row) = fade.to;
    pool_.fade_length.at(row) = fade.length;
    pool_.fade_from.at(row) = fade.length != 0 ? fade.from : 0;
    if (fade.length == 0) return;
    pool_.fade_start.at(row) = fade.start;
    pool_.timeline.at(row).fade_shape = fade.shape;
    pool_.note_change(row);
    pool_.mark_due(row);
}

void Timelines::put_stop(Row row, const Fade& fade) noexcept {
    pool_.stop_start.at(row) = fade.start;
    pool_.stop_length.at(row) = fade.length;
    pool_.stop_from.at(row) = std::uint16_t(std::lround(fade.from * kFullLevel));
    pool_.timeline.at(row).stop_shape = fade.shape;
    pool_.timeline.at(row).stop_cancelled = fade.to != 0;
    pool_.mark_due(row);
}

bool Timelines::fade_to(Row row, float gain, std::uint32_t frames, const FadeDef& def) noexcept {
    Fade fade{.length = frames, .to = gain, .shape = def.shape};
    if (def.at_frame && frames == 0) fade.length = std::uint32_t(context_.format.pace.frames(kShortestFadeSeconds));
    if (fade.length != 0) {
        catch_up(row);
        const Fade current = level(row);
        const bool ahead = def.at_frame.value_or(0) > clock_.now();
        const bool replaces = def.at_frame && current.start < kLastFrame && current.start >= *def.at_frame;
        fade.from = current.at(clock_.now());
        fade.start = ahead || (def.at_frame && !paused(row)) ? *def.at_frame : clock_.next_adoption();
        if (paused(row)) fade.start = ahead ? kLastFrame + (fade.start - clock_.now()) : kNever;
        if (ahead && !replaces && !current.over(clock_.now())) {
            pool_.mark_due(row);
            return overrides_.set(row, &EmitterOverrides::next_fade, std::optional(fade));
        }
    }
    if (pool_.has(row, kOverridden)) overrides_.set(row, &EmitterOverrides::next_fade, {});
    put_fade(row, fade);
    return true;
}

/// A plan holds one fade for a track, so the next takes over when that one is done, or else as late as it can.
std::uint64_t Timelines::review_next_fade(Row row, std::uint64_t lead) noexcept {
    if (!pool_.has(row, kOverridden) || pool_.has(row, kLayer)) return kNever;
    std::optional<Fade> next = overrides_.of(row).next_fade;
    if (!next) return kNever;
    if (!level(row).over(clock_.now()) && next->start > clock_.now() + lead) return next->start - lead;
    next->from = level(row).at(next->start);
    overrides_.set(row, &EmitterOverrides::next_fade, {});
    put_fade(row, *next);
    return kNever;
}

void Timelines::move_next_fade(Row row, void (*move)(Moment&, std::uint64_t)) noexcept {
    std::optional<Fade> next = overrides_.of(row).next_fade;
    if (!next || pool_.has(row, kLayer)) return;
    move(next->start, clock_.now());
    overrides_.set(row, &EmitterOverrides::next_fade, next);
}

void Timelines::fade_out(Row row, std::uint32_t frames, const FadeDef& def) noexcept {
    catch_up(row);
    const std::uint64_t now = clock_.now();
    const auto begin = [&](const Fade& fade) { return fade.start >= kPending ? now : fade.start; };
    const Fade old = stop_fade(row);
    Fade next{def.at_frame.value_or(clock_.next_adoption()), frames, old.from, 0, def.shape};
    if (old.to != 0) {
        next.from = Fade{begin(old), old.length, old.from, old.to}.at(std::max(begin(next), now));
    } else if (old.start < now || (old.start == now && old.from < 1)) {
        // A fade-out under way is only ever hurried, from the level that it has reached.
        const std::uint64_t last =
            std::max(begin(next) + frames, now + context_.format.pace.frames(kShortestFadeSeconds));
        if (last >= old.start + old.length) return;
        next = {now, std::uint32_t(last - now), old.at(now), 0, def.shape};
    }
    put_stop(row, next);
}

void Timelines::cancel_stop(Row row, std::uint32_t frames) noexcept {
    catch_up(row);
    const float reached = stop_fade(row).at(clock_.now());
    // With no fade of its own, the mixer glides back.
    put_stop(row,
             frames != 0 && reached < 1 ? Fade{clock_.next_adoption(), frames, reached, 1} : Fade{kNever, 0, 1, 0});
}

}  // namespace earful::detail
