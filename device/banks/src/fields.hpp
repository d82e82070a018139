// Takes typed values from a table. What is wrong becomes a mistake and leaves the default, so that reading goes on.
#pragma once

#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "document.hpp"

namespace earful::detail::banks {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The ends are included.
struct Bounds {
    double low = -kUnbounded;
    double high = kUnbounded;
    bool whole = false;
};

inline constexpr Bounds kGainBounds{0, limits::kGain};
inline constexpr Bounds kPitchBounds{limits::kMinPitch, limits::kMaxPitch};
inline constexpr Bounds kCutoffBounds{limits::kMinCutoffHz};
inline constexpr Bounds kSecondsBounds{0, limits::kFadeSeconds};
inline constexpr Bounds kCoordinateBounds{-limits::kCoordinate, limits::kCoordinate};
inline constexpr Bounds kShareBounds{0, 1};

/// The name of a bus, a sound or a file, and where it is written. An empty name is none.
struct Reference {
    std::string name{};
    Place place{};
};

struct SendEntry {
    Reference bus{};
    float gain = 1;
};

// Each of these takes null for a key that is absent, and then gives nothing.

[[nodiscard]] bool expect(const Node* node, Node::Kind kind, Mistakes& mistakes);
[[nodiscard]] std::optional<double> read_number(const Node* node, Bounds bounds, Mistakes& mistakes);
[[nodiscard]] Reference read_reference(const Node* node, Mistakes& mistakes);
/// A table's members or a list's items. Past `most` there are none.
[[nodiscard]] std::span<const Node> read_children(const Node* node, Node::Kind kind, std::size_t most,
                                                  Mistakes& mistakes);
/// A list of exactly `count` numbers, or an empty one. `form` shows it, such as "[x, y, z]".
[[nodiscard]] std::vector<double> read_numbers(const Node* node, std::size_t count, std::string_view form,
                                               Bounds bounds, Mistakes& mistakes);
/// A table's own key.
void check_name(const Node& table, Mistakes& mistakes);

class Fields {
public:
    /// A node that is no table is a mistake, and has no keys.
    Fields(const Node& table, Mistakes& mistakes);
    /// With these members in place of its own.
    Fields(const Node& table, std::vector<const Node*> members, Mistakes& mistakes);

    [[nodiscard]] Mistakes& mistakes() const noexcept { return mistakes_; }
    [[nodiscard]] const Node& table() const noexcept { return table_; }

    /// Null if it is absent. The key's text must outlive this.
    const Node* take(std::string_view key);
    /// The same, but its absence is a mistake.
    const Node* require(std::string_view key);
    /// The one that is there, of two keys that say the same.
    const Node* take_either(std::string_view key, std::string_view other);
    /// Every key that was never asked for is a mistake. `what` is such as "a sound".
    void finish(std::string_view what);

    template <class Number>
    void number(std::string_view key, Number& value, Bounds bounds) {
        if (const auto found = read_number(take(key), bounds, mistakes_)) value = static_cast<Number>(*found);
    }
    template <class Number>
    void number(std::string_view key, std::optional<Number>& value, Bounds bounds) {
        if (const auto found = read_number(take(key), bounds, mistakes_)) value = static_cast<Number>(*found);
    }
    template <class Flag>
    void flag(std::string_view key, Flag& value) {
        if (const Node* const node = take(key); expect(node, Node::Kind::flag, mistakes_)) value = node->number != 0;
    }
    /// The words are in the enum's order. False if it is none of them.
    template <class Enum>
    bool choice(std::string_view key, Enum& value, std::initializer_list<std::string_view> words) {
        const Node* const node = take(key);
        const auto index = read_choice(node, words);
        if (index) value = static_cast<Enum>(*index);
        return index || node == nullptr;
    }
    [[nodiscard]] std::optional<std::size_t> read_choice(const Node* node, std::span<const std::string_view> words);

    [[nodiscard]] Reference reference(std::string_view key) { return read_reference(take(key), mistakes_); }
    /// From `gain` or `gain_db`.
    [[nodiscard]] std::optional<float> gain();
    [[nodiscard]] std::optional<Curve> curve(std::string_view key, Bounds values);
    [[nodiscard]] std::vector<SendEntry> sends(std::size_t most);

    /// For the rules that span several keys, which the kernel's constructors know.
    template <class Construct>
    void attempt(const Construct& construct) {
        try {
            construct();
        } catch (const std::invalid_argument& error) {
            mistakes_.add(table_.place(), error.what());
        }
    }

private:
    const Node& table_;
    std::vector<const Node*> members_;
    std::vector<std::string_view> known_;
    Mistakes& mistakes_;
};

}  // namespace earful::detail::banks
