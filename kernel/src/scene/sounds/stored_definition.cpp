#include "scene/sounds/stored_definition.hpp"

#include <array>
#include <utility>

namespace earful::detail {
namespace {

constexpr std::array kCurveFields{&SoundDef::occlusion_gain, &SoundDef::occlusion_cutoff_hz,
                                  &SoundDef::distance_cutoff_hz};
constexpr std::array kLayerNames{&Layer::parameter, &Layer::pitch_parameter, &Layer::cutoff_parameter};
constexpr std::array kLayerCurves{&Layer::gain, &Layer::pitch, &Layer::cutoff_hz};

std::optional<Curve> curve_through(std::span<const Curve::Point> points) {
    if (points.empty()) return std::nullopt;
    return Curve(std::vector(points.begin(), points.end()));
}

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
    const auto curve = [&](std::size_t index) {
        return points_.empty() ? std::nullopt : curve_through(points_[index]);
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

StoredBlend::StoredBlend(std::pmr::memory_resource* memory, const BlendDef& def)
    : layers_(memory), names_(memory), points_(memory) {
    const auto& [layers, seek_seconds, name, max_instances, steal, cooldown, when_virtual, cooldown_radius, max_wait] =
        def;
    options_ = {{}, seek_seconds, {}, max_instances, steal, cooldown, when_virtual, cooldown_radius, max_wait};
    for (const Layer& layer : layers) {
        layers_.push_back({.sound = layer.sound, .fade_in = layer.fade_in, .fade_out = layer.fade_out});
        for (const auto field : kLayerNames) names_.emplace_back(std::string_view(layer.*field));
        for (const auto field : kLayerCurves) {
            auto& kept = points_.emplace_back();
            if (const std::optional<Curve>& curve = layer.*field)
                kept.assign(curve->points().begin(), curve->points().end());
        }
    }
}

BlendDef StoredBlend::restore(std::string_view name) const {
    BlendDef def = options_;
    def.name = name;
    def.layers.assign(layers_.begin(), layers_.end());
    auto names = names_.begin();
    auto points = points_.begin();
    for (Layer& layer : def.layers) {
        for (const auto field : kLayerNames) layer.*field = std::string_view(*names++);
        for (const auto field : kLayerCurves) layer.*field = curve_through(*points++);
    }
    return def;
}

}  // namespace earful::detail
