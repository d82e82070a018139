#include "bridge.hpp"

#if EARFUL_HAS_FILES
#include "earful/files.hpp"
#include "reader_handle.hpp"
#endif

using namespace earful;
using namespace earful::c;

void earful_reader_init(earful_reader* reader, size_t size) { write_struct(reader, size, {}); }

void earful_load_options_init(earful_load_options* options, size_t size) {
    write_struct(options, size, {0, limits::kClipBytes, nullptr, nullptr, nullptr, EARFUL_STORAGE_FLOAT32});
}

void earful_save_options_init(earful_save_options* options, size_t size) {
    write_struct(options, size, {0, ClipDef{}.sample_rate, 0, EARFUL_ENCODING_FINEST, nullptr, nullptr, nullptr});
}

void earful_file_stream_def_init(earful_file_stream_def* def, size_t size) { write_struct(def, size, {}); }

void earful_streamed_file_destroy(earful_streamed_file* file) { delete file; }
uint32_t earful_streamed_file_sample_rate(const earful_streamed_file* file) {
    return file != nullptr ? file->file->sample_rate() : 0;
}
uint32_t earful_streamed_file_channels(const earful_streamed_file* file) {
    return file != nullptr ? file->file->channels() : 0;
}
uint64_t earful_streamed_file_frames(const earful_streamed_file* file) {
    return file != nullptr ? file->file->frames().value_or(0) : 0;
}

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

std::vector<std::byte> copy_of(const void* contents, std::size_t bytes) {
    const auto all = bytes_of(contents, bytes);
    return {all.begin(), all.end()};
}

// Owns the game's reader, from before anything else can fail.
class OwnedReader {
public:
    explicit OwnedReader(const earful_reader* reader) : reader_(read(required(reader, "reader"), earful_reader_init)) {}
    ~OwnedReader() {
        if (reader_.close != nullptr) reader_.close(reader_.user);
    }
    OwnedReader(const OwnedReader&) = delete;
    OwnedReader& operator=(const OwnedReader&) = delete;

    static Reader adapt(const earful_reader* given) {
        const auto owned = std::make_shared<OwnedReader>(given);
        const earful_reader& reader = owned->reader_;
        required(reader.read, "reader.read");
        required(reader.seek, "reader.seek");
        return {[owned](std::span<std::byte> into) { return owned->read_some(into); },
                [owned](std::uint64_t offset) { owned->seek(offset); }, reader.bytes,
                reader.name != nullptr ? reader.name : ""};
    }

private:
    [[nodiscard]] std::size_t read_some(std::span<std::byte> into) const {
        const std::int64_t count = reader_.read(reader_.user, into.data(), into.size());
        if (count < 0) give_up("its reader failed to read");
        return static_cast<std::size_t>(count);
    }

    void seek(std::uint64_t offset) const {
        if (!reader_.seek(reader_.user, offset)) give_up("its reader failed to seek");
    }

    [[noreturn]] void give_up(const char* otherwise) const {
        const char* const cause = reader_.error != nullptr ? reader_.error(reader_.user) : nullptr;
        throw SoundFileError(cause != nullptr ? cause : otherwise);
    }

    earful_reader reader_;
};

WarningHandler handler_of(earful_warning_fn on_warning, void* user) {
    if (on_warning == nullptr) return {};
    return [on_warning, user](const std::string& message) { on_warning(user, message.c_str()); };
}

