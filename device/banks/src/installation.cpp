// All that the scene can refuse comes first, and each step leaves its undoing. The mixer hears of none of it before the
// next update. What cannot be undone, the removals, comes last.
#include <algorithm>
#include <functional>
#include <set>

#include "transaction.hpp"

namespace earful::detail::banks {
namespace {

const BusEntry& plain_bus() {
    static const BusEntry entry;
    return entry;
}

/// Only what differs is set, so that what the game has changed since stays.
void change_settings(Scene& scene, const InstalledBus& bus, const BusSettings& from, const BusSettings& to) {
    const BusInfo& before = bus.before;
    if (from.gain != to.gain) scene.set_gain(bus.bus, to.gain.value_or(before.gain));
    if (from.pitch != to.pitch) scene.set_pitch(bus.bus, to.pitch.value_or(before.pitch));
    if (from.cutoff_hz != to.cutoff_hz) scene.set_cutoff_hz(bus.bus, to.cutoff_hz.value_or(before.cutoff_hz));
    if (from.muted != to.muted) scene.set_muted(bus.bus, to.muted.value_or(before.muted));
    if (from.position == to.position && from.spread == to.spread) return;
    const BusInfo now = scene.info(bus.bus).value_or(BusInfo{});
    const std::optional<Position> position = to.position ? to.position : before.position;
    scene.set_placement(bus.bus, from.position != to.position ? position : now.position,
                        from.spread != to.spread ? to.spread.value_or(before.spread) : now.spread);
}

void change_parameters(Effect& effect, const EffectEntry& from, const EffectEntry& to) {
    for (std::uint32_t index = 0; index < effect.parameters().size(); ++index) {
        if (from.model->get(index) != to.model->get(index)) effect.set(index, to.model->get(index));
    }
    if (from.bypass != to.bypass) effect.set_bypass(to.bypass);
}

bool holds(const Effects& effects, const std::shared_ptr<Effect>& effect) {
    return std::ranges::find(effects, effect) != effects.end();
}

class Installation {
public:
    Installation(Scene& scene, const Installed& old, const Description& description, Mistakes& mistakes)
        : scene_(scene), old_(old), description_(description), mistakes_(mistakes) {}

    Installed run() && {
        try {
            add_and_update();
        } catch (const std::invalid_argument& error) {
            undo();
            mistakes_.add(transaction_.place != nullptr ? *transaction_.place : Place{}, error.what());
            mistakes_.throw_if_any();
        } catch (...) {
            undo();
            throw;
        }
        for (const auto& step : later_) step();
        remove_the_rest();
        return std::move(new_);
    }

private:
    void add_and_update() {
        for (const BusEntry& entry : description_.buses) add_bus(entry);
        for (const auto& [name, bus] : old_.buses) {
            if (new_.buses.contains(name) || !scene_.info(bus.bus)) continue;
            new_.buses.emplace(name, InstalledBus{bus.bus, &plain_bus(), bus.made, bus.before});
        }
        remove_old_sends();
        for (const auto& [name, bus] : new_.buses) {
            if (bus.entry == &plain_bus()) update_bus(name);
        }
        for (const BusEntry& entry : description_.buses) update_bus(entry.name);
        for (const BusEntry& entry : description_.buses) add_sends(entry);
        for (const DuckEntry& entry : description_.ducks) add_duck(entry);
        for (const SnapshotEntry& entry : description_.snapshots) add_snapshot(entry);
        new_.sounds = install_sounds(transaction_, old_, description_.sounds);
    }

    void undo() {
        for (; !transaction_.undo.empty(); transaction_.undo.pop_back()) {
            try {
                transaction_.undo.back()();
            } catch (const std::invalid_argument& error) {
                mistakes_.add({}, std::string("a change could not be taken back: ") + error.what());
            }
        }
    }

    // ---- Buses

    void add_bus(const BusEntry& entry) {
        transaction_.place = &entry.place;
        InstalledBus added{scene_.find_bus(entry.name), &entry};
        if (const InstalledBus* const old = old_.live_bus(scene_, entry.name)) {
            added.made = old->made;
            added.before = old->before;
        } else if (added.bus) {
            added.before = scene_.info(added.bus).value_or(BusInfo{});
            added.before.name = {};
        } else {
            added.bus = scene_.add_bus(entry.name, transaction_.bus_of(entry.parent));
            added.made = true;
            transaction_.undo.emplace_back([this, bus = added.bus] { scene_.remove_bus(bus); });
        }
        new_.buses.emplace(entry.name, std::move(added));
    }

    void update_bus(const std::string& name) {
        static const InstalledBus nothing{.entry = &plain_bus()};
        const InstalledBus* const live = old_.live_bus(scene_, name);
        const InstalledBus& old = live != nullptr ? *live : nothing;
        InstalledBus& bus = new_.buses.at(name);
        transaction_.place = &bus.entry->place;
        update_effects(old, bus);

        const BusSettings& from = old.entry->settings;
        const BusSettings& to = bus.entry->settings;
        if (to.buffered || to.position || to.spread) scene_.reserve_buffer(bus.bus);
        if (from.metered != to.metered) {
            const bool was = scene_.info(bus.bus).value_or(BusInfo{}).metered;
            scene_.set_metered(bus.bus, to.metered.value_or(bus.before.metered));
            transaction_.undo.emplace_back([this, &bus, was] { scene_.set_metered(bus.bus, was); });
        }
        later_.emplace_back([this, &bus, &from, &to] { change_settings(scene_, bus, from, to); });
    }

