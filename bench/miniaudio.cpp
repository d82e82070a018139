// miniaudio's engine with no device, read on the calling thread. It interpolates linearly.
#define MA_NO_DECODING
#define MA_NO_DEVICE_IO
#define MA_NO_ENCODING
#define MA_NO_GENERATION
#define MA_NO_RESOURCE_MANAGER
#define MINIAUDIO_IMPLEMENTATION
#include <miniaudio.h>

#include <array>

#include "peers.hpp"

namespace earful::bench {
namespace {

class Miniaudio final : public Contestant {
public:
    explicit Miniaudio(const Workload& workload)
        : workload_(workload), walkers_(workload), pool_(workload), voices_(workload.voices) {
        for (std::uint32_t i = 0; i < workload.clips; ++i) clips_.push_back(clip_samples(workload, i));
        ma_engine_config config = ma_engine_config_init();
        config.noDevice = MA_TRUE;
        config.channels = 2;
        config.sampleRate = kRate;
        config.periodSizeInFrames = workload.block_frames;
        require(ma_engine_init(&config, &engine_) == MA_SUCCESS, "miniaudio did not start");

        const bool unity = workload.clip_rate == kRate && workload.min_pitch == 1 && workload.max_pitch == 1;
        const ma_uint32 flags = unity ? MA_SOUND_FLAG_NO_PITCH : 0;
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            Voice& voice = voices_[i];
            ma_audio_buffer_ref_init(ma_format_f32, 1, clips_[0].data(), clips_[0].size(), &voice.clip);
            voice.clip.sampleRate = workload.clip_rate;
            require(ma_sound_init_from_data_source(&engine_, &voice.clip, flags, nullptr, &voice.sound) == MA_SUCCESS,
                    "miniaudio refused a sound");
            ma_sound_set_looping(&voice.sound, MA_TRUE);
            ma_sound_set_doppler_factor(&voice.sound, 0);
            start(voice, walkers_.sources()[i]);
        }
    }

    ~Miniaudio() override {
        for (Voice& voice : voices_) ma_sound_uninit(&voice.sound);
        ma_engine_uninit(&engine_);
    }

    void step() override {
        for (std::uint32_t update = 0; update < kUpdatesPerStep; ++update) {
            move();
            for (std::size_t frame = 0; frame < kUpdateFrames; frame += workload_.block_frames) {
                ma_engine_read_pcm_frames(&engine_, &output_[2 * frame], workload_.block_frames, nullptr);
            }
        }
    }

    void check() override {
        for (const Voice& voice : voices_) require(ma_sound_is_playing(&voice.sound) != 0, "a voice has stopped");
        walkers_.check_level(output_);
    }

private:
    struct Voice {
        ma_audio_buffer_ref clip;
        ma_sound sound;
    };

    void start(Voice& voice, const Source& source) {
        const std::vector<float>& samples = clips_[source.clip];
        ma_audio_buffer_ref_set_data(&voice.clip, samples.data(), samples.size());
        ma_audio_buffer_ref_seek_to_pcm_frame(&voice.clip, source.offset_frames);
        ma_sound_set_pitch(&voice.sound, source.pitch);
        ma_sound_start(&voice.sound);
    }

    void move() {
        walkers_.move();
        const auto positions = walkers_.positions();
        pool_.choose(positions);
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            const auto [source, changed] = pool_.slots()[i];
            ma_sound_set_position(&voices_[i].sound, positions[source].x, positions[source].y, positions[source].z);
            if (changed) start(voices_[i], walkers_.sources()[source]);
        }
    }

    Workload workload_;
    Walkers walkers_;
    NearestPool pool_;
    std::vector<std::vector<float>> clips_;
    ma_engine engine_{};
    std::vector<Voice> voices_;
    std::array<float, std::size_t{2} * kUpdateFrames> output_{};
};

}  // namespace

Peer miniaudio() {
    return {.name = "miniaudio",
            .title = "miniaudio",
            .version = [] { return std::string(ma_version_string()); },
            .make = [](const Workload& workload) { return std::make_unique<Miniaudio>(workload); },
            .enters =
                [](const Workload& workload) {
                    return workload.resampler == Resampler::linear && workload.filter_every == 0 && workload.is_plain();
                }};
}

}  // namespace earful::bench
