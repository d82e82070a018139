#include "scene/sounds/stored_definition.hpp"

#include <array>
#include <utility>

namespace earful::detail {
namespace {

constexpr std::array kCurveFields{&SoundDef::occlusion_gain, &SoundDef::occlusion_cutoff_hz,
                                  &SoundDef::distance_cutoff_hz};

}  // namespace

void StoredDefinition::store(SoundDef def) {
    const auto keep = [&](std::size_t index, const std::optional<Curve>& curve) {
        if (!curve) return;
        points_.resize(1 + kCurveFields.size());
        points_[index].assign(curve->points().begin(), curve->points().end());
    };
    keep(0, def.rolloff.curve());
    if (def.rolloff.curve()) def.rolloff = Rolloff::none(def.rolloff.min_distance());
    for (std::size_t i = 0; i < kCurveFields.size(); ++i) keep(i + 1, def.*kCurveFields[i]);
    clip_list_ = !def.clips.empty();
    plain_.emplace(plain_fields(def));
}

SoundDef StoredDefinition::restore(std::string_view name, std::span<const Clip> clips) const {
    const auto curve = [&](std::size_t index) -> std::optional<Curve> {
        if (points_.empty() || points_[index].empty()) return std::nullopt;
        return Curve(std::vector(points_[index].begin(), points_[index].end()));
    };
    SoundDef def;
    if (plain_) plain_fields(def) = *plain_;
    def.name = name;
    if (clip_list_) def.clips.assign(clips.begin(), clips.end());
    if (!clip_list_ && !clips.empty()) def.clip = clips.front();
    if (const auto rolloff = curve(0)) def.rolloff = Rolloff::custom(*rolloff, def.rolloff.min_distance());
    for (std::size_t i = 0; i < kCurveFields.size(); ++i) def.*kCurveFields[i] = curve(i + 1);
    return def;
}

}  // namespace earful::detail
