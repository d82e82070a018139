// A small shooter level: a corridor, a door, and a hangar with a guard in it. shooter/bank.toml says how it sounds.
// Run it in this folder. `shooter` plays it, and `shooter OUT.wav` writes it.
#include <algorithm>
#include <chrono>
#include <earful/earful.hpp>
#include <iostream>
#include <thread>
#include <vector>

namespace {

constexpr int kSeconds = 12;
constexpr earful::Position kGuard{6, 1.5, -20};
constexpr earful::Position kFeet{0, -1.5, 0}, kMuzzle{0.2, -0.2, -0.6};  // from the player's ears

struct Input {
    bool walk = false;
    bool fire = false;
    bool menu = false;
};

// In place of a keyboard, a player who always does the same.
Input read_input(double t) {
    return {.walk = t > 1 && t < 5, .fire = (t > 5.3 && t < 5.7) || (t > 8.6 && t < 9), .menu = t > 6.6 && t < 8.2};
}

// Comes round every `period` seconds while something is held.
struct Timer {
    double period = 0;
    double left = 0;

    bool due(bool held, double dt) {
        left -= dt;
        if (!held || left > 0) return false;
        left = period;
        return true;
    }
};

// All that may allocate or throw is in the constructor, and `frame` does neither.
class Level {
public:
    explicit Level(earful::Scene& scene) : scene_(scene), bank_(scene, "shooter/bank.toml") {
        using earful::rooms::box;
        building_.add_room({.name = "corridor", .shape = box({-1, 0, 1}, {1, 3, -9}), .absorption = 0.3});
        building_.add_room({.name = "hangar", .shape = box({-10, 0, -9}, {14, 9, -30}), .absorption = 0.15});
        door_ = building_.add_portal({.corner = {-0.6, 0, -9}, .opposite = {0.6, 2.2, -9}, .openness = 0});
        building_.attach(scene, {.reverbs = 2, .bus = scene.bus("world")});

        scene.play(bank_["music"], {.fade_in = 0.5});
        scene.play(bank_["generator"], {.position = earful::Position{-5, 1, -14}, .fade_in = 0.5});
        scene.play(bank_["radio_warning"], {.delay = 0.7});
    }

    void frame(const Input& input, double dt) {
        if (input.menu != in_menu_) show_menu(input.menu);
        if (in_menu_) return;
        move_player(input, dt);
        fight(input, dt);
    }

private:
    void show_menu(bool shown) {
        in_menu_ = shown;
        if (shown) scene_.pause(game_);
        if (!shown) scene_.resume(game_);
        scene_.fade_to(menu_mix_, shown ? 1 : 0, 0.2);
        scene_.play(click_);
    }

    void move_player(const Input& input, double dt) {
        const float speed = input.walk ? 3 : 0;
        player_.z -= speed * dt;
        scene_.set_listener({.position = player_, .velocity = {0, 0, -speed}});
        if (stride_.due(input.walk, dt)) scene_.play(step_, {.position = kFeet, .relative = true});

        if (player_.z > -6) return;
        if (door_openness_ == 0) scene_.play(door_sound_, {.position = earful::Position{0.6, 1, -8.9}});
        door_openness_ = std::min(door_openness_ + 1.5 * dt, 1.0);
        building_.set_openness(door_, door_openness_);
    }

    void fight(const Input& input, double dt) {
        if (trigger_.due(input.fire, dt)) {
            scene_.play(rifle_, {.position = kMuzzle, .relative = true});
            guard_alerted_ |= building_.arrival(player_, kGuard).gain > 0.02;  // not through a shut door
            if (--guard_health_ == 0) scene_.play(radio_clear_, {.delay = 0.8});
        }
        if (!guard_alerted_ || guard_health_ <= 0) return;
        if (guard_trigger_.due(true, dt)) scene_.play(guard_rifle_, {.position = kGuard});
    }

    earful::Scene& scene_;
    earful::Bank bank_;
    earful::Sound step_ = bank_["step"];
    earful::Sound door_sound_ = bank_["door"];
    earful::Sound rifle_ = bank_["rifle"];
    earful::Sound guard_rifle_ = bank_["guard_rifle"];
    earful::Sound radio_clear_ = bank_["radio_clear"];
    earful::Sound click_ = bank_["click"];
    earful::Bus game_ = scene_.bus("game");
    earful::Snapshot menu_mix_ = scene_.snapshot("menu");
    earful::rooms::Building building_;
    earful::rooms::Portal door_;

    earful::Position player_{0, 1.6, 0};
    double door_openness_ = 0;
    Timer stride_{0.38};
    Timer trigger_{0.095};
    Timer guard_trigger_{.period = 0.22, .left = 0.7};
    int guard_health_ = 7;
    bool guard_alerted_ = false;
    bool in_menu_ = false;
};

void play(earful::Engine& engine, Level& level) {
    const earful::Speakers speakers(engine, {.allow_silent = true});
    if (const auto why = speakers.error()) std::cout << "Running silently: " << *why << '\n';
    const auto start = std::chrono::steady_clock::now();
    for (double before = 0; before < kSeconds;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(16));  // the rest of the game
        const double now = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
        level.frame(read_input(now), now - before);
        engine.scene().update(now - before);
        before = now;
    }
}

void write(earful::Engine& engine, Level& level, const char* path) {
    std::vector<float> samples(std::size_t{kSeconds} * engine.sample_rate() * engine.channels());
    engine.run(samples, [&](double t) { level.frame(read_input(t), 1.0 / 60); });
    earful::save(path, samples, {.sample_rate = engine.sample_rate(), .channels = engine.channels()});
}

}  // namespace

int main(int argc, char** argv) try {
    earful::Engine engine({.output_limiter = true, .limiter_ceiling = 0.9f});
    Level level(engine.scene());
    if (argc > 1) {
        write(engine, level, argv[1]);
    } else {
        play(engine, level);
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
