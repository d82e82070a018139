#include "finder.hpp"

#include <algorithm>
#include <utility>

namespace earful::detail::banks {
namespace {

constexpr std::string_view kWildcards = "*?";

std::string in_lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return text;
}

/// With the combining marks that follow it.
std::size_t after_character(std::string_view text, std::size_t at) {
    const auto continues = [](unsigned char byte) { return (byte & 0xC0U) == 0x80 || byte == 0xCC; };
    ++at;
    while (at < text.size() && continues(static_cast<unsigned char>(text[at]))) ++at;
    return at;
}

bool fits(std::string_view pattern, std::string_view name) {
    std::size_t star = std::string_view::npos;
    std::size_t star_end = 0;
    std::size_t next = 0;
    for (std::size_t at = 0; at < name.size();) {
        const char wanted = next < pattern.size() ? pattern[next] : '\0';
        if (wanted == '*') {
            star = next++;
            star_end = at;
        } else if (wanted == '?' || wanted == name[at]) {
            at = wanted == '?' ? after_character(name, at) : at + 1;
            ++next;
        } else if (star != std::string_view::npos) {
            next = star + 1;
            at = ++star_end;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', next) == std::string_view::npos;
}

/// Each run of digits is widened with zeros, so that text sorts as numbers do.
std::string with_wide_numbers(const std::string& name) {
    constexpr std::size_t kWidth = 20;
    constexpr std::string_view kDigits = "0123456789";
    std::string wide;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t digits = std::min(name.find_first_not_of(kDigits, at), name.size()) - at;
        if (digits > 0) wide.append(kWidth - std::min(digits, kWidth), '0');
        wide.append(name, at, std::max<std::size_t>(digits, 1));
        at += std::max<std::size_t>(digits, 1);
    }
    return wide + '\0' + name;
}

bool has_wildcard(std::string_view text) { return text.find_first_of(kWildcards) != std::string_view::npos; }

}  // namespace

std::string decompose(std::string_view text) {
    constexpr unsigned kFirst = 0xC0;  // the tables run from here to U+017F
    constexpr std::string_view kLetters =
        "AAAAAA.CEEEEIIII.NOOOOO..UUUUY..aaaaaa.ceeeeiiii.nooooo..uuuuy.yAaAaAaCcCcCcCcDd..EeEeEeEeEeGgGg"
        "GgGgHh..IiIiIiIiI...JjKk.LlLlLl....NnNnNn...OoOoOo..RrRrRrSsSsSsSsTtTt..UuUuUuUuUuUuWwYyYZzZzZz.";
    constexpr std::string_view kMarks =  // 'A' is U+0300
        "ABCDIK.hABCIABCI.DABCDI..ABCIB..ABCDIK.hABCIABCI.DABCDI..ABCIB.IEEGGiiBBCCHHMMMM..EEGGHHiiMMCCGG"
        "HHhhCC..DDEEGGiiH...CChh.BBhhMM....BBhhMM...EEGGLL..BBhhMMBBCChhMMhhMM..DDEEGGKKLLiiCCCCIBBHHMM.";
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const unsigned lead = static_cast<unsigned char>(text[i]);
        const bool in_tables = lead >= 0xC3 && lead <= 0xC5 && i + 1 < text.size();
        const unsigned index =
            in_tables ? ((lead & 0x1FU) << 6U | (static_cast<unsigned char>(text[i + 1]) & 0x3FU)) - kFirst : 0;
        if (in_tables && kLetters[index] != '.') {
            result += {kLetters[index], '\xCC', static_cast<char>(0x80 + kMarks[index] - 'A')};
            ++i;
        } else {
            result += text[i];
        }
    }
    return result;
}

Finder::Finder(const FileSystem& files, const std::string& bank_path, Mistakes* hints)
    : files_(files), bank_folder_(path_of(bank_path).parent_path()), hints_(hints) {}

