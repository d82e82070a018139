#include <algorithm>
#include <set>

#include "installed.hpp"

namespace earful::detail::banks {
namespace {

/// Where audio goes, between buses that are known by their names.
class Flow {
public:
    void connect(std::string_view from, std::string_view to) { next_[from].insert(to); }
    [[nodiscard]] bool connects(std::string_view from, std::string_view to) { return next_[from].contains(to); }

    /// "'a' -> 'b' -> 'c'", or empty if there is no way.
    [[nodiscard]] std::string way(std::string_view from, std::string_view to) {
        std::unordered_map<std::string_view, std::string_view> reached_from{{from, from}};
        std::vector<std::string_view> queue{from};
        for (std::size_t at = 0; at < queue.size() && !reached_from.contains(to); ++at) {
            for (const std::string_view next : next_[queue[at]]) {
                if (reached_from.emplace(next, queue[at]).second) queue.push_back(next);
            }
        }
        if (!reached_from.contains(to)) return {};
        std::string text = quote(to);
        for (std::string_view at = to; at != from; at = reached_from.at(at))
            text.insert(0, quote(reached_from.at(at)) + " -> ");
        return text;
    }

private:
    std::unordered_map<std::string_view, std::set<std::string_view>> next_;
};

class ReferenceCheck {
public:
    ReferenceCheck(const Scene& scene, const Installed& installed, const Description& description, Mistakes& mistakes)
        : scene_(scene), installed_(installed), description_(description), mistakes_(mistakes) {}

    void run() {
        gather_buses();
        for (const BusEntry& bus : description_.buses) check_bus(bus);
        for (const auto& [name, parent] : parents_) flow_.connect(name, parent);
        for (const BusEntry& bus : description_.buses) {
            for (const SendEntry& send : bus.sends) check_send(bus, send);
            for (const EffectEntry& effect : bus.effects) check_flow(effect.sidechain.name, bus.name, effect.sidechain);
        }
        for (const SoundEntry& sound : description_.sounds) sounds_.emplace(sound.name, &sound);
        for (const SoundEntry& sound : description_.sounds) check_sound(sound);
        for (const SnapshotEntry& snapshot : description_.snapshots) check_snapshot(snapshot);
        for (const DuckEntry& duck : description_.ducks) check_duck(duck);
    }

private:
    [[nodiscard]] std::string_view name_of(Bus bus) const { return scene_.info(bus).value_or(BusInfo{}).name; }

    /// The scene as it will be: a bus that this bank made counts only while the bank still has it.
    void gather_buses() {
        for (const BusEntry& bus : description_.buses) entries_.emplace(bus.name, &bus);
        std::set<Installed::BusPair> own_sends;
        for (const auto& [ends, gain] : installed_.sends) own_sends.insert(ends);
        for (const auto& [name, snapshot] : installed_.snapshots) {
            for (const SnapshotBus& bus : snapshot.def.buses) {
                for (const Send& send : bus.sends) own_sends.emplace(bus.bus.id, send.bus.id);
            }
        }
        for (const Bus bus : scene_.buses()) {
            const BusInfo info = scene_.info(bus).value_or(BusInfo{});
            const InstalledBus* const own = installed_.live_bus(scene_, info.name);
            if (own != nullptr && own->made && !entries_.contains(info.name)) continue;
            parents_[info.name] = info.parent ? name_of(info.parent) : "";
            for (const Send& send : scene_.sends(bus)) {
                if (!own_sends.contains({bus.id, send.bus.id})) flow_.connect(info.name, name_of(send.bus));
            }
            for (const auto& effect : scene_.effects(bus)) {
                const bool is_own = own != nullptr && std::ranges::count(own->effects, effect) != 0;
                if (effect->sidechain() && !is_own) flow_.connect(name_of(effect->sidechain()), info.name);
            }
        }
        for (const BusEntry& bus : description_.buses)
            parents_.emplace(bus.name, bus.parent.name.empty() ? kMaster : std::string_view(bus.parent.name));
        for (const auto& [name, parent] : parents_) bus_names_.push_back(name);
    }

