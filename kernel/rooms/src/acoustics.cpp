#include "acoustics.hpp"

#include <numbers>

#include "words.hpp"

namespace earful::rooms {
namespace {

struct Material {
    std::string_view name;
    Bands absorption;
};

// Typical coefficients near 125 Hz, 1 kHz and 4 kHz. A room that is all of one hard material rings as a bare one does.
constexpr std::array kMaterials{
    Material{"acoustic_tile", {0.35, 0.7, 0.7}}, Material{"brick", {0.03, 0.04, 0.07}},
    Material{"carpet", {0.08, 0.35, 0.6}},       Material{"concrete", {0.02, 0.03, 0.05}},
    Material{"curtain", {0.14, 0.6, 0.65}},      Material{"earth", {0.15, 0.45, 0.6}},
    Material{"furnished", {0.18, 0.25, 0.32}},   Material{"glass", {0.18, 0.04, 0.03}},
    Material{"metal", {0.05, 0.03, 0.04}},       Material{"plaster", {0.12, 0.05, 0.05}},
    Material{"rock", {0.03, 0.05, 0.09}},        Material{"stone", {0.02, 0.025, 0.04}},
    Material{"tile", {0.015, 0.02, 0.025}},      Material{"wood", {0.18, 0.1, 0.1}},
};

constexpr std::array kEachBand{&Bands::low, &Bands::mid, &Bands::high};

}  // namespace

Bands material(std::string_view name) {
    std::string known;
    for (const Material& each : kMaterials) {
        if (each.name == name) return each.absorption;
        known += (known.empty() ? "" : ", ") + std::string(each.name);
    }
    throw std::invalid_argument("there is no material " + detail::in_quotes(name) + ". These are: " + known);
}

std::vector<std::string_view> material_names() {
    std::vector<std::string_view> names(kMaterials.size());
    std::ranges::transform(kMaterials, names.begin(), &Material::name);
    return names;
}

Acoustics detail::acoustics_of(const RoomDef& def, const Outline& outline) {
    const double height = def.shape.top - def.shape.bottom;
    const double floor = area(outline);
    const double walls = perimeter(outline) * height;
    Acoustics room{.volume = floor * height, .surface = 2 * floor + walls};
    // Eyring: sound meets a surface every 4V/S metres, and must lose 60 dB. So decay = this / -ln(1 - absorption).
    const double seconds = 6 * std::numbers::ln10 * 4 * room.volume / room.surface / kSpeedOfSound;

    for (const auto band : kEachBand) {
        const auto checked = [&](const char* name, const Bands& absorption) {
            require_range(name, absorption.*band, limits::kMinAbsorption, 1);
            return absorption.*band;
        };
        double absorbed = walls * checked("absorption", def.absorption);
        absorbed += floor * checked("floor_absorption", def.floor_absorption.value_or(def.absorption));
        absorbed += floor * checked("ceiling_absorption", def.ceiling_absorption.value_or(def.absorption));
        const double mean = absorbed / room.surface;
        room.decay.*band = mean < 1 - 1e-12 ? seconds / -std::log1p(-mean) : 0;
        if (def.decay) require_range("decay", (*def.decay).*band, 0, limits::kDecay);
    }
    room.decay = def.decay.value_or(room.decay);

    // The reverberant energy is 16 pi / R of the direct at one metre, where R = S a / (1 - a) is the room constant.
    if (room.decay.mid > 0)
        room.wet = std::sqrt(16 * std::numbers::pi / (room.surface * std::expm1(seconds / room.decay.mid)));
    if (def.wet) require_range("wet", *def.wet, 0, limits::kWet);
    room.wet = def.wet.value_or(room.wet);
    return room;
}

}  // namespace earful::rooms
