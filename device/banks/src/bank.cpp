#include <chrono>
#include <mutex>

#include "contents.hpp"
#include "installed.hpp"

namespace earful {

using detail::banks::Contents;
using detail::banks::Installed;
using detail::banks::Mistakes;

struct Bank::State {
    explicit State(Scene& target) : scene(target) {}

    void require_open() const {
        if (!contents) throw std::logic_error("the bank is closed");
    }

    void take(const std::shared_ptr<const Contents>& next) {
        static_cast<void>(scene.release_removed());  // it throws inside an update, where no set-up call is allowed
        {
            const std::scoped_lock held(lock);
            watch = next->watch;
        }
        Mistakes mistakes = next->mistakes;
        check_references(scene, installed, next->description, mistakes);
        mistakes.throw_if_any();
        std::vector<std::string> next_names;
        next_names.reserve(next->description.sounds.size());
        for (const auto& sound : next->description.sounds) next_names.push_back(sound.name);

        installed = install(scene, installed, next->description, mistakes);
        names.swap(next_names);
        swap_contents(next);
        warnings = mistakes.warnings();
    }

    /// The old ones are freed outside the lock.
    void swap_contents(std::shared_ptr<const Contents> next) {
        const std::scoped_lock held(lock);
        contents.swap(next);
    }

    Scene& scene;
    Installed installed;
    std::vector<std::string> names;
    std::vector<std::string> warnings;

    // Only the scene's thread writes these two, so it reads them without the lock.
    std::mutex lock;
    std::shared_ptr<const Contents> contents;  // null once closed
    std::shared_ptr<const detail::banks::Watch> watch;
    // Under the lock: what `changed` last saw, and since when.
    std::uint64_t difference = 0;
    std::chrono::steady_clock::time_point different_since;
};

PreparedBank::PreparedBank(const std::filesystem::path& path, const BankOptions& options) {
    using namespace detail::banks;
    contents_ =
        read_contents(std::make_shared<Origin>(Origin{utf8_of(path), FileSystem(options.files), options}), nullptr);
}

Bank::Bank(Scene& scene, const std::filesystem::path& path, const BankOptions& options)
    : Bank(scene, PreparedBank(path, options)) {}

Bank::Bank(Scene& scene, const PreparedBank& prepared) : state_(std::make_unique<State>(scene)) {
    state_->take(prepared.contents_);
}

Bank::~Bank() = default;
Bank::Bank(Bank&& other) noexcept = default;
Bank& Bank::operator=(Bank&& other) noexcept = default;

Sound Bank::find(std::string_view name) const noexcept {
    const auto found = state_->installed.sounds.find(name);
    return found != state_->installed.sounds.end() ? found->second.sound : Sound{};
}

Sound Bank::operator[](std::string_view name) const {
    if (const Sound sound = find(name)) return sound;
    const std::vector<std::string_view> candidates(names().begin(), names().end());
    throw std::out_of_range(
        (closed() ? "the bank is closed, and has no sound called " : "the bank has no sound called ") +
        detail::banks::quote(name) + Mistakes("").hint(name, candidates));
}

BankEntry Bank::entry(std::string_view name) const {
    static_cast<void>((*this)[name]);
    const detail::banks::SoundEntry& sound = *state_->installed.sounds.at(name).entry;
    BankEntry entry{sound.place.key, sound.place.line, sound.sound.gain, sound.sound.loop};
    const Scene& scene = state_->scene;
    for (const auto& part : sound.parts) {
        const auto def = scene.definition(scene.find_sound(part.name));
        entry.loop = entry.loop || sound.kind == detail::banks::SoundEntry::Kind::scatter || (def && def->loop);
    }
    for (const auto& [path, audio] : sound.takes)
        entry.takes.push_back(
            {path, audio->clip, audio->clip ? audio->clip.loop_region() : audio->streamed->loop_region()});
    return entry;
}

const std::vector<std::string>& Bank::names() const noexcept { return state_->names; }
const std::vector<std::string>& Bank::warnings() const noexcept { return state_->warnings; }
std::uint64_t Bank::nbytes() const noexcept { return closed() ? 0 : state_->contents->nbytes; }
bool Bank::closed() const noexcept { return !state_->contents; }

bool Bank::changed(double quiet_for) const {
    if (!(quiet_for >= 0)) throw std::invalid_argument("quiet_for must be 0 or more");
    State& s = *state_;
    std::unique_lock held(s.lock);
    if (!s.contents) return false;
    const auto watch = s.watch;
    held.unlock();
    const std::uint64_t difference = watch->difference();
    const auto now = std::chrono::steady_clock::now();
    held.lock();
    if (std::exchange(s.difference, difference) != difference) s.different_since = now;
    return difference != 0 &&
           (quiet_for == 0 || std::chrono::duration<double>(now - s.different_since).count() >= quiet_for);
}

PreparedBank Bank::prepare() const {
    std::unique_lock held(state_->lock);
    state_->require_open();
    const auto playing = state_->contents;
    held.unlock();
    return PreparedBank(read_contents(playing->watch->origin, playing.get()));
}

void Bank::reload() { reload(prepare()); }

void Bank::reload(const PreparedBank& prepared) {
    state_->require_open();
    state_->take(prepared.contents_);
}

void Bank::close() {
    State& s = *state_;
    if (closed()) return;
    static_cast<void>(s.scene.release_removed());
    Mistakes mistakes(s.contents->watch->origin->path);
    static_cast<void>(install(s.scene, s.installed, {}, mistakes));
    s.installed = {};
    s.names.clear();
    s.swap_contents(nullptr);
    s.watch = nullptr;  // `changed` no longer reads it
    s.warnings = mistakes.warnings();
}

}  // namespace earful
