// The comments that Vorbis, Opus and FLAC share. None of them has loops of its own, so game music marks them here.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "../quoted.hpp"
#include "survey.hpp"

namespace earful::detail {
namespace {

constexpr std::size_t kLongestTag = 100;  // the rest, such as cover art, are of no interest

// A string that follows its length. Empty once the block has run out.
std::string_view take_string(std::string_view& block) {
    std::size_t length = 0;
    for (std::size_t i = 0; i < 4 && i < block.size(); ++i) {
        length |= std::size_t{static_cast<unsigned char>(block[i])} << (8 * i);
    }
    block.remove_prefix(std::min<std::size_t>(4, block.size()));
    const std::string_view text = block.substr(0, length);
    block.remove_prefix(text.size());
    return text;
}

std::string plain_key(std::string_view key) {
    std::string plain;
    for (const char letter : key) {
        const auto byte = static_cast<unsigned char>(letter);
        if (std::isalnum(byte) != 0) plain += static_cast<char>(std::toupper(byte));
    }
    return plain;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view kPadding{" \t\r\n\"\0", 6};
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(kPadding)));
    return text.substr(0, text.find_last_not_of(kPadding) + 1);
}

std::optional<std::uint64_t> whole_number(std::string_view digits, int base = 10) {
    constexpr std::uint64_t kLargest = std::uint64_t{1} << 40U;  // so that nothing made from it overflows
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    const bool valid = error == std::errc{} && end == digits.data() + digits.size() && value < kLargest;
    return valid ? std::optional(value) : std::nullopt;
}

// Frames, or [hours:]minutes:seconds[.fraction]. A bare 1.500 could be seconds or thousands, so it is neither.
std::optional<double> seconds_of(std::string_view text, double frames_a_second) {
    const auto colons = std::count(text.begin(), text.end(), ':');
    if (colons > 2) return std::nullopt;
    double fraction = 0;
    if (const std::size_t point = text.find_first_of(".,"); colons > 0 && point != std::string_view::npos) {
        double unit = 1;
        for (const char digit : text.substr(point + 1)) {
            if (digit < '0' || digit > '9') return std::nullopt;
            unit /= 10;
            fraction += unit * (digit - '0');
        }
        text = text.substr(0, point);
    }
    double total = 0;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(':', begin), text.size());
        const std::optional<std::uint64_t> part = whole_number(text.substr(begin, end - begin));
        if (!part) return std::nullopt;
        total = 60 * total + static_cast<double>(*part);
        begin = end + 1;
    }
    return colons > 0 ? total + fraction : total / frames_a_second;
}

void find_loop(const std::map<std::string, double>& seconds, double rate, Survey& survey) {
    const auto get = [&](const char* key) { return seconds.contains(key) ? seconds.at(key) : 0; };
    TaggedLoop loop{.start = get("LOOPSTART"), .end = get("LOOPEND")};
    if (const double length = get("LOOPLENGTH"); length > 0) {
        // Tools differ over whether the end is in the loop, so one frame is no disagreement.
        if (loop.end > 0 && std::abs(loop.start + length - loop.end) * rate > 1.5) {
            survey.flaws.emplace_back("has a LOOPLENGTH and a LOOPEND that disagree; LOOPLENGTH is used");
        }
        loop.end = loop.start + length;
    }
    if (seconds.contains("LOOPSTART") || loop.end > 0) survey.tagged_loop = loop;
}

}  // namespace

void survey_comments(std::string_view block, std::uint64_t frames_a_second, Survey& survey) {
    const auto rate = static_cast<double>(std::max<std::uint64_t>(frames_a_second, 1));
    take_string(block);  // the vendor
    // The count is not needed: whatever follows the comments is no tag.
    block.remove_prefix(std::min<std::size_t>(4, block.size()));

    std::map<std::string, double> seconds;
    std::optional<std::string> flaw;
    while (!block.empty() && !flaw) {
        const std::string_view comment = take_string(block);
        const std::size_t equals = comment.find('=');
        if (comment.size() > kLongestTag || equals == std::string_view::npos) continue;
        const std::string key = plain_key(comment.substr(0, equals));
        const std::string_view value = trimmed(comment.substr(equals + 1));
        if (key == "WAVEFORMATEXTENSIBLECHANNELMASK" && value.size() > 2) {
            survey.placement = masked_placement(whole_number(value.substr(2), 16).value_or(0));
        }
        if ((key != "LOOPSTART" && key != "LOOPEND" && key != "LOOPLENGTH") || value.empty()) continue;

        const std::optional<double> time = seconds_of(value, rate);
        if (!time) {
            flaw = "that is neither a whole number of frames nor a time such as 1:02.5, ";
        } else if (std::abs(seconds.emplace(key, *time).first->second - *time) * rate > 0.5) {
            flaw = "that contradicts an earlier one, ";
        }
        if (flaw)
            survey.flaws.push_back("has a loop tag " + *flaw + in_quotes(comment) + "; the loop region is dropped");
    }
    if (!flaw) find_loop(seconds, rate, survey);
}

}  // namespace earful::detail
