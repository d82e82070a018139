#include "document.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "../../src/quoted.hpp"
#include "outline.hpp"

namespace earful::detail::banks {
namespace {

// Each mistake of syntax costs another parse.
constexpr std::size_t kMostParses = 100;
constexpr std::size_t kMostBytesParsed = std::size_t{2} * limits::kBankBytes;

// NOLINTBEGIN(misc-no-recursion): the outline has bounded the depth.
void convert(const toml::node& from, Node& to);

void convert_table(const toml::table& table, Node& to) {
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    members.reserve(table.size());
    for (const auto& [key, value] : table) members.emplace_back(&key, &value);
    std::ranges::sort(members,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    to.children.reserve(members.size());  // a child points to its parent, so none may move
    for (const auto& [key, value] : members) {
        Node& child = to.children.emplace_back(
            Node{.line = value->source().begin.line, .parent = &to, .key = std::string(key->str())});
        convert(*value, child);
        to.digest += child.digest;
    }
}

void convert(const toml::node& from, Node& to) {
    if (const toml::table* const table = from.as_table()) {
        convert_table(*table, to);
    } else if (const toml::array* const array = from.as_array()) {
        to.kind = Node::Kind::list;
        to.children.reserve(array->size());
        for (const toml::node& item : *array) {
            convert(item, to.children.emplace_back(Node{.line = item.source().begin.line, .parent = &to}));
            to.digest = mixed(to.digest, to.children.back().digest);
        }
    } else if (const auto* const text = from.as_string()) {
        to.kind = Node::Kind::text;
        to.text = text->get();
        to.digest = std::hash<std::string>{}(to.text);
    } else if (const auto* const flag = from.as_boolean()) {
        to.kind = Node::Kind::flag;
        to.number = flag->get() ? 1 : 0;
    } else if (from.is_number()) {
        to.kind = Node::Kind::number;
        to.number = from.is_integer() ? static_cast<double>(from.as_integer()->get()) : from.as_floating_point()->get();
    } else {
        to.kind = Node::Kind::date;
    }
    to.digest = mixed(mixed(to.digest, std::bit_cast<std::uint64_t>(to.number)), std::hash<std::string>{}(to.key));
}
// NOLINTEND(misc-no-recursion)

bool check_encoding(std::string_view text, Mistakes& mistakes) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        mistakes.add({1}, "it is saved as UTF-16; save it as UTF-8");
        return false;
    }
    std::uint32_t line = 1;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        if (byte == '\r' && !text.starts_with("\r\n")) {
            mistakes.add({line}, "this line ends with a carriage return alone; save it with LF or CRLF line endings");
            return false;
        }
        const std::size_t length = byte > 0 && byte < 0x80 ? 1 : printable_prefix(text);
        if (length == 0) {
            mistakes.add({line}, "this is not UTF-8 text; save it as UTF-8");
            return false;
        }
        if (byte == '\n') ++line;
        text.remove_prefix(length);
    }
    return true;
}

using StatementAt = std::vector<Statement>::iterator;

std::string_view text_of(const Outline& outline, const Statement& statement) {
    return std::string_view(outline.text).substr(statement.begin, statement.end - statement.begin);
}

/// As it is typed, under its table's header.
std::string key_of(const Outline& outline, StatementAt statement) {
    constexpr std::size_t kLongest = 200;
    const auto name = [&](const Statement& named) {
        const std::string_view text = text_of(outline, named).substr(0, kLongest);
        const std::string_view start = text.substr(std::min(text.find_first_not_of('['), text.size()));
        return std::string(trimmed(start.substr(0, start.find_first_of("=]#\n"))));
    };
    if (statement->is_header) return name(*statement);
    for (auto above = statement; above != outline.statements.begin();) {
        if ((--above)->is_header) return name(*above) + "." + name(*statement);
    }
    return name(*statement);
}

