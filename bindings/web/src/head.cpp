// Heads. The built-in one comes from kemar.wasm, when a page asks for it.
#include "binding.hpp"
#include "head/measurements.hpp"

namespace earful {
namespace {

struct DownloadedHead {
    std::vector<Vector> directions;
    std::vector<float> responses;
    std::vector<float> delays;
    detail::Measurements view;
};

DownloadedHead* downloaded_head = nullptr;  // kept for good, as the kernel's own is

}  // namespace

const detail::Measurements& detail::kemar() noexcept { return downloaded_head->view; }

namespace web {
namespace {

void install_head(const Call& call) {
    auto head = std::make_unique<DownloadedHead>();
    head->directions = read_numbers<Vector, float>(call["directions"]);
    head->responses = read_numbers<float>(call["responses"]);
    head->delays = read_numbers<float>(call["delays"]);
    head->view = {as<std::uint32_t>(call["sample_rate"]), as<std::uint32_t>(call["taps"]), head->directions,
                  head->responses, head->delays};
    downloaded_head = head.release();
}

}  // namespace

Hrtf builtin_head() {
    if (downloaded_head == nullptr) {
        throw std::logic_error("headphones: the built-in head is a download, so `await Hrtf.builtin()` first");
    }
    return Hrtf::builtin();
}

void bind_heads() {
    const Class internal("Kemar");
    internal.function("install(sample_rate, taps, directions, responses, delays)",
                      [](const Call& call) { install_head(call); });

    const Class type("Hrtf");
    type.constructor("(directions, responses, sample_rate, *, delays)", [](const Call& call) {
        const auto directions = read_numbers<Vector, float>(call["directions"]);
        const auto responses = read_numbers<float>(call["responses"]);
        const auto delays = call["delays"].none() ? std::vector<float>() : read_numbers<float>(call["delays"]);
        return Hrtf({as<std::uint32_t>(call["sample_rate"]), directions, responses, delays});
    });
    type.function("builtin()", [](const Call& /*call*/) { return builtin_head(); });
    type.property("sample_rate", [](const Call& call) { return call.held<Hrtf>().sample_rate(); });
    type.property("directions", [](const Call& call) { return call.held<Hrtf>().directions(); });
    type.method("response(azimuth, elevation, sample_rate)", [](const Call& call) {
        const std::vector<float> frames =
            call.held<Hrtf>().response(as<double>(call["azimuth"]), as<double>(call["elevation"]),
                                       as(call["sample_rate"], EngineConfig{}.sample_rate));
        return Value{js::make_floats(frames.data(), frames.size())};
    });
}

}  // namespace web
}  // namespace earful
