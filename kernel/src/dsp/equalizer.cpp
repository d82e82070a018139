#include <cmath>
#include <numbers>
#include <vector>

#include "base/checks.hpp"
#include "dsp/state_variable.hpp"
#include "earful/effects.hpp"

namespace earful {
namespace detail {
namespace {

constexpr std::uint32_t kBands = limits::kEqualizerBands;

StateVariableTuning tune_band(Band::Kind kind, std::span<const float> values, std::uint32_t sample_rate) noexcept {
    const double warp = StateVariableTuning::warp_at(values[Equalizer::kHz], sample_rate);
    const double root = std::pow(10.0, values[Equalizer::kGainDb] / 40.0);  // of the gain
    const double gain = root * root;
    const double k = 1.0 / values[Equalizer::kQ];
    switch (kind) {
        case Band::Kind::peak:
            return {warp, k / root, 1, k / root * (gain - 1), 0};
        case Band::Kind::low_shelf:
            return {warp / std::sqrt(root), k, 1, k * (root - 1), gain - 1};
        case Band::Kind::high_shelf:
            return {warp * std::sqrt(root), k, gain, k * (1 - root) * root, 1 - gain};
        case Band::Kind::low_pass:
            return {warp, k, 0, 0, 1};
        case Band::Kind::high_pass:
            break;
    }
    return {warp, k, 1, -k, -1};
}

class EqualizerProcessor final : public Processor {
public:
    EqualizerProcessor(const EffectFormat& format, std::span<const Band::Kind> kinds)
        : sample_rate_(format.sample_rate), kinds_(kinds) {}

    bool process(const EffectBlock& block) noexcept override {
        moving_ = {};
        for (std::size_t band = 0; block.changed && band < kinds_.size(); ++band) {
            before_[band] = tune_band(kinds_[band], block.before.subspan(3 * band), sample_rate_);
            after_[band] = tune_band(kinds_[band], block.after.subspan(3 * band), sample_rate_);
            moving_[band] = before_[band] != after_[band];
            factors_[band] = StateVariableFactors(after_[band]);
        }
        bool ringing = false;
        for (std::size_t c = 0; c < block.channels.size(); c += 2) {
            float* const first = block.channels[c];
            float* const second = block.channels[std::min(c + 1, block.channels.size() - 1)];
            for (std::size_t band = 0; band < kinds_.size();) {
                if (moving_[band]) {
                    band += filter<1, true>(states_[c / 2], band, first, second, block.frames);
                } else if (band + 1 < kinds_.size() && !moving_[band + 1]) {
                    band += filter<2, false>(states_[c / 2], band, first, second, block.frames);
                } else {
                    band += filter<1, false>(states_[c / 2], band, first, second, block.frames);
                }
            }
            for (std::size_t band = 0; band < kinds_.size(); ++band) {
                for (StateVariable& state : states_[c / 2][band]) ringing = state.settle() || ringing;
            }
        }
        return ringing;
    }

    void clear() noexcept override { states_ = {}; }

private:
    using PairStates = std::array<std::array<StateVariable, 2>, kBands>;

    /// Two channels and up to two bands go a frame at a time, so that their recursions overlap. Returns `Count`.
    template <std::size_t Count, bool Moving>
    std::size_t filter(PairStates& kept, std::size_t band, float* first, float* second,
                       std::uint32_t frames) const noexcept {
        std::array<std::array<StateVariable, 2>, Count> states;
        std::array<StateVariableFactors, Count> factors;
        std::copy_n(&kept[band], Count, states.begin());
        std::copy_n(&factors_[band], Count, factors.begin());
        for (std::uint32_t i = 0; i < frames; ++i) {
            if (Moving) factors[0] = StateVariableFactors(before_[band].toward(after_[band], double(i) / frames));
            double left = first[i];
            double right = second[i];
            for (std::size_t k = 0; k < Count; ++k) {
                left = states[k][0].step(factors[k], left);
                right = states[k][1].step(factors[k], right);
            }
            first[i] = narrow(left);
            second[i] = narrow(right);
        }
        std::ranges::copy(states, &kept[band]);
        return Count;
    }

    const std::uint32_t sample_rate_;
    const std::span<const Band::Kind> kinds_;
    std::array<StateVariableTuning, kBands> before_{}, after_{};
    std::array<StateVariableFactors, kBands> factors_{};
    std::array<bool, kBands> moving_{};
    std::array<PairStates, limits::kChannels / 2> states_{};
};

std::vector<EffectParameter> equalizer_parameters(std::span<const Band> bands) {
    using Scale = EffectParameter::Scale;
    static constexpr std::string_view kNames[kBands][3]{
        {"bands[0].hz", "bands[0].gain_db", "bands[0].q"}, {"bands[1].hz", "bands[1].gain_db", "bands[1].q"},
        {"bands[2].hz", "bands[2].gain_db", "bands[2].q"}, {"bands[3].hz", "bands[3].gain_db", "bands[3].q"},
        {"bands[4].hz", "bands[4].gain_db", "bands[4].q"}, {"bands[5].hz", "bands[5].gain_db", "bands[5].q"},
        {"bands[6].hz", "bands[6].gain_db", "bands[6].q"}, {"bands[7].hz", "bands[7].gain_db", "bands[7].q"}};
    require_within("the number of bands", double(bands.size()), 0, kBands);
    std::vector<EffectParameter> parameters;
    for (std::size_t i = 0; i < bands.size(); ++i) {
        const Band& band = bands[i];
        if (band.kind > Band::Kind::high_pass) reject("kind", "is no kind of band");
        const bool has_gain = band.kind < Band::Kind::low_pass;
        if (!has_gain && band.gain_db != 0)
            reject(kNames[i][1], "must be 0 for a low_pass or a high_pass", band.gain_db);
        const float usual_q = band.kind == Band::Kind::peak ? 1 : std::numbers::sqrt2_v<float> / 2;
        parameters.push_back({kNames[i][0], 10, 24'000, band.hz, Scale::logarithmic});
        parameters.push_back({kNames[i][1], has_gain ? -48.0f : 0, has_gain ? 24.0f : 0, band.gain_db});
        parameters.push_back({kNames[i][2], 0.1f, 30, band.q.value_or(usual_q), Scale::logarithmic});
    }
    return parameters;
}

}  // namespace
}  // namespace detail

Equalizer::Equalizer(std::span<const Band> bands) : BuiltInEffect("equalizer", detail::equalizer_parameters(bands)) {
    for (std::size_t i = 0; i < bands.size(); ++i) kinds_[i] = bands[i].kind;
}

void Equalizer::prepare(const EffectFormat& format) { start<detail::EqualizerProcessor>(format, kinds()); }

}  // namespace earful
