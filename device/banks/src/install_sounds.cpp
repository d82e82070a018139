// Some updates can be heard even if they are undone at once: a voice that takes another clip starts again, and a layer
// that is dropped has to fade back in. So they come after all that the scene can refuse.
#include <algorithm>
#include <array>

#include "transaction.hpp"

namespace earful::detail::banks {
namespace {

/// In the order in which they are made.
enum class Stage : std::uint8_t {
    new_sound,
    new_blend,
    scatter_of_anothers_sound,
    blend_that_keeps_its_layers,
    blend_that_drops_a_layer,
    old_sound,
    scatter_of_own_sound,  // which may only now stop being a loop
    count,
};

bool drops_a_layer(const SoundEntry& before, const SoundEntry& after) {
    return std::ranges::any_of(before.parts, [&](const Reference& part) {
        return std::ranges::count(after.parts, part.name, &Reference::name) <
               std::ranges::count(before.parts, part.name, &Reference::name);
    });
}

class SoundInstallation {
public:
    SoundInstallation(Transaction& transaction, const Installed& old)
        : transaction_(transaction), scene_(transaction.scene), old_(old) {}

    Installed::Sounds run(const std::vector<SoundEntry>& entries) && {
        std::array<std::vector<const SoundEntry*>, static_cast<std::size_t>(Stage::count)> stages;
        for (const SoundEntry& entry : entries) stages.at(static_cast<std::size_t>(stage_of(entry))).push_back(&entry);
        make_room(entries);
        for (const auto& stage : stages) {
            for (const SoundEntry* const entry : stage) install(*entry);
        }
        return std::move(new_);
    }

private:
    [[nodiscard]] const InstalledSound* live(std::string_view name) const { return old_.live_sound(scene_, name); }

    [[nodiscard]] Stage stage_of(const SoundEntry& entry) const {
        const InstalledSound* const old = live(entry.name);
        if (entry.kind == SoundEntry::Kind::sound) return old == nullptr ? Stage::new_sound : Stage::old_sound;
        if (entry.kind == SoundEntry::Kind::scatter) {
            const std::string& spawned = entry.parts[0].name;
            const bool anothers = scene_.find_sound(spawned) && live(spawned) == nullptr;
            return anothers ? Stage::scatter_of_anothers_sound : Stage::scatter_of_own_sound;
        }
        if (old == nullptr) return Stage::new_blend;
        return drops_a_layer(*old->entry, entry) ? Stage::blend_that_drops_a_layer : Stage::blend_that_keeps_its_layers;
    }

    /// The new sounds' slots, and the buffers that the old ones will send to.
    void make_room(const std::vector<SoundEntry>& entries) {
        new_.reserve(entries.size());
        const std::size_t taken = scene_.sounds().size() + scene_.release_removed();
        std::size_t needed = taken;
        for (const SoundEntry& entry : entries) {
            transaction_.place = &entry.place;
            const bool is_new = live(entry.name) == nullptr;
            if (is_new && ++needed > limits::kSounds) {
                throw std::invalid_argument("a scene holds at most " + std::to_string(limits::kSounds) +
                                            " sounds, blends and scatters");
            }
            if (!is_new) reserve_buffers(entry.sends);
        }
        if (needed > taken) scene_.reserve_sounds(needed);
    }

    void reserve_buffers(const std::vector<SendEntry>& sends) {
        for (const SendEntry& send : sends) {
            transaction_.place = &send.bus.place;
            const Bus target = transaction_.bus_of(send.bus);
            if (!scene_.info(target).value_or(BusInfo{}).buffered) scene_.reserve_buffer(target);
        }
    }

    [[nodiscard]] std::uint64_t digest_of(const SoundEntry& entry) const {
        std::uint64_t digest = mixed(entry.digest, transaction_.bus_of(entry.bus).id);
        for (const SendEntry& send : entry.sends) digest += mixed(0, transaction_.bus_of(send.bus).id);
        for (const Reference& part : entry.parts) digest = mixed(digest, scene_.find_sound(part.name).id);
        for (const Take& take : entry.takes) digest = mixed(digest, take.audio->serial);
        return digest;
    }

    /// Adds it, or updates `sound`.
    static Sound define(const Transaction& transaction, const SoundEntry& entry, Sound sound) {
        Scene& scene = transaction.scene;
        const auto apply = [&](const auto& def, auto add, auto update) {
            if (!sound) return (scene.*add)(def);
            (scene.*update)(sound, def);
            return sound;
        };
        if (entry.kind == SoundEntry::Kind::blend) {
            BlendDef def = entry.blend;
            for (std::size_t i = 0; i < def.layers.size(); ++i)
                def.layers[i].sound = scene.find_sound(entry.parts[i].name);
            return apply(def, &Scene::add_blend, &Scene::update_blend);
        }
        if (entry.kind == SoundEntry::Kind::scatter) {
            ScatterDef def = entry.scatter;
            def.sound = scene.find_sound(entry.parts[0].name);
            return apply(def, &Scene::add_scatter, &Scene::update_scatter);
        }
        SoundDef def = entry.sound;
        def.bus = transaction.bus_of(entry.bus);
        def.sends = transaction.sends_of(entry.sends);
        for (const Take& take : entry.takes) {
            def.streamed_file = take.audio->streamed;
            if (take.audio->clip) def.clips.push_back(take.audio->clip);
        }
        return apply(def, &Scene::add_sound, &Scene::update_sound);
    }

    void install(const SoundEntry& entry) {
        Transaction& transaction = transaction_;
        transaction.place = &entry.place;
        const InstalledSound* const old = live(entry.name);
        InstalledSound added{old != nullptr ? old->sound : Sound{}, &entry, digest_of(entry)};
        if (old == nullptr) {
            added.sound = define(transaction, entry, {});
            transaction.undo.emplace_back([&scene = scene_, sound = added.sound] { scene.remove_sound(sound); });
        } else if (old->digest != added.digest) {
            define(transaction, entry, old->sound);
            transaction.undo.emplace_back([&transaction, old] { define(transaction, *old->entry, old->sound); });
        }
        new_.emplace(entry.name, added);
    }

    Transaction& transaction_;
    Scene& scene_;
    const Installed& old_;
    Installed::Sounds new_;
};

}  // namespace

Installed::Sounds install_sounds(Transaction& transaction, const Installed& old,
                                 const std::vector<SoundEntry>& entries) {
    return SoundInstallation(transaction, old).run(entries);
}

}  // namespace earful::detail::banks
