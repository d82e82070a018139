// The workloads on OpenAL Soft. It has HRTF, a send and its output limiter only where the workload asks for them.
#include "openal.hpp"

#include <array>
#include <string_view>

#include "peers.hpp"

namespace earful::bench {
namespace {

ALint find_resampler(const OpenAlLibrary& al, Resampler resampler) {
    for (ALint i = 0; i < al.alGetInteger(AL_NUM_RESAMPLERS_SOFT); ++i) {
        const std::string_view name = al.alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, i);
        if (resampler == Resampler::linear && name == "Linear") return i;
        if (resampler == Resampler::cubic && name.starts_with("Cubic")) return i;
        if (resampler == Resampler::sinc && name == "11th order Sinc") return i;  // bsinc12
    }
    require(false, "OpenAL Soft lacks this resampler");
    return 0;
}

class OpenAl final : public Contestant {
public:
    OpenAl(const OpenAlLibrary& library, const Workload& workload)
        : al_(library),
          workload_(workload),
          loopback_(library, {.sources = static_cast<ALCint>(workload.voices),
                              .hrtf = workload.headphones,
                              .sends = workload.reverb ? 1 : 0,
                              .limiter = workload.compressor}),
          walkers_(workload),
          pool_(workload),
          buffers_(workload.clips),
          voices_(workload.voices) {
        al_.alGenBuffers(static_cast<ALsizei>(buffers_.size()), buffers_.data());
        for (std::uint32_t i = 0; i < workload.clips; ++i) {
            if (workload.storage == ClipStorage::int16) {
                fill(buffers_[i], AL_FORMAT_MONO16, clip_pcm16(workload, i));
            } else {
                fill(buffers_[i], AL_FORMAT_MONO_FLOAT32, clip_samples(workload, i));
            }
        }
        al_.alGenFilters(1, &filter_);
        al_.alFilteri(filter_, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        al_.alFilterf(filter_, AL_LOWPASS_GAINHF, 0.05f);
        if (workload.reverb) add_reverb();
        al_.alGenSources(static_cast<ALsizei>(voices_.size()), voices_.data());
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            al_.alSourcei(voices_[i], AL_LOOPING, AL_TRUE);
            al_.alSourcei(voices_[i], AL_SOURCE_RESAMPLER_SOFT, find_resampler(al_, workload.resampler));
            if (workload.reverb)
                al_.alSource3i(voices_[i], AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(slot_), 0, AL_FILTER_NULL);
            start(voices_[i], walkers_.sources()[i]);
        }
    }

    ~OpenAl() override {
        loopback_.select();
        al_.alDeleteSources(static_cast<ALsizei>(voices_.size()), voices_.data());
        al_.alDeleteBuffers(static_cast<ALsizei>(buffers_.size()), buffers_.data());
        al_.alDeleteFilters(1, &filter_);
        if (!workload_.reverb) return;
        al_.alDeleteAuxiliaryEffectSlots(1, &slot_);
        al_.alDeleteEffects(1, &reverb_);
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
            al_.alGetSourcei(voice, AL_SOURCE_STATE, &state);
            require(state == AL_PLAYING, "a voice has stopped");
        }
        require(al_.alGetError() == AL_NO_ERROR, "OpenAL Soft refused a call");
        walkers_.check_level(output_);
    }

private:
    template <class Sample>
    void fill(ALuint buffer, ALenum format, const std::vector<Sample>& samples) {
        al_.alBufferData(buffer, format, samples.data(), static_cast<ALsizei>(samples.size() * sizeof(Sample)),
                         static_cast<ALsizei>(workload_.clip_rate));
    }

    void add_reverb() {
        al_.alGenEffects(1, &reverb_);
        al_.alEffecti(reverb_, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
        al_.alEffectf(reverb_, AL_EAXREVERB_GAIN, 0.1f);  // about as wet as earful's
        al_.alGenAuxiliaryEffectSlots(1, &slot_);
        al_.alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, static_cast<ALint>(reverb_));
    }

    void start(ALuint voice, const Source& source) {
        al_.alSourceStop(voice);
        al_.alSourcei(voice, AL_BUFFER, static_cast<ALint>(buffers_[source.clip]));
        al_.alSourcef(voice, AL_PITCH, source.pitch);
        al_.alSourcei(voice, AL_SAMPLE_OFFSET, static_cast<ALint>(source.offset_frames));
        if (workload_.filter_every != 0)
            al_.alSourcei(voice, AL_DIRECT_FILTER, source.filtered ? static_cast<ALint>(filter_) : AL_FILTER_NULL);
        al_.alSourcePlay(voice);
    }

    void move() {
        walkers_.move();
        const auto positions = walkers_.positions();
        pool_.choose(positions);
        al_.alDeferUpdatesSOFT();
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            const auto [source, changed] = pool_.slots()[i];
            al_.alSource3f(voices_[i], AL_POSITION, positions[source].x, positions[source].y, positions[source].z);
            if (changed) start(voices_[i], walkers_.sources()[source]);
        }
        al_.alProcessUpdatesSOFT();
    }

    const OpenAlLibrary& al_;
    Workload workload_;
    Loopback loopback_;
    Walkers walkers_;
    NearestPool pool_;
    std::vector<ALuint> buffers_, voices_;
    ALuint filter_ = 0;
    ALuint reverb_ = 0;
    ALuint slot_ = 0;
    std::array<float, std::size_t{2} * kUpdateFrames> output_{};
};

}  // namespace

std::vector<Peer> openal() {
    std::vector<Peer> releases;
    for (const OpenAlLibrary& library : openal_libraries()) {
        releases.push_back(
            {.name = library.name,
             .title = library.title,
             .version = [&library] { return library.version(); },
             .make = [&library](const Workload& workload) { return std::make_unique<OpenAl>(library, workload); }});
    }
    return releases;
}

}  // namespace earful::bench
