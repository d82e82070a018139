#include "earful/files.hpp"

#include <array>
#include <optional>
#include <vector>

#include "convert.hpp"
#include "readers.hpp"

namespace earful::python {
namespace {

std::filesystem::path to_path(py::handle path) {
    const auto bytes = py::module_::import("os").attr("fsencode")(path).cast<std::string>();
    return std::u8string(bytes.begin(), bytes.end());
}

std::optional<Encoding> to_encoding(const std::optional<std::string>& name) {
    static constexpr std::array kNames{"pcm16", "pcm24", "float32"};
    return name ? std::optional(to_enum<Encoding>(kNames, *name, "encoding")) : std::nullopt;
}

// Runs `work` without the GIL, and then issues its warnings.
template <class Work>
void run_and_warn(const Work& work) {
    std::vector<std::string> warnings;
    {
        const WithoutGil unlocked;
        work([&](const std::string& message) { warnings.push_back(message); });
    }
    const py::object category = py::module_::import("earful._earful").attr("SoundFileWarning");
    for (const std::string& message : warnings) {
        if (PyErr_WarnEx(category.ptr(), message.c_str(), 1) != 0) throw py::error_already_set();
    }
}

// A path, a file's contents, or a reader.
struct File {
    explicit File(const py::object& file) {
        if (py::isinstance<py::str>(file) || py::hasattr(file, "__fspath__")) {
            path = to_path(file);
        } else if (PyObject_CheckBuffer(file.ptr()) != 0) {
            bytes =
                py::module_::import("builtins").attr("bytes")(file);  // copies only what could change while it is read
            const std::string_view view = bytes;
            contents = std::as_bytes(std::span(view));
        } else if (py::hasattr(file, "read") && py::hasattr(file, "seek")) {
            reader = to_reader(file);
        } else {
            throw py::type_error(
                std::string("file must be an object with read and seek, a path or a file's bytes, not ") +
                Py_TYPE(file.ptr())->tp_name);
        }
    }

    /// Needs no GIL.
    template <class Made>
    [[nodiscard]] std::shared_ptr<Made> make(const FileStreamDef& def) const {
        if (path) return std::make_shared<Made>(*path, def);
        if (reader) return std::make_shared<Made>(*reader, def);
        return std::make_shared<Made>(std::vector(contents.begin(), contents.end()), def);
    }

