#include "mistakes.hpp"

#include <locale>
#include <sstream>

#include "../../src/quoted.hpp"
#include "earful/detail/nearest.hpp"
#include "finder.hpp"

namespace earful {
namespace {

std::string one_to_a_line(const std::vector<BankMistake>& mistakes) {
    std::string text;
    for (const BankMistake& mistake : mistakes) text.append(text.empty() ? "" : "\n").append(mistake.text());
    return text;
}

/// The same for two names that differ only in ways that cannot be seen.
std::string look_of(std::string_view name) {
    constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
    std::string look = detail::banks::decompose(name);
    for (std::size_t at = 0; (at = look.find(kNoBreakSpace, at)) != std::string::npos;)
        look.replace(at, kNoBreakSpace.size(), " ");
    return look;
}

}  // namespace

std::string BankMistake::text() const {
    return file + (line != 0 ? ":" + std::to_string(line) : "") + ": " + (key.empty() ? "" : key + ": ") + cause;
}

BankError::BankError(std::vector<BankMistake> mistakes)
    : std::runtime_error(one_to_a_line(mistakes)),
      mistakes_(std::make_shared<const std::vector<BankMistake>>(std::move(mistakes))) {}

}  // namespace earful

namespace earful::detail::banks {

std::string quote(std::string_view text) {
    constexpr std::size_t kLongest = 200;
    return "'" + printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

std::string number_text(double value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(7);  // as many digits as a float holds
    text << value;
    return text.str();
}

std::string any_of(std::span<const std::string_view> words) {
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i > 0) text += i + 1 < words.size() ? ", " : " or ";
        text += words[i];
    }
    return text;
}

void Mistakes::add(const Place& place, std::string_view cause) {
    if (found_.size() == limits::kBankMistakes) {
        overflowed_ = true;
        return;
    }
    found_.emplace(place.line, printable(place.key), printable(cause));
}

void Mistakes::add_missing(const Place& place, std::string_view word, std::string_view cause) {
    constexpr std::size_t kMostSearched = 20'000;  // more would make a refusal slow, and may well hold the word
    if (unparsed_.size() <= kMostSearched && unparsed_.find(word) == std::string::npos) add(place, cause);
}

void Mistakes::warn(const Place& place, std::string_view cause) {
    warnings_.push_back(printable(BankMistake{file_, place.line, place.key, std::string(cause)}.text()));
}

bool Mistakes::gives_hints() const noexcept { return names_compared_ < 500'000; }

std::string Mistakes::hint(std::string_view typed, std::span<const std::string_view> candidates) {
    if (!gives_hints()) return {};
    names_compared_ += candidates.size();
    const std::string look = look_of(typed.substr(0, limits::kNameBytes));
    for (const std::string_view candidate : candidates) {
        if (candidate != typed && look_of(candidate) == look)
            return "; " + quote(candidate) + " looks the same, but differs in a no-break space or an accent's encoding";
    }
    const std::string names = nearest_names(typed, candidates);
    return names.empty() ? names : "; " + names;
}

void Mistakes::throw_if_any() const {
    if (found_.empty()) return;
    const std::string file = printable(file_);
    std::vector<BankMistake> all;
    all.reserve(found_.size() + 1);
    for (const auto& [line, key, cause] : found_) all.push_back({file, line, key, cause});
    if (overflowed_)
        all.push_back({file, 0, "", "there may be more mistakes than these " + std::to_string(found_.size())});
    throw BankError(std::move(all));
}

}  // namespace earful::detail::banks
