#include "earful/rolloff.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "assets/curve_table.hpp"
#include "base/checks.hpp"

namespace earful {

using detail::reject;
using detail::require_within;

Rolloff::Rolloff(Model model, const RolloffDef& def, std::optional<Curve> curve)
    : model_(model), def_(def), curve_(std::move(curve)) {
    constexpr double kShortest = 1e-9f;  // as a float, which is a little less, so that the bound itself is taken
    if (!(def.min_distance > 0)) reject("min_distance", "must be above 0", def.min_distance);
    require_within("min_distance", def.min_distance, kShortest, limits::kCoordinate);
    if (!(def.max_distance > def.min_distance)) reject("max_distance", "must be above min_distance", def.max_distance);
    require_within("factor", def.factor, 0, limits::kCoordinate);
    if (!(def.silent_at >= kShortest)) reject("silent_at", "must be above 0", def.silent_at);
}

Rolloff Rolloff::inverse(const RolloffDef& def) { return {Model::inverse, def}; }
Rolloff Rolloff::exponential(const RolloffDef& def) { return {Model::exponential, def}; }
Rolloff Rolloff::none(float min_distance) { return {Model::none, {.min_distance = min_distance}}; }

Rolloff Rolloff::linear(const LinearRolloffDef& def) {
    if (!std::isfinite(def.max_distance))
        reject("max_distance", "must be finite for a linear rolloff", def.max_distance);
    return {Model::linear, {.min_distance = def.min_distance, .max_distance = def.max_distance, .factor = def.factor}};
}

Rolloff Rolloff::custom(Curve curve, float min_distance) {
    for (const Curve::Point& point : curve.points()) require_within("curve: each gain", point.y, 0, limits::kGain);
    return {Model::custom, {.min_distance = min_distance}, std::move(curve)};
}

void Rolloff::gain(std::span<const float> distances, std::span<float> gains, std::optional<Isa> isa) const {
    if (gains.size() != distances.size()) reject("gains", "needs a value for each distance");
    for (const float distance : distances) require_within("distances", distance, 0, limits::kCoordinate);
    const detail::Kernels& kernels = detail::kernels_for(isa);
    detail::CurveTable table(std::pmr::get_default_resource());
    const detail::RolloffParams params = detail::rolloff_params(*this, table);

    const std::size_t whole = distances.size() / detail::kLanes * detail::kLanes;
    kernels.rolloff(params, distances.data(), gains.data(), whole);
    std::array<float, detail::kLanes> tail{};
    std::copy_n(distances.data() + whole, distances.size() - whole, tail.begin());
    kernels.rolloff(params, tail.data(), tail.data(), tail.size());
    std::copy_n(tail.begin(), distances.size() - whole, gains.data() + whole);
}

float Rolloff::gain(float distance) const {
    float result = 0;
    gain({&distance, 1}, {&result, 1});
    return result;
}

Cone::Cone(float inner_angle, float outer_angle, float outer_gain)
    : inner_angle_(inner_angle), outer_angle_(outer_angle), outer_gain_(outer_gain) {
    require_within("inner_angle", inner_angle, 0, 360);
    require_within("outer_angle", outer_angle, 0, 360);
    if (inner_angle > outer_angle) reject("inner_angle", "must be no wider than outer_angle", inner_angle);
    require_within("outer_gain", outer_gain, 0, 1);
}

detail::RolloffParams detail::rolloff_params(const Rolloff& rolloff, CurveTable& table) {
    table.assign("rolloff", rolloff.curve(), 0, limits::kGain);
    return {.model = rolloff.model(),
            .min_distance = rolloff.min_distance(),
            .max_distance = rolloff.max_distance(),
            .factor = rolloff.factor(),
            .silent_at = std::isfinite(rolloff.silent_at()) ? rolloff.silent_at() : 0,
            .curve = table.view()};
}

}  // namespace earful
