// Who renders: the device's callback while it beats, and a watcher thread in its place when it does not.
#include "earful/speakers.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "../home_process.hpp"
#include "../quoted.hpp"
#include "output.hpp"

namespace earful {
namespace {

using namespace std::chrono_literals;
using detail::Clock;
using detail::Output;
using detail::Wanted;
using Seconds = std::chrono::duration<double>;

constexpr double kLeastLatency = 0.001;
constexpr double kMostLatency = 0.25;  // callbacks must come more often than kFrozenAfter

constexpr auto kWatchPeriod = 10ms;
constexpr Seconds kFrozenAfter = 350ms;
// A longer gap between looks means that the whole process stood still, as in a debugger. That is not the device's
// fault, and not time for the clock to make up.
constexpr Seconds kLongestStep = 150ms;

}  // namespace

class Speakers::Session {
public:
    Session(Engine& engine, const SpeakersDef& def)
        : request_{def.listed_device ? Wanted(*def.listed_device) : detail::wanted_from(def.device),
                   engine.sample_rate(), engine.channels(), def.latency} {
        if (!(def.latency >= kLeastLatency && def.latency <= kMostLatency)) {
            throw std::invalid_argument("latency must be 0.001 to 0.25 seconds");
        }
        feed_.emplace(engine);
        try {
            open(request_.device, Clock::now() + detail::kOpenTimeout);
        } catch (const DeviceError&) {
            if (!def.allow_silent) throw;
        }
        watcher_ = std::thread([this] { watch(); });
    }

    struct Status {
        SpeakersState state = SpeakersState::silent;
        std::optional<std::string> error;
        std::optional<Device> device;
        double latency = 0;
        std::uint64_t underruns = 0;
    };

    template <class Member>
    [[nodiscard]] Member read(Member Status::*member) const {
        const std::scoped_lock lock(status_mutex_);
        return status_.*member;
    }

    [[nodiscard]] SpeakersState state() const {
        const std::scoped_lock lock(status_mutex_);
        return status_.state == SpeakersState::playing && feed_ && feed_->paused() ? SpeakersState::paused
                                                                                   : status_.state;
    }

    void set_paused(bool paused) {
        const std::scoped_lock lock(status_mutex_);
        if (feed_) feed_->set_paused(paused);
    }

    void reopen(const std::optional<Wanted>& choice) {
        const std::scoped_lock lock(control_mutex_);
        if (!feed_) throw std::logic_error("the speakers are closed; make new ones");
        const bool was_playing = read(&Status::state) == SpeakersState::playing;
        const Wanted wanted = choice ? pinned(*choice) : request_.device;
        // PortAudio looks for new devices only when no stream is open.
        let_go();
        const auto deadline = Clock::now() + detail::kOpenTimeout;
        try {
            open(wanted, deadline);
        } catch (const DeviceError& failure) {
            if (!choice || !was_playing) throw;
            try {
                open(request_.device, deadline);
            } catch (const DeviceError&) {
                throw DeviceError(std::string(failure.what()) + "; nor could the old device be opened again");
            }
            throw;
        }
    }

    [[nodiscard]] bool inherited() const noexcept { return !home_.is_current(); }

    void close() {
        if (inherited()) return;
        const std::scoped_lock lock(control_mutex_);
        if (!feed_) return;
        {
            const std::scoped_lock render_lock(render_mutex_);
            closing_ = true;
        }
        wake_.notify_one();
        watcher_.join();
        let_go();
        report(SpeakersState::closed, std::nullopt);
        const std::scoped_lock status_lock(status_mutex_);
        feed_.reset();
    }

private:
    void report(SpeakersState state, std::optional<std::string> error, const Output* output = nullptr) {
        const std::scoped_lock lock(status_mutex_);
        status_ = {.state = state,
                   .error = std::move(error),
                   .device = output != nullptr ? std::optional(output->device()) : std::nullopt,
                   .latency = output != nullptr ? output->latency() : 0,
                   .underruns = status_.underruns};
    }

    // The game's index is from the list as it is now, which is about to change.
    [[nodiscard]] Wanted pinned(const Wanted& choice) const {
        const int* const index = std::get_if<int>(&choice);
        return index != nullptr && output_ ? detail::choose(output_->outputs(), *index) : choice;
    }

