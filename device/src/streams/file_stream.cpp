#include <utility>

#include "earful/files.hpp"
#include "workers.hpp"

namespace earful {
namespace {

/// Half a second or more at the usual rates, and never over a megabyte.
StreamDef ring_for(const detail::SoundFile& file) {
    return {.sample_rate = file.sample_rate(),
            .channels = file.channels(),
            .capacity_frames = file.sample_rate() > 48'000 && file.channels() <= 4 ? 65'536U : 32'768U};
}

}  // namespace

FileStream::FileStream(const std::filesystem::path& path, const FileStreamDef& def)
    : FileStream(std::make_shared<detail::SoundFile>(path, def)) {}

FileStream::FileStream(std::vector<std::byte> contents, const FileStreamDef& def)
    : FileStream(std::make_shared<detail::SoundFile>(std::move(contents), def)) {}

FileStream::FileStream(Reader reader, const FileStreamDef& def)
    : FileStream(std::make_shared<detail::SoundFile>(std::move(reader), def)) {}

FileStream::FileStream(std::shared_ptr<detail::SoundFile> file) : Stream(ring_for(*file)), file_(std::move(file)) {
    auto reading = std::make_shared<detail::Reading>(file_);
    reading->open();
    feeder_ = std::make_shared<detail::Feeder>(*this, std::move(reading));
    detail::keep_fed(feeder_);
}

FileStream::FileStream(Pooled tag) : Stream(tag), feeder_(std::make_shared<detail::Feeder>(*this, nullptr)) {
    detail::keep_fed(feeder_);
}

// In a forked child the feeder's locks may be held for ever. The copy of the parent's watcher keeps it from being
// freed.
FileStream::~FileStream() {
    if (!feeder_->inherited()) feeder_->close();
}

std::optional<std::uint64_t> FileStream::frames() const noexcept { return file_->frames(); }
std::optional<LoopRegion> FileStream::loop_region() const noexcept { return file_->loop_region(); }
std::vector<std::string> FileStream::warnings() const { return file_->warnings(); }
std::optional<std::string> FileStream::error() const { return file_->first_error(); }

bool FileStream::seekable() const noexcept { return true; }

void FileStream::catch_up() noexcept {
    while (const std::shared_ptr<detail::Reading> reading = feeder_->look(1).reading) feeder_->serve(*reading);
}

}  // namespace earful
