#include "scene/sounds/stored_definition.hpp"

#include <array>
#include <utility>

namespace earful::detail {
namespace {

constexpr std::array kCurveFields{&SoundDef::occlusion_gain, &SoundDef::occlusion_cutoff_hz,
                                  &SoundDef::distance_cutoff_hz};

}  // namespace

void StoredDefinition::store(SoundDef def) {
    const auto keep = [&](const std::optional<Curve>& curve) {
        auto& points = points_.emplace_back();
        if (curve) points.assign(curve->points().begin(), curve->points().end());
    };
    points_.reserve(1 + kCurveFields.size());
    keep(def.rolloff.curve());
    if (def.rolloff.curve()) def.rolloff = Rolloff::none(def.rolloff.min_distance());
    for (const auto field : kCurveFields) keep(std::exchange(def.*field, std::nullopt));
    clip_list_ = !def.clips.empty();
    std::vector<Clip>().swap(def.clips);
    std::vector<Send>().swap(def.sends);
    std::string().swap(def.name);
    plain_ = std::move(def);
}

SoundDef StoredDefinition::restore(std::string_view name, std::span<const Clip> clips) const {
    const auto curve = [&](std::size_t index) -> std::optional<Curve> {
        if (points_[index].empty()) return std::nullopt;
        return Curve(std::vector(points_[index].begin(), points_[index].end()));
    };
    SoundDef def = plain_;
    def.name = name;
    if (clip_list_) def.clips.assign(clips.begin(), clips.end());
    if (const auto rolloff = curve(0)) def.rolloff = Rolloff::custom(*rolloff, def.rolloff.min_distance());
    for (std::size_t i = 0; i < kCurveFields.size(); ++i) def.*kCurveFields[i] = curve(i + 1);
    return def;
}

}  // namespace earful::detail
