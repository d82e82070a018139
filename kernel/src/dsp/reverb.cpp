// A feedback delay network of 16 lines behind all-pass diffusers, and early reflections tapped from its pre-delay.
#include <algorithm>
#include <cmath>
#include <string>

#include "assets/speaker_map.hpp"
#include "base/checks.hpp"
#include "dsp/delay_line.hpp"
#include "dsp/reverb_design.hpp"
#include "earful/effects.hpp"

namespace earful {
namespace detail {
namespace {

constexpr float kLargestRoom = 4;
constexpr float kLongestPreDelay = 0.25f;
// A fade between two sets of lines costs the tail about 0.6 dB, so a size that keeps changing is followed in steps.
constexpr double kBetweenRoomChanges = 0.12;  // seconds
constexpr float kDeadTail = 2e-7f;            // -134 dB

/// Which row of the matrix's upper half each speaker hears. The first two differ by the pattern that best cancels a
/// steady trend along the lines.
constexpr std::array<std::uint32_t, kReverbSpeakers> kSpeakerRows{1, 6, 2, 5, 3, 4, 7};
/// They keep the bass of a speaker's reflections from adding up, and from matching another's.
constexpr float kReflectionSigns[kReverbSpeakers][kReflections]{
    {1, -1, 1, -1, -1, 1}, {1, 1, -1, -1, 1, -1}, {1, -1, -1, 1, 1, -1}, {-1, -1, 1, 1, -1, 1},
    {-1, 1, 1, -1, 1, -1}, {1, 1, -1, 1, -1, -1}, {-1, 1, -1, -1, 1, 1}};

/// Turns each pair of lines into each other by a slowly swinging angle, so that the tail does not ring. Unlike a
/// swinging delay it loses no treble.
class LineTurns {
public:
    void advance(float seconds, ScatterArgs& args) noexcept {
        const std::array cosines = cosines_;
        const std::array sines = sines_;
        for (int pair = 0; pair < kPairs; ++pair) {
            const float hz = 0.62f + 0.166f * float(pair);
            const float ahead = phases_[pair] + 2 * hz * seconds;
            const float phase = phases_[pair] = ahead - 2 * float(int(ahead));
            const float tangent = 3.2f * phase * (1 - std::abs(phase));  // of half the angle
            const float scale = 1 / (1 + tangent * tangent);
            cosines_[pair] = (1 - tangent * tangent) * scale;
            sines_[pair] = 2 * tangent * scale;
        }
        for (int pair = 0; pair < kPairs; ++pair) {
            args.cosine[pair] = {cosines[pair], cosines_[pair]};
            args.sine[pair] = {sines[pair], sines_[pair]};
        }
    }

private:
    static constexpr int kPairs = kReverbLines / 2;

    std::array<float, kPairs> phases_{};  // -1 to 1
    std::array<float, kPairs> cosines_{1, 1, 1, 1, 1, 1, 1, 1}, sines_{};
};

class ReverbProcessor final : public Processor {
public:
    explicit ReverbProcessor(const EffectFormat& format)
        : kernels_(kernels_for(format.isa)),
          effects_(*kernels_.effects),
          tuning_(format.sample_rate),
          chunk_(std::min(format.block_frames, tuning_.longest_chunk)),
          channels_(format.channels()),
          speakers_(channels_ - (lfe_channel(channels_) < channels_ ? 1 : 0)),
          memory_(format.memory),
          fade_(format.sample_rate) {
        for (std::uint32_t speaker = 0; speaker < speakers_; ++speaker) heard_ |= 1u << kSpeakerRows[speaker];
        const ReverbTaps longest(format.sample_rate, kLargestRoom, kLongestPreDelay);
        std::size_t floats = 0;
        each_delay(longest, [&](DelayLine&, std::uint32_t delay) { floats += stride(delay); });
        memory_.grow(floats);
        float* next = memory_.data();
        each_delay(longest, [&](DelayLine& line, std::uint32_t delay) {
            line = DelayLine(next, delay);
            next += stride(delay);
        });
    }

