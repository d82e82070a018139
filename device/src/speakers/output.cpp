#include "output.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace earful::detail {
namespace {

using namespace std::chrono_literals;

// Together they keep Speakers::close within its second.
constexpr auto kFadeTimeout = 500ms;
constexpr auto kCloseTimeout = 300ms;

constexpr auto kLatenessSlack = 50ms;  // a sound server may queue more than PortAudio knows of

// ALSA has the back pair before the centre and the LFE.
void to_alsa_order(std::span<float> interleaved, std::size_t channels) noexcept {
    for (std::size_t at = 0; at < interleaved.size(); at += channels) {
        std::swap(interleaved[at + 2], interleaved[at + 4]);
        std::swap(interleaved[at + 3], interleaved[at + 5]);
    }
}

}  // namespace

// All that the callback and the stream's thread can see. They keep it alive, and reach the engine only through `gate`.
struct Output::Shared {
    enum class Gate : std::uint8_t { shut, open, rendering };

    explicit Shared(Request wanted) : request(std::move(wanted)) {}

    static int callback(const void* /*input*/, void* output, unsigned long frames,
                        const PaStreamCallbackTimeInfo* /*time*/, PaStreamCallbackFlags flags, void* user) noexcept {
        auto& self = *static_cast<Shared*>(user);
        if (self.alsa && self.callbacks == 0) hush_alsa_on_this_thread();
        self.render({static_cast<float*>(output), frames * self.request.channels});
        self.watch_for_underrun(frames, (flags & paOutputUnderflow) != 0);
        ++self.callbacks;
        return paContinue;
    }

    // PortAudio misses some: ALSA's PulseAudio plugin forgets an underrun if a write comes before the news of it. So a
    // wait far longer than the queue lasts counts too, once the device has started to take what is queued.
    void watch_for_underrun(unsigned long frames, bool flagged) noexcept {
        const auto now = Clock::now();
        const double seconds = static_cast<double>(frames) / request.sample_rate;
        const double queue = latency + seconds;
        const bool late = seconds_written > 2 * queue && now - last_callback > 2s * queue + kLatenessSlack;
        if (late || (flagged && !was_late)) ++underruns;
        last_callback = now;
        was_late = late;
        seconds_written += seconds;
    }

    void render(std::span<float> interleaved) noexcept {
        Gate expected = Gate::open;
        if (!gate.compare_exchange_strong(expected, Gate::rendering)) {
            std::ranges::fill(interleaved, 0.0f);
            return;
        }
        const bool leave = leaving;
        if (feed->render(interleaved, leave) && leave) {
            frames_since_fade += std::exchange(faded, true) ? interleaved.size() / request.channels : 0;
        }
        gate = Gate::open;
        if (alsa_order) to_alsa_order(interleaved, request.channels);
    }

    void start(Clock::time_point deadline) {
        const Turn turn(deadline);
        try {
            outputs = portaudio.emplace().outputs();
            device = choose(outputs, request.device);
            alsa = Pa_GetHostApiInfo(Pa_GetDeviceInfo(device.index)->hostApi)->type == paALSA;
            alsa_order = alsa && request.channels >= 6 && takes_alsa_order(device);
            const auto check = [&](PaError result) {
                if (result != paNoError) throw DeviceError(explain(result, device, request));
            };
            const PaStreamParameters parameters = parameters_for(device, request);
            // Asking first is quiet; PortAudio prints when an open fails.
            if (request.channels > device.channels) check(paInvalidChannelCount);
            check(Pa_IsFormatSupported(nullptr, &parameters, request.sample_rate));
            check(Pa_OpenStream(&stream, nullptr, &parameters, request.sample_rate, paFramesPerBufferUnspecified,
                                paNoFlag, callback, this));
            check(
                Pa_SetStreamFinishedCallback(stream, [](void* user) { static_cast<Shared*>(user)->finished = true; }));
            latency = Pa_GetStreamInfo(stream)->outputLatency;
            check(Pa_StartStream(stream));
        } catch (...) {
            release();
            throw;
        }
    }