    /// An effect is kept if one of its shape comes next in the old order. The scene crossfades the others.
    void update_effects(const InstalledBus& old, InstalledBus& bus) {
        const Effects present = scene_.effects(bus.bus);
        std::size_t next = 0;
        for (const EffectEntry& entry : bus.entry->effects) {
            const Bus sidechain = transaction_.bus_of(entry.sidechain);
            std::size_t at = next;
            while (at < old.effects.size() &&
                   (old.entry->effects[at].shape != entry.shape || old.effects[at]->sidechain() != sidechain))
                ++at;
            if (at == old.effects.size()) {
                bus.effects.push_back(entry.make(sidechain));
                bus.effects.back()->set_bypass(entry.bypass);
                continue;
            }
            bus.effects.push_back(old.effects[at]);
            later_.emplace_back(
                [&old, &entry, at] { change_parameters(*old.effects[at], old.entry->effects[at], entry); });
            next = at + 1;
        }
        if (bus.effects == old.effects) return;
        Effects all = bus.effects;
        for (const auto& effect : present) {
            if (!holds(old.effects, effect)) all.push_back(effect);
        }
        scene_.set_effects(bus.bus, all);
        transaction_.undo.emplace_back([this, &bus, present] { scene_.set_effects(bus.bus, present); });
    }

    [[nodiscard]] std::optional<float> send_gain(Bus from, Bus to) const {
        const std::vector<Send> sends = scene_.sends(from);
        const auto found = std::ranges::find(sends, to, &Send::bus);
        return found != sends.end() ? std::optional(found->gain) : std::nullopt;
    }

    /// None removes it.
    void change_send(Bus from, Bus to, std::optional<float> gain) {
        const auto set = [this, from, to](std::optional<float> value) {
            if (value) scene_.add_send(from, to, *value);
            if (!value) scene_.remove_send(from, to);
        };
        const std::optional<float> was = send_gain(from, to);
        set(gain);
        transaction_.undo.emplace_back([set, was] { set(was); });
    }

    /// Before any is added, since one that is turned round would make a cycle with its old self.
    void remove_old_sends() {
        for (const BusEntry& entry : description_.buses) {
            const Bus from = new_.buses.at(entry.name).bus;
            for (const Send& send : transaction_.sends_of(entry.sends)) new_.sends[{from.id, send.bus.id}] = send.gain;
        }
        for (const auto& [ends, gain] : old_.sends) {
            if (!new_.sends.contains(ends)) change_send({ends.first}, {ends.second}, std::nullopt);
        }
    }

    void add_sends(const BusEntry& entry) {
        const Bus from = new_.buses.at(entry.name).bus;
        for (const SendEntry& send : entry.sends) {
            transaction_.place = &send.bus.place;
            const Bus to = transaction_.bus_of(send.bus);
            const auto old = old_.sends.find({from.id, to.id});
            if (old == old_.sends.end() || old->second != send.gain) change_send(from, to, send.gain);
        }
    }

    // ---- Ducks and snapshots

    void set_duck(Installed::BusPair ends, const DuckEntry& entry) {
        DuckDef def = entry.def;
        def.by = {ends.second};
        scene_.duck({ends.first}, def);
    }

    void add_duck(const DuckEntry& entry) {
        transaction_.place = &entry.place;
        const Installed::BusPair ends{transaction_.bus_of(entry.target).id, transaction_.bus_of(entry.by).id};
        new_.ducks.emplace(ends, &entry);
        const auto found = old_.ducks.find(ends);
        const DuckEntry* const old = found != old_.ducks.end() ? found->second : nullptr;
        if (old != nullptr && old->digest == entry.digest) return;
        set_duck(ends, entry);
        transaction_.undo.emplace_back([this, ends, old] {
            if (old != nullptr) set_duck(ends, *old);
            if (old == nullptr) scene_.remove_duck({ends.first}, {ends.second});
        });
    }

    [[nodiscard]] InstalledSnapshot resolve(const SnapshotEntry& entry) const {
        InstalledSnapshot made{.entry = &entry, .digest = entry.digest};
        for (const SnapshotBusEntry& part : entry.buses) {
            SnapshotBus& bus = made.def.buses.emplace_back(part.def);
            bus.bus = transaction_.bus_of(part.bus);
            bus.sends = transaction_.sends_of(part.sends);
            const auto own = new_.buses.find(part.bus.name);
            const bool has_own = own != new_.buses.end() && !own->second.effects.empty();
            const Effects effects = has_own ? own->second.effects : scene_.effects(bus.bus);
            for (const SnapshotValue& value : part.values)
                made.def.parameters.push_back({effects.at(value.effect), value.parameter, value.value});
            made.digest += mixed(std::hash<std::string>{}(part.bus.name), bus.bus.id);
            for (const Send& send : bus.sends) made.digest += mixed(bus.bus.id, send.bus.id);
        }
        // The old definition keeps its effects alive, so no new one can have the address of one of them.
        for (const SnapshotParameter& parameter : made.def.parameters)
            made.digest += mixed(0, std::hash<const Effect*>{}(parameter.effect.get()));
        return made;
    }

