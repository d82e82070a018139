// What a game fills with its own data: clips, streams and swarm grids.
#include <cmath>
#include <typeinfo>

#include "convert.hpp"

namespace earful::python {

namespace {

Clip make_clip(const py::object& samples, std::int64_t sample_rate, const Region& loop_region, std::int64_t max_bytes,
               const std::string& storage) {
    ClipDef def{.sample_rate = to_uint32(sample_rate, "sample_rate"), .max_bytes = to_uint64(max_bytes, "max_bytes")};
    def.loop_region = to_loop_region(loop_region);
    def.storage = to_enum<ClipStorage>(kStorageNames, storage, "storage");
    const Samples converted = to_samples(samples, def.max_bytes, def.storage);
    def.channels = converted.channels;
    return Clip(converted.interleaved(), def);
}

py::array clip_samples(const py::object& self) {
    if (!py::isinstance<Clip>(self)) throw py::type_error("samples belong to a Clip");
    const Clip& clip = self.cast<const Clip&>();
    constexpr py::ssize_t kSampleBytes = sizeof(float);
    const std::array<py::ssize_t, 2> shape{clip.frames(), clip.channels()};
    const std::array<py::ssize_t, 2> strides{kSampleBytes, shape[0] * kSampleBytes};
    const bool floats = clip.storage() == ClipStorage::float32;
    py::array_t<float> view =
        floats ? py::array_t<float>(shape, strides, clip.channel(0).data(), self) : py::array_t<float>(shape, strides);
    for (std::uint32_t channel = 0; !floats && channel < clip.channels(); ++channel) {
        clip.read(channel, 0, {view.mutable_data(0, channel), clip.frames()});
    }
    view.attr("setflags")("write"_a = false);
    return view;
}

py::object clip_region(const Clip& clip) { return from_loop_region(clip.loop_region()); }

void bind_clip(py::module_& module) {
    auto type =
        public_class<Clip>(module, "Clip", R"(Immutable samples, which any number of sounds and engines can share.

`samples` is (frames,) or (frames, channels), and is copied. Floats run from -1 to 1; 8, 16 and 32-bit integer arrays
are PCM, and are scaled to that. `sample_rate` is in hertz. A looping sound repeats `loop_region`, (start, end) in
frames with the end left out, or else the whole clip. `storage="int16"` halves the memory: it keeps 16-bit PCM exactly,
and scales anything else so that its peak just fits. `max_bytes` bounds the size as stored.

>>> earful.Clip(np.zeros((24000, 2)), 48000)
<Clip: 0.5 s, 2 channels at 48000 Hz>)");
    type.def(py::init(&make_clip), "samples"_a, "sample_rate"_a, py::kw_only(), "loop_region"_a = py::none(),
             "max_bytes"_a = limits::kClipBytes, "storage"_a = "float32");
    type.def_property_readonly(
        "samples", &clip_samples,
        "Read-only float32, always (frames, channels): a view, or for int16 storage a new copy.");
    type.def_property_readonly(
        "storage", [](const Clip& clip) { return from_enum(kStorageNames, clip.storage()); },
        R"("float32" or "int16".)");
    type.def_property_readonly("nbytes", &Clip::nbytes, "The memory that its samples take.");
    type.def_property_readonly("sample_rate", &Clip::sample_rate, "In hertz.");
    type.def_property_readonly("frames", &Clip::frames, "The length: samples in each channel.");
    type.def_property_readonly("channels", &Clip::channels, "1 to 8, in WAV order.");
    type.def_property_readonly("loop_region", &clip_region, "(start, end) in frames, with the end left out; or None.");
    type.def("__repr__", [](const Clip& clip) {
        const py::object region = clip_region(clip);
        return py::str("<Clip: {:.4g} s, {} channel{} at {} Hz{}{}>")
            .format(static_cast<double>(clip.frames()) / clip.sample_rate(), clip.channels(),
                    clip.channels() == 1 ? "" : "s", clip.sample_rate(),
                    region.is_none() ? py::str() : py::str(", loop_region {}").format(region),
                    clip.storage() == ClipStorage::int16 ? ", int16" : "");
    });
    type.def("__reduce__", [](const py::object& self) {
        const py::dict keywords("samples"_a = clip_samples(self), "sample_rate"_a = self.attr("sample_rate"),
                                "loop_region"_a = self.attr("loop_region"), "max_bytes"_a = INT64_MAX,
                                "storage"_a = self.attr("storage"));
        return py::make_tuple(helper("rebuild"), py::make_tuple(py::type::of<Clip>(), "", keywords));
    });
}

// The GIL makes Python one producer. A native subclass has its own, and the ring cannot take two.
Stream& as_producer(Stream& stream) {
    if (typeid(stream) != typeid(Stream)) throw py::type_error("this stream fills itself");
    return stream;
}

void bind_stream(py::module_& module) {
    auto type = public_class<Stream, std::shared_ptr<Stream>>(module, "Stream", R"(Audio that you write while it plays.

For voice chat or synthesis. Give it to `Scene.add_sound` in place of a clip. When it runs dry it fades out, counts
that, and fades back in with the next frames, so write at least 20 ms ahead.

>>> earful.Stream(48000).write(np.zeros(960))
960)");
    type.def(py::init([](std::int64_t sample_rate, std::int64_t channels, std::int64_t capacity_frames) {
                 return std::make_shared<Stream>(StreamDef{to_uint32(sample_rate, "sample_rate"),
                                                           to_uint32(channels, "channels"),
                                                           to_uint32(capacity_frames, "capacity_frames")});
             }),
             "sample_rate"_a = 48'000, "channels"_a = 1, py::kw_only(), "capacity_frames"_a = 32'768);
    type.def(
        "write",
        [](Stream& stream, const py::object& samples) {
            const Samples converted = to_samples(samples);
            if (converted.channels != stream.channels() && converted.array.size() > 0) {
                throw py::value_error(py::str("samples must have shape (frames, {}), not {}")
                                          .format(stream.channels(), shape_text(converted.array)));
            }
            return as_producer(stream).write(converted.interleaved());
        },
        "samples"_a, "Takes the frames that fit, in any form that Clip takes, and returns their number.");
    type.def(
        "finish", [](Stream& stream) { as_producer(stream).finish(); },
        "No more is coming: the emitter ends when it has played what was written.");
    type.def(
        "clear", [](Stream& stream) { as_producer(stream).clear(); },
        "Drops all that has been written and not played, with a fade if it is playing.");
    type.def_property_readonly(
        "writable_frames",
        [](Stream& stream) { return typeid(stream) == typeid(Stream) ? stream.writable_frames() : 0; },
        "How many frames `write` would take now.");
    type.def_property_readonly("sample_rate", &Stream::sample_rate, "In hertz.");
    type.def_property_readonly("channels", &Stream::channels, "1 to 8, in WAV order.");
    type.def_property_readonly("starvations", &Stream::starvations, "How often it ran dry while playing.");
    type.def("__repr__", [](const py::object& self) {
        return py::str("<{0.__class__.__name__}: {0.channels} channels at {0.sample_rate} Hz>").format(self);
    });
}

void bind_swarm_grid(py::module_& module) {
    auto type =
        public_class<SwarmGrid>(module, "SwarmGrid", R"(Gathers single events into chunks, for `Swarm.set_points`.

Each chunk is `chunk_size` on a side, and keeps a total weight and a mean position.

>>> grid = earful.SwarmGrid(chunk_size=32)
>>> grid.add((1, 0, 1)) and grid.add((3, 0, 5))
True
>>> grid.positions.tolist(), grid.weights.tolist()
([[2.0, 0.0, 3.0]], [2.0]))");
    type.def(py::init([](double chunk_size, std::int64_t max_chunks) {
                 return SwarmGrid({chunk_size, to_uint32(max_chunks, "max_chunks")});
             }),
             "chunk_size"_a = 32, py::kw_only(), "max_chunks"_a = 4'096);
    type.def(
        "add",
        [](SwarmGrid& grid, const AnyPoint& position, float weight) {
            const Position at = to_position(position, "position");
            if (!std::isfinite(at.x + at.y + at.z)) throw py::value_error("position must be finite");
            if (!std::isfinite(weight) || weight < 0) throw py::value_error("weight must be finite and not negative");
            return grid.add(at, weight);
        },
        "position"_a, "weight"_a = 1, "False, changing nothing, if the event needs a chunk beyond `max_chunks`.");
    type.def("clear", &SwarmGrid::clear, "Forgets every event.");
    type.def_property_readonly(
        "positions",
        [](const SwarmGrid& grid) {
            const auto count = static_cast<py::ssize_t>(grid.positions().size());
            return py::array(py::dtype::of<double>(), {count, py::ssize_t{3}}, grid.positions().data());
        },
        "A copy of each chunk's mean position, (n, 3).");
    type.def_property_readonly(
        "weights",
        [](const SwarmGrid& grid) {
            return Array<float>(static_cast<py::ssize_t>(grid.weights().size()), grid.weights().data());
        },
        "A copy of each chunk's total weight, (n,).");
    type.def("__repr__",
             [](const SwarmGrid& grid) { return py::str("<SwarmGrid: {} chunks>").format(grid.weights().size()); });
}

}  // namespace

void bind_sources(py::module_& module) {
    bind_clip(module);
    bind_stream(module);
    bind_swarm_grid(module);
}

}  // namespace earful::python
