#include "channels.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "earful/limits.hpp"

namespace earful::detail {
namespace {

using Layouts = std::array<std::string_view, limits::kChannels>;
constexpr Layouts kWavLayouts{"C", "LR", "LRC", "LRlr", "LRClr", "LRCElr", "LRCEc<>", "LRCElr<>"};
constexpr Layouts kVorbisLayouts{"C", "LR", "LCR", "LRlr", "LCRlr", "LCRlrE", "LCR<>cE", "LCR<>lrE"};
constexpr std::string_view kMaskBits = "LRCElr()c<>^{^}lcr";
constexpr float kHalfPowerGain = std::numbers::sqrt2_v<float> / 2;

bool has_any(std::string_view placement, std::string_view places) {
    return placement.find_first_of(places) != std::string_view::npos;
}

void move_places(SpeakerPlaces& placement, std::string_view from, std::string_view to) {
    for (char& place : placement) {
        if (const std::size_t at = from.find(place); at != std::string_view::npos) place = to[at];
    }
}

// Speakers that no layout has go to their nearest neighbours.
SpeakerPlaces simplified(SpeakerPlaces placement) {
    // libsndfile labels any eight channels "7.1 wide", so that is what most 7.1 files with those speakers mean.
    const bool labelled_wide = placement == "LRCElr()";
    move_places(placement, "()^{}", labelled_wide ? "<>CLR" : "LRCLR");
    // Core Audio's plain surrounds are whichever pair the file does not name otherwise.
    move_places(placement, "[]", has_any(placement, "<>") ? "lr" : "<>");
    // One pair of surrounds is the same pair, whether a file puts it at the sides or behind.
    if (!has_any(placement, "lr") || !has_any(placement, "<>")) {
        const bool at_the_sides = has_any(placement, "c");
        move_places(placement, "lr<>", at_the_sides ? "<><>" : "lrlr");
    }
    return placement;
}

}  // namespace

std::string_view wav_placement(std::uint32_t channels) noexcept { return kWavLayouts[channels - 1]; }
std::string_view vorbis_placement(std::uint32_t channels) noexcept { return kVorbisLayouts[channels - 1]; }

SpeakerPlaces masked_placement(std::uint64_t mask) {
    SpeakerPlaces placement;
    for (std::size_t bit = 0; bit < kMaskBits.size(); ++bit) {
        if ((mask >> bit & 1U) != 0) placement += kMaskBits[bit];
    }
    return placement;
}

SpeakerPlaces tagged_placement(std::uint64_t tag) {
    // From tag 108 on. Apple puts the sides first in 128, but ffmpeg writes WAV order under that tag.
    static constexpr std::array<std::string_view, 47> kTagged{
        "LRlr",    "LRlrC",   "LRlrCc",   "LRlrCc<>", "?",        "LRC",      "CLR",    "LRCc",
        "CLRc",    "LRClr",   "LRlrC",    "LCRlr",    "CLRlr",    "LRCElr",   "LRlrCE", "LCRlrE",
        "CLRlrE",  "LRCElrc", "LRCElr()", "C()LRlrE", "LRCElr<>", "LRlrCE()", "?",      "LRc",
        "LRlr",    "LRE",     "LREc",     "LRElr",    "LRCE",     "LRCEc",    "LRlrE",  "LRlrCc",
        "LR<>Clr", "CLRlrc",  "CLRlrcE",  "CLR<>lr",  "CLR<>lrc", "?",        "?",      "",
        "LRlrC()", "CE",      "LCR",      "LCRc",     "LCRE",     "LRcE",     "LCRcE"};
    constexpr std::uint64_t kFirst = 108;
    constexpr std::uint64_t kUnknownLayout = 0xFFFF;
    const std::uint64_t layout = tag >> 16U;
    if (layout < kFirst || layout == kUnknownLayout) return {};  // mono, kinds of stereo, and Ambisonics
    return SpeakerPlaces(layout - kFirst < kTagged.size() ? kTagged[layout - kFirst] : "?");
}

char labelled_place(std::uint64_t label) noexcept {
    constexpr std::string_view kFromOne = "LRCE[]()c<>^{^}lcr";
    constexpr std::string_view kFromRearSurround = "lr()ELR";
    constexpr std::uint64_t kRearSurround = 33;
    if (label - 1 < kFromOne.size()) return kFromOne[label - 1];
    return label - kRearSurround < kFromRearSurround.size() ? kFromRearSurround[label - kRearSurround] : '?';
}

ChannelMap::ChannelMap(std::string_view placement, std::uint32_t stored_channels)
    : stored_channels_(stored_channels), channels_(stored_channels) {
    // One channel is a sound for the game to place, whatever speaker it was meant for.
    if (stored_channels == 1 || placement.size() < stored_channels || has_any(placement, "?")) return;
    const SpeakerPlaces places = simplified(SpeakerPlaces(placement.substr(0, stored_channels)));
    if (places == wav_placement(stored_channels)) return;

    while (channels_ < limits::kChannels && places.find_first_not_of(wav_placement(channels_)) != SpeakerPlaces::npos) {
        ++channels_;
    }
    const std::string_view layout = wav_placement(channels_);
    for (std::size_t from = 0; from < places.size(); ++from) {
        if (const std::size_t to = layout.find(places[from]); to != std::string_view::npos) {
            routes_.push_back({from, to, 1});
        } else {  // 7.1 has no back centre
            routes_.push_back({from, layout.find('l'), kHalfPowerGain});
            routes_.push_back({from, layout.find('r'), kHalfPowerGain});
        }
    }
}

void ChannelMap::apply(std::span<const float> stored, std::span<float> interleaved) const noexcept {
    const std::size_t frames = stored.size() / stored_channels_;
    std::fill_n(interleaved.begin(), frames * channels_, 0.0f);
    for (const auto& [from, to, gain] : routes_) {
        for (std::size_t frame = 0; frame < frames; ++frame) {
            interleaved[frame * channels_ + to] += gain * stored[frame * stored_channels_ + from];
        }
    }
}

}  // namespace earful::detail