/// What people do that TOML's own message does not explain.
std::string advice_on(const Statement& statement, std::string_view text) {
    const std::string_view value = trimmed(text.substr(text.find('=') + 1));
    const auto is_digit = [&](std::size_t at) { return at < value.size() && value[at] >= '0' && value[at] <= '9'; };
    if (statement.unclosed) return "; a bracket that opens here is never closed";
    if (text.find("\xC2\xA0") != std::string_view::npos) return "; it has a no-break space, so type a plain one";
    if (statement.is_header || value.empty()) return {};
    if (text.find('=') == std::string_view::npos) return "; write key = value";
    if (value.starts_with("“") || value.starts_with("‘") || value.starts_with("„")) return "; use straight quotes";
    if (value.starts_with("−") || value.starts_with("–")) return "; write a minus as -";
    for (const std::string_view flag : {"True", "TRUE", "False", "FALSE"}) {
        if (value.starts_with(flag)) return "; true and false are in lower case";
    }
    if (value.starts_with('{') && value.find('\n') != std::string_view::npos) return "; keep { } on one line";
    if (is_digit(0) || is_digit(1)) return "; write a number such as 0.5 or -3, with a point and no unit";
    const bool word = (value[0] >= 'a' && value[0] <= 'z') || (value[0] >= 'A' && value[0] <= 'Z');
    return word && !value.starts_with("true") && !value.starts_with("false") ? "; text needs quotes" : "";
}

/// Reports the error and blanks its statement, or for a header its table. False if there is none to blank.
bool leave_out(const toml::parse_error& error, Outline& outline, Mistakes& mistakes) {
    std::uint32_t line = error.source().begin.line;
    auto& statements = outline.statements;
    const auto after = std::ranges::upper_bound(statements, line, {}, &Statement::line);
    if (after == statements.begin()) {
        mistakes.add({line}, error.description());
        return false;
    }
    const auto first = std::find_if(statements.begin(), after - 1, [](const Statement& each) { return each.unclosed; });
    if (first->unclosed) line = first->line;
    mistakes.add({line, key_of(outline, first)},
                 std::string(error.description()) + advice_on(*first, text_of(outline, *first)));

    auto last = first + 1;
    while (first->is_header && last != statements.end() && !last->is_header) ++last;
    mistakes.note_unparsed(text_of(outline, {first->begin, (last - 1)->end}));
    for (std::size_t at = first->begin; at < (last - 1)->end; ++at) {
        if (outline.text[at] != '\n') outline.text[at] = ' ';
    }
    statements.erase(first, last);
    return true;
}

}  // namespace

const Node* Node::find(std::string_view name) const noexcept {
    const auto found = std::ranges::find(children, name, &Node::key);
    return kind == Kind::table && found != children.end() ? &*found : nullptr;
}

Place Node::place() const {
    std::string path;
    for (const Node* node = this; node->parent != nullptr; node = node->parent) {
        if (node->parent->kind == Kind::list) {
            path.insert(0, "[" + std::to_string(node - node->parent->children.data()) + "]");
        } else {
            const std::string name = node->key.substr(0, limits::kNameBytes);
            const bool bare = !name.empty() && name.find_first_of(" .") == std::string::npos;
            path.insert(0, (node->parent->parent != nullptr ? "." : "") + (bare ? name : '"' + name + '"'));
        }
    }
    return {line, path};
}

std::unique_ptr<const Node> parse_document(std::string_view text, Mistakes& mistakes) {
    if (!check_encoding(text, mistakes)) return nullptr;
    Outline outline = outline_of(text);
    if (!outline.statements.empty() && outline.statements.back().too_deep) {
        mistakes.add({outline.statements.back().line, key_of(outline, outline.statements.end() - 1)},
                     "it is nested too deeply: the limit is " + std::to_string(limits::kBankNesting) +
                         " brackets, or parts of a key");
        return nullptr;
    }
    for (std::size_t parses = 1; parses <= kMostParses && parses * text.size() <= kMostBytesParsed; ++parses) {
        try {
            auto root = std::make_unique<Node>(Node{.line = 1});
            convert(toml::parse(outline.text), *root);
            return root;
        } catch (const toml::parse_error& error) {
            if (!leave_out(error, outline, mistakes)) return nullptr;
        }
    }
    mistakes.note_unchecked_rest();
    return nullptr;
}

}  // namespace earful::detail::banks
