// Where in a bank something is written, and the list of what is wrong with it.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "earful/banks.hpp"

namespace earful::detail::banks {

struct Place {
    std::uint32_t line = 0;
    std::string key{};
};

/// A user's text for a message: in single quotes, printable, and cut short if it is long.
[[nodiscard]] std::string quote(std::string_view text);
[[nodiscard]] std::string number_text(double value);
/// "a, b or c"
[[nodiscard]] std::string any_of(std::span<const std::string_view> words);

class Mistakes {
public:
    explicit Mistakes(std::string file) : file_(std::move(file)) {}

    /// One that is already there is dropped, as when `like` copies it to a second sound.
    void add(const Place& place, std::string_view cause);
    /// For a key or a name that is absent, which is no news if `word` was on a line that could not be parsed.
    void add_missing(const Place& place, std::string_view word, std::string_view cause);
    void warn(const Place& place, std::string_view cause);
    void note_unparsed(std::string_view text) { unparsed_ += text; }
    void note_unchecked_rest() noexcept { overflowed_ = true; }
    void clear() noexcept { found_.clear(); }

    /// "; did you mean 'pistol'?", or nothing.
    [[nodiscard]] std::string hint(std::string_view typed, std::span<const std::string_view> candidates);
    /// False once so many names have been compared that more hints would make a refusal slow.
    [[nodiscard]] bool gives_hints() const noexcept;

    [[nodiscard]] bool empty() const noexcept { return found_.empty(); }
    [[nodiscard]] const std::vector<std::string>& warnings() const noexcept { return warnings_; }
    /// Throws BankError.
    void throw_if_any() const;

private:
    std::string file_;
    std::set<std::tuple<std::uint32_t, std::string, std::string>> found_;
    std::vector<std::string> warnings_;
    std::size_t names_compared_ = 0;
    std::string unparsed_;
    bool overflowed_ = false;
};

}  // namespace earful::detail::banks
