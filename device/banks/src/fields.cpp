#include "fields.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace earful::detail::banks {
namespace {

std::string kind_text(Node::Kind kind) {
    constexpr std::array kTexts{"a table", "a list in [ ]", "text in quotes", "a number", "true or false", "a date"};
    return kTexts.at(static_cast<std::size_t>(kind));
}

std::string value_text(const Node& node) {
    if (node.kind == Node::Kind::text) return "the text " + quote(node.text);
    if (node.kind == Node::Kind::number) return number_text(node.number);
    if (node.kind == Node::Kind::flag) return node.number != 0 ? "true" : "false";
    return kind_text(node.kind);
}

std::string bounds_text(Bounds bounds) {
    if (bounds.high == kUnbounded) return number_text(bounds.low) + " or more";
    if (bounds.low == -kUnbounded) return "at most " + number_text(bounds.high);
    return "from " + number_text(bounds.low) + " to " + number_text(bounds.high);
}

/// A bound that came from a float, such as 0.1f, lets in the decimal that it stands for.
bool is_within(double value, Bounds bounds) {
    const auto at = [&](double bound) {
        return !bounds.whole && std::abs(value) < limits::kCoordinate && static_cast<float>(value) == bound;
    };
    return (value >= bounds.low && value <= bounds.high) || at(bounds.low) || at(bounds.high);
}

void check_name_text(const Node& node, std::string_view name, Mistakes& mistakes) {
    if (name.empty()) mistakes.add(node.place(), "a name cannot be empty");
    if (name.size() > limits::kNameBytes)
        mistakes.add(node.place(), "a name has at most " + std::to_string(limits::kNameBytes) + " bytes");
    if (name.find('\0') != std::string_view::npos) mistakes.add(node.place(), "a name cannot hold a null character");
}

}  // namespace

bool expect(const Node* node, Node::Kind kind, Mistakes& mistakes) {
    if (node == nullptr || node->kind == kind) return node != nullptr;
    mistakes.add(node->place(), "must be " + kind_text(kind) + ", not " + value_text(*node));
    return false;
}

std::optional<double> read_number(const Node* node, Bounds bounds, Mistakes& mistakes) {
    if (!expect(node, Node::Kind::number, mistakes)) return std::nullopt;
    const double value = node->number;
    if (!is_within(value, bounds)) {
        mistakes.add(node->place(), "must be " + bounds_text(bounds) + ", not " + number_text(value));
        return std::nullopt;
    }
    if (bounds.whole && value != std::floor(value)) {
        mistakes.add(node->place(), "must be a whole number, not " + number_text(value));
        return std::nullopt;
    }
    return std::clamp(value, bounds.low, bounds.high);
}

Reference read_reference(const Node* node, Mistakes& mistakes) {
    if (!expect(node, Node::Kind::text, mistakes)) return {};
    check_name_text(*node, node->text, mistakes);
    if (node->text.size() > limits::kNameBytes) return {};
    return {node->text, node->place()};
}

void check_name(const Node& table, Mistakes& mistakes) { check_name_text(table, table.key, mistakes); }

std::span<const Node> read_children(const Node* node, Node::Kind kind, std::size_t most, Mistakes& mistakes) {
    if (!expect(node, kind, mistakes)) return {};
    if (node->children.size() <= most) return node->children;
    mistakes.add(node->place(),
                 "there are " + std::to_string(node->children.size()) + ", and the limit is " + std::to_string(most));
    return {};
}

std::vector<double> read_numbers(const Node* node, std::size_t count, std::string_view form, Bounds bounds,
                                 Mistakes& mistakes) {
    if (node == nullptr) return {};
    if (node->kind != Node::Kind::list || node->children.size() != count) {
        mistakes.add(node->place(), "must be " + std::string(form));
        return {};
    }
    std::vector<double> numbers;
    for (const Node& item : node->children) {
        if (const auto number = read_number(&item, bounds, mistakes)) numbers.push_back(*number);
    }
    if (numbers.size() != count) numbers.clear();
    return numbers;
}

Fields::Fields(const Node& table, Mistakes& mistakes) : table_(table), mistakes_(mistakes) {
    if (!expect(&table, Node::Kind::table, mistakes)) return;
    for (const Node& member : table.children) members_.push_back(&member);
}

