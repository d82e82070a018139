#include <algorithm>
#include <cmath>

#include "base/column.hpp"
#include "earful/effects.hpp"
#include "simd/effect_kernels.hpp"
#include "simd/kernels.hpp"

namespace earful {
namespace detail {
namespace {

constexpr float kDecibelsPerDoubling = 6.0205999f;
constexpr float kSteepestRatio = 1'000;  // stands for infinity
constexpr double kRecovered = 1e-5;      // of a doubling: 0.00006 dB

/// The reduction is first held at its peaks and released, and only then smoothed by the attack. So a steady tone is
/// turned down by what the curve gives for its peak, whatever the two times are.
class CompressorProcessor final : public Processor {
public:
    CompressorProcessor(const EffectFormat& format, std::atomic<float>& reduction_db)
        : kernels_(*kernels_for(format.isa).effects),
          sample_rate_(format.sample_rate),
          reduction_db_(reduction_db),
          levels_(format.memory, format.block_frames) {
        clear();
    }

    bool process(const EffectBlock& block) noexcept override {
        const auto level = [&](Compressor::Index index) {
            return Ramp{block.before[index] / kDecibelsPerDoubling, block.after[index] / kDecibelsPerDoubling};
        };
        const auto slope = [](float ratio) { return ratio < kSteepestRatio ? 1 - 1 / ratio : 1; };
        const auto channels = std::uint32_t(block.channels.size());
        const KneeArgs curve{block.sidechain.empty() ? block.channels.data() : block.sidechain.data(),
                             channels,
                             level(Compressor::kThresholdDb),
                             level(Compressor::kKneeDb),
                             {slope(block.before[Compressor::kRatio]), slope(block.after[Compressor::kRatio])}};
        kernels_.knee(curve, levels_.data(), block.frames);
        if (block.changed) {
            attack_ = kept_each_frame(block.after[Compressor::kAttack]);
            release_ = kept_each_frame(block.after[Compressor::kRelease]);
        }
        follow(level(Compressor::kMakeupDb), block.frames);
        kernels_.amplify(levels_.data(), block.channels.data(), channels, block.frames);

        if (held_ < kRecovered) held_ = 0;
        if (held_ == 0 && reduction_ < kRecovered) reduction_ = 0;
        reduction_db_.store(float(reduction_) * kDecibelsPerDoubling, std::memory_order_relaxed);
        return reduction_ != 0;
    }

    void clear() noexcept override {
        held_ = reduction_ = 0;
        reduction_db_.store(0, std::memory_order_relaxed);
    }

private:
    /// A time of less than a frame is at once. That also keeps a block's decay above the subnormals.
    [[nodiscard]] double kept_each_frame(float seconds) const noexcept {
        return seconds * sample_rate_ >= 1 ? std::exp(-1 / (seconds * sample_rate_)) : 0;
    }

    /// Turns the curve's reductions into levels.
    void follow(Ramp makeup, std::uint32_t frames) noexcept {
        const double step = double(makeup.after - makeup.before) / frames;
        const double attack = attack_;
        const double release = release_;
        double held = held_;
        double reduction = reduction_;
        double gain = makeup.before + 1e-12;  // so that no difference below is subnormal
        for (std::uint32_t i = 0; i < frames; ++i, gain += step) {
            const double wanted = levels_[i];
            held = std::max(wanted, release * held + (1 - release) * wanted);
            reduction = attack * reduction + (1 - attack) * held;
            levels_[i] = float(gain - reduction);
        }
        held_ = held;
        reduction_ = reduction;
    }

    const EffectKernels& kernels_;
    const double sample_rate_;
    std::atomic<float>& reduction_db_;
    Column<float> levels_;
    double attack_ = 0, release_ = 0;
    double held_ = 0, reduction_ = 0;  // in doublings
};

std::array<EffectParameter, 6> compressor_parameters(const CompressorDef& def) {
    return {{{"threshold_db", -80, 20, def.threshold_db},
             {"ratio", 1, kSteepestRatio, def.ratio, EffectParameter::Scale::cutoff},
             {"attack", 0, 2, def.attack},
             {"release", 0, 10, def.release},
             {"knee_db", 0, 48, def.knee_db},
             {"makeup_db", -48, 48, def.makeup_db}}};
}

}  // namespace
}  // namespace detail

Compressor::Compressor(const CompressorDef& def)
    : BuiltInEffect("compressor", detail::compressor_parameters(def), def.sidechain) {}

void Compressor::prepare(const EffectFormat& format) { start<detail::CompressorProcessor>(format, reduction_db_); }

}  // namespace earful
