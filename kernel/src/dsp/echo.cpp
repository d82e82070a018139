#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checks.hpp"
#include "dsp/delay_line.hpp"
#include "dsp/state_variable.hpp"
#include "earful/effects.hpp"
#include "simd/kernels.hpp"

namespace earful {
namespace detail {
namespace {

constexpr float kShortestEcho = 0.001f;  // eight frames, a vector, at the lowest rate
constexpr float kDeadEcho = 2e-7f;       // -134 dB

class EchoProcessor final : public Processor {
public:
    EchoProcessor(const EffectFormat& format, float max_delay)
        : kernels_(kernels_for(format.isa)),
          sample_rate_(format.sample_rate),
          channels_(format.channels()),
          memory_(format.memory, channels_, DelayLine::footprint(frames_in(max_delay))),
          fade_(format.sample_rate) {
        for (std::uint32_t c = 0; c < channels_; ++c) lines_[c] = DelayLine(memory_[c], frames_in(max_delay));
    }

    bool process(const EffectBlock& block) noexcept override {
        follow_parameters(block);
        const std::uint32_t chunk =
            std::bit_floor(std::min({block.frames, DelayLine::kLongestChunk, delay_, old_delay_}));
        float peak = 0;
        for (std::uint32_t first = 0; first < block.frames; first += chunk) {
            const auto ramp = [&](Echo::Index index) {
                return part_of({block.before[index], block.after[index]}, first, chunk, block.frames);
            };
            const Ramp share = fade_.advance(chunk);
            for (std::uint32_t c = 0; c < channels_; ++c) {
                DelayLine& line = lines_[c];
                float* const row = block.channels[c] + first;
                sum({line.tap(old_delay_), complement(share)}, {line.tap(delay_), share}, repeat_.data(), chunk);
                low_pass(filters_[c], first, chunk, block.frames);
                sum({row, kUnity}, {repeat_.data(), ramp(Echo::kFeedback)}, line.head(), chunk);
                kernels_.meter(line.head(), chunk, peak);
                line.seal(chunk);
                line.advance(chunk);
                sum({row, ramp(Echo::kDry)}, {repeat_.data(), ramp(Echo::kWet)}, row, chunk);
            }
        }

        bool filters_ring = false;
        for (std::uint32_t c = 0; c < channels_; ++c) filters_ring = filters_[c].settle() || filters_ring;
        if (peak > kDeadEcho) {
            empty_ = false;
            quiet_frames_ = 0;
        } else {
            quiet_frames_ += block.frames;
        }
        if (empty_ || (quiet_frames_ > std::max(delay_, old_delay_) && !filters_ring)) clear();
        return !empty_;
    }

    void clear() noexcept override {
        for (std::uint32_t c = 0; c < channels_; ++c) lines_[c].clear();
        filters_ = {};
        quiet_frames_ = 0;
        empty_ = true;
    }

private:
    [[nodiscard]] std::uint32_t frames_in(float seconds) const noexcept {
        return std::uint32_t(std::lround(double(seconds) * sample_rate_));
    }

    void sum(WeighedRow first, WeighedRow second, float* out, std::uint32_t frames) const noexcept {
        const std::array rows{first, second};
        kernels_.effects->weigh(rows.data(), 2, out, frames);
    }

    void follow_parameters(const EffectBlock& block) noexcept {
        const std::uint32_t delay = frames_in(block.after[Echo::kDelay]);
        const float cutoff_hz = block.after[Echo::kCutoffHz];
        const double wanted_share = cutoff_hz < limits::kOpenCutoffHz ? 1 : 0;
        if (empty_) {
            delay_ = delay;
            fade_.finish();
        }
        if (fade_.over()) {
            old_delay_ = delay_;
            delay_ = delay;
            if (delay_ != old_delay_) fade_.start();
        }

        // The filter enters and leaves the path over 10 ms.
        const double step = empty_ ? 1 : 100.0 * block.frames / sample_rate_;
        before_ = after_;
        if (block.changed) after_.warp = StateVariableTuning::warp_at(cutoff_hz, sample_rate_);
        after_.low = std::clamp(wanted_share, after_.low - step, after_.low + step);
        after_.input = 1 - after_.low;
        if (empty_) before_ = after_;
    }

    void low_pass(StateVariable& kept, std::uint32_t first, std::uint32_t count, std::uint32_t frames) noexcept {
        if (before_.low == 0 && after_.low == 0) {
            kept = {0, repeat_[count - 1]};  // as if it had been following
            return;
        }
        StateVariable state = kept;
        const bool moving = before_ != after_;
        StateVariableFactors factors(after_);
        for (std::uint32_t i = 0; i < count; ++i) {
            if (moving) factors = StateVariableFactors(before_.toward(after_, double(first + i) / frames));
            repeat_[i] = narrow(state.step(factors, repeat_[i]));
        }
        kept = state;
    }

    const Kernels& kernels_;
    const std::uint32_t sample_rate_, channels_;
    Columns<float> memory_;
    std::array<DelayLine, kChannels> lines_;
    std::array<StateVariable, kChannels> filters_{};
    std::array<float, DelayLine::kLongestChunk> repeat_{};

    TapFade fade_;
    StateVariableTuning before_, after_;
    std::uint32_t delay_ = 0, old_delay_ = 0, quiet_frames_ = 0;
    bool empty_ = true;
};

std::array<EffectParameter, 5> echo_parameters(const EchoDef& def) {
    require_within("delay", def.delay, kShortestEcho, limits::kEchoSeconds);
    require_within("max_delay", def.max_delay, kShortestEcho, limits::kEchoSeconds);
    return {{{"delay", kShortestEcho, std::max(def.delay, def.max_delay), def.delay},
             {"feedback", 0, 0.99f, def.feedback},
             {"cutoff_hz", limits::kMinCutoffHz, limits::kOpenCutoffHz, def.cutoff_hz, EffectParameter::Scale::cutoff},
             {"wet", 0, 10, def.wet},
             {"dry", 0, 10, def.dry}}};
}

}  // namespace
}  // namespace detail

Echo::Echo(const EchoDef& def) : BuiltInEffect("echo", detail::echo_parameters(def)) {}

void Echo::prepare(const EffectFormat& format) { start<detail::EchoProcessor>(format, parameters()[kDelay].max); }

}  // namespace earful