    bool check_bus_name(const Reference& bus) {
        if (bus.name.empty()) return false;
        if (parents_.contains(bus.name)) return true;
        mistakes_.add_missing(bus.place, bus.name,
                              "there is no bus called " + quote(bus.name) + mistakes_.hint(bus.name, bus_names_));
        return false;
    }

    void check_bus(const BusEntry& entry) {
        const bool has_parent = check_bus_name(entry.parent);
        const Bus bus = scene_.find_bus(entry.name);
        if (!bus || entry.name == kMaster) return check_sharing(entry, bus);
        const InstalledBus* const own = installed_.live_bus(scene_, entry.name);
        const bool made = own != nullptr && own->made;
        const std::string_view parent = parents_.at(entry.name);
        if (has_parent && entry.parent.name != parent) {
            mistakes_.add(entry.parent.place, quote(entry.name) + " is below " + quote(parent) + kFixedParent);
        } else if (made && entry.parent.name.empty() && parent != kMaster) {
            mistakes_.add_missing(entry.place, "parent",
                                  quote(entry.name) + " is below " + quote(parent) + kFixedParent);
        }
        check_sharing(entry, bus);
    }

    void check_sharing(const BusEntry& entry, Bus bus) {
        if (!bus || installed_.live_bus(scene_, entry.name) != nullptr) return;
        if (!entry.effects.empty() && !scene_.effects(bus).empty())
            mistakes_.add(entry.place, "the game or another bank has already given " + quote(entry.name) + " effects");
        const BusInfo now = scene_.info(bus).value_or(BusInfo{});
        const auto replaces = [](const std::optional<float>& wanted, float value, float unset) {
            return wanted && *wanted != value && value != unset;
        };
        const BusSettings& wanted = entry.settings;
        if (replaces(wanted.gain, now.gain, 1) || replaces(wanted.pitch, now.pitch, 1) ||
            replaces(wanted.cutoff_hz, now.cutoff_hz, kInfinity))
            mistakes_.warn(entry.place,
                           "this replaces settings that the game or another bank gave " + quote(entry.name));
    }

    /// A send has one owner, since closing the bank removes it. A silent one may be only a snapshot's.
    void check_send(const BusEntry& entry, const SendEntry& send) {
        check_flow(entry.name, send.bus.name, send.bus);
        const Bus from = scene_.find_bus(entry.name);
        const Bus to = scene_.find_bus(send.bus.name);
        if (!from || !to || installed_.sends.contains({from.id, to.id})) return;
        const auto is_it = [&](const Send& other) { return other.bus == to && other.gain > 0; };
        if (std::ranges::any_of(scene_.sends(from), is_it))
            mistakes_.add(send.bus.place, "the game or another bank has already made this send");
    }

    /// `named` is the one of the two ends that may be mistyped.
    void check_flow(std::string_view from, std::string_view to, const Reference& named) {
        if (!check_bus_name(named) || buffered_.size() > limits::kBusBuffers) return;
        buffered_.insert({from, to});
        if (buffered_.size() > limits::kBusBuffers) {
            return mistakes_.add(named.place, "at most " + std::to_string(limits::kBusBuffers) +
                                                  " buses can have effects, sends or side chains");
        }
        if (flow_.connects(from, to)) return;
        if (const std::string back = flow_.way(to, from); !back.empty())
            return mistakes_.add(named.place, "its audio would go round in a cycle: " + quote(from) + " -> " + back);
        flow_.connect(from, to);
    }

