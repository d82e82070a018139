#include <utility>

#include "earful/files.hpp"
#include "feeder.hpp"

namespace earful {

StreamedFile::StreamedFile(const std::filesystem::path& path, const FileStreamDef& def)
    : file_(std::make_shared<detail::SoundFile>(path, def)) {}

StreamedFile::StreamedFile(std::vector<std::byte> contents, const FileStreamDef& def)
    : file_(std::make_shared<detail::SoundFile>(std::move(contents), def)) {}

StreamedFile::StreamedFile(Reader reader, const FileStreamDef& def)
    : file_(std::make_shared<detail::SoundFile>(std::move(reader), def)) {}

StreamedFile::~StreamedFile() {
    if (!file_->inherited()) detail::Feeder::wait_for_borrowers();
}

std::uint32_t StreamedFile::sample_rate() const noexcept { return file_->sample_rate(); }
std::uint32_t StreamedFile::channels() const noexcept { return file_->channels(); }
std::optional<std::uint64_t> StreamedFile::frames() const noexcept { return file_->frames(); }
std::optional<LoopRegion> StreamedFile::loop_region() const noexcept { return file_->loop_region(); }
std::vector<std::string> StreamedFile::warnings() const { return file_->warnings(); }
std::optional<std::string> StreamedFile::error() const { return file_->last_error(); }

std::shared_ptr<Stream> StreamedFile::make_pooled_stream() const {
    return std::make_shared<FileStream>(FileStream::Pooled{});
}

}  // namespace earful