    bool process(const EffectBlock& block) noexcept override {
        for (std::uint32_t first = 0; first < block.frames; first += chunk_) {
            const Chunk chunk{block, first, chunk_};
            take_input(chunk);
            const bool fed = audible(inputs_[0].head()) || audible(inputs_[1].head());
            if (empty_ && !fed) {
                const Ramp dry = chunk.ramp(Reverb::kDry);
                for (std::uint32_t c = 0; c < channels_; ++c) pass(chunk.row(c), dry);
                continue;
            }
            follow_parameters(chunk);
            circulate();
            write_output(chunk);
            each_delay(taps_, [&](DelayLine& line, std::uint32_t) { line.advance(chunk_); });

            quiet_frames_ = fed || audible(rows_[kSpeakerRows[0]]) ? 0 : quiet_frames_ + chunk_;
            if (quiet_frames_ > taps_.longest_input + 2 * taps_.longest_line) clear();
        }
        return !empty_;
    }

    void clear() noexcept override {
        each_delay(taps_, [](DelayLine& line, std::uint32_t) { line.clear(); });
        shelves_ = {};
        turns_ = {};
        quiet_frames_ = 0;
        empty_ = true;
    }

private:
    struct Chunk {
        const EffectBlock& block;
        std::uint32_t first, frames;

        [[nodiscard]] float* row(std::uint32_t channel) const noexcept { return block.channels[channel] + first; }
        [[nodiscard]] Ramp ramp(Reverb::Index index) const noexcept {
            return part_of({block.before[index], block.after[index]}, first, frames, block.frames);
        }
    };

    /// The odd cache line keeps the heads out of one another's cache sets.
    static std::size_t stride(std::uint32_t delay) noexcept { return DelayLine::footprint(delay) + 16; }

    template <class Visit>
    void each_delay(const ReverbTaps& taps, const Visit& visit) noexcept {
        for (std::uint32_t side = 0; side < kReverbSides; ++side) {
            visit(inputs_[side], taps.longest_input);
            for (std::uint32_t k = 0; k < kDiffusers; ++k) visit(diffusers_[side][k], tuning_.diffusers[side][k]);
        }
        for (std::uint32_t line = 0; line < kReverbLines; ++line) visit(lines_[line], taps.lines[line]);
    }

    [[nodiscard]] bool audible(const float* row) const noexcept {
        return std::abs(row[0]) > kDeadTail || !kernels_.floats_within(row, chunk_, kDeadTail);
    }

    void pass(float* row, Ramp gain) const noexcept {
        const WeighedRow weighed{row, gain};
        effects_.weigh(&weighed, 1, row, chunk_);
    }

    /// Each side takes its speakers and the centre, so that the same signal in all speakers keeps its energy.
    void take_input(const Chunk& chunk) noexcept {
        const std::uint32_t pairs = speakers_ / 2;
        const bool centre = speakers_ % 2 != 0;
        const float gain = std::sqrt(float(speakers_) / 2) / (float(pairs) + (centre ? 0.5f : 0));
        for (std::uint32_t side = 0; side < kReverbSides; ++side) {
            std::array<WeighedRow, kChannels / 2> rows{};
            std::uint32_t count = 0;
            for (; count < pairs; ++count) {
                rows[count] = {chunk.row(2 * count + side + (centre && count > 0 ? 2 : 0)), {gain, gain}};
            }
            if (centre) rows[count++] = {chunk.row(pairs > 0 ? 2 : 0), {gain / 2, gain / 2}};
            effects_.weigh(rows.data(), count, inputs_[side].head(), chunk_);
            inputs_[side].seal(chunk_);
        }
    }

    void follow_parameters(const Chunk& chunk) noexcept {
        const float size = chunk.block.after[Reverb::kSize];
        const float pre_delay = chunk.block.after[Reverb::kPreDelay];
        const float middle = chunk.ramp(Reverb::kDecay).after;
        const DecayTimes decay{middle * chunk.ramp(Reverb::kLowRatio).after, middle,
                               middle * chunk.ramp(Reverb::kHighRatio).after};
        if (empty_) {
            taps_ = ReverbTaps(tuning_.sample_rate, size, pre_delay);
            gains_ = ReverbGains(tuning_, taps_, decay_ = decay);
            fade_.finish();
            frames_to_change_ = 0;
            empty_ = false;
        }

        frames_to_change_ -= std::min(frames_to_change_, chunk_);
        if (frames_to_change_ == 0 && (size != taps_.size || pre_delay != taps_.pre_delay)) {
            old_taps_ = taps_;
            taps_ = ReverbTaps(tuning_.sample_rate, size, pre_delay);
            fade_.start();
            frames_to_change_ = std::uint32_t(kBetweenRoomChanges * tuning_.sample_rate);
        }
        fading_ = !fade_.over();
        moving_ = fading_ || decay != decay_;
        if (!moving_) return;
        old_gains_ = gains_;
        gains_ = ReverbGains(tuning_, taps_, decay_ = decay);
        if (!fading_) return;
        new_share_ = fade_.advance(chunk_);
        gains_ = between(ReverbGains(tuning_, old_taps_, decay), gains_, new_share_.after);
    }