    void check_sound(const SoundEntry& entry) {
        check_bus_name(entry.bus);
        for (const SendEntry& send : entry.sends) check_bus_name(send.bus);
        for (const Reference& part : entry.parts) check_part(entry, part);
        for (const Take& take : entry.takes) {
            if (entry.sound.random_start && take.audio && take.audio->streamed && !take.audio->streamed->frames())
                mistakes_.add(entry.place, "'random_start' needs a length, and " + quote(take.path) + " gives none");
        }

        const InstalledSound* const own = installed_.live_sound(scene_, entry.name);
        const auto streams = [](const SoundEntry& sound) { return sound.storage == Storage::streamed; };
        if (own == nullptr && scene_.find_sound(entry.name)) {
            mistakes_.add(entry.place, "the game or another bank already has a sound called " + quote(entry.name));
        } else if (own != nullptr && own->entry->kind != entry.kind) {
            mistakes_.add(entry.place, quote(entry.name) + " was " + quote(own->entry->place.key) + kFixedKind);
        } else if (own != nullptr && streams(*own->entry) != streams(entry)) {
            mistakes_.add_missing(
                entry.place, "storage",
                quote(entry.name) + (streams(entry) ? " was not streamed" : " was streamed") + kFixedKind);
        }
    }

    /// Here, and not by the scene, so that they are told with the other mistakes and before anything has changed.
    void check_part(const SoundEntry& whole, const Reference& part) {
        using Kind = SoundEntry::Kind;
        if (part.name.empty()) return;
        const SoundEntry* const own = own_sound(part.name);
        const Sound anothers = anothers_sound(part.name);
        if (own == nullptr && !anothers) {
            return mistakes_.add_missing(
                part.place, part.name,
                "there is no sound called " + quote(part.name) + mistakes_.hint(part.name, sound_names()));
        }
        if (whole.kind == Kind::blend && !is_made_of_clips(part.name))
            mistakes_.add(part.place, "a layer cannot be a blend, a scatter or a streamed sound");
        if (whole.kind != Kind::scatter) return;
        const auto layer_loops = [&](const Reference& layer) { return loops(layer.name); };
        if (own != nullptr && own->kind == Kind::scatter) {
            mistakes_.add(part.place, "a scatter cannot spawn a scatter");
        } else if (loops(part.name) || (own != nullptr && std::ranges::any_of(own->parts, layer_loops))) {
            mistakes_.add(part.place, "a scatter spawns one-shots, and " + quote(part.name) + " loops");
        }
    }

    [[nodiscard]] const SoundEntry* own_sound(std::string_view name) const {
        const auto found = sounds_.find(name);
        return found != sounds_.end() ? found->second : nullptr;
    }

    [[nodiscard]] Sound anothers_sound(std::string_view name) const {
        return installed_.live_sound(scene_, name) == nullptr ? scene_.find_sound(name) : Sound{};
    }

    [[nodiscard]] bool is_made_of_clips(std::string_view name) const {
        if (const SoundEntry* const own = own_sound(name))
            return own->kind == SoundEntry::Kind::sound && own->storage != Storage::streamed;
        const auto def = scene_.definition(anothers_sound(name));
        return def && !def->stream && !def->streamed_file;
    }

    /// False for a blend or a scatter.
    [[nodiscard]] bool loops(std::string_view name) const {
        if (const SoundEntry* const own = own_sound(name)) return own->sound.loop;
        const auto def = scene_.definition(anothers_sound(name));
        return def && def->loop;
    }

    const std::vector<std::string_view>& sound_names() {
        if (!sound_names_.empty()) return sound_names_;
        for (const auto& [name, entry] : sounds_) sound_names_.push_back(name);
        for (const Sound sound : scene_.sounds()) {
            const std::string_view name = scene_.name(sound);
            if (!installed_.sounds.contains(name) && !sounds_.contains(name)) sound_names_.push_back(name);
        }
        return sound_names_;
    }

    void check_snapshot(const SnapshotEntry& entry) {
        if (installed_.live_snapshot(scene_, entry.name) == nullptr && has_snapshot(entry.name))
            mistakes_.add(entry.place, "the game or another bank already has a snapshot called " + quote(entry.name));
        for (const SnapshotBusEntry& bus : entry.buses) {
            if (!check_bus_name(bus.bus)) continue;
            for (const SendEntry& send : bus.sends) check_flow(bus.bus.name, send.bus.name, send.bus);
            if (bus.values.empty()) continue;
            const auto effects = effects_on(bus.bus.name);
            for (const SnapshotValue& value : bus.values) {
                if (value.effect >= effects.size()) {
                    mistakes_.add_missing(value.place, "effects",
                                          "this is for effect number " + std::to_string(value.effect + 1) + ", and " +
                                              quote(bus.bus.name) + " has " + std::to_string(effects.size()));
                } else if (effects[value.effect]) {
                    check_value(*effects[value.effect], value);
                }
            }
        }
    }

