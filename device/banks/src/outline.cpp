#include "outline.hpp"

#include <algorithm>
#include <utility>

#include "earful/banks.hpp"

namespace earful::detail::banks {
namespace {

/// At a backslash: whether it is surely an escape. "\n" and "\t" are not, since "sfx\new" and "ui\tick" are paths.
bool is_escape_in_a_path(std::string_view text) {
    const std::size_t digits = text.starts_with("\\u") ? 4 : text.starts_with("\\U") ? 8 : 0;
    if (digits == 0) return text.starts_with("\\\\") || text.starts_with("\\\"");
    return text.size() >= 2 + digits &&
           text.substr(2, digits).find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

/// At the start of a line inside brackets: whether it is a table's header, and not a row of an array.
bool looks_like_a_header(std::string_view text) {
    const std::string_view start = text.substr(0, 3);
    const std::size_t word = start.find_first_not_of('[');
    return word != 0 && word != std::string_view::npos && start[word] >= 'a' && start[word] <= 'z';
}

class Outliner {
public:
    explicit Outliner(std::string_view text) : rest_(text) { outline_.text.reserve(text.size()); }

    Outline run() && {
        while (!rest_.empty() && !statement_.too_deep) step();
        end_statement();
        return std::move(outline_);
    }

private:
    void step() {
        const char next = rest_.front();
        if (next == '\n') return end_line();
        if (next == ' ' || next == '\t' || next == '\r') return copy(1);
        if (next == '#') return copy(rest_.find('\n'));
        if (statement_.line == 0) begin_statement();
        if (next == '"' || next == '\'') return copy_string(next);
        if (kPunctuation.find(next) == std::string_view::npos) return copy_word();

        dots_ = next == '.' ? dots_ + 1 : 0;
        if (next == '[' || next == '{') ++depth_;
        if ((next == ']' || next == '}') && depth_ > 0) --depth_;
        if (next == '=') in_paths_ = last_word_ == "file" || last_word_ == "files";
        before_equals_ = before_equals_ && next != '=';
        statement_.too_deep = depth_ > limits::kBankNesting || dots_ >= limits::kBankNesting;
        copy(1);
    }

    void begin_statement() {
        statement_ = {.begin = outline_.text.size(), .line = line_, .is_header = rest_.front() == '['};
        before_equals_ = rest_.substr(0, rest_.find('\n')).find('=') != std::string_view::npos;
    }

    void copy(std::size_t count) {
        const std::string_view part = rest_.substr(0, count);
        line_ += static_cast<std::uint32_t>(std::ranges::count(part, '\n'));
        outline_.text += part;
        rest_.remove_prefix(part.size());
    }

    void copy_word() {
        const std::size_t end = std::min(rest_.find_first_of(kPunctuation), rest_.size());
        last_word_ = trimmed(rest_.substr(0, end));
        const bool is_key = statement_.is_header || before_equals_ || rest_.substr(end).starts_with('=');
        const bool needs_quotes = is_key && std::ranges::any_of(last_word_, [](char letter) {
                                      return letter == ' ' || static_cast<unsigned char>(letter) >= 0x80;
                                  });
        if (needs_quotes) outline_.text += '\'';
        copy(last_word_.size());
        if (needs_quotes) outline_.text += '\'';
    }

    void copy_string(char mark) {
        const std::string triple(3, mark);
        const bool long_form = rest_.starts_with(triple);
        const std::string_view closing = std::string_view(triple).substr(0, long_form ? 3 : 1);
        copy(closing.size());
        const std::string_view inside = rest_;
        while (!rest_.empty() && !rest_.starts_with(closing) && (long_form || rest_.front() != '\n')) {
            const bool escapes = mark == '"' && rest_.front() == '\\';
            const bool literal = escapes && in_paths_ && !long_form && !is_escape_in_a_path(rest_);
            if (literal) outline_.text += '\\';
            copy(escapes && !literal ? 2 : 1);
        }
        last_word_ = inside.substr(0, inside.size() - rest_.size());
        if (rest_.starts_with(closing)) copy(long_form ? rest_.find_first_not_of(mark) : 1);
    }

    void end_line() {
        dots_ = 0;
        if (depth_ == 0 || statement_.is_header || looks_like_a_header(rest_.substr(1))) end_statement();
        copy(1);
    }

    void end_statement() {
        statement_.end = outline_.text.size();
        statement_.unclosed = depth_ > 0;
        if (statement_.line != 0) outline_.statements.push_back(statement_);
        statement_ = {};
        depth_ = 0;
        in_paths_ = false;
    }

    static constexpr std::string_view kPunctuation = ".,=[]{}#\"'\n";

    std::string_view rest_;
    Outline outline_;
    Statement statement_;  // its line is 0 until it has begun
    std::string_view last_word_;
    std::uint32_t line_ = 1;
    std::uint32_t depth_ = 0;
    std::uint32_t dots_ = 0;
    bool in_paths_ = false;
    bool before_equals_ = false;  // one is still to come on the statement's first line
};

}  // namespace

std::string_view trimmed(std::string_view text) noexcept {
    constexpr std::string_view kBlank = " \t\r";
    text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
    return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

Outline outline_of(std::string_view text) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    return Outliner(text).run();
}

}  // namespace earful::detail::banks
