#include "feeder.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace earful::detail {
namespace {

// Left free for the first frames after a seek, which come while the ring still holds what is fading out.
constexpr std::size_t kFramesKeptForSeeks = 4'096;

std::mutex borrowing_mutex;

}  // namespace

void Feeder::wait_for_borrowers() { const std::scoped_lock lock(borrowing_mutex); }

std::shared_ptr<Reading> Feeder::follow_source() {
    const std::scoped_lock lock(borrowing_mutex);
    try {
        const auto* const source = static_cast<const StreamedFile*>(stream_->take_source());
        if (source != nullptr && reading_ && &reading_->file() == source->file_.get()) return nullptr;
        playing_ = seek_.has_value();  // if not, the seek that starts it is still to come
        return std::exchange(reading_, source != nullptr ? std::make_shared<Reading>(source->file_) : nullptr);
    } catch (const std::bad_alloc&) {
        stream_->fail();
        seek_.reset();
        return std::exchange(reading_, nullptr);
    }
}

std::size_t Feeder::room() const noexcept {
    if (!reading_ || !playing_) return 0;
    const std::size_t writable = stream_->writable_frames();
    const auto for_the_seek = static_cast<std::size_t>(
        kFramesKeptForSeeks - std::min<std::uint64_t>(written_since_seek_, kFramesKeptForSeeks));
    return std::max(std::min(writable, for_the_seek), writable - std::min(writable, kFramesKeptForSeeks));
}

Feeder::Need Feeder::look(std::size_t least_frames) {
    std::shared_ptr<Reading> last;  // goes after the lock, since that may call the game's code
    const std::scoped_lock lock(mutex_);
    if (stream_ == nullptr) return {};
    if (const std::optional<std::uint64_t> frame = stream_->take_seek()) {
        seek_ = frame;
        ++seeks_;
        written_since_seek_ = 0;
        playing_ = true;
    }
    if (pooled_) last = follow_source();
    const bool urgent = written_since_seek_ == 0;
    return room() >= (urgent ? 1 : least_frames) ? Need{reading_, urgent} : Need{};
}

bool Feeder::serve(Reading& reading) {
    const std::scoped_lock turn(reading.turn);
    std::unique_lock lock(mutex_);
    if (reading_.get() != &reading || room() == 0) return false;
    const Reading::Request request{std::exchange(seek_, {}), std::min(room(), kChunkFrames), stream_->looping()};
    const std::uint64_t seeks = seeks_;

    lock.unlock();
    const Reading::Result result = reading.read(request);
    lock.lock();

    if (reading_.get() != &reading) return false;
    if (seeks == seeks_) {
        written_since_seek_ += stream_->write(result.interleaved);
        playing_ = !result.interleaved.empty();
        if (!playing_) result.failed ? stream_->fail() : stream_->finish();
    }
    return room() >= kChunkFrames;
}

void Feeder::close() {
    std::shared_ptr<Reading> last;  // goes after the lock, since that may call the game's code
    const std::scoped_lock lock(mutex_);
    stream_ = nullptr;
    last = std::move(reading_);
}

bool Feeder::closed() const {
    const std::scoped_lock lock(mutex_);
    return stream_ == nullptr;
}

}  // namespace earful::detail