std::string Finder::joined(const std::string& relative) const {
    const std::filesystem::path whole = bank_folder_ / path_of(relative);
    // A disk follows links before "..", so there that cannot be cancelled against the bank's folder.
    std::string path = utf8_of(files_.on_disk() ? whole : whole.lexically_normal());
    if (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path;
}

const Finder::Listing& Finder::listing(const std::string& folder) {
    const auto [place, fresh] = listings_.try_emplace(folder);
    Listing& found = place->second;
    if (!fresh) return found;
    try {
        if (!files_.can_list()) throw std::runtime_error("the game's files cannot be listed");
        for (std::string& name : files_.list(joined(folder))) {
            std::string plain = decompose(name);
            found.names.push_back({in_lower_case(plain), std::move(plain), std::move(name)});
        }
    } catch (const std::exception& error) {
        found.failure = error.what();
    }
    std::ranges::sort(found.names, {}, &Name::folded);
    return found;
}

Finder::Matches Finder::match(const Listing& folder, const std::string& part) {
    const std::string pattern = decompose(part);
    const std::string folded = in_lower_case(pattern);
    const std::string start = folded.substr(0, folded.find_first_of(kWildcards));
    const bool wild = start.size() < folded.size();
    Matches matches;
    auto name = std::ranges::lower_bound(folder.names, start, {}, &Name::folded);
    for (; name != folder.names.end() && (wild ? name->folded.starts_with(start) : name->folded == start); ++name) {
        if (name->text == part) return {{part}, {}};
        const bool hidden = start.empty() && name->text.starts_with('.');  // such as the "._" files of macOS
        if (hidden || !fits(folded, name->folded)) continue;
        (fits(pattern, name->decomposed) ? matches.right : matches.wrong_case).push_back(name->text);
    }
    std::ranges::sort(matches.right, {}, with_wide_numbers);
    std::ranges::sort(matches.wrong_case);
    return matches;
}

std::string Finder::nearest(const Listing& folder, const std::string& part) const {
    if (hints_ == nullptr || !hints_->gives_hints()) return {};
    std::vector<std::string_view> names;
    names.reserve(folder.names.size());
    for (const Name& name : folder.names) names.emplace_back(name.text);
    return hints_->hint(part, names);
}

Found Finder::find(std::string_view typed) {
    std::string slashed(typed);
    std::ranges::replace(slashed, '\\', '/');
    const std::filesystem::path path = path_of(slashed).lexically_normal();
    if (!path.has_filename())
        return {.problem = quote(typed) + " is a folder; for its files write " + quote(slashed + "*.wav")};
    Found found;
    if (path.has_root_path())
        found.warning = quote(typed) + " is an absolute path, which another machine will not have";

    // The folders above an absolute path's own may be closed to listing, or go by other names.
    std::string folder = path.has_root_path() ? utf8_of(path.parent_path() / "") : "";
    const std::filesystem::path rest = path.has_root_path() ? path.filename() : path;
    bool wrong_case = false;
    bool wild = false;  // of the last step; a name that really has a * or a ? in it is not
    Matches matches;
    const std::string folder_of_file = utf8_of(path.parent_path() / "");
    auto steps_left = std::distance(rest.begin(), rest.end());
    for (const std::filesystem::path& step : rest) {
        --steps_left;
        if (!matches.right.empty()) folder += matches.right.front() + '/';
        if (wild) return {.problem = quote(typed) + " has a wildcard in a folder's name; only a file's may have one"};
        const std::string part = utf8_of(step);
        const Listing& inside = listing(folder);
        if (inside.failure && has_wildcard(part))
            return {.problem = quote(typed) + " has a wildcard, but " + *inside.failure};
        matches = inside.failure || part == ".." ? Matches{{part}, {}} : match(inside, part);
        // A pack may list only its files, as a zip's index does, and not its folders.
        if (matches.right.empty() && matches.wrong_case.empty() && steps_left > 0 &&
            !listing(folder_of_file).names.empty())
            matches.right = {part};
        if (matches.right.empty() && matches.wrong_case.empty()) {
            const std::string where = folder.empty() ? " beside the bank" : " in " + quote(folder);
            return {.problem = (has_wildcard(part) ? "nothing matches " : "there is no ") + quote(part) + where +
                               nearest(inside, part)};
        }
        wrong_case = wrong_case || matches.right.empty();
        if (matches.right.empty()) matches.right.swap(matches.wrong_case);
        wild = has_wildcard(part) && matches.right.front() != part;
    }
    if (wrong_case)
        return {.problem =
                    quote(typed) + " has the wrong letter case: the file is " + quote(folder + matches.right.front())};
    if (!matches.wrong_case.empty() && wild)
        found.warning =
            quote(folder + matches.wrong_case.front()) + " is left out: its letter case differs from " + quote(typed);
    for (const std::string& name : matches.right) found.paths.push_back(joined(folder + name));
    return found;
}

}  // namespace earful::detail::banks