    /// A tap, or while the room changes a fade between two, which is made in `spare`.
    const float* read(const DelayLine& line, std::uint32_t old_delay, std::uint32_t delay,
                      float* spare) const noexcept {
        if (!fading_) return line.tap(delay);
        const std::array<WeighedRow, 2> rows{
            {{line.tap(old_delay), complement(new_share_)}, {line.tap(delay), new_share_}}};
        effects_.weigh(rows.data(), 2, spare, chunk_);
        return spare;
    }

    void circulate() noexcept {
        const ReverbGains& before = moving_ ? old_gains_ : gains_;
        DiffuseArgs diffuse;
        ScatterArgs scatter;
        diffuse.moving = moving_;
        diffuse.gain = {before.tail, gains_.tail};
        for (std::uint32_t side = 0; side < kReverbSides; ++side) {
            diffuse.in[side] = read(inputs_[side], old_taps_.tail, taps_.tail, diffused_[side]);
            scatter.in[side] = diffuse.out[side] = diffused_[side];
            for (std::uint32_t k = 0; k < kDiffusers; ++k) {
                DelayLine& line = diffusers_[side][k];
                diffuse.stages[side][k] = {line.tap(tuning_.diffusers[side][k]),
                                           line.head(),
                                           line.mirror(),
                                           {before.damping[side][k], gains_.damping[side][k]}};
            }
        }
        effects_.diffuse(diffuse, chunk_);

        AbsorbArgs absorb;
        absorb.before = &before.shelves;
        absorb.after = &gains_.shelves;
        absorb.poles = tuning_.poles;
        absorb.low_shelf = moving_ || decay_.low != decay_.middle;
        absorb.states = &shelves_;
        for (std::uint32_t line = 0; line < kReverbLines; ++line) {
            absorb.lines[line] = read(lines_[line], old_taps_.lines[line], taps_.lines[line], faded_[line]);
            scatter.heads[line] = lines_[line].head();
        }
        effects_.absorb(absorb, absorbed_, chunk_);

        scatter.heard = heard_;
        turns_.advance(float(chunk_) / float(tuning_.sample_rate), scatter);
        effects_.scatter(scatter, absorbed_, rows_, chunk_);
        for (DelayLine& line : lines_) line.seal(chunk_);
    }

    void write_output(const Chunk& chunk) noexcept {
        const ReverbGains& before = moving_ ? old_gains_ : gains_;
        const float each = 1 / std::sqrt(float(speakers_));
        const Ramp dry = chunk.ramp(Reverb::kDry);
        const Ramp wet = chunk.ramp(Reverb::kWet) * Ramp{each, each};
        const Ramp early = wet * chunk.ramp(Reverb::kEarly);
        for (std::uint32_t channel = 0, speaker = 0; channel < channels_; ++channel) {
            if (channel == lfe_channel(channels_)) {
                pass(chunk.row(channel), dry);
                continue;
            }
            std::array<WeighedRow, 2 + 2 * kReflections> rows;
            std::uint32_t count = 0;
            if (dry.before != 0 || dry.after != 0) rows[count++] = {chunk.row(channel), dry};
            rows[count++] = {rows_[kSpeakerRows[speaker]], wet};
            const auto reflect = [&](const ReverbTaps& taps, Ramp gain) {
                for (std::uint32_t k = 0; k < kReflections; ++k) {
                    // A speaker's first reflection is of its own side.
                    const float sign = kReflectionSigns[speaker][k];
                    rows[count++] = {inputs_[(channel + k) % kReverbSides].tap(taps.reflections[speaker][k]),
                                     gain * Ramp{sign * before.reflections[k], sign * gains_.reflections[k]}};
                }
            };
            reflect(taps_, fading_ ? early * new_share_ : early);
            if (fading_) reflect(old_taps_, early * complement(new_share_));
            effects_.weigh(rows.data(), count, chunk.row(channel), chunk_);
            ++speaker;
        }
    }

    const Kernels& kernels_;
    const EffectKernels& effects_;
    const ReverbTuning tuning_;
    const std::uint32_t chunk_, channels_, speakers_;
    std::uint32_t heard_ = 0;

