#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "../home_process.hpp"
#include "decoder.hpp"
#include "earful/files.hpp"
#include "playhead.hpp"

namespace earful {
namespace {

// The scene makes no system call, so it cannot wake the worker. This bounds the delay of a seek.
constexpr std::chrono::milliseconds kPollPeriod{5};
constexpr std::size_t kChunkFrames = 2'048;

}  // namespace

class FileStream::Producer {
public:
    template <class File>
    Producer(File&& file, const FileStreamDef& def)
        : source_(std::forward<File>(file)),
          decoder_(source_),
          loop_region_(def.loop_region ? def.loop_region : decoder_.loop_region()),
          playhead_(decoder_, loop_region_),
          chunk_(kChunkFrames * decoder_.channels()) {
        if (def.loop_region) {
            detail::check_loop_region(*def.loop_region, decoder_.frames().value_or(kUnknown));
        }
        publish();
        for (const std::string& warning : news_.warnings) detail::warn(def.on_warning, warning);
    }

    struct News {
        std::vector<std::string> warnings;
        std::optional<std::string> error;
    };

    /// About two thirds of a second at the usual rates, and never over a megabyte.
    [[nodiscard]] StreamDef ring() const {
        const bool large = decoder_.sample_rate() > 48'000 && decoder_.channels() <= 4;
        return {.sample_rate = decoder_.sample_rate(),
                .channels = decoder_.channels(),
                .capacity_frames = large ? 65'536U : 32'768U};
    }

    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept { return loop_region_; }
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept {
        const std::uint64_t frames = frames_;
        return frames != kUnknown ? std::optional(frames) : std::nullopt;
    }
    [[nodiscard]] bool inherited() const noexcept { return !home_.is_current(); }

    template <class Member>
    [[nodiscard]] Member read(Member News::*member) const {
        const std::scoped_lock lock(news_mutex_);
        return news_.*member;
    }

    void start(FileStream& stream) {
        worker_ = std::thread([this, &stream] {
            std::unique_lock lock(wake_mutex_);
            while (!wake_.wait_for(lock, kPollPeriod, [&] { return stopping_.load(); })) fill(stream, kChunkFrames);
        });
    }

    void stop() {
        stopping_ = true;
        wake_.notify_one();  // if this is missed, the poll ends the wait
        worker_.join();
    }

    /// Serves any seek, and decodes for as long as the ring has room for `least_frames`.
    void fill(FileStream& stream, std::size_t least_frames) noexcept {
        const std::scoped_lock lock(fill_mutex_);
        try {
            while (!stopping_ && step(stream, least_frames)) publish();
        } catch (const std::exception& error) {
            end(stream, error.what());
        }
    }

private:
    bool step(FileStream& stream, std::size_t least_frames) {
        if (const std::optional<std::uint64_t> frame = stream.take_seek()) {
            playhead_.seek(*frame, stream.looping());
            playing_ = true;
        }
        const std::size_t room = std::min(stream.writable_frames(), kChunkFrames);
        if (!playing_ || room < least_frames) return false;

        const std::span<float> chunk = std::span(chunk_).first(room * decoder_.channels());
        const std::size_t count = playhead_.read(chunk, stream.looping());
        if (count > 0) {
            stream.write(chunk.first(count * decoder_.channels()));
        } else {
            end(stream, decoder_.fault());
        }
        return true;
    }

    // The reason is there to be read before the emitter can end.
    void end(FileStream& stream, const std::optional<std::string>& error) {
        publish(error);
        playing_ = false;
        stream.finish();
    }

    void publish(const std::optional<std::string>& error = {}) {
        const std::scoped_lock lock(news_mutex_);
        frames_ = decoder_.frames().value_or(kUnknown);
        for (std::string& warning : decoder_.take_warnings()) news_.warnings.push_back(std::move(warning));
        if (!news_.error) news_.error = error;  // later ones only follow from the first
    }

    // The worker and offline rendering take turns at being the ring's one producer.
    std::mutex fill_mutex_;
    detail::Source source_;
    detail::Decoder decoder_;
    const std::optional<LoopRegion> loop_region_;
    detail::Playhead playhead_;
    std::vector<float> chunk_;
    bool playing_ = false;

    // Apart from the above, so that a question never waits for a disk.
    mutable std::mutex news_mutex_;
    News news_;
    static constexpr std::uint64_t kUnknown = std::numeric_limits<std::uint64_t>::max();
    std::atomic<std::uint64_t> frames_ = kUnknown;  // the scene asks too, and takes no lock

    std::mutex wake_mutex_;
    std::condition_variable wake_;
    std::atomic<bool> stopping_ = false;
    const detail::HomeProcess home_;
    std::thread worker_;
};

FileStream::FileStream(const std::filesystem::path& path, const FileStreamDef& def)
    : FileStream(std::make_unique<Producer>(path, def)) {}

FileStream::FileStream(std::vector<std::byte> contents, const FileStreamDef& def)
    : FileStream(std::make_unique<Producer>(std::move(contents), def)) {}

FileStream::FileStream(std::unique_ptr<Producer> producer) : Stream(producer->ring()), producer_(std::move(producer)) {
    producer_->start(*this);
}

FileStream::~FileStream() {
    if (producer_->inherited()) {
        std::ignore = producer_.release();
    } else {
        producer_->stop();
    }
}

std::optional<std::uint64_t> FileStream::frames() const noexcept { return producer_->frames(); }
std::optional<LoopRegion> FileStream::loop_region() const noexcept { return producer_->loop_region(); }
std::vector<std::string> FileStream::warnings() const { return producer_->read(&Producer::News::warnings); }
std::optional<std::string> FileStream::error() const { return producer_->read(&Producer::News::error); }

bool FileStream::seekable() const noexcept { return true; }
void FileStream::catch_up() noexcept { producer_->fill(*this, 1); }

}  // namespace earful
