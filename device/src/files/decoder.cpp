#include "decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

namespace earful::detail {
namespace {

constexpr std::size_t kScratchSamples = 4'096;

// A lossy decoder's output depends on what it has already decoded, and after a seek Vorbis's is plain wrong for some
// hundreds of frames. Starting this far back gives the samples that reading from the start would, but in Opus's
// speech mode, which never quite forgets.
constexpr std::uint64_t kPrerollSeconds = 2;

bool is_lossy(const SF_INFO& info) {
    const int container = info.format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_OGG || container == SF_FORMAT_MPEG;
}

std::optional<LoopRegion> sampler_loop(SNDFILE* file) {
    SF_INSTRUMENT instrument{};
    if (sf_command(file, SFC_GET_INSTRUMENT, &instrument, sizeof instrument) != SF_TRUE || instrument.loop_count < 1 ||
        instrument.loops[0].mode == SF_LOOP_NONE) {
        return std::nullopt;
    }
    return LoopRegion{instrument.loops[0].start, instrument.loops[0].end};
}

}  // namespace

Decoder::Decoder(ByteSource& source) : Decoder(source, survey(source)) {
    for (const std::string& flaw : survey_.flaws) warnings_.push_back(source_.describe(flaw));
    std::array<float, limits::kChannels> first_frame{};
    if (decode(std::span(first_frame).first(stored_channels())) == 0) {
        if (fault_) throw SoundFileError(*fault_);
        source_.refuse(survey_.flaws.empty() ? "has no audio in it"
                                             : "has no audio in it: it " + survey_.flaws.front());
    }
    find_loop_region();
    survey_.frames.emplace(frames_);  // a later decoder may be unable to read the end of the file
    open();
}

Decoder::Decoder(ByteSource& source, Survey survey) : source_(source), survey_(std::move(survey)) {
    open();
    if (info_.channels < 1 || stored_channels() > limits::kChannels) {
        source_.refuse("has " + std::to_string(info_.channels) + " channels; the most is " +
                       std::to_string(limits::kChannels));
    }
    if (sample_rate() < limits::kMinClipRate || sample_rate() > limits::kMaxClipRate) {
        source_.refuse("has a sample rate of " + std::to_string(info_.samplerate) + " Hz, outside " +
                       std::to_string(limits::kMinClipRate) + " to " + std::to_string(limits::kMaxClipRate));
    }
    map_ = ChannelMap(survey_.placement, static_cast<std::uint32_t>(info_.channels));
    if (info_.frames >= 0 && info_.frames != SF_COUNT_MAX) frames_ = static_cast<std::uint64_t>(info_.frames);
    frames_ = survey_.frames.value_or(frames_);
}

void Decoder::find_loop_region() {
    if (!survey_.tagged_loop) {
        loop_region_ = sampler_loop(file_.get());
        // The chunk gives the loop's last frame, but some editors write the one after it.
        if (loop_region_ && frames_ == loop_region_->end - 1) --loop_region_->end;
        return;
    }
    const auto frame = [&](double seconds) {
        return static_cast<std::uint64_t>(std::min(seconds * sample_rate() + 0.5, 1e18));
    };
    loop_region_ = {frame(survey_.tagged_loop->start), frame(survey_.tagged_loop->end)};
    if (loop_region_->end > 0) return;
    for (std::array<float, kScratchSamples> scratch{}; !frames_ && !ended_ && position_ <= limits::kClipFrames;) {
        decode(scratch);
    }
    loop_region_->end = frames_.value_or(position_);
}

void Decoder::open() {
    static constexpr SF_VIRTUAL_IO kIo{
        .get_filelen =
            [](void* user) { return static_cast<sf_count_t>(static_cast<Decoder*>(user)->survey_.view.size()); },
        .seek = [](sf_count_t offset, int whence, void* user) -> sf_count_t {
            auto& self = *static_cast<Decoder*>(user);
            std::uint64_t base = whence == SEEK_CUR ? self.byte_offset_ : 0;
            if (whence == SEEK_END) base = self.survey_.view.size();
            const auto target = static_cast<sf_count_t>(base + static_cast<std::uint64_t>(offset));
            if (target < 0) return -1;
            self.byte_offset_ = static_cast<std::uint64_t>(target);
            return target;
        },
        .read =
            [](void* into, sf_count_t count, void* user) {
                auto& self = *static_cast<Decoder*>(user);
                const OpeningPaused paused;
                const std::size_t done = self.survey_.view.read(
                    self.source_, self.byte_offset_, {static_cast<std::byte*>(into), static_cast<std::size_t>(count)});
                self.byte_offset_ += done;
                return static_cast<sf_count_t>(done);
            },
        .write = nullptr,
        .tell = [](void* user) { return static_cast<sf_count_t>(static_cast<Decoder*>(user)->byte_offset_); },
    };

    file_.reset();
    source_.forget_failure();
    byte_offset_ = 0;
    position_ = 0;
    fault_.reset();
    ended_ = true;  // unless all goes well
    SF_INFO info{};
    std::string error;
    Sndfile file = open_sndfile(kIo, this, SFM_READ, info, error);
    if (info_.channels != 0 && (!file || info.channels != info_.channels || info.samplerate != info_.samplerate)) {
        source_.refuse("was changed or lost while it was open");
    }
    if (!file)
        source_.refuse((survey_.flaws.empty() ? "" : survey_.flaws.front() + ", and it ") +
                       "cannot be decoded: " + error);
    file_ = std::move(file);
    info_ = info;
    ended_ = false;
}

void Decoder::seek(std::uint64_t frame) {
    // FLAC cannot seek to its very end, but can to the frame before.
    const std::uint64_t preroll = is_lossy(info_) ? kPrerollSeconds * sample_rate() : 1;
    const bool close_ahead = !ended_ && frame >= position_ && frame - position_ <= preroll;
    if (!close_ahead) {
        // Only a decoder that has just been opened is in a known state.
        if (ended_ || is_lossy(info_) || info_.seekable == SF_FALSE) open();
        const auto target = static_cast<sf_count_t>(frame - std::min(frame, preroll));
        const bool must_jump = std::cmp_not_equal(target, position_);
        if (must_jump && sf_seek(file_.get(), target, SEEK_SET) != target) {
            open();
        } else {
            position_ = static_cast<std::uint64_t>(target);
        }
    }
    std::array<float, kScratchSamples> scratch{};
    while (position_ < frame && !ended_) {
        const std::uint64_t count = std::min<std::uint64_t>(frame - position_, scratch.size() / stored_channels());
        decode(std::span(scratch).first(static_cast<std::size_t>(count) * stored_channels()));
    }
}

std::size_t Decoder::decode_low_24_bits(std::span<float> stored) {
    std::vector<int> words(stored.size());
    words.resize(static_cast<std::size_t>(sf_read_int(file_.get(), words.data(), std::ssize(words))));
    std::ranges::transform(words, stored.begin(), [](int word) {
        return static_cast<float>(static_cast<std::int32_t>(static_cast<std::uint32_t>(word) << 8U)) * 0x1p-31f;
    });
    return words.size() / stored_channels();
}

std::size_t Decoder::decode(std::span<float> stored) {
    if (ended_) return 0;
    const std::size_t wanted = stored.size() / stored_channels();
    std::uint64_t asked = wanted;
    // The zeros that pad an MP3 are not for decoding.
    if (survey_.view.padding > 0 && frames_) asked = std::min(asked, *frames_ - std::min(*frames_, position_));
    const std::size_t count = survey_.low_24_bits
                                  ? decode_low_24_bits(stored.first(wanted * stored_channels()))
                                  : static_cast<std::size_t>(std::max<sf_count_t>(
                                        0, sf_readf_float(file_.get(), stored.data(), static_cast<sf_count_t>(asked))));
    position_ += count;
    if (frames_ && position_ > *frames_) frames_.reset();
    const bool failed = sf_error(file_.get()) != SF_ERR_NO_ERROR;
    if (count < wanted || failed) reach_end(failed);
    return count;
}

void Decoder::reach_end(bool decoder_failed) {
    ended_ = true;
    const std::string place =
        "after " + std::to_string(position_) + (frames_ ? " of its " + std::to_string(*frames_) : "") + " frames";
    if (frames_ == position_ && !survey_.unread) {
        if (decoder_failed && !std::exchange(told_of_excess_, true)) {
            warnings_.push_back(source_.describe("goes on past its last frame with data that is left out"));
        }
        return;
    }
    if (const std::optional<std::string>& failure = source_.failure() ? source_.failure() : survey_.unread) {
        fault_ = source_.describe("could not be read " + place + ": " + *failure);
    } else if (decoder_failed) {
        fault_ = source_.describe("ends early or is damaged " + place + ": " + sf_strerror(file_.get()));
    } else if (frames_) {
        fault_ = source_.describe("ends early or is damaged: its audio runs out " + place);
    } else {
        frames_ = position_;
    }
}

void Decoder::clean(std::uint64_t from, std::span<float> stored) {
    for (std::size_t at = 0; at < stored.size(); ++at) {
        if (std::abs(stored[at]) <= limits::kSample) continue;
        stored[at] = 0;
        if (std::exchange(told_of_bad_samples_, true)) continue;
        warnings_.push_back(source_.describe("has samples that are NaN, infinite or huge, the first in frame " +
                                             std::to_string(from + at / stored_channels()) + "; they become 0"));
    }
}

std::size_t Decoder::read(std::uint64_t from, std::span<float> interleaved) {
    if (from != position_ || !file_) seek(from);
    if (!map_.changes_nothing()) unmapped_.resize(interleaved.size() / channels() * stored_channels());
    std::span<float> stored = map_.changes_nothing() ? interleaved : unmapped_;
    const std::size_t count = decode(stored);
    stored = stored.first(count * stored_channels());
    clean(from, stored);
    if (!map_.changes_nothing()) map_.apply(stored, interleaved);
    return count;
}

std::optional<LoopRegion> Decoder::loop_region() {
    if (loop_region_ && (loop_region_->start >= loop_region_->end || (frames_ && loop_region_->end > *frames_))) {
        warnings_.push_back(source_.describe("has a loop region (" + std::to_string(loop_region_->start) + ", " +
                                             std::to_string(loop_region_->end) +
                                             ") that does not fit its audio; the loop region is dropped"));
        loop_region_.reset();
    }
    return loop_region_;
}

std::vector<std::string> Decoder::take_warnings() { return std::exchange(warnings_, {}); }

}  // namespace earful::detail
