// A sound or a blend as the scene plays it: checked, in the kernels' units and the engine's memory, and never changed.
#pragma once

#include <memory>
#include <vector>

#include "assets/curve_table.hpp"
#include "earful/blend.hpp"
#include "earful/scatter.hpp"
#include "earful/sound.hpp"
#include "scene/context.hpp"
#include "scene/sounds/stored_definition.hpp"

namespace earful::detail {

/// A layer's inputs: the blend's own parameters, then these.
enum BuiltIn : std::uint8_t { kDistance = limits::kParameters, kSpeed, kBlocked, kIntensity, kInputs };

struct CompiledLayer {
    explicit CompiledLayer(std::pmr::memory_resource* memory) : gain(memory), pitch(memory), muffling(memory) {}

    /// With its crossfades.
    [[nodiscard]] float gain_at(float input) const noexcept;

    Sound sound;
    std::uint8_t gain_input = 0, pitch_input = 0, cutoff_input = 0;
    CurveTable gain, pitch, muffling;
    std::optional<Crossfade> fade_in, fade_out;
};

struct BlendParameter {
    Parameter id;
    float rate = 0;  // units a second; infinite for no seek
};

struct CompiledScatter {
    Sound sound;
    Range interval;
    Range radius;
};

/// Holds a stream for one sound. Another may take the stream when this is gone.
class StreamBinding {
public:
    /// Throws if the stream belongs to a sound already.
    explicit StreamBinding(std::shared_ptr<Stream> stream);
    ~StreamBinding() { ring().unbind(); }
    StreamBinding(const StreamBinding&) = delete;
    StreamBinding& operator=(const StreamBinding&) = delete;

    [[nodiscard]] Ring& ring() const noexcept { return Ring::of(*stream_); }
    [[nodiscard]] const std::shared_ptr<Stream>& stream() const noexcept { return stream_; }

private:
    std::shared_ptr<Stream> stream_;
};

/// What the voice limiter reads for every page, kept small.
struct SoundRank {
    float gain = 0;
    std::uint16_t bus = 0;
    Steal steal = Steal::quietest;
    std::uint32_t priority = 0;   // from 1 up
    std::uint32_t limit = kNone;  // of its instances
};

struct CompiledSound {
    explicit CompiledSound(std::pmr::memory_resource* resource) : memory(resource) {}

    [[nodiscard]] bool streams() const noexcept { return stream != nullptr || streamed_file != nullptr; }
    // Of a sound that streams.
    [[nodiscard]] std::uint32_t stream_rate() const noexcept {
        return stream ? stream->ring().sample_rate : streamed_file->sample_rate();
    }
    [[nodiscard]] std::uint32_t stream_channels() const noexcept {
        return stream ? stream->ring().channels : streamed_file->channels();
    }

    [[nodiscard]] bool is_blend() const noexcept { return !layers.empty(); }
    [[nodiscard]] bool expires() const noexcept { return max_wait < kInfinity; }
    /// Its index among the blend's own, or kNone.
    [[nodiscard]] std::uint32_t parameter_index(Parameter parameter) const noexcept;

    std::pmr::memory_resource* const memory;
    float pitch = 1, focus = 1, doppler = 1;  // focus is 1 - spread
    bool loop = false, pan = true;
    bool plain = false;  // it is panned, and unfiltered while clear, so most of its voices can be planned the short way
    bool ends_when_virtual = false;
    bool follows_blocked = false;                   // a blend with a layer whose gain does
    float pitch_variation = 0, gain_variation = 0;  // octaves, and powers of two
    std::uint64_t cooldown_frames = 0;
    Pick pick = Pick::random;
    bool random_start = false;
    std::uint64_t name_hash = 0;
    float cooldown_radius = kInfinity;
    double max_wait = kInfinity;
    float pan_radius = 1;
    float high_pass_hz = 0;
    float send_rolloff = 1;
    SoundRank rank;
    Falloff falloff;  // its views are of the tables below

    std::pmr::string name{memory};
    StoredDefinition definition{memory};  // not for a blend
    std::shared_ptr<const StoredBlend> blend_definition;
    std::pmr::vector<Clip> clips{memory};
    std::pmr::vector<Send> sends{memory};  // with no null bus
    std::shared_ptr<const StreamBinding> stream;
    std::shared_ptr<const StreamSource> streamed_file;
    CurveTable rolloff_curve{memory}, occlusion_gain{memory}, occlusion_muffling{memory}, distance_muffling{memory};
    std::pmr::vector<CompiledLayer> layers{memory};
    std::pmr::vector<BlendParameter> parameters{memory};
    std::optional<CompiledScatter> scatter;
};

[[nodiscard]] std::shared_ptr<CompiledSound> new_compiled_sound(std::pmr::memory_resource* memory);
void compile_name(std::string_view name, CompiledSound& sound);
/// The name, instance limit and cooldown, which a SoundDef and a BlendDef both have.
template <class Def>
void compile_limits(const SceneContext& context, const Def& def, CompiledSound& sound);
/// `bus` is the index of `def.bus`, or kNone. `old` is the definition that it replaces, if any. Throws
/// std::invalid_argument, naming the field.
[[nodiscard]] std::shared_ptr<const CompiledSound> compile_sound(const SceneContext& context, const SoundDef& def,
                                                                 std::uint32_t bus, const CompiledSound* old = nullptr);

inline Extent extent_of(const Clip& clip) noexcept {
    const LoopRegion loop = clip.loop_region().value_or(LoopRegion{0, clip.frames()});
    return {clip.frames(), std::uint32_t(loop.start), std::uint32_t(loop.end)};
}

}  // namespace earful::detail
