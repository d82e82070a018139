// FAudio on SDL's dummy driver. Its engine procedure is taken from the device's thread and called on the timed one.
// It interpolates linearly, mixes 480 frames at a time and never ramps a gain, all of which saves it work.
#include <F3DAudio.h>
#include <FAudio.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <thread>

#include "peers.hpp"

namespace earful::bench {
namespace {

constexpr std::uint32_t kBlockFrames = 480;

class Faudio final : public Contestant {
public:
    explicit Faudio(const Workload& workload) : clip_rate_(workload.clip_rate), walkers_(workload), pool_(workload) {
        for (std::uint32_t i = 0; i < workload.clips; ++i) clips_.push_back(clip_samples(workload, i));
    }
    ~Faudio() override { close(); }

    // The dummy driver has one device, so each workload holds it only for the length of a round.
    void prepare() override {
        open();
        add_voices();
    }
    void rest() override { close(); }

    void step() override {
        std::uint32_t rendered = 0;
        for (std::uint32_t update = 1; update <= kUpdatesPerStep; ++update) {
            move();
            for (; rendered < update * kUpdateFrames; rendered += kBlockFrames) {
                output_.fill(0);
                mix_.load()(audio_.get(), output_.data());
            }
        }
    }

    void check() override {
        FAudioPerformanceData performance{};
        FAudio_GetPerformanceData(audio_.get(), &performance);
        require(performance.ActiveSourceVoiceCount == voices_.size(), "a voice has stopped");
        for (FAudioSourceVoice* voice : voices_) {
            FAudioVoiceState state{};
            FAudioSourceVoice_GetState(voice, &state, 0);
            require(state.BuffersQueued > 0, "a voice has run out");
        }
        walkers_.check_level(output_);
    }

private:
    void open() {
        setenv("SDL_AUDIODRIVER", "dummy", 1);
        FAudio* audio = nullptr;
        require(FAudioCreate(&audio, 0, FAUDIO_DEFAULT_PROCESSOR) == 0, "FAudio did not start");
        audio_.reset(audio);
        const auto take = [](FAudioEngineCallEXT mix, FAudio*, float*, void* self) {
            static_cast<Faudio*>(self)->mix_ = mix;
        };
        FAudio_SetEngineProcedureEXT(audio, take, this);
        require(FAudio_CreateMasteringVoice(audio, &master_, 2, kRate, 0, 0, nullptr) == 0, "FAudio has no device");
        for (int i = 0; i < 500 && mix_.load() == nullptr; ++i)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        require(mix_.load() != nullptr, "FAudio's device never called");
        std::uint32_t frames = 0;
        std::uint32_t rate = 0;
        FAudio_GetProcessingQuantum(audio, &frames, &rate);
        require(frames == kBlockFrames && rate == kRate, "FAudio's blocks are not 480 frames at 48 kHz");
        F3DAudioInitialize(SPEAKER_STEREO, 343, spatial_);
    }

    void close() {
        for (FAudioSourceVoice* voice : voices_) FAudioVoice_DestroyVoice(voice);
        voices_.clear();
        if (master_ != nullptr) FAudioVoice_DestroyVoice(master_);
        master_ = nullptr;
        audio_.reset();
        mix_ = nullptr;
    }

    void add_voices() {
        const FAudioWaveFormatEx format{FAUDIO_FORMAT_IEEE_FLOAT, 1, clip_rate_, clip_rate_ * 4, 4, 32, 0};
        for (std::size_t i = 0; i < pool_.slots().size(); ++i) {
            const Source& source = walkers_.sources()[pool_.slots()[i].source];
            const std::uint32_t flags = source.filtered ? FAUDIO_VOICE_USEFILTER : 0;
            FAudioSourceVoice* voice = nullptr;
            require(FAudio_CreateSourceVoice(audio_.get(), &voice, &format, flags, 2, nullptr, nullptr, nullptr) == 0,
                    "FAudio refused a voice");
            voices_.push_back(voice);
            if (source.filtered) {
                FAudioFilterParameters filter{};
                filter.Type = FAudioLowPassFilter;
                filter.Frequency = 2 * std::sin(std::numbers::pi_v<float> * kCutoffHz / kRate);
                filter.OneOverQ = std::numbers::sqrt2_v<float>;
                FAudioVoice_SetFilterParameters(voice, &filter, FAUDIO_COMMIT_NOW);
            }
            start(voice, source);
        }
    }

