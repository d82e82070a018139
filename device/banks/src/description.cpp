#include "description.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

namespace earful::detail::banks {
namespace {

/// False if the rest cannot be understood.
bool check_version(const Node* version, Mistakes& mistakes) {
    if (version == nullptr) {
        mistakes.add_missing({1, "version"}, "version", "it is missing: a bank begins with the line 'version = 1'");
        return true;
    }
    if (read_number(version, {1, kUnbounded, true}, mistakes).value_or(1) <= limits::kBankVersion) return true;
    mistakes.clear();
    mistakes.add(version->place(), "this bank is version " + number_text(version->number) +
                                       ", which needs a newer earful; this one reads up to version " +
                                       std::to_string(limits::kBankVersion));
    return false;
}

/// Keeps the file's order, but for that. A bus that would be below itself is a mistake, and loses its parent.
std::vector<BusEntry> parents_first(std::vector<BusEntry> buses, Mistakes& mistakes) {
    enum class Mark : std::uint8_t { waiting, climbing, placed };
    std::unordered_map<std::string, std::size_t> index;
    for (const BusEntry& bus : buses) index.emplace(bus.name, index.size());
    std::vector<Mark> marks(buses.size());
    std::vector<BusEntry> ordered;
    for (std::size_t start = 0; start < buses.size(); ++start) {
        std::vector<std::size_t> chain;
        for (std::size_t at = start; marks[at] == Mark::waiting;) {
            marks[at] = Mark::climbing;
            chain.push_back(at);
            Reference& parent = buses[at].parent;
            const auto above = index.find(parent.name);
            if (parent.name.empty() || above == index.end()) break;
            if (marks[above->second] == Mark::climbing) {
                mistakes.add(parent.place, quote(buses[at].name) + " would be below itself: its parents form a cycle");
                parent = {};
            }
            at = above->second;
        }
        for (; !chain.empty(); chain.pop_back()) {
            marks[chain.back()] = Mark::placed;
            ordered.push_back(std::move(buses[chain.back()]));
        }
    }
    return ordered;
}

/// The tables of one kind, where `like` makes one start from another's keys.
class Family {
public:
    Family(std::span<const Node> tables, std::string_view kind, Mistakes& mistakes) : kind_(kind), mistakes_(mistakes) {
        for (const Node& table : tables) {
            by_name_.emplace(table.key, &table);
            names_.emplace_back(table.key);
        }
    }

    /// Its own, and those that it inherits. False if a `like` on the way is wrong.
    bool gather(const Node& table, std::vector<const Node*>& members) {
        const Node* from = &table;
        for (std::uint32_t step = 0; step <= limits::kBankNesting; ++step) {
            inherit(*from, members);
            const Reference like = read_reference(from->find("like"), mistakes_);
            if (like.name.empty()) return from->find("like") == nullptr;
            const auto found = by_name_.find(like.name);
            if (found == by_name_.end()) {
                mistakes_.add_missing(like.place, like.name,
                                      "this bank has no " + std::string(kind_) + " called " + quote(like.name) +
                                          mistakes_.hint(like.name, names_));
                return false;
            }
            from = found->second;
            if (from == &table) break;
        }
        mistakes_.add(table.find("like")->place(),
                      from == &table
                          ? "it leads back to " + quote(table.key) + ", in a cycle"
                          : "it leads through more than " + std::to_string(limits::kBankNesting) + " others");
        return false;
    }

private:
    static std::string_view meaning(std::string_view key) {
        return key == "gain_db" ? "gain" : key == "files" ? "file" : key;
    }

    static void inherit(const Node& from, std::vector<const Node*>& members) {
        constexpr std::size_t kMostKeys = 100;  // a table with more has mistakes of its own, which need no copies
        if (from.kind != Node::Kind::table || (!members.empty() && from.children.size() > kMostKeys)) return;
        const auto nearer = static_cast<std::ptrdiff_t>(std::min(members.size(), kMostKeys));
        for (const Node& member : from.children) {
            const auto same = [&](const Node* other) { return meaning(other->key) == meaning(member.key); };
            if (std::none_of(members.begin(), members.begin() + nearer, same)) members.push_back(&member);
        }
    }

    std::string_view kind_;
    Mistakes& mistakes_;
    std::unordered_map<std::string_view, const Node*> by_name_;
    std::vector<std::string_view> names_;
};

std::vector<SoundEntry> read_playables(Fields& bank) {
    struct Section {
        const char* key;
        const char* kind_name;
        SoundEntry::Kind kind;
        void (*read)(Fields&, bool, SoundEntry&);
    };
    constexpr std::array kSections{Section{"sounds", "sound", SoundEntry::Kind::sound, read_sound},
                                   Section{"blends", "blend", SoundEntry::Kind::blend, read_blend},
                                   Section{"scatters", "scatter", SoundEntry::Kind::scatter, read_scatter}};
    Mistakes& mistakes = bank.mistakes();
    std::vector<SoundEntry> entries;
    std::unordered_map<std::string_view, std::uint32_t> lines;
    for (const Section& section : kSections) {
        const auto tables = read_children(bank.take(section.key), Node::Kind::table, limits::kSounds, mistakes);
        Family family(tables, section.kind_name, mistakes);
        entries.reserve(entries.size() + tables.size());
        for (const Node& table : tables) {
            check_name(table, mistakes);
            if (!expect(&table, Node::Kind::table, mistakes)) continue;
            if (const auto [first, fresh] = lines.emplace(table.key, table.line); !fresh) {
                mistakes.add(table.place(), "the name is taken on line " + std::to_string(first->second) +
                                                ": sounds, blends and scatters share their names");
            }
            SoundEntry& entry =
                entries.emplace_back(SoundEntry{.kind = section.kind, .name = table.key, .place = table.place()});
            std::vector<const Node*> members;
            const bool complete = family.gather(table, members);
            for (const Node* const member : members) entry.digest += member->key != "like" ? member->digest : 0;
            Fields fields(table, std::move(members), mistakes);
            fields.take("like");
            section.read(fields, complete, entry);
            fields.finish(std::string("a ") + section.kind_name);
        }
    }
    return entries;
}

}  // namespace

Description describe(const Node& root, Mistakes& mistakes) {
    Description description;
    Fields bank(root, mistakes);
    if (!check_version(bank.take("version"), mistakes)) return description;

    for (const Node& table : read_children(bank.take("buses"), Node::Kind::table, limits::kBuses, mistakes))
        description.buses.push_back(read_bus(table, mistakes));
    description.buses = parents_first(std::move(description.buses), mistakes);
    description.sounds = read_playables(bank);
    for (const Node& table : read_children(bank.take("snapshots"), Node::Kind::table, limits::kSnapshots, mistakes))
        description.snapshots.push_back(read_snapshot(table, mistakes));
    if (const Node* const ducks = bank.take("ducks"); ducks != nullptr && ducks->kind == Node::Kind::table) {
        mistakes.add(ducks->place(), "each duck is headed [[ducks]], with two brackets and no name");
    } else {
        for (const Node& table : read_children(ducks, Node::Kind::list, limits::kDucks, mistakes))
            description.ducks.push_back(read_duck(table, mistakes));
    }
    bank.finish("a bank");
    return description;
}

}  // namespace earful::detail::banks