    // Meanwhile the watcher keeps the clock running.
    void open(const Wanted& device, Clock::time_point deadline) try {
        detail::Request request = request_;
        request.device = device;
        auto output = std::make_unique<Output>(request, deadline);
        const std::scoped_lock lock(render_mutex_);
        // The default is whichever device is the default by then. Any other choice stays with this one.
        request_.device = std::holds_alternative<std::monostate>(device) ? Wanted() : output->device();
        output_ = std::move(output);
        callbacks_ = 0;
        hand_to_device();
    } catch (const DeviceError& failure) {
        const bool lost = read(&Status::state) == SpeakersState::lost;
        report(lost ? SpeakersState::lost : SpeakersState::silent, failure.what());
        throw;
    }

    void let_go() {
        if (!output_) return;
        output_->fade_out();
        std::unique_ptr<Output> leaving;  // closes after the lock is released, since that may take a while
        const std::scoped_lock lock(render_mutex_);
        output_->disconnect();
        leaving = std::move(output_);
        if (std::exchange(device_renders_, false)) report(SpeakersState::silent, "the device is being closed");
    }

    // The rest need render_mutex_.

    void hand_to_device() {
        if (!output_ || !feed_) return;
        output_->connect(*feed_);
        device_renders_ = true;
        unrendered_ = {};
        report(SpeakersState::playing, std::nullopt, output_.get());
    }

    void check_device(Output& output) {
        {
            const std::scoped_lock lock(status_mutex_);
            status_.underruns += output.take_underruns();
        }
        const std::uint64_t callbacks = output.callbacks();
        const bool beating = std::exchange(callbacks_, callbacks) != callbacks && !output.finished();
        if (beating) {
            unrendered_ = {};
            if (!device_renders_) hand_to_device();  // it was only frozen for a while
        } else if (device_renders_ && (output.finished() || unrendered_ >= kFrozenAfter)) {
            output.disconnect();
            device_renders_ = false;
            report(SpeakersState::lost, "the device " + detail::in_quotes(output.device().name) +
                                            (output.finished() ? " was lost: it or its server has gone"
                                                               : " was lost: it has stopped taking audio"));
        }
    }

    void watch() {
        std::unique_lock lock(render_mutex_);
        auto last = Clock::now();
        while (!wake_.wait_for(lock, kWatchPeriod, [&] { return closing_; })) {
            const auto now = Clock::now();
            unrendered_ += std::min<Seconds>(now - std::exchange(last, now), kLongestStep);
            if (output_) check_device(*output_);
            if (device_renders_ || !feed_) continue;
            // This includes the time that it took to notice a loss, so the clock keeps up with the game.
            const auto frames = static_cast<std::uint64_t>(unrendered_.count() * request_.sample_rate);
            feed_->discard(frames);
            unrendered_ -= Seconds(static_cast<double>(frames) / request_.sample_rate);
        }
    }

    // Locks are taken in the order in which they stand here. The callback takes none.
    std::mutex control_mutex_;  // one reopen or close at a time
    detail::Request request_;
    std::optional<detail::Feed> feed_;  // empty once closed

    std::mutex render_mutex_;
    std::condition_variable wake_;
    std::unique_ptr<Output> output_;  // changes under control_mutex_ too
    bool device_renders_ = false;
    bool closing_ = false;
    std::uint64_t callbacks_ = 0;
    Seconds unrendered_{};  // since anybody last rendered

    mutable std::mutex status_mutex_;  // never held for long, so that the game can ask every frame
    Status status_;

    const detail::HomeProcess home_;
    std::thread watcher_;
};

Speakers::Speakers(Engine& engine, const SpeakersDef& def) : session_(std::make_unique<Session>(engine, def)) {}

Speakers::~Speakers() {
    close();
    if (session_->inherited()) std::ignore = session_.release();
}

void Speakers::pause() noexcept { session_->set_paused(true); }
void Speakers::resume() noexcept { session_->set_paused(false); }
void Speakers::reopen() { session_->reopen(std::nullopt); }
void Speakers::reopen(const DeviceChoice& device) { session_->reopen(detail::wanted_from(device)); }
void Speakers::reopen_listed(const Device& device) { session_->reopen(device); }
void Speakers::close() noexcept { session_->close(); }

SpeakersState Speakers::state() const noexcept { return session_->state(); }
std::uint64_t Speakers::underruns() const noexcept { return session_->read(&Session::Status::underruns); }
std::optional<std::string> Speakers::error() const { return session_->read(&Session::Status::error); }
std::optional<Device> Speakers::device() const { return session_->read(&Session::Status::device); }
double Speakers::latency() const noexcept { return session_->read(&Session::Status::latency); }

}  // namespace earful