    void start(FAudioSourceVoice* voice, const Source& source) {
        const std::vector<float>& clip = clips_[source.clip];
        FAudioBuffer buffer{};
        buffer.AudioBytes = static_cast<std::uint32_t>(clip.size() * sizeof(float));
        buffer.pAudioData = reinterpret_cast<const std::uint8_t*>(clip.data());
        buffer.PlayBegin = source.offset_frames;
        buffer.PlayLength = static_cast<std::uint32_t>(clip.size()) - source.offset_frames;
        buffer.LoopLength = static_cast<std::uint32_t>(clip.size());
        buffer.LoopCount = FAUDIO_LOOP_INFINITE;
        FAudioSourceVoice_Stop(voice, 0, FAUDIO_COMMIT_NOW);
        FAudioSourceVoice_FlushSourceBuffers(voice);
        require(FAudioSourceVoice_SubmitSourceBuffer(voice, &buffer, nullptr) == 0, "FAudio refused a clip");
        FAudioSourceVoice_SetFrequencyRatio(voice, source.pitch, FAUDIO_COMMIT_NOW);
        FAudioSourceVoice_Start(voice, 0, FAUDIO_COMMIT_NOW);
    }

    void move() {
        walkers_.move();
        const auto positions = walkers_.positions();
        pool_.choose(positions);

        F3DAUDIO_LISTENER listener{};
        F3DAUDIO_EMITTER emitter{};
        emitter.OrientFront = listener.OrientFront = {0, 0, 1};
        emitter.OrientTop = listener.OrientTop = {0, 1, 0};
        emitter.ChannelCount = 1;
        emitter.CurveDistanceScaler = 1;
        std::array<float, 2> matrix{};
        F3DAUDIO_DSP_SETTINGS settings{};
        settings.pMatrixCoefficients = matrix.data();
        settings.SrcChannelCount = 1;
        settings.DstChannelCount = 2;
        for (std::size_t i = 0; i < voices_.size(); ++i) {
            const auto [source, changed] = pool_.slots()[i];
            emitter.Position = {positions[source].x, positions[source].y, -positions[source].z};  // left-handed
            F3DAudioCalculate(spatial_, &listener, &emitter, F3DAUDIO_CALCULATE_MATRIX, &settings);
            FAudioVoice_SetOutputMatrix(voices_[i], master_, 1, 2, matrix.data(), FAUDIO_COMMIT_NOW);
            if (changed) start(voices_[i], walkers_.sources()[source]);
        }
    }

    std::uint32_t clip_rate_;
    Walkers walkers_;
    NearestPool pool_;
    std::vector<std::vector<float>> clips_;
    std::atomic<FAudioEngineCallEXT> mix_{nullptr};
    std::unique_ptr<FAudio, decltype(&FAudio_Release)> audio_{nullptr, FAudio_Release};
    FAudioMasteringVoice* master_ = nullptr;
    std::vector<FAudioSourceVoice*> voices_;
    F3DAUDIO_HANDLE spatial_{};
    alignas(16) std::array<float, std::size_t{2} * kBlockFrames> output_{};
};

std::string version() {
    const std::uint32_t packed = FAudioLinkedVersion();
    const std::uint32_t month = packed / 100 % 100;
    return std::to_string(packed / 10'000 % 100) + (month < 10 ? ".0" : ".") + std::to_string(month);
}

}  // namespace

Peer faudio() {
    return {.name = "faudio",
            .title = "FAudio",
            .version = version,
            .make = [](const Workload& workload) -> std::unique_ptr<Contestant> {
                return std::make_unique<Faudio>(workload);
            },
            // It runs the filtered workload with its own, cheaper, resampler, which can only raise the bar.
            .enters =
                [](const Workload& workload) {
                    return (workload.resampler == Resampler::linear || workload.filter_every != 0) &&
                           workload.is_plain();
                }};
}

}  // namespace earful::bench
