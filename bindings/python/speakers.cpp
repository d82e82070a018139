#include "earful/speakers.hpp"

#include <array>
#include <optional>
#include <variant>
#include <vector>

#include "bindings.hpp"

namespace earful::python {
namespace {

using PyChoice = std::optional<std::variant<int, std::string, Device>>;

std::optional<Device> to_listed(const PyChoice& choice) {
    const Device* const device = choice ? std::get_if<Device>(&*choice) : nullptr;
    return device != nullptr ? std::optional(*device) : std::nullopt;
}

DeviceChoice to_choice(const PyChoice& choice) {
    if (!choice) return {};
    if (const int* index = std::get_if<int>(&*choice)) return *index;
    if (const auto* name = std::get_if<std::string>(&*choice)) return *name;
    return {};
}

// Drivers do not promise UTF-8.
py::str to_text(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

// The GIL guards it.
std::vector<std::weak_ptr<Speakers>>& all_speakers() {
    static std::vector<std::weak_ptr<Speakers>> list;
    return list;
}

// The interpreter may never destroy them, and the sound libraries must not be unloaded under a running callback.
void close_all_speakers() {
    for (const auto& each : all_speakers()) {
        if (const auto speakers = each.lock()) speakers->close();
    }
}

class PySpeakers : public EngineRef {
public:
    PySpeakers(PyEngine& engine, const PyChoice& device, double latency, bool allow_silent) : EngineRef(engine) {
        const SpeakersDef def{.device = to_choice(device),
                              .latency = latency,
                              .allow_silent = allow_silent,
                              .listed_device = to_listed(device)};
        {
            const WithoutGil unlocked;
            speakers_ = std::make_shared<Speakers>(engine.engine, def);
        }
        std::erase_if(all_speakers(), [](const auto& each) { return each.expired(); });
        all_speakers().push_back(speakers_);
    }

    Speakers* operator->() const noexcept { return speakers_.get(); }

    void close() const {
        const WithoutGil unlocked;
        speakers_->close();
    }

    void reopen(const PyChoice& device) const {
        const WithoutGil unlocked;
        if (const std::optional<Device> listed = to_listed(device)) {
            speakers_->reopen_listed(*listed);
        } else if (device) {
            speakers_->reopen(to_choice(device));
        } else {
            speakers_->reopen();
        }
    }

    [[nodiscard]] const char* state() const {
        static constexpr std::array kNames{"playing", "paused", "silent", "lost", "closed"};
        return kNames.at(static_cast<std::size_t>(speakers_->state()));
    }

private:
    std::shared_ptr<Speakers> speakers_;  // a member goes before its base lets go of the engine
};

void bind_devices(py::module_& module) {
    public_class<Device>(module, "Device", py::is_final(), "An audio output, as `devices` lists it.")
        .def_readonly("index", &Device::index, "May change when devices come and go; the name does not.")
        .def_property_readonly(
            "name", [](const Device& device) { return to_text(device.name); }, "As the system gives it.")
        .def_readonly("host_api", &Device::host_api, "Such as 'ALSA'.")
        .def_readonly("channels", &Device::channels, "The most that it takes.")
        .def_readonly("sample_rate", &Device::sample_rate, "The one that it prefers, in hertz.")
        .def_readonly("is_default", &Device::is_default, "Whether Speakers picks it when given no device.")
        .def("__repr__", [](const Device& device) {
            return py::str("<Device {}: {!r}, {}, up to {} channels, {} Hz{}>")
                .format(device.index, to_text(device.name), device.host_api, device.channels, device.sample_rate,
                        device.is_default ? ", default" : "");
        });

    module.def(
        "devices",
        [] {
            const WithoutGil unlocked;
            return devices();
        },
        R"(
The audio outputs; empty if there are none. Raises DeviceError if the sound system does not answer in 5 seconds.

>>> [device.name for device in earful.devices()]
)");
}

}  // namespace

void bind_speakers(py::module_& module) {
    const py::object error = py::register_exception<DeviceError>(module, "DeviceError", PyExc_OSError);
    error.attr("__module__") = "earful";
    error.attr("__doc__") = "An audio device could not be found or opened. The message says what would work.";
    bind_devices(module);
    py::module_::import("atexit").attr("register")(py::cpp_function(&close_all_speakers));

    public_class<PySpeakers>(module, "Speakers", py::is_final(), collected<PySpeakers>(), R"(
Plays an engine on a sound device until it is closed or dropped. No Python runs on the audio thread.

`device` is an index, a name or a part of one, or a Device; None is the default. `latency` is the buffering
to ask for, 0.001 to 0.25 seconds. If the device cannot be opened it raises DeviceError or, with
`allow_silent`, runs the engine silently in real time.

>>> with earful.Speakers(engine):
...     for _ in range(120):
...         engine.scene.update(1 / 60)
...         time.sleep(1 / 60)
)")
        .def(py::init<PyEngine&, const PyChoice&, double, bool>(), "engine"_a, "device"_a = py::none(), py::kw_only(),
             "latency"_a = SpeakersDef{}.latency, "allow_silent"_a = false)
        .def("__enter__", [](const py::object& self) { return self; })
        .def("__exit__", [](const PySpeakers& self, const py::args&) { self.close(); })
        .def(
            "pause", [](const PySpeakers& self) { self->pause(); },
            "Fades out over 5 ms, then plays silence and holds the engine's clock still.")
        .def(
            "resume", [](const PySpeakers& self) { self->resume(); }, "Fades back in where `pause` left off.")
        .def(
            "reopen", [](const PySpeakers& self, const PyChoice& device) { self.reopen(device); },
            "device"_a = py::none(),
            "Opens the same device again, or another, and the emitters carry on. Waits 6 seconds at most.\n\n"
            "If it raises DeviceError the engine goes on as it was: on the old device, or silently.")
        .def(
            "close", [](const PySpeakers& self) { self.close(); },
            "Lets go of the device within a second, whatever state it is in. The engine can then render offline.")
        .def_property_readonly(
            "state", [](const PySpeakers& self) { return self.state(); },
            "'playing', 'paused', 'silent', 'lost' or 'closed'. A loss shows within half a second.")
        .def_property_readonly(
            "underruns", [](const PySpeakers& self) { return self->underruns(); },
            "How often the device ran out of samples.")
        .def_property_readonly(
            "error", [](const PySpeakers& self) { return self->error(); },
            "Why they are silent or lost; otherwise None.")
        .def_property_readonly(
            "device", [](const PySpeakers& self) { return self->device(); },
            "The Device in use; None when silent, lost or closed.")
        .def_property_readonly(
            "latency", [](const PySpeakers& self) { return self->latency(); },
            "Seconds from the mixer to the ear, as the device reckons them; 0 with no device.")
        .def("__repr__", [](const PySpeakers& self) {
            const std::optional<Device> device = self->device();
            const py::str place = device ? py::str(" on {!r}").format(to_text(device->name)) : py::str();
            return py::str("<Speakers: {}{}, {} underruns>").format(self.state(), place, self->underruns());
        });
}

}  // namespace earful::python