template <class Source>
earful_status load_from(const Source& source, const earful_load_options* options, earful_clip** clip) noexcept {
    const auto body = [&] {
        if (clip != nullptr) *clip = nullptr;
        auto file = source();  // first, so that a reader is closed whatever fails
        auto& made = result(clip, "clip");
        const auto o = read(options, earful_load_options_init);
        made =
            new earful_clip{load(std::move(file), {o.max_bytes, handler_of(o.on_warning, o.user), resource_of(o.memory),
                                                   enum_of(o.storage, ClipStorage::int16, "storage")})};
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

template <class Source, class Handle>
earful_status stream_from(const Source& source, const earful_file_stream_def* def, Handle** stream) noexcept {
    const auto body = [&] {
        if (stream != nullptr) *stream = nullptr;
        auto file = source();  // first, so that a reader is closed whatever fails
        auto& made = result(stream, std::is_same_v<Handle, earful_stream> ? "stream" : "file");
        const auto d = read(def, earful_file_stream_def_init);
        const FileStreamDef whole{optional_of(d.loop_region), handler_of(d.on_warning, d.user)};
        if constexpr (std::is_same_v<Handle, earful_stream>) {
            made = new Handle{std::make_shared<FileStream>(std::move(file), whole), true};
        } else {
            made = new Handle{std::make_shared<StreamedFile>(std::move(file), whole)};
        }
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

}  // namespace

Reader earful::c::adopt_reader(const earful_reader* reader) { return OwnedReader::adapt(reader); }

earful_status earful_describe_format(const char* path, char* text, size_t capacity) {
    const auto body = [&] {
        if (capacity == 0) throw std::invalid_argument("capacity is 0");
        result(text, "text");
        text[describe_format(path_of(path)).copy(text, capacity - 1)] = '\0';
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

earful_status earful_load(const char* path, const earful_load_options* options, earful_clip** clip) {
    return load_from([&] { return path_of(path); }, options, clip);
}

earful_status earful_load_bytes(const void* contents, size_t bytes, const earful_load_options* options,
                                earful_clip** clip) {
    return load_from([&] { return bytes_of(contents, bytes); }, options, clip);
}

earful_status earful_load_reader(const earful_reader* reader, const earful_load_options* options, earful_clip** clip) {
    return load_from([&] { return OwnedReader::adapt(reader); }, options, clip);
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
    return stream_from([&] { return copy_of(contents, bytes); }, def, stream);
}

earful_status earful_file_stream_create_from_reader(const earful_reader* reader, const earful_file_stream_def* def,
                                                    earful_stream** stream) {
    return stream_from([&] { return OwnedReader::adapt(reader); }, def, stream);
}

earful_status earful_file_stream_error(const earful_stream* stream) {
    return guarded([&] {
        if (!required(stream, "stream")->from_file) throw std::invalid_argument("stream is not a file's");
        const auto error = static_cast<const FileStream&>(*stream->stream).error();
        return error ? fail(EARFUL_FILE_ERROR, error->c_str()) : EARFUL_OK;
    });
}

earful_status earful_streamed_file_create(const char* path, const earful_file_stream_def* def,
                                          earful_streamed_file** file) {
    return stream_from([&] { return path_of(path); }, def, file);
}

earful_status earful_streamed_file_create_from_bytes(const void* contents, size_t bytes,
                                                     const earful_file_stream_def* def, earful_streamed_file** file) {
    return stream_from([&] { return copy_of(contents, bytes); }, def, file);
}

earful_status earful_streamed_file_create_from_reader(const earful_reader* reader, const earful_file_stream_def* def,
                                                      earful_streamed_file** file) {
    return stream_from([&] { return OwnedReader::adapt(reader); }, def, file);
}

earful_status earful_streamed_file_error(const earful_streamed_file* file) {
    return guarded([&] {
        const auto error = static_cast<const StreamedFile&>(*required(file, "file")->file).error();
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

template <class T>
earful_status not_built(const earful_reader* reader, T** made) noexcept {
    if (reader != nullptr && reader->close != nullptr) reader->close(reader->user);
    return not_built(made);
}

}  // namespace

earful_status earful_describe_format(const char* /*path*/, char* /*text*/, size_t /*capacity*/) {
    return earful_load(nullptr, nullptr, nullptr);
}

earful_status earful_load(const char*, const earful_load_options*, earful_clip** clip) { return not_built(clip); }
earful_status earful_load_bytes(const void*, size_t, const earful_load_options*, earful_clip** clip) {
    return not_built(clip);
}
earful_status earful_load_reader(const earful_reader* reader, const earful_load_options*, earful_clip** clip) {
    return not_built(reader, clip);
}
earful_status earful_file_stream_create_from_reader(const earful_reader* reader, const earful_file_stream_def*,
                                                    earful_stream** stream) {
    return not_built(reader, stream);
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
earful_status earful_streamed_file_create(const char*, const earful_file_stream_def*, earful_streamed_file** file) {
    return not_built(file);
}
earful_status earful_streamed_file_create_from_bytes(const void*, size_t, const earful_file_stream_def*,
                                                     earful_streamed_file** file) {
    return not_built(file);
}
earful_status earful_streamed_file_create_from_reader(const earful_reader* reader, const earful_file_stream_def*,
                                                      earful_streamed_file** file) {
    return not_built(reader, file);
}
earful_status earful_streamed_file_error(const earful_streamed_file*) { return not_built(); }

#endif
