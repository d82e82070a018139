#include "earful/hrtf.hpp"

#include <algorithm>
#include <complex>
#include <string>
#include <utility>

#include "base/checks.hpp"
#include "base/column.hpp"
#include "head/measurements.hpp"

namespace earful {
namespace {

constexpr double kEqualiserSeconds = 0.006;  // by which levelling lengthens a response; KEMAR's is then at -67 dB
constexpr float kFaintestResponse = 1e-9f;   // its squares, and their inverses, must fit in a float
constexpr double kResponseSincZeros = 32;    // on each side: flat to 0.45 of the lower rate

/// Owns what its Measurements point to.
struct MeasuredHead {
    explicit MeasuredHead(std::pmr::memory_resource* memory) : directions(memory), responses(memory), delays(memory) {}

    std::pmr::vector<Vector> directions;
    std::pmr::vector<float> responses, delays;
    detail::Measurements view;
};

void check_hrtf_sizes(const HrtfDef& def) {
    using detail::reject, detail::require_within;
    require_within("sample_rate", def.sample_rate, limits::kMinEngineRate, limits::kMaxClipRate);
    require_within("the number of directions", double(def.directions.size()), 2, limits::kHrtfDirections);
    const std::size_t count = 2 * def.directions.size();
    if (def.responses.size() % count != 0) reject("responses", "needs two of one length for each direction");
    const std::size_t frames = def.responses.size() / count;
    require_within("the frames of a response", double(frames), 1, limits::kHrtfFrames);
    if (!def.delays.empty() && def.delays.size() != count) reject("delays", "needs two for each direction, or none");
}

void check_hrtf_values(const HrtfDef& def) {
    using detail::reject;
    const std::size_t frames = def.responses.size() / (2 * def.directions.size());
    for (std::size_t i = 0; i < def.directions.size(); ++i) {
        if (!detail::valid(def.directions[i]) || def.directions[i] == Vector{})
            reject("directions", "number " + std::to_string(i) + " is zero or not finite");
    }
    for (std::size_t i = 0; i < 2 * def.directions.size(); ++i) {
        const auto which = [&] {
            return std::string(i % 2 == 0 ? "the left" : "the right") + " ear's of direction " + std::to_string(i / 2);
        };
        float peak = 0;
        for (const float sample : def.responses.subspan(i * frames, frames)) {
            if (!(std::abs(sample) <= limits::kSample))
                reject("responses: " + which(), "must be finite and within 1e6", sample);
            peak = std::max(peak, std::abs(sample));
        }
        if (peak < kFaintestResponse) reject("responses", which() + " is silent");
    }
    for (const float delay : def.delays) detail::require_within("delays", delay, 0, limits::kHrtfFrames);
}

/// The value of a signal between its samples, through a sinc that is `width` times as wide, under a Blackman window.
double read_between(std::span<const float> samples, double at, double width) {
    const double reach = kResponseSincZeros * width;
    const auto first = std::size_t(std::max(std::ceil(at - reach), 0.0));
    const auto end = std::size_t(std::clamp(at + reach, 0.0, double(samples.size())));
    const double step = std::numbers::pi / width;
    double angle = (double(first) - at) * step;
    // Turning these is many times quicker than a sine and a cosine for each sample.
    std::complex<double> wave = std::polar(1.0, angle);
    std::complex<double> window = std::polar(1.0, angle / kResponseSincZeros);
    const std::complex<double> wave_turn = std::polar(1.0, step);
    const std::complex<double> window_turn = std::polar(1.0, step / kResponseSincZeros);
    double sum = 0;
    for (std::size_t i = first; i < end; ++i) {
        const double sinc = std::abs(angle) < 1e-6 ? 1 : wave.imag() / angle;
        sum += samples[i] * sinc * (0.34 + window.real() * (0.5 + 0.16 * window.real()));
        angle += step;
        wave *= wave_turn;
        window *= window_turn;
    }
    return sum / width;
}

}  // namespace

Hrtf::Hrtf(const HrtfDef& def) {
    check_hrtf_sizes(def);
    check_hrtf_values(def);
    std::pmr::memory_resource* const memory = detail::or_default(def.memory);
    const auto head = std::allocate_shared<MeasuredHead>(std::pmr::polymorphic_allocator<>(memory), memory);
    const std::size_t count = 2 * def.directions.size();
    const std::size_t frames = def.responses.size() / count + std::size_t(kEqualiserSeconds * def.sample_rate);
    for (const Vector& v : def.directions) head->directions.push_back(detail::unit_vector(v.x, v.y, v.z));
    head->delays.assign(def.delays.begin(), def.delays.end());
    head->delays.resize(count);
    head->responses.resize(count * frames);
    detail::level_responses(head->directions, def.responses, def.sample_rate, head->responses, memory);
    head->view = {def.sample_rate, frames, head->directions, head->responses, head->delays};
    measurements_ = {head, &head->view};
}

Hrtf::Hrtf(std::shared_ptr<const detail::Measurements> measurements) noexcept
    : measurements_(std::move(measurements)) {}

Hrtf Hrtf::builtin() noexcept {
    return Hrtf(std::shared_ptr<const detail::Measurements>(std::shared_ptr<void>(), &detail::kemar()));
}

std::uint32_t Hrtf::sample_rate() const noexcept { return measurements_->sample_rate; }
std::span<const Vector> Hrtf::directions() const noexcept { return measurements_->directions; }

std::vector<float> Hrtf::response(double azimuth, double elevation, std::uint32_t sample_rate) const {
    if (!std::isfinite(azimuth)) detail::reject("azimuth", "must be finite", azimuth);
    detail::require_within("elevation", elevation, -90, 90);
    detail::require_within("sample_rate", sample_rate, limits::kMinEngineRate, limits::kMaxClipRate);
    const detail::Measurements& head = *measurements_;
    const std::size_t index = detail::nearest_direction(head.directions, detail::direction_at(azimuth, elevation));

    // In the head's own frames. Every direction gets the same lead for the sinc's ringing, and the same length.
    const double step = double(head.sample_rate) / sample_rate;
    const double width = std::max(step, 1.0);
    const double reach = kResponseSincZeros * width;
    const double latest = *std::max_element(head.delays.begin(), head.delays.end());
    const auto frames = std::size_t((double(head.frames) + latest + 2 * reach) / step);

    std::vector<float> pair(2 * frames);
    for (std::size_t ear = 0; ear < 2; ++ear) {
        const std::span<const float> measured = head.response(index, ear);
        for (std::size_t frame = 0; frame < frames; ++frame) {
            const double at = double(frame) * step - reach - head.delays[2 * index + ear];
            pair[2 * frame + ear] = float(step * read_between(measured, at, width));  // more taps must each be smaller
        }
    }
    return pair;
}

}  // namespace earful
