#include "sound_file.hpp"

#include <algorithm>
#include <utility>

namespace earful::detail {
namespace {

std::mutex news_mutex;  // never held while waiting for a disk

}  // namespace

SoundFile::SoundFile(const std::filesystem::path& path, const FileStreamDef& def) : origin_(path.native()) {
    look_over(def);
    origin_ = std::filesystem::absolute(path).native();  // the game may change its folder before a play
}

SoundFile::SoundFile(std::vector<std::byte> contents, const FileStreamDef& def) : origin_(std::move(contents)) {
    look_over(def);
}

SoundFile::SoundFile(Reader reader, const FileStreamDef& def)
    : origin_(std::make_unique<SharedReader>(std::move(reader))) {
    look_over(def);
}

std::unique_ptr<ByteSource> SoundFile::open() const {
    if (const auto* path = std::get_if<0>(&origin_)) return std::make_unique<ByteSource>(std::filesystem::path(*path));
    if (const auto* contents = std::get_if<1>(&origin_)) return std::make_unique<ByteSource>(std::span(*contents));
    return std::make_unique<ByteSource>(*std::get<2>(origin_));
}

void SoundFile::look_over(const FileStreamDef& def) {
    const std::unique_ptr<ByteSource> source = open();
    Decoder decoder(*source);
    if (def.loop_region) check_loop_region(*def.loop_region, decoder.frames().value_or(kUnknown));
    survey_ = decoder.findings();
    bytes_ = source->size();
    sample_rate_ = decoder.sample_rate();
    channels_ = decoder.channels();
    loop_region_ = def.loop_region ? def.loop_region : decoder.loop_region();
    learn_from(decoder);
    for (const std::string& warning : warnings()) warn(def.on_warning, warning);
}

void SoundFile::learn_from(Decoder& decoder) {
    // A new reading does not yet know what an earlier one found out.
    if (decoder.frames() || survey_.frames != std::optional(decoder.frames()))
        frames_ = decoder.frames().value_or(kUnknown);
    for (std::string& warning : decoder.take_warnings()) {
        constexpr std::size_t kMostWarnings = 16;  // every reading meets the same flaws again
        const std::scoped_lock lock(news_mutex);
        if (!news_) news_ = std::make_unique<News>();
        std::vector<std::string>& known = news_->warnings;
        if (known.size() < kMostWarnings && std::ranges::count(known, warning) == 0)
            known.push_back(std::move(warning));
    }
}

void SoundFile::note_error(const std::string& error) {
    const std::scoped_lock lock(news_mutex);
    if (!news_) news_ = std::make_unique<News>();
    if (!news_->first_error) news_->first_error = error;
    news_->last_error = error;
}

std::optional<std::uint64_t> SoundFile::frames() const noexcept {
    const std::uint64_t frames = frames_;
    return frames != kUnknown ? std::optional(frames) : std::nullopt;
}

SoundFile::News SoundFile::news() const {
    const std::scoped_lock lock(news_mutex);
    return news_ ? *news_ : News{};
}

void Reading::open() {
    decoder_.reset();
    source_ = file_->open();
    const auto require = [&](bool unchanged) {
        if (!unchanged) source_->refuse("has changed since its stream was made; make a new one");
    };
    require(source_->size() == file_->bytes_);
    decoder_ = std::make_unique<Decoder>(*source_, file_->survey_);
    require(decoder_->channels() == file_->channels_ && decoder_->sample_rate() == file_->sample_rate_);
    playhead_ = std::make_unique<Playhead>(*decoder_, file_->loop_region_);
}

Reading::Result Reading::read(const Request& request) noexcept {
    try {
        if (!playhead_) open();
        if (request.seek) playhead_->seek(*request.seek, request.looping);
        chunk_.resize(request.frames * file_->channels_);
        const std::size_t frames = playhead_->read(chunk_, request.looping);
        file_->learn_from(*decoder_);
        if (frames > 0) return {std::span(chunk_).first(frames * file_->channels_)};
        const std::optional<std::string>& fault = decoder_->fault();
        if (fault) file_->note_error(*fault);
        return {.failed = fault.has_value()};
    } catch (const std::exception& error) {
        file_->note_error(error.what());
        return {.failed = true};
    }
}

}  // namespace earful::detail
