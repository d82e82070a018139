#include <new>
#include <system_error>

#include "bridge.hpp"

using namespace earful;
using namespace earful::c;

struct earful_memory final : std::pmr::memory_resource {
    earful_memory(earful_allocate_fn allocate_fn, earful_free_fn free_fn, void* user)
        : allocate_(allocate_fn), free_(free_fn), user_(user) {}

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (void* block = allocate_(user_, bytes, alignment)) return block;
        throw std::bad_alloc();
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
        free_(user_, block, bytes, alignment);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

    earful_allocate_fn allocate_;
    earful_free_fn free_;
    void* user_;
};

namespace {

// A fixed buffer, so that running out of memory can be reported too. It has room for the longest path and a cause.
thread_local char last_error[4'608];

Stream* fillable(const earful_stream* stream) noexcept {
    return stream != nullptr && !stream->from_file ? stream->stream.get() : nullptr;
}

}  // namespace

namespace earful::c {

std::pmr::memory_resource* resource_of(earful_memory* memory) noexcept { return memory; }

earful_status fail(earful_status status, const char* message) noexcept {
    const std::size_t length = std::min(std::strlen(message), sizeof last_error - 1);
    std::memcpy(last_error, message, length);
    last_error[length] = '\0';
    return status;
}

earful_status fail_with_exception(earful_status runtime_status) noexcept {
    try {
        throw;
    } catch (const std::bad_alloc&) {
        return fail(EARFUL_OUT_OF_MEMORY, "out of memory");
    } catch (const std::invalid_argument& error) {
        return fail(EARFUL_BAD_VALUE, error.what());
    } catch (const std::length_error& error) {
        return fail(EARFUL_BAD_VALUE, error.what());
    } catch (const std::logic_error& error) {
        return fail(EARFUL_BAD_STATE, error.what());
    } catch (const std::system_error& error) {
        return fail(EARFUL_SYSTEM_ERROR, error.what());
    } catch (const std::exception& error) {
        return fail(runtime_status, error.what());
    } catch (...) {
        return fail(EARFUL_SYSTEM_ERROR, "a callback threw");
    }
}

}  // namespace earful::c

const char* earful_last_error() { return last_error; }
const char* earful_version() { return EARFUL_VERSION; }

earful_status earful_memory_create(earful_allocate_fn allocate, earful_free_fn release, void* user,
                                   earful_memory** memory) {
    return guarded([&] {
        auto& made = result(memory, "memory");
        made = new earful_memory(required(allocate, "allocate"), required(release, "release"), user);
    });
}

void earful_memory_destroy(earful_memory* memory) { delete memory; }

void earful_clip_def_init(earful_clip_def* def, size_t size) {
    const ClipDef d;
    write_struct(def, size, {0, d.sample_rate, d.channels, nullptr, d.max_bytes, nullptr, EARFUL_STORAGE_FLOAT32});
}

static_assert(EARFUL_STORAGE_INT16 == static_cast<int>(ClipStorage::int16));

namespace {

ClipDef clip_def_of(const earful_clip_def* def) {
    const auto d = read(def, earful_clip_def_init);
    return {d.sample_rate, d.channels, optional_of(d.loop_region),
            d.max_bytes,   d.memory,   enum_of(d.storage, ClipStorage::int16, "storage")};
}

}  // namespace

earful_status earful_clip_create(const float* interleaved, size_t frames, const earful_clip_def* def,
                                 earful_clip** clip) {
    return guarded([&] {
        auto& made = result(clip, "clip");
        const ClipDef whole = clip_def_of(def);
        made = new earful_clip{Clip(samples_of(interleaved, frames, whole.channels), whole)};
    });
}

earful_status earful_clip_create_pcm16(const int16_t* interleaved, size_t frames, const earful_clip_def* def,
                                       earful_clip** clip) {
    return guarded([&] {
        auto& made = result(clip, "clip");
        const ClipDef whole = clip_def_of(def);
        made = new earful_clip{Clip::from_pcm16(samples_of(interleaved, frames, whole.channels), whole)};
    });
}

earful_status earful_clip_copy(const earful_clip* clip, earful_clip** copy) {
    return guarded([&] {
        auto& made = result(copy, "copy");
        made = new earful_clip(*required(clip, "clip"));
    });
}

void earful_clip_destroy(earful_clip* clip) { delete clip; }
uint32_t earful_clip_sample_rate(const earful_clip* clip) { return clip != nullptr ? clip->clip.sample_rate() : 0; }
uint32_t earful_clip_channels(const earful_clip* clip) { return clip != nullptr ? clip->clip.channels() : 0; }
uint32_t earful_clip_frames(const earful_clip* clip) { return clip != nullptr ? clip->clip.frames() : 0; }

bool earful_clip_loop_region(const earful_clip* clip, earful_loop_region* region) {
    const auto own = clip != nullptr ? clip->clip.loop_region() : std::nullopt;
    if (own && region != nullptr) *region = to_c<earful_loop_region>(*own);
    return own.has_value();
}

const float* earful_clip_channel(const earful_clip* clip, uint32_t index) {
    return index < earful_clip_channels(clip) ? clip->clip.channel(index).data() : nullptr;
}

const int16_t* earful_clip_channel_int16(const earful_clip* clip, uint32_t index) {
    return clip != nullptr ? clip->clip.channel_int16(index).data() : nullptr;
}

int32_t earful_clip_storage(const earful_clip* clip) {
    return static_cast<int32_t>(clip != nullptr ? clip->clip.storage() : ClipStorage::float32);
}

uint64_t earful_clip_nbytes(const earful_clip* clip) { return clip != nullptr ? clip->clip.nbytes() : 0; }
float earful_clip_scale(const earful_clip* clip) { return clip != nullptr ? clip->clip.scale() : 0; }

size_t earful_clip_read(const earful_clip* clip, uint32_t channel, uint64_t first, float* out, size_t frames) {
    return clip != nullptr && out != nullptr ? clip->clip.read(channel, first, {out, frames}) : 0;
}

void earful_stream_def_init(earful_stream_def* def, size_t size) {
    const StreamDef d;
    write_struct(def, size, {0, d.sample_rate, d.channels, d.capacity_frames, nullptr});
}

earful_status earful_stream_create(const earful_stream_def* def, earful_stream** stream) {
    return guarded([&] {
        auto& made = result(stream, "stream");
        const auto d = read(def, earful_stream_def_init);
        made = new earful_stream{
            std::make_shared<Stream>(StreamDef{d.sample_rate, d.channels, d.capacity_frames, d.memory})};
    });
}

void earful_stream_destroy(earful_stream* stream) { delete stream; }

size_t earful_stream_write(earful_stream* stream, const float* interleaved, size_t frames) {
    Stream* const own = fillable(stream);
    return own != nullptr ? own->write(span_of(interleaved, frames * own->channels())) : 0;
}

size_t earful_stream_writable_frames(const earful_stream* stream) {
    const Stream* const own = fillable(stream);
    return own != nullptr ? own->writable_frames() : 0;
}

void earful_stream_finish(earful_stream* stream) {
    if (Stream* const own = fillable(stream)) own->finish();
}

void earful_stream_clear(earful_stream* stream) {
    if (Stream* const own = fillable(stream)) own->clear();
}

uint32_t earful_stream_sample_rate(const earful_stream* stream) {
    return stream != nullptr ? stream->stream->sample_rate() : 0;
}

uint32_t earful_stream_channels(const earful_stream* stream) {
    return stream != nullptr ? stream->stream->channels() : 0;
}

uint64_t earful_stream_starvations(const earful_stream* stream) {
    return stream != nullptr ? stream->stream->starvations() : 0;
}