    void release() {
        if (stream != nullptr) Pa_CloseStream(stream);
        portaudio.reset();
    }

    // The whole life of the stream's thread.
    void run(Clock::time_point deadline) {
        [[maybe_unused]] const SoundThread prepared{};
        try {
            start(deadline);
        } catch (const std::exception& failure) {
            announce([&] { error = failure.what(); });
            return;
        }
        announce([&] { started = true; });
        {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return dismissed; });
        }
        {
            const Turn turn;
            Pa_StopStream(stream);  // an abort would cancel the thread, perhaps with a lock held
            release();
        }
        announce([&] { closed = true; });
    }

    template <class Change>
    void announce(const Change& change) {
        const std::scoped_lock lock(mutex);
        change();
        changed.notify_all();
    }

    const Request request;

    // Set before `started`.
    std::optional<Initialised> portaudio;
    PaStream* stream = nullptr;
    std::vector<Device> outputs;
    Device device;
    double latency = 0;
    bool alsa = false;
    bool alsa_order = false;

    Feed* feed = nullptr;  // changes only while the gate is shut
    std::atomic<Gate> gate = Gate::shut;
    std::atomic<bool> leaving = false;
    std::atomic<bool> finished = false;
    std::atomic<std::uint64_t> callbacks = 0;
    std::atomic<std::uint64_t> underruns = 0;
    std::atomic<std::uint64_t> frames_since_fade = 0;

    // The callback's own.
    Clock::time_point last_callback;
    double seconds_written = 0;
    bool faded = false;
    bool was_late = false;

    std::mutex mutex;  // for the rest; never taken by the callback
    std::condition_variable changed;
    std::optional<std::string> error;
    bool started = false;
    bool dismissed = false;
    bool closed = false;
};

Output::Output(const Request& request, Clock::time_point deadline) : shared_(std::make_shared<Shared>(request)) {
    std::thread([shared = shared_, deadline] { shared->run(deadline); }).detach();
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait_until(lock, deadline, [&] { return shared_->started || shared_->error; });
    if (shared_->started) return;
    shared_->dismissed = true;
    throw DeviceError(shared_->error.value_or(kNoAnswer));
}

Output::~Output() {
    disconnect();
    shared_->announce([&] { shared_->dismissed = true; });
    std::unique_lock lock(shared_->mutex);
    shared_->changed.wait_for(lock, kCloseTimeout, [&] { return shared_->closed; });
}

void Output::connect(Feed& feed) noexcept {
    disconnect();
    shared_->feed = &feed;
    shared_->gate = Shared::Gate::open;
}

void Output::disconnect() noexcept {
    for (auto seen = Shared::Gate::open; !shared_->gate.compare_exchange_strong(seen, Shared::Gate::shut);
         seen = Shared::Gate::open) {
        if (seen == Shared::Gate::shut) return;
        std::this_thread::sleep_for(100us);
    }
}

void Output::fade_out() noexcept {
    shared_->leaving = true;
    const auto deadline = Clock::now() + kFadeTimeout;
    // Stopping drops what is queued, so silence has to push the fade out first. The queue is a period over the latency.
    const auto queue_frames = static_cast<std::uint64_t>(1.4 * shared_->latency * shared_->request.sample_rate);
    while (shared_->frames_since_fade <= queue_frames && !shared_->finished && shared_->gate != Shared::Gate::shut &&
           Clock::now() < deadline) {
        std::this_thread::sleep_for(1ms);
    }
}

const Device& Output::device() const noexcept { return shared_->device; }
const std::vector<Device>& Output::outputs() const noexcept { return shared_->outputs; }
double Output::latency() const noexcept { return shared_->latency; }
std::uint64_t Output::callbacks() const noexcept { return shared_->callbacks; }
bool Output::finished() const noexcept { return shared_->finished; }
std::uint64_t Output::take_underruns() noexcept { return shared_->underruns.exchange(0); }

}  // namespace earful::detail