Fields::Fields(const Node& table, std::vector<const Node*> members, Mistakes& mistakes)
    : table_(table), members_(std::move(members)), mistakes_(mistakes) {}

const Node* Fields::take(std::string_view key) {
    known_.push_back(key);
    const auto found = std::ranges::find(members_, key, &Node::key);
    return found != members_.end() ? *found : nullptr;
}

const Node* Fields::require(std::string_view key) {
    const Node* const node = take(key);
    if (node == nullptr && table_.kind == Node::Kind::table)
        mistakes_.add_missing(table_.place(), key, "it needs " + quote(key));
    return node;
}

const Node* Fields::take_either(std::string_view key, std::string_view other) {
    const Node* const first = take(key);
    const Node* const second = take(other);
    if (first != nullptr && second != nullptr) {
        mistakes_.add((first->line > second->line ? first : second)->place(),
                      "give " + quote(key) + " or " + quote(other) + ", not both");
    }
    return first != nullptr ? first : second;
}

void Fields::finish(std::string_view what) {
    for (const Node* const member : members_) {
        if (std::ranges::find(known_, member->key) != known_.end()) continue;
        std::string advice = mistakes_.hint(member->key, known_);
        if (advice.empty()) advice = "; it takes " + any_of(known_);
        if (member->kind == Node::Kind::table && member->line == table_.line && member->find("file") != nullptr)
            advice = "; a name with a dot in it needs quotes";
        mistakes_.add(member->place(), std::string(what) + " has no key " + quote(member->key) + advice);
    }
}

std::optional<std::size_t> Fields::read_choice(const Node* node, std::span<const std::string_view> words) {
    if (!expect(node, Node::Kind::text, mistakes_)) return std::nullopt;
    const auto found = std::ranges::find(words, node->text);
    if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
    mistakes_.add(node->place(),
                  "must be " + any_of(words) + ", not " + quote(node->text) + mistakes_.hint(node->text, words));
    return std::nullopt;
}

std::optional<float> Fields::gain() {
    constexpr Bounds kDecibels{.high = 80};  // limits::kGain
    const Node* const node = take_either("gain", "gain_db");
    if (node == nullptr) return std::nullopt;
    const bool in_decibels = node->key == "gain_db";
    if (!in_decibels && node->kind == Node::Kind::number && node->number < 0) {
        mistakes_.add(node->place(),
                      "must be 0 or more, not " + number_text(node->number) + "; did you mean 'gain_db'?");
        return std::nullopt;
    }
    const auto value = read_number(node, in_decibels ? kDecibels : kGainBounds, mistakes_);
    if (!value) return std::nullopt;
    return static_cast<float>(in_decibels ? std::pow(10.0, *value / 20) : *value);
}

std::optional<Curve> Fields::curve(std::string_view key, Bounds values) {
    const Node* const node = take(key);
    if (node == nullptr) return std::nullopt;
    if (node->kind != Node::Kind::list || node->children.empty() || node->children[0].kind != Node::Kind::list) {
        mistakes_.add(node->place(), "must be a curve: a list of points, such as [[0, 1], [10, 0.5]]");
        return std::nullopt;
    }
    std::vector<Curve::Point> points;
    for (const Node& point : read_children(node, Node::Kind::list, limits::kCurvePoints, mistakes_)) {
        const std::vector<double> pair = read_numbers(&point, 2, "a point, [x, y]", kCoordinateBounds, mistakes_);
        if (pair.empty()) continue;
        const auto x = static_cast<float>(pair[0]);
        if (!points.empty() && x <= points.back().x) {
            mistakes_.add(point.place(), "a curve's x must rise, and " + number_text(x) + " comes after " +
                                             number_text(points.back().x));
        } else if (const auto y = read_number(&point.children[1], values, mistakes_)) {
            points.push_back({x, static_cast<float>(*y)});
        }
    }
    return points.empty() ? std::nullopt : std::optional(Curve(std::move(points)));
}

std::vector<SendEntry> Fields::sends(std::size_t most) {
    std::vector<SendEntry> found;
    for (const Node& send : read_children(take("sends"), Node::Kind::table, most, mistakes_)) {
        check_name(send, mistakes_);
        const double gain = read_number(&send, kGainBounds, mistakes_).value_or(0);
        found.push_back({{send.key, send.place()}, static_cast<float>(gain)});
    }
    return found;
}

}  // namespace earful::detail::banks
