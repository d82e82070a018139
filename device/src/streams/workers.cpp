#include "workers.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace earful::detail {
namespace {

constexpr std::chrono::milliseconds kLookPeriod{5};  // bounds the delay of a start or a seek
constexpr std::chrono::seconds kIdleLife{2};
constexpr int kWorkers = 2;  // not counting those that a slow reader or disk holds up

class Workers {
public:
    /// Never destroyed, since a stuck worker may outlive `main`. A forked child has none of the threads, so it gets its
    /// own.
    static Workers& of_this_process() {
        static std::atomic<Workers*> instance = nullptr;
        Workers* current = instance;
        if (current != nullptr && current->home_.is_current()) return *current;
        auto fresh = std::make_unique<Workers>();
        return instance.compare_exchange_strong(current, fresh.get()) ? *fresh.release() : *current;
    }

    void add(std::shared_ptr<Feeder> feeder) {
        const std::scoped_lock lock(mutex_);
        if (!watching_) std::thread([this] { watch(); }).detach();
        watching_ = true;
        newcomers_.push_back(std::move(feeder));
    }

private:
    struct Task {
        std::shared_ptr<Feeder> feeder;
        std::shared_ptr<Reading> reading;
        std::uint64_t queued_at = 0;  // in looks
    };

    void watch() {
        std::vector<std::shared_ptr<Feeder>> feeders;
        for (;; std::this_thread::sleep_for(kLookPeriod)) {
            std::erase_if(feeders, [](const auto& feeder) { return feeder->closed(); });
            {
                const std::scoped_lock lock(mutex_);
                feeders.insert(feeders.end(), newcomers_.begin(), newcomers_.end());
                newcomers_.clear();
                watching_ = !feeders.empty();
                if (!watching_) return;
                ++looks_;
            }
            for (const std::shared_ptr<Feeder>& feeder : feeders) {
                if (const Feeder::Need need = feeder->look(); need.reading) schedule(feeder, need);
            }
            find_workers();
        }
    }

    void schedule(const std::shared_ptr<Feeder>& feeder, const Feeder::Need& need) {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(need.reading->scheduled, true)) return;
        queue_.insert(need.urgent ? queue_.begin() : queue_.end(), {feeder, need.reading, looks_});
    }

    // A second worker at one reader would only wait for the first.
    [[nodiscard]] bool can_start(const Task& task) const {
        return std::ranges::count(readers_in_use_, &task.reading->file()) == 0;
    }

    void find_workers() {
        const std::scoped_lock lock(mutex_);
        int waiting = 0;
        int overdue = 0;
        for (const Task& task : queue_) {
            if (!can_start(task)) continue;
            ++waiting;
            if (task.queued_at < looks_) ++overdue;
        }
        for (int i = 0; i < std::min(waiting, idle_); ++i) work_waits_.notify_one();
        // Doubling gets past many slow readers in a few looks.
        const int wanted = blocked_ == workers_ && workers_ >= kWorkers
                               ? std::min(overdue, workers_)
                               : std::min(waiting - idle_, kWorkers - workers_);
        try {
            for (int i = 0; i < wanted; ++i) {
                std::thread([this] { work(); }).detach();
                ++workers_;
            }
        } catch (const std::system_error&) {
            return;  // the next look tries again
        }
    }

    void work() {
        Blocked::count_in(blocked_);
        std::unique_lock lock(mutex_);
        const auto next = [&] {
            return std::ranges::find_if(queue_, [&](const Task& task) { return can_start(task); });
        };
        for (;;) {
            if (next() == queue_.end()) {
                if (workers_ - blocked_ > kWorkers) break;
                ++idle_;
                const bool woken = work_waits_.wait_for(lock, kIdleLife, [&] { return next() != queue_.end(); });
                --idle_;
                if (!woken) break;
            }
            const auto found = next();
            Task task = std::move(*found);
            queue_.erase(found);
            run(task, lock);
            // Letting go of a reader calls the game's code.
            lock.unlock();
            task = {};
            lock.lock();
        }
        --workers_;
    }

    // One chunk, and then to the back of the queue, so that every stream gets its turn.
    void run(const Task& task, std::unique_lock<std::mutex>& lock) {
        const SoundFile& file = task.reading->file();
        if (file.has_reader()) readers_in_use_.push_back(&file);
        lock.unlock();
        const bool wants_more = task.feeder->serve(*task.reading);
        lock.lock();
        std::erase(readers_in_use_, &file);
        task.reading->scheduled = wants_more;
        if (wants_more) queue_.push_back({task.feeder, task.reading, looks_});
    }

    const HomeProcess home_;
    std::atomic<int> blocked_ = 0;

    std::mutex mutex_;  // for the rest; never held while reading
    std::condition_variable work_waits_;
    std::vector<std::shared_ptr<Feeder>> newcomers_;
    std::deque<Task> queue_;
    std::vector<const SoundFile*> readers_in_use_;
    std::uint64_t looks_ = 0;
    int workers_ = 0;
    int idle_ = 0;
    bool watching_ = false;
};

}  // namespace

void keep_fed(std::shared_ptr<Feeder> feeder) { Workers::of_this_process().add(std::move(feeder)); }

}  // namespace earful::detail