    std::optional<std::filesystem::path> path;
    std::optional<Reader> reader;
    py::bytes bytes;
    std::span<const std::byte> contents;
};

Clip load_clip(const py::object& source, std::int64_t max_bytes, const std::string& storage) {
    const File file(source);
    LoadOptions options{.max_bytes = to_uint64(max_bytes, "max_bytes"),
                        .storage = to_enum<ClipStorage>(kStorageNames, storage, "storage")};
    Clip clip;
    run_and_warn([&](const WarningHandler& on_warning) {
        options.on_warning = on_warning;
        if (file.reader) {
            clip = load(*file.reader, options);
        } else {
            clip = file.path ? load(*file.path, options) : load(file.contents, options);
        }
    });
    return clip;
}

void save_samples(const py::object& path, const py::object& array, std::int64_t sample_rate,
                  const std::optional<std::string>& encoding, const Region& loop_region) {
    const std::filesystem::path target = to_path(path);
    const Samples samples = to_samples(array);
    const std::span<const float> interleaved = samples.interleaved();
    SaveOptions options{.sample_rate = to_uint32(sample_rate, "sample_rate"),
                        .channels = samples.channels,
                        .encoding = to_encoding(encoding),
                        .loop_region = to_loop_region(loop_region)};
    run_and_warn([&](const WarningHandler& on_warning) {
        options.on_warning = on_warning;
        save(target, interleaved, options);
    });
}

template <class Made>
std::shared_ptr<Made> open_stream(const py::object& source, const Region& loop_region) {
    const File file(source);
    FileStreamDef def{.loop_region = to_loop_region(loop_region)};
    std::shared_ptr<Made> stream;
    run_and_warn([&](const WarningHandler& on_warning) {
        def.on_warning = on_warning;
        stream = file.make<Made>(def);
    });
    return stream;
}

void bind_file_stream(py::module_& module) {
    auto type = public_class<FileStream, Stream, std::shared_ptr<FileStream>>(module, "FileStream", py::is_final(), R"(
A sound file that shared workers decode while it plays, in constant memory.

`file` is a path, a file's bytes, or an object with `read` and `seek`, which is then called from other
threads. `loop_region` is (start, end) in frames, the end exclusive; None is the
file's own, or else all of it. Raises SoundFileError, and warns as `load` does.

>>> theme = scene.add_sound(earful.FileStream("theme.ogg"), loop=True)
>>> scene.play(theme, fade_in=2)
)");
    type.def(py::init(&open_stream<FileStream>), "file"_a, py::kw_only(), "loop_region"_a = py::none())
        .def_property_readonly("frames", &FileStream::frames,
                               "Its length. None if the file does not say, until it has been read to its end.")
        .def_property_readonly(
            "loop_region", [](const FileStream& stream) { return from_loop_region(stream.loop_region()); },
            "(start, end) in frames, or None if a loop repeats the whole file.")
        .def_property_readonly("warnings", &FileStream::warnings, "The flaws met so far that did not stop it.")
        .def_property_readonly("error", &FileStream::error, "Why it first ended early, or None if it never has.")
        .def("__repr__", [](const FileStream& stream) {
            return py::str("<FileStream: frames={}, channels={}, sample_rate={}, error={!r}>")
                .format(stream.frames(), stream.channels(), stream.sample_rate(), stream.error());
        });
}

void bind_streamed_file(py::module_& module) {
    auto type = public_class<StreamedFile, std::shared_ptr<StreamedFile>>(module, "StreamedFile", py::is_final(), R"(
A sound file that takes a stream for each emitter, and only while that plays.

Until then it holds no open file and no buffer, so define as many as you like. It takes the arguments of
FileStream; from a file's bytes it is a compressed clip. Raises SoundFileError, and warns as `load` does.

Give it to `Scene.add_sound` in place of a clip.
)");
    type.def(py::init(&open_stream<StreamedFile>), "file"_a, py::kw_only(), "loop_region"_a = py::none())
        .def_property_readonly("sample_rate", &StreamedFile::sample_rate, "In hertz.")
        .def_property_readonly("channels", &StreamedFile::channels, "1 to 8, in WAV order.")
        .def_property_readonly("frames", &StreamedFile::frames,
                               "Its length. None if the file does not say, until it has been read to its end.")
        .def_property_readonly(
            "loop_region", [](const StreamedFile& file) { return from_loop_region(file.loop_region()); },
            "(start, end) in frames, or None if a loop repeats the whole file.")
        .def_property_readonly("warnings", &StreamedFile::warnings, "The flaws met so far that did not stop it.")
        .def_property_readonly("error", &StreamedFile::error, "Why an emitter of it last failed, or None if none has.")
        .def("__repr__", [](const StreamedFile& file) {
            return py::str("<StreamedFile: frames={}, channels={}, sample_rate={}, error={!r}>")
                .format(file.frames(), file.channels(), file.sample_rate(), file.error());
        });
}

}  // namespace

void bind_files(py::module_& module) {
    const py::object error = py::register_exception<SoundFileError>(module, "SoundFileError", PyExc_OSError);
    error.attr("__module__") = "earful";
    error.attr("__doc__") = "A sound file could not be read or written. The message names the file and the cause.";

    PyObject* const warning = PyErr_NewExceptionWithDoc(
        "earful.SoundFileWarning", "A sound file has a flaw. The message names the file, the flaw and what was done.",
        PyExc_UserWarning, nullptr);
    if (warning == nullptr) throw py::error_already_set();
    module.attr("SoundFileWarning") = py::reinterpret_steal<py::object>(warning);

    module.def("load", &load_clip, "file"_a, py::kw_only(), "max_bytes"_a = limits::kClipBytes, "storage"_a = "float32",
               R"(
Decodes a whole sound file, given as a path, its bytes or an object with `read` and `seek`, into a Clip.

Reads WAV, RF64, W64, AIFF, CAF, AU, FLAC, Ogg Vorbis, Opus and MP3. `max_bytes` bounds the decoded size.
`storage` is "float32" or "int16", as for Clip. Raises SoundFileError. A flaw that still lets it load gives a SoundFileWarning.

>>> torch = scene.add_sound(earful.load("torch.ogg"), loop=True)
)");
    module.def(
        "describe_format", [](const py::object& path) { return describe_format(to_path(path)); }, "path"_a,
        "The container and the encoding of a sound file, such as 'WAV, Signed 16 bit PCM'. Raises SoundFileError.");
    module.def("save", &save_samples, "path"_a, "samples"_a, "sample_rate"_a, py::kw_only(), "encoding"_a = py::none(),
               "loop_region"_a = py::none(), R"(
Writes samples of shape (frames,) or (frames, channels), at `sample_rate` hertz.

The extension picks the format: .wav, .rf64, .w64, .aiff, .caf, .flac, .ogg, .opus or .mp3. `encoding` is
"pcm16", "pcm24" or "float32"; None is the finest that the format has. All but float32 clip at full scale,
with a SoundFileWarning. Only .wav holds a `loop_region`. Raises ValueError or SoundFileError, and then
leaves any old file whole.

>>> earful.save("mix.wav", engine.run(5), engine.sample_rate)
)");
    bind_readers();
    bind_file_stream(module);
    bind_streamed_file(module);
}

}  // namespace earful::python
