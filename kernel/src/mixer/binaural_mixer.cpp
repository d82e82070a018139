#include "mixer/binaural_mixer.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <utility>

#include "head/measurements.hpp"

namespace earful::detail {
namespace {

// A filter that moves further than this in a span, 2 turns a second at 48 kHz, is cross-faded and not stepped, at twice
// the cost. The steps would put sidebands within 47 dB of an 8 kHz tone.
constexpr float kMostRadiansPerSpan = 0.0084f;
// A delay that moves faster, 4 turns a second, is cross-faded too: the glide would be a chirp.
constexpr float kMostDelayPerFrame = 1.0f / 64;
constexpr float kFaintestEarGain = 1e-20f;  // a direction is divided by it

/// A sinc under a window that is close to Kaiser's for a beta of 3. Six taps of it are flat to a third of the rate.
double delay_kernel(double x) {
    const double angle = std::numbers::pi * x;
    return (x == 0 ? 1 : std::sin(angle) / angle) * (0.6 + 0.4 * std::cos(angle / 3.3));
}

/// Scaled to pass the bass exactly, or a moving delay would flutter it.
std::array<double, kDelayTaps> delay_taps(double fraction) {
    std::array<double, kDelayTaps> taps{};
    double sum = 0;
    for (std::size_t tap = 0; tap < kDelayTaps; ++tap) {
        taps[tap] = delay_kernel(double(tap) - kDelayLatency - fraction);
        sum += taps[tap];
    }
    for (double& tap : taps) tap /= sum;
    return taps;
}

DelayPhase delay_phase(double fraction) {
    constexpr double kNudge = 1e-4;
    const auto values = delay_taps(fraction);
    const auto later = delay_taps(fraction + kNudge);
    DelayPhase phase{};
    for (std::size_t tap = 0; tap < kDelayTaps; ++tap) {
        phase.values[tap] = float(values[tap]);
        phase.slopes[tap] = float((later[tap] - values[tap]) / kNudge);
    }
    return phase;
}

Vector direction_in(const std::array<const float*, kEarColumns>& columns, std::uint32_t track) {
    const float scale = 1 / columns[0][track];
    return {columns[1][track] * scale, columns[2][track] * scale, columns[3][track] * scale};
}

}  // namespace

BinauralMixer::BinauralMixer(std::pmr::memory_resource* memory, const Hrtf& hrtf, const Pace& pace,
                             const Kernels& kernels)
    : kernels_(kernels),
      head_(memory, hrtf, pace.sample_rate),
      frames_(pace.block_frames),
      tail_frames_(std::uint32_t(
          round_up(kDelaySpan + head_.taps + std::size_t(head_.longest_delay) + kDelayLatency + 1, kLanes))),
      most_squared_move_(std::pow(kMostRadiansPerSpan * float(frames_) / kEarFilterSpan, 2.0f)),
      faded_(memory, frames_),
      sums_(memory, 2, frames_ + tail_frames_) {
    assert(tail_frames_ <= EarTails::kFrames && head_.taps <= kMostEarTaps);
    for (std::size_t phase = 0; phase < phases_.size(); ++phase)
        phases_[phase] = delay_phase(double(phase) / double(phases_.size()));
    args_.phases = phases_.data();
    args_.rows = &rows_;
    args_.frames = frames_;
    args_.taps = head_.taps;
}

void BinauralMixer::add(const Aims& aims, std::span<const MixInput> inputs) noexcept {
    for (const MixInput& input : inputs) {
        const std::uint32_t track = input.track;
        const bool was_heard = aims.before[0][track] > kFaintestEarGain;
        const bool is_heard = aims.after[0][track] > kFaintestEarGain;
        if (!was_heard && !is_heard) continue;
        // A silent end has no direction of its own.
        const Vector from = direction_in(was_heard ? aims.before : aims.after, track);
        const Vector to = direction_in(is_heard ? aims.after : aims.before, track);
        args_.samples = input.samples;
        add_moving({aims.before[0][track] * input.level_before, head_.at(from)},
                   {aims.after[0][track] * input.level_after, head_.at(to)}, squared_chord(from, to));
        sounding_ = true;
    }
}

void BinauralMixer::add_moving(const End& before, const End& after, float squared_move) noexcept {
    const float* const from = before.point.delays;
    const float* const to = after.point.delays;
    if (std::max(std::abs(to[0] - from[0]), std::abs(to[1] - from[1])) > kMostDelayPerFrame * float(frames_)) {
        add_jumping(before, after);
        return;
    }
    for (std::size_t ear = 0; ear < 2; ++ear) args_.ears[ear] = path(ear, from[ear], to[ear]);
    if (squared_move <= most_squared_move_) [[likely]] {
        run(before.gain, after.gain, before.point.filter, after.point.filter);
    } else {
        run(before.gain, 0, before.point.filter, before.point.filter);
        run(0, after.gain, after.point.filter, after.point.filter);
    }
}

/// Cross-fades from one still place to the other, an ear at a time. Each fade is delayed with its signal, so they are
/// shortened and set apart by the change of the delay: they then coincide as they come out, and add up to 1.
void BinauralMixer::add_jumping(const End& before, const End& after) noexcept {
    const float* const samples = args_.samples;
    const auto frames = float(frames_);
    float* const faded = faded_.data();
    args_.samples = faded;
    for (std::size_t ear = 0; ear < 2; ++ear) {
        const float change = std::clamp(after.point.delays[ear] - before.point.delays[ear], -frames / 2, frames / 2);
        const float step = 1 / (frames - std::abs(change));
        args_.ears[1 - ear].out = nullptr;
        for (const End* const end : {&before, &after}) {
            // Its level is t^2 (3 - 2t), since the corners of so short a straight fade would tick.
            const bool rising = end == &after;
            const float lead = std::max(rising ? -change : change, 0.0f);
            const RampArgs t{rising ? 0.0f : 1.0f, rising ? 1.0f : -1.0f, -lead * step, step, 0, 0};
            kernels_.ramp(t, samples, faded, frames_);
            kernels_.ramp(t, faded, faded, frames_);
            kernels_.ramp({3 - 2 * t.from, -2 * t.span, t.progress, step, 0, 0}, faded, faded, frames_);
            args_.ears[ear] = path(ear, end->point.delays[ear], end->point.delays[ear]);
            run(before.gain, after.gain, end->point.filter, end->point.filter);
        }
    }
}

/// A delay runs straight over the frames that go in, so that two blocks agree on it where they meet. The kernel wants
/// it over the frames that come out.
EarPath BinauralMixer::path(std::size_t ear, float delay_before, float delay_after) noexcept {
    const auto whole = std::uint32_t(std::min(delay_before, delay_after));
    const float first = delay_before - float(whole);
    const float last = delay_after - float(whole);
    if (first == 0 && last == 0) return {sums_[ear] + whole + kDelayLatency, false, 0, 0, 0, 0};
    const auto fixed = [](float frames) { return std::int32_t(frames * (1 << kDelayFractionBits)); };
    const float step = (last - first) / (float(frames_) + last - first);
    const float start = first - step * (first + kDelayLatency);
    return {sums_[ear] + whole, true, fixed(start), fixed(step), fixed(first), fixed(last)};
}

void BinauralMixer::run(float gain_before, float gain_after, const HeadFilter& before,
                        const HeadFilter& after) noexcept {
    args_.gain_before = gain_before;
    args_.gain_after = gain_after;
    args_.before = &before;
    args_.after = &after;
    kernels_.binaural(args_);
}

void BinauralMixer::finish(EarTails& tails, float* left, float* right) noexcept {
    if (!std::exchange(sounding_, false)) return;
    const std::size_t frames = frames_;
    const std::size_t tail_frames = tail_frames_;
    for (std::size_t ear = 0; ear < 2; ++ear) {
        float* const sum = sums_[ear];
        float* const tail = tails.ears[ear].data();
        float* const out = ear == 0 ? left : right;
        for (std::size_t i = 0; i < frames; ++i) out[i] += sum[i];
        for (std::size_t i = 0; i < tail_frames; ++i) tail[i] += sum[frames + i];
        std::fill_n(sum, frames + tail_frames, 0.0f);
    }
    tails.frames = tail_frames_;
}

void BinauralMixer::ring_on(EarTails& tails, float* left, float* right) const noexcept {
    const std::uint32_t due = std::min(tails.frames, frames_);
    for (std::size_t ear = 0; ear < 2; ++ear) {
        float* const tail = tails.ears[ear].data();
        float* const out = ear == 0 ? left : right;
        for (std::size_t i = 0; i < due; ++i) out[i] += tail[i];
        std::fill_n(std::copy(tail + due, tail + tails.frames, tail), due, 0.0f);
    }
    tails.frames -= due;
}

}  // namespace earful::detail
