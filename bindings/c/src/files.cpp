#include "bridge.hpp"

#if EARFUL_HAS_FILES
#include "earful/files.hpp"
#endif

using namespace earful;
using namespace earful::c;

void earful_load_options_init(earful_load_options* options, size_t size) {
    write_struct(options, size, {0, limits::kClipBytes, nullptr, nullptr, nullptr});
}

void earful_save_options_init(earful_save_options* options, size_t size) {
    write_struct(options, size, {0, ClipDef{}.sample_rate, 0, EARFUL_ENCODING_FINEST, nullptr, nullptr, nullptr});
}

void earful_file_stream_def_init(earful_file_stream_def* def, size_t size) { write_struct(def, size, {}); }

#if EARFUL_HAS_FILES

static_assert(EARFUL_ENCODING_FLOAT32 == static_cast<int>(Encoding::float32));

namespace {

// Through char8_t, because Windows would read plain chars in the user's code page.
std::filesystem::path path_of(const char* path) {
    const std::string_view text = required(path, "path");
    return std::u8string(text.begin(), text.end());
}

std::span<const std::byte> bytes_of(const void* contents, std::size_t bytes) {
    return {static_cast<const std::byte*>(required(contents, "contents")), bytes};
}

WarningHandler handler_of(earful_warning_fn on_warning, void* user) {
    if (on_warning == nullptr) return {};
    return [on_warning, user](const std::string& message) { on_warning(user, message.c_str()); };
}

template <class Source>
earful_status load_from(const Source& source, const earful_load_options* options, earful_clip** clip) noexcept {
    const auto body = [&] {
        auto& made = result(clip, "clip");
        const auto o = read(options, earful_load_options_init);
        made = new earful_clip{load(source(), {o.max_bytes, handler_of(o.on_warning, o.user), resource_of(o.memory)})};
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

template <class Source>
earful_status stream_from(const Source& source, const earful_file_stream_def* def, earful_stream** stream) noexcept {
    const auto body = [&] {
        auto& made = result(stream, "stream");
        const auto d = read(def, earful_file_stream_def_init);
        const FileStreamDef whole{optional_of(d.loop_region), handler_of(d.on_warning, d.user)};
        made = new earful_stream{std::make_shared<FileStream>(source(), whole), true};
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

}  // namespace

earful_status earful_load(const char* path, const earful_load_options* options, earful_clip** clip) {
    return load_from([&] { return path_of(path); }, options, clip);
}

earful_status earful_load_bytes(const void* contents, size_t bytes, const earful_load_options* options,
                                earful_clip** clip) {
    return load_from([&] { return bytes_of(contents, bytes); }, options, clip);
}

earful_status earful_save(const char* path, const float* interleaved, size_t frames,
                          const earful_save_options* options) {
    const auto body = [&] {
        const auto o = read(options, earful_save_options_init);
        SaveOptions whole{o.sample_rate, o.channels, {}, optional_of(o.loop_region), handler_of(o.on_warning, o.user)};
        if (o.encoding != EARFUL_ENCODING_FINEST) whole.encoding = enum_of(o.encoding, Encoding::float32, "encoding");
        save(path_of(path), samples_of(interleaved, frames, o.channels), whole);
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

earful_status earful_file_stream_create(const char* path, const earful_file_stream_def* def, earful_stream** stream) {
    return stream_from([&] { return path_of(path); }, def, stream);
}

earful_status earful_file_stream_create_from_bytes(const void* contents, size_t bytes,
                                                   const earful_file_stream_def* def, earful_stream** stream) {
    const auto copy = [&] {
        const auto all = bytes_of(contents, bytes);
        return std::vector<std::byte>(all.begin(), all.end());
    };
    return stream_from(copy, def, stream);
}

earful_status earful_file_stream_error(const earful_stream* stream) {
    return guarded([&] {
        if (!required(stream, "stream")->from_file) throw std::invalid_argument("stream is not a file's");
        const auto error = static_cast<const FileStream&>(*stream->stream).error();
        return error ? fail(EARFUL_FILE_ERROR, error->c_str()) : EARFUL_OK;
    });
}

#else

// Every build has every symbol, so that one set of bindings serves them all.
namespace {

template <class T = void>
earful_status not_built(T** made = nullptr) noexcept {
    if (made != nullptr) *made = nullptr;
    return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_FILES off");
}

}  // namespace

earful_status earful_load(const char*, const earful_load_options*, earful_clip** clip) { return not_built(clip); }
earful_status earful_load_bytes(const void*, size_t, const earful_load_options*, earful_clip** clip) {
    return not_built(clip);
}
earful_status earful_save(const char*, const float*, size_t, const earful_save_options*) { return not_built(); }
earful_status earful_file_stream_create(const char*, const earful_file_stream_def*, earful_stream** stream) {
    return not_built(stream);
}
earful_status earful_file_stream_create_from_bytes(const void*, size_t, const earful_file_stream_def*,
                                                   earful_stream** stream) {
    return not_built(stream);
}
earful_status earful_file_stream_error(const earful_stream*) { return not_built(); }

#endif
