#include "bridge.hpp"

#if EARFUL_HAS_DEVICE
#include "earful/speakers.hpp"
#endif

using namespace earful;
using namespace earful::c;

#if EARFUL_HAS_DEVICE

static_assert(EARFUL_SPEAKERS_LOST == static_cast<int>(SpeakersState::lost));

struct earful_speakers {
    Speakers speakers;
};

namespace {

DeviceChoice choice_of(const earful_speakers_def& def) {
    if (def.device_name != nullptr) return std::string(def.device_name);
    if (def.device_index != -1) return int{def.device_index};
    return {};
}

void show(const Device& d, earful_device_fn visit, void* user) {
    const earful_device device{sizeof device, d.index,       d.name.c_str(), d.host_api.c_str(),
                               d.channels,    d.sample_rate, d.is_default};
    visit(user, &device);
}

template <class Handle, class Call>
earful_status on_speakers(Handle* speakers, const Call& call) noexcept {
    return guarded([&] { return call(required(speakers, "speakers")->speakers); }, EARFUL_DEVICE_ERROR);
}

}  // namespace

void earful_speakers_def_init(earful_speakers_def* def, size_t size) {
    const SpeakersDef d;
    write_struct(def, size, {0, nullptr, -1, d.latency, d.allow_silent});
}

earful_status earful_devices(earful_device_fn visit, void* user) {
    const auto body = [&] {
        required(visit, "visit");
        for (const Device& device : devices()) show(device, visit, user);
    };
    return guarded(body, EARFUL_DEVICE_ERROR);
}

earful_status earful_speakers_create(earful_engine* engine, const earful_speakers_def* def,
                                     earful_speakers** speakers) {
    const auto body = [&] {
        auto& made = result(speakers, "speakers");
        const auto d = read(def, earful_speakers_def_init);
        made = new earful_speakers{
            Speakers(required(engine, "engine")->engine, {choice_of(d), d.latency, d.allow_silent})};
    };
    return guarded(body, EARFUL_DEVICE_ERROR);
}

void earful_speakers_destroy(earful_speakers* speakers) { delete speakers; }

earful_status earful_speakers_pause(earful_speakers* speakers) {
    return on_speakers(speakers, [](Speakers& own) { own.pause(); });
}

earful_status earful_speakers_resume(earful_speakers* speakers) {
    return on_speakers(speakers, [](Speakers& own) { own.resume(); });
}

earful_status earful_speakers_reopen(earful_speakers* speakers, const earful_speakers_def* def) {
    return on_speakers(speakers, [&](Speakers& own) {
        def != nullptr ? own.reopen(choice_of(read(def, earful_speakers_def_init))) : own.reopen();
    });
}

earful_status earful_speakers_get_info(const earful_speakers* speakers, earful_speakers_info* info) {
    return on_speakers(speakers, [&](const Speakers& own) {
        const bool filled = fill(info, {0, static_cast<int32_t>(own.state()), own.underruns(), own.latency()});
        return filled ? EARFUL_OK : fail(EARFUL_BAD_VALUE, kBadStruct);
    });
}

earful_status earful_speakers_device(const earful_speakers* speakers, earful_device_fn visit, void* user) {
    return on_speakers(speakers, [&](const Speakers& own) {
        required(visit, "visit");
        if (const auto device = own.device()) show(*device, visit, user);
    });
}

earful_status earful_speakers_error(const earful_speakers* speakers) {
    return on_speakers(speakers, [](const Speakers& own) {
        const auto error = own.error();
        return error ? fail(EARFUL_DEVICE_ERROR, error->c_str()) : EARFUL_OK;
    });
}

#else

// Every build has every symbol, so that one set of bindings serves them all.
namespace {

earful_status not_built() noexcept { return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_DEVICE off"); }

}  // namespace

void earful_speakers_def_init(earful_speakers_def* def, size_t size) { write_struct(def, size, {}); }
earful_status earful_devices(earful_device_fn, void*) { return not_built(); }

earful_status earful_speakers_create(earful_engine*, const earful_speakers_def*, earful_speakers** speakers) {
    if (speakers != nullptr) *speakers = nullptr;
    return not_built();
}

void earful_speakers_destroy(earful_speakers*) {}
earful_status earful_speakers_pause(earful_speakers*) { return not_built(); }
earful_status earful_speakers_resume(earful_speakers*) { return not_built(); }
earful_status earful_speakers_reopen(earful_speakers*, const earful_speakers_def*) { return not_built(); }
earful_status earful_speakers_get_info(const earful_speakers*, earful_speakers_info*) { return not_built(); }
earful_status earful_speakers_device(const earful_speakers*, earful_device_fn, void*) { return not_built(); }
earful_status earful_speakers_error(const earful_speakers*) { return not_built(); }

#endif
