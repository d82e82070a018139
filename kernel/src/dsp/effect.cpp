#include "earful/effect.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "base/checks.hpp"
#include "base/denormals.hpp"
#include "dsp/effect_runner.hpp"

namespace earful {

float EffectParameter::between(float from, float to, float share) const noexcept {
    from = std::min(from, max);
    to = std::min(to, max);
    if (share <= 0) return from;
    if (share >= 1) return to;
    if (scale == Scale::stepped) return share < 0.5f ? from : to;
    const float value = scale == Scale::linear ? std::lerp(from, to, share) : from * std::pow(to / from, share);
    return std::clamp(value, min, max);
}

Effect::Effect(std::string_view name, std::span<const EffectParameter> parameters, Bus sidechain)
    : name_(name), count_(0), sidechain_(sidechain) {
    using Scale = EffectParameter::Scale;
    detail::require_within("the number of parameters", double(parameters.size()), 0, limits::kEffectParameters);
    for (const EffectParameter& parameter : parameters) {
        if (parameter.name.empty()) detail::reject("parameters", "one has no name");
        if (find(parameter.name)) detail::reject(parameter.name, "two parameters have this name");
        if (parameter.scale > Scale::stepped) detail::reject(parameter.name, "its scale is not known");
        if (!std::isfinite(parameter.max - parameter.min) || parameter.min > parameter.max) {
            detail::reject(parameter.name, "its min and max must be finite, and in that order");
        }
        if ((parameter.scale == Scale::logarithmic || parameter.scale == Scale::cutoff) && parameter.min <= 0) {
            detail::reject(parameter.name, "is logarithmic, so its min must be above 0", parameter.min);
        }
        parameters_[count_++] = parameter;
        values_[check(parameter.name, parameter.initial)] = parameter.initial;
    }
}

Effect::~Effect() = default;

std::optional<std::uint32_t> Effect::find(std::string_view parameter) const noexcept {
    for (std::uint32_t i = 0; i < count_; ++i) {
        if (parameters_[i].name == parameter) return i;
    }
    return std::nullopt;
}

std::uint32_t Effect::check(std::string_view parameter, float value) const {
    const std::optional<std::uint32_t> index = find(parameter);
    if (!index) {
        std::string problem = "the " + std::string(name_) + " has no such parameter; it has";
        for (std::uint32_t i = 0; i < count_; ++i) problem.append(i == 0 ? " " : ", ").append(parameters_[i].name);
        detail::reject(parameter, count_ == 0 ? problem + " none" : problem);
    }
    const EffectParameter& found = parameters_[*index];
    if (!found.accepts(value)) {
        const bool open = found.scale == EffectParameter::Scale::cutoff;
        detail::require_within(parameter, value, found.min, open ? std::numeric_limits<float>::infinity() : found.max);
    }
    return *index;
}

bool Effect::set(std::uint32_t index, float value) noexcept {
    if (index >= count_ || !parameters_[index].accepts(value)) return false;
    values_[index] = value;
    return true;
}

bool Effect::set(std::string_view parameter, float value) noexcept {
    return set(find(parameter).value_or(count_), value);
}

float Effect::get(std::uint32_t index) const noexcept {
    return index < count_ ? values_[index] : std::numeric_limits<float>::quiet_NaN();
}

float Effect::get(std::string_view parameter) const noexcept { return get(find(parameter).value_or(count_)); }

namespace {

const EffectFormat& checked_format(const EffectFormat& format) {
    detail::require_within("sample_rate", format.sample_rate, limits::kMinEngineRate, limits::kMaxEngineRate);
    if (!detail::within(format.block_frames, 64, 512) || !std::has_single_bit(format.block_frames)) {
        detail::reject("block_frames", "must be 64, 128, 256 or 512", format.block_frames);
    }
    if (format.layout > Layout::surround_71) detail::reject("layout", "must be mono, stereo, quad, 5.1 or 7.1");
    return format;
}

/// Pads with silence, and returns whether there is any sound.
bool deinterleave_block(std::span<const float> interleaved, std::span<float* const> rows, std::uint32_t frames) {
    for (std::size_t c = 0; c < rows.size(); ++c) {
        for (std::size_t i = 0; i < frames; ++i) {
            const std::size_t at = i * rows.size() + c;
            rows[c][i] = at < interleaved.size() ? interleaved[at] : 0;
        }
    }
    return std::ranges::any_of(interleaved, [](float sample) { return sample != 0; });
}

void require_samples(std::string_view name, std::span<const float> samples) {
    for (const float sample : samples) {
        if (!(std::abs(sample) <= limits::kSample)) detail::reject(name, "must be finite and within 1e6", sample);
    }
}

}  // namespace

struct EffectPlayer::Parts {
    Parts(std::shared_ptr<Effect> effect, const EffectFormat& checked)
        : format(checked),
          channels(format.channels()),
          frames(format.block_frames),
          rows(detail::or_default(format.memory), std::size_t{2} * channels, frames),
          runner(std::move(effect), format) {}

    const EffectFormat format;
    const std::uint32_t channels, frames;
    bool padded = false;
    detail::Columns<float> rows;  // the audio, then the side chain
    detail::EffectRunner runner;
};

EffectPlayer::EffectPlayer(std::shared_ptr<Effect> effect, const EffectFormat& format)
    : parts_(std::make_unique<Parts>(std::move(effect), checked_format(format))) {}

EffectPlayer::~EffectPlayer() = default;

bool EffectPlayer::idle() const noexcept { return parts_->runner.idle(); }

const EffectFormat& EffectPlayer::format() const noexcept { return parts_->format; }

void EffectPlayer::process(std::span<float> interleaved, std::span<const float> sidechain) {
    const std::size_t channels = parts_->channels;
    if (interleaved.size() % channels != 0) detail::reject("audio", "its length must be a multiple of the channels");
    if (!sidechain.empty() && sidechain.size() != interleaved.size()) {
        detail::reject("sidechain", "it must have the same frames and channels as the audio");
    }
    require_samples("audio", interleaved);
    require_samples("sidechain", sidechain);
    if (parts_->padded) throw std::logic_error("the last call ended within a block: give multiples of block_frames");
    parts_->padded = interleaved.size() % (channels * parts_->frames) != 0;

    std::array<float*, limits::kChannels> rows{};
    std::array<float*, limits::kChannels> keys{};
    for (std::size_t c = 0; c < channels; ++c) {
        rows[c] = parts_->rows[c];
        keys[c] = parts_->rows[channels + c];
    }
    const detail::DenormalGuard guard;
    const detail::EffectControls controls = parts_->runner.controls();
    for (std::size_t done = 0; done < interleaved.size(); done += channels * parts_->frames) {
        const std::size_t count = std::min(channels * parts_->frames, interleaved.size() - done);
        const std::span<float> part = interleaved.subspan(done, count);
        detail::EffectInput input{rows.data(), deinterleave_block(part, {rows.data(), channels}, parts_->frames)};
        if (!sidechain.empty()) {
            input.sidechain = keys.data();
            input.sidechain_sounding =
                deinterleave_block(sidechain.subspan(done, count), {keys.data(), channels}, parts_->frames);
        }
        parts_->runner.run(controls, input);
        for (std::size_t i = 0; i < count; ++i) part[i] = rows[i % channels][i / channels];
    }
}

}  // namespace earful
