#include "bridge.hpp"
#include "hrtf_handle.hpp"

#if EARFUL_HAS_SOFA
#include "earful/sofa.hpp"
#endif

using namespace earful;
using namespace earful::c;

namespace {

template <class Make>
earful_status make_head(earful_hrtf** hrtf, const Make& make) noexcept {
    const auto body = [&] {
        auto& made = result(hrtf, "hrtf");
        made = new earful_hrtf{make()};
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

}  // namespace

void earful_hrtf_def_init(earful_hrtf_def* def, size_t size) {
    write_struct(def, size, {0, HrtfDef{}.sample_rate, nullptr, 0, nullptr, 0, nullptr, nullptr});
}

earful_status earful_hrtf_create(const earful_hrtf_def* def, earful_hrtf** hrtf) {
    return make_head(hrtf, [&] {
        const auto d = read(def, earful_hrtf_def_init);
        // One past each limit is enough for the refusal, and cannot overflow.
        const std::size_t count = std::min<std::size_t>(d.direction_count, limits::kHrtfDirections + 1);
        const std::size_t frames = std::min<std::size_t>(d.frames, limits::kHrtfFrames + 1);
        return Hrtf({d.sample_rate, span_of(required(d.directions, "directions"), count),
                     span_of(required(d.responses, "responses"), 2 * count * frames), span_of(d.delays, 2 * count),
                     resource_of(d.memory)});
    });
}

earful_status earful_hrtf_builtin(earful_hrtf** hrtf) { return make_head(hrtf, Hrtf::builtin); }

#if EARFUL_HAS_SOFA

earful_status earful_load_hrtf(const char* path, earful_memory* memory, earful_hrtf** hrtf) {
    return make_head(hrtf, [&] {
        const std::string_view text = required(path, "path");
        return load_hrtf(std::u8string(text.begin(), text.end()), resource_of(memory));
    });
}

earful_status earful_load_hrtf_bytes(const void* contents, size_t bytes, earful_memory* memory, earful_hrtf** hrtf) {
    return make_head(hrtf, [&] {
        return load_hrtf({static_cast<const std::byte*>(required(contents, "contents")), bytes}, resource_of(memory));
    });
}

#else

earful_status earful_load_hrtf(const char* /*path*/, earful_memory* /*memory*/, earful_hrtf** hrtf) {
    if (hrtf != nullptr) *hrtf = nullptr;
    return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_SOFA off");
}

earful_status earful_load_hrtf_bytes(const void* /*contents*/, size_t /*bytes*/, earful_memory* memory,
                                     earful_hrtf** hrtf) {
    return earful_load_hrtf(nullptr, memory, hrtf);
}

#endif

void earful_hrtf_destroy(earful_hrtf* hrtf) { delete hrtf; }

uint32_t earful_hrtf_sample_rate(const earful_hrtf* hrtf) { return hrtf != nullptr ? hrtf->hrtf.sample_rate() : 0; }

const earful_vector* earful_hrtf_directions(const earful_hrtf* hrtf, size_t* count) {
    const std::span<const Vector> directions = hrtf != nullptr ? hrtf->hrtf.directions() : std::span<const Vector>();
    if (count != nullptr) *count = directions.size();
    return reinterpret_cast<const earful_vector*>(directions.data());
}

earful_status earful_hrtf_response(const earful_hrtf* hrtf, double azimuth, double elevation, uint32_t sample_rate,
                                   float* interleaved, size_t capacity, size_t* frames) {
    return guarded([&] {
        std::size_t& length = result(frames, "frames");
        const std::vector<float> pair = required(hrtf, "hrtf")->hrtf.response(azimuth, elevation, sample_rate);
        const std::span<float> out = samples_of(interleaved, std::min(capacity, pair.size() / 2), 2);
        std::copy_n(pair.begin(), out.size(), out.begin());
        length = pair.size() / 2;
    });
}

earful_status earful_set_headphones(earful_engine* engine, bool on) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_headphones(on); });
}

bool earful_headphones(const earful_engine* engine) { return engine != nullptr && engine->engine.scene().headphones(); }