    Column<float> memory_;
    std::array<DelayLine, kReverbSides> inputs_;
    std::array<std::array<DelayLine, kDiffusers>, kReverbSides> diffusers_;
    std::array<DelayLine, kReverbLines> lines_;
    ShelfStates shelves_{};
    LineTurns turns_;
    alignas(64) ReverbFrames absorbed_{};
    alignas(64) ReverbRows rows_{};
    alignas(64) float faded_[kReverbLines][kReverbChunk]{};
    alignas(64) float diffused_[kReverbSides][kReverbChunk]{};

    ReverbTaps taps_, old_taps_;
    ReverbGains gains_, old_gains_;  // at the chunk's end and, while they move, at its start
    DecayTimes decay_;
    TapFade fade_;
    Ramp new_share_ = kUnity;
    std::uint32_t frames_to_change_ = 0, quiet_frames_ = 0;
    bool empty_ = true, fading_ = false, moving_ = false;
};

std::array<EffectParameter, 8> reverb_parameters(const ReverbDef& def) {
    using Scale = EffectParameter::Scale;
    return {{{"decay", 0.1f, 20, def.decay, Scale::logarithmic},
             {"low_ratio", 0.1f, 4, def.low_ratio, Scale::logarithmic},
             {"high_ratio", 0.1f, 2, def.high_ratio, Scale::logarithmic},
             {"pre_delay", 0, kLongestPreDelay, def.pre_delay},
             {"size", 0.25f, kLargestRoom, def.size, Scale::logarithmic},
             {"wet", 0, 10, def.wet},
             {"dry", 0, 10, def.dry},
             {"early", 0, 4, def.early}}};
}

constexpr std::array<std::string_view, 10> kPresetNames{"small_room", "bathroom",  "room",  "corridor", "large_room",
                                                        "hall",       "cathedral", "arena", "cave",     "outdoors"};
constexpr std::array<ReverbDef, kPresetNames.size()> kPresets{{
    {.decay = 0.35f, .low_ratio = 1.1f, .high_ratio = 0.7f, .pre_delay = 0.003f, .size = 0.3f},
    {.decay = 1.1f, .low_ratio = 0.8f, .high_ratio = 0.9f, .pre_delay = 0.002f, .size = 0.3f, .early = 1.5f},
    {.decay = 0.6f, .low_ratio = 1.1f, .high_ratio = 0.6f, .pre_delay = 0.006f, .size = 0.45f},
    {.decay = 1.3f, .low_ratio = 1, .high_ratio = 0.7f, .pre_delay = 0.005f, .size = 0.5f, .early = 1.6f},
    {.decay = 1.1f, .low_ratio = 1.1f, .high_ratio = 0.6f, .pre_delay = 0.012f, .size = 0.7f},
    {.decay = 2, .low_ratio = 1.2f, .high_ratio = 0.55f, .pre_delay = 0.022f, .size = 1},
    {.decay = 5.5f, .low_ratio = 1.2f, .high_ratio = 0.4f, .pre_delay = 0.04f, .size = 1.8f},
    {.decay = 4, .low_ratio = 1.3f, .high_ratio = 0.35f, .pre_delay = 0.06f, .size = 3, .early = 1.5f},
    {.decay = 4.5f, .low_ratio = 1.4f, .high_ratio = 0.6f, .pre_delay = 0.03f, .size = 2.2f, .early = 2},
    {.decay = 1.2f, .low_ratio = 0.8f, .high_ratio = 0.3f, .pre_delay = 0.08f, .size = 4, .wet = 0.25f, .early = 2},
}};

}  // namespace
}  // namespace detail

Reverb::Reverb(const ReverbDef& def) : BuiltInEffect("reverb", detail::reverb_parameters(def)) {}

void Reverb::prepare(const EffectFormat& format) { start<detail::ReverbProcessor>(format); }

std::span<const std::string_view> Reverb::presets() noexcept { return detail::kPresetNames; }

ReverbDef Reverb::preset(std::string_view name) {
    std::string problem = "there is none called \"" + std::string(name) + "\"; there are";
    for (std::size_t i = 0; i < detail::kPresets.size(); ++i) {
        if (detail::kPresetNames[i] == name) return detail::kPresets[i];
        problem.append(i == 0 ? " " : ", ").append(detail::kPresetNames[i]);
    }
    detail::reject("preset", problem);
}

}  // namespace earful