    void add_snapshot(const SnapshotEntry& entry) {
        transaction_.place = &entry.place;
        InstalledSnapshot& added = new_.snapshots[entry.name] = resolve(entry);
        const InstalledSnapshot* const old = old_.live_snapshot(scene_, entry.name);
        if (old != nullptr) added.snapshot = old->snapshot;
        if (old != nullptr && old->digest == added.digest) return;
        for (const SnapshotBus& bus : added.def.buses) {
            for (const Send& send : bus.sends) {
                if (!send_gain(bus.bus, send.bus)) change_send(bus.bus, send.bus, 0.0f);
            }
        }
        if (old == nullptr) {
            added.snapshot = scene_.add_snapshot(entry.name, added.def);
            transaction_.undo.emplace_back([this, &added] { scene_.remove_snapshot(added.snapshot); });
        } else {
            scene_.update_snapshot(old->snapshot, added.def);
            // Emptied at once, to free its sends; and refilled last of all, once its old effects are back.
            transaction_.undo.emplace_back([this, old] { scene_.update_snapshot(old->snapshot, {}); });
            transaction_.undo.insert(transaction_.undo.begin(),
                                     [this, old] { scene_.update_snapshot(old->snapshot, old->def); });
        }
    }

    // ---- Removals

    void remove_the_rest() {
        for (const auto& [name, old] : old_.snapshots) {
            if (!new_.snapshots.contains(name)) scene_.remove_snapshot(old.snapshot);
        }
        remove_silent_sends();
        for (const auto& [ends, entry] : old_.ducks) {
            if (!new_.ducks.contains(ends)) scene_.remove_duck({ends.first}, {ends.second});
        }
        // In the order of their handles, so that the slots are reused alike on every platform.
        std::set<std::uint64_t> gone;
        for (const auto& [name, old] : old_.sounds) {
            if (!new_.sounds.contains(name)) gone.insert(old.sound.id);
        }
        for (const std::uint64_t id : gone) scene_.remove_sound({id});
        remove_buses();
    }

    /// Those that only a snapshot kept. The scene leaves any that one still sets.
    void remove_silent_sends() {
        for (const auto& [name, old] : old_.snapshots) {
            for (const SnapshotBus& bus : old.def.buses) {
                for (const Send& send : bus.sends) {
                    if (!new_.sends.contains({bus.bus.id, send.bus.id}) && send_gain(bus.bus, send.bus) == 0.0f)
                        scene_.remove_send(bus.bus, send.bus);
                }
            }
        }
    }

    void remove_buses() {
        const auto is_dropped = [](const auto& each) { return each.second.entry == &plain_bus(); };
        std::erase_if(new_.buses, [&](const auto& each) { return is_dropped(each) && !each.second.made; });
        if (std::ranges::none_of(new_.buses, is_dropped)) return;

        std::set<std::uint64_t> used;
        for (const Sound sound : scene_.sounds()) {
            const SoundDef def = scene_.definition(sound).value_or(SoundDef{});
            used.insert(def.bus.id);
            for (const Send& send : def.sends) used.insert(send.bus.id);
        }
        for (const Emitter emitter : scene_.emitters()) {
            const EmitterSettings settings = scene_.settings(emitter).value_or(EmitterSettings{});
            if (scene_.contains(settings.sound)) used.insert(settings.bus.id);  // else it has just been stopped
        }
        const std::vector<Bus> buses = scene_.buses();
        for (const Bus bus : buses) {
            for (const Send& send : scene_.sends(bus)) used.insert({bus.id, send.bus.id});
            for (const auto& effect : scene_.effects(bus)) used.insert({bus.id, effect->sidechain().id});
        }
        for (auto bus = buses.rbegin(); bus != buses.rend(); ++bus) {  // children first
            const BusInfo info = scene_.info(*bus).value_or(BusInfo{});
            const auto own = new_.buses.find(info.name);
            const bool dropped = own != new_.buses.end() && is_dropped(*own);
            if (dropped && !used.contains(bus->id)) {
                scene_.remove_bus(*bus);
                new_.buses.erase(own);
                continue;
            }
            if (dropped)
                mistakes_.warn(
                    {}, "the bus " + quote(info.name) + " stays, with no settings: the game or another bank uses it");
            used.insert(info.parent.id);
        }
    }

    Scene& scene_;
    const Installed& old_;
    const Description& description_;
    Mistakes& mistakes_;

    Installed new_;
    Transaction transaction_{scene_};
    std::vector<std::function<void()>> later_;  // per-frame calls, which cannot fail
};

}  // namespace

Installed install(Scene& scene, const Installed& installed, const Description& description, Mistakes& mistakes) {
    return Installation(scene, installed, description, mistakes).run();
}

}  // namespace earful::detail::banks