    void check_value(const Effect& effect, const SnapshotValue& value) {
        try {
            static_cast<void>(effect.check(value.parameter, value.value));
        } catch (const std::invalid_argument& error) {
            std::vector<std::string_view> names;
            for (const EffectParameter& parameter : effect.parameters()) names.push_back(parameter.name);
            mistakes_.add(value.place,
                          error.what() + (effect.find(value.parameter) ? "" : mistakes_.hint(value.parameter, names)));
        }
    }

    [[nodiscard]] bool has_snapshot(std::string_view name) const try {
        return static_cast<bool>(scene_.snapshot(name));
    } catch (const std::out_of_range&) {
        return false;
    }

    /// The bank's own, or else those that others have put there.
    [[nodiscard]] std::vector<std::shared_ptr<const Effect>> effects_on(std::string_view name) const {
        std::vector<std::shared_ptr<const Effect>> effects;
        if (const auto found = entries_.find(name); found != entries_.end()) {
            for (const EffectEntry& effect : found->second->effects) effects.push_back(effect.model);
        }
        const Bus bus = scene_.find_bus(name);
        if (!effects.empty() || !bus) return effects;
        const InstalledBus* const own = installed_.live_bus(scene_, name);
        for (const auto& effect : scene_.effects(bus)) {
            if (own == nullptr || std::ranges::count(own->effects, effect) == 0) effects.emplace_back(effect);
        }
        return effects;
    }

    [[nodiscard]] bool is_at_or_below(std::string_view bus, std::string_view upper) const {
        for (std::size_t steps = 0; steps < parents_.size() && bus != upper && parents_.contains(bus); ++steps)
            bus = parents_.at(bus);
        return bus == upper;
    }

    void check_duck(const DuckEntry& duck) {
        const bool has_target = check_bus_name(duck.target);
        if (!check_bus_name(duck.by) || !has_target) return;
        const auto [first, fresh] = duck_lines_.emplace(std::pair(duck.target.name, duck.by.name), duck.place.line);
        if (!fresh) {
            mistakes_.add(duck.place, "the duck on line " + std::to_string(first->second) + " has the same two buses");
        } else if (is_at_or_below(duck.target.name, duck.by.name) || is_at_or_below(duck.by.name, duck.target.name)) {
            mistakes_.add(duck.by.place, "a bus cannot duck itself, or one above or below it");
        }
        const Bus target = scene_.find_bus(duck.target.name);
        const Bus by = scene_.find_bus(duck.by.name);
        if (target && by && scene_.find_duck(target, by) && !installed_.ducks.contains({target.id, by.id}))
            mistakes_.add(duck.place, "the game or another bank already has a duck with these two buses");
    }

    static constexpr const char* kFixedParent =
        ", and a bus cannot change its parent while it is in the scene; rename it, or close the bank and open it again";
    static constexpr const char* kFixedKind =
        ", and its handle cannot follow that change; rename it, or close the bank and open it again";

    const Scene& scene_;
    const Installed& installed_;
    const Description& description_;
    Mistakes& mistakes_;

    std::unordered_map<std::string_view, const BusEntry*> entries_;
    std::unordered_map<std::string_view, std::string_view> parents_;  // of every bus that there will be
    std::vector<std::string_view> bus_names_;
    std::set<std::string_view> buffered_;
    Flow flow_;
    std::unordered_map<std::string_view, const SoundEntry*> sounds_;
    std::vector<std::string_view> sound_names_;
    std::map<std::pair<std::string, std::string>, std::uint32_t> duck_lines_;
};

}  // namespace

void check_references(const Scene& scene, const Installed& installed, const Description& description,
                      Mistakes& mistakes) {
    ReferenceCheck(scene, installed, description, mistakes).run();
}

}  // namespace earful::detail::banks
