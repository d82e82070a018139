// OpenAL Soft on its loopback device, which mixes on the calling thread. No limiter, dither, HRTF or sends.
#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

#include <array>
#include <string_view>

#include "peers.hpp"

namespace earful::bench {
namespace {

class Loopback {
public:
    explicit Loopback(ALCint sources) : device_(alcLoopbackOpenDeviceSOFT(nullptr), alcCloseDevice) {
        require(device_ != nullptr, "OpenAL Soft has no loopback device");
        // clang-format off
        const std::array<ALCint, 15> attributes{
            ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, ALC_FREQUENCY, kRate,
            ALC_MONO_SOURCES, sources, ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, ALC_HRTF_SOFT, ALC_FALSE,
            ALC_MAX_AUXILIARY_SENDS, 0, 0};  // float output is never dithered
        // clang-format on
        context_.reset(alcCreateContext(device_.get(), attributes.data()));
        require(context_ != nullptr, "OpenAL Soft refused the context");
        select();
    }

    void select() { alcMakeContextCurrent(context_.get()); }
    void render(float* out, ALCsizei frames) { alcRenderSamplesSOFT(device_.get(), out, frames); }

private:
    static void destroy(ALCcontext* context) {
        alcMakeContextCurrent(nullptr);
        alcDestroyContext(context);
    }

    std::unique_ptr<ALCdevice, decltype(&alcCloseDevice)> device_;
    std::unique_ptr<ALCcontext, decltype(&destroy)> context_{nullptr, destroy};
};

ALint find_resampler(Resampler resampler) {
    for (ALint i = 0; i < alGetInteger(AL_NUM_RESAMPLERS_SOFT); ++i) {
        const std::string_view name = alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i);
        if (resampler == Resampler::linear && name == "Linear") return i;
        if (resampler == Resampler::cubic && name.starts_with("Cubic")) return i;
        if (resampler == Resampler::sinc && name == "11th order Sinc") return i;  // bsinc12
    }
    require(false, "OpenAL Soft lacks this resampler");
    return 0;
}

class OpenAl final : public Contestant {
public:
    explicit OpenAl(const Workload& workload)
        : workload_(workload),
          loopback_(static_cast<ALCint>(workload.voices)),
          walkers_(workload),
          pool_(workload),
          buffers_(workload.clips),
          voices_(workload.voices) {
        alGenBuffers(static_cast<ALsizei>(buffers_.size()), buffers_.data());
        for (std::uint32_t i = 0; i < workload.clips; ++i) {
            const auto samples = clip_samples(workload, i);
            alBufferData(buffers_[i], AL_FORMAT_MONO_FLOAT32, samples.data(),
                         static_cast<ALsizei>(samples.size() * sizeof(float)),
                         static_cast<ALsizei>(workload.clip_rate));
        }
        alGenFilters(1, &filter_);
        alFilteri(filter_, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        alFilterf(filter_, AL_LOWPASS_GAINHF, 0.05f);
        alGenSources(static_cast<ALsizei>(voices_.size()), voices_.data());
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            alSourcei(voices_[i], AL_LOOPING, AL_TRUE);
            alSourcei(voices_[i], AL_SOURCE_RESAMPLER_SOFT, find_resampler(workload.resampler));
            start(voices_[i], walkers_.sources()[i]);
        }
    }

    ~OpenAl() override {
        loopback_.select();
        alDeleteSources(static_cast<ALsizei>(voices_.size()), voices_.data());
        alDeleteBuffers(static_cast<ALsizei>(buffers_.size()), buffers_.data());
        alDeleteFilters(1, &filter_);
    }

    void step() override {
        loopback_.select();
        for (std::uint32_t update = 0; update < kUpdatesPerStep; ++update) {
            move();
            for (std::size_t frame = 0; frame < kUpdateFrames; frame += workload_.block_frames) {
                loopback_.render(&output_[2 * frame], static_cast<ALsizei>(workload_.block_frames));
            }
        }
    }

    void check() override {
        for (const ALuint voice : voices_) {
            ALint state = 0;
            alGetSourcei(voice, AL_SOURCE_STATE, &state);
            require(state == AL_PLAYING, "a voice has stopped");
        }
        require(alGetError() == AL_NO_ERROR, "OpenAL Soft refused a call");
        walkers_.check_level(output_);
    }

private:
    void start(ALuint voice, const Source& source) {
        alSourceStop(voice);
        alSourcei(voice, AL_BUFFER, static_cast<ALint>(buffers_[source.clip]));
        alSourcef(voice, AL_PITCH, source.pitch);
        alSourcei(voice, AL_SAMPLE_OFFSET, static_cast<ALint>(source.offset_frames));
        if (source.filtered) alSourcei(voice, AL_DIRECT_FILTER, static_cast<ALint>(filter_));
        alSourcePlay(voice);
    }

    void move() {
        walkers_.move();
        const auto positions = walkers_.positions();
        pool_.choose(positions);
        alDeferUpdatesSOFT();
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            const auto [source, changed] = pool_.slots()[i];
            alSource3f(voices_[i], AL_POSITION, positions[source].x, positions[source].y, positions[source].z);
            if (changed) start(voices_[i], walkers_.sources()[source]);
        }
        alProcessUpdatesSOFT();
    }

    Workload workload_;
    Loopback loopback_;
    Walkers walkers_;
    NearestPool pool_;
    std::vector<ALuint> buffers_, voices_;
    ALuint filter_ = 0;
    std::array<float, std::size_t{2} * kUpdateFrames> output_{};
};

}  // namespace

Peer openal() {
    return {.name = "openal",
            .title = "OpenAL Soft",
            .version =
                [] {
                    const Loopback loopback(1);
                    return std::string(alGetString(AL_VERSION));
                },
            .make = [](const Workload& workload) -> std::unique_ptr<Contestant> {
                return std::make_unique<OpenAl>(workload);
            }};
}

}  // namespace earful::bench
