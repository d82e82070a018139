// A listener walks through a grid of rooms with a door in every inner wall, and 10,000 emitters spread over them all.
#include "earful/rooms.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "earful/engine.hpp"
#include "harness.hpp"

namespace earful::bench {
namespace {

constexpr double kRoomSide = 6;
constexpr int kFramesInAStep = 60;

class RoomGrid {
public:
    /// With a share of its doors partly or wholly shut. Windows bring the portals to two for each room.
    RoomGrid(int columns, int rows, double shut) : columns_(columns), rows_(rows) {
        const auto add_portal = [&](const Position& corner, const Position& opposite) {
            const double openness = uniform(0, 1) < shut ? std::max(uniform(-1, 1), 0.0) : 1;
            house.add_portal({.corner = corner, .opposite = opposite, .openness = openness});
        };
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; ++column) {
                const double x = column * kRoomSide;
                const double z = row * kRoomSide;
                house.add_room({.shape = rooms::box({x, 0, z}, {x + kRoomSide, 3, z + kRoomSide})});
                const double along = row == rows / 2 ? 2.5 : uniform(0.5, 4.5);  // in line, for the listener
                add_portal({x, 0, z + along}, {x, 2, z + along + 1});
                const double across = uniform(0.5, 4.5);
                add_portal({x + across, 0, z}, {x + across + 1, 2, z});
            }
        }
    }

    double uniform(double low, double high) { return low + (high - low) * static_cast<double>(random_()) / 0x1p32; }
    Position anywhere() { return {uniform(0, columns_ * kRoomSide), 1, uniform(0, rows_ * kRoomSide)}; }
    /// On the line through the doors, so many metres from the middle.
    [[nodiscard]] Position on_the_walk(double x) const {
        return {columns_ * kRoomSide / 2 + x, 1.6, std::floor(rows_ / 2.0) * kRoomSide + 3};
    }

    rooms::Building house;

private:
    int columns_, rows_;
    std::mt19937 random_{1};
};

class RoomWalk final : public Contestant {
public:
    RoomWalk(int columns, int rows, double shut) : grid_(columns, rows, shut) {
        Scene& scene = engine_.scene();
        grid_.house.attach(scene);
        const Sound hum = scene.add_sound({.clip = Clip(std::vector<float>(256, 1)), .loop = true});
        for (int i = 0; i < 10'000; ++i) scene.play(hum, {.position = grid_.anywhere()});
        step();
    }

    /// The mixer must run, or every start stays pending.
    void prepare() override { engine_.render(output_); }
    [[nodiscard]] bool prepares() const override { return true; }

    /// There and back through four doors, at a run.
    void step() override {
        for (int frame = 0; frame < kFramesInAStep; ++frame, ++frames_) {
            engine_.scene().set_listener({.position = grid_.on_the_walk(std::abs(frames_ % 480 - 240) * 0.1 - 12)});
            engine_.scene().update(1.0 / 60);
        }
    }

    void check() override {
        const Scene& scene = engine_.scene();
        const auto muffled =
            std::ranges::count_if(scene.voices(), [](const Voice& voice) { return voice.cutoff_hz < kInfinity; });
        require(scene.voices().size() > 48 && muffled > 16, "too few voices come round corners");
        require(std::ranges::any_of(grid_.house.attach_info(scene)->reverbs,
                                    [](rooms::Lease lease) { return bool(lease.room); }),
                "no room rings");
    }

    [[nodiscard]] Counters counters() const override {
        return {{"horizon", grid_.house.attach_info(engine_.scene())->horizon}};
    }

private:
    RoomGrid grid_;
    Engine engine_{{.max_emitters = 10'000}};
    std::array<float, 2 * 512> output_{};
    int frames_ = 0;
};

class GuardQuestions final : public Contestant {
public:
    explicit GuardQuestions(double shut) : grid_(40, 25, shut) {
        for (Position& guard : guards_) {
            guard = grid_.on_the_walk(grid_.uniform(-15, 15));
            guard.z += grid_.uniform(-15, 15);
        }
    }

    void step() override {
        heard_ = 0;
        for (const Position& guard : guards_)
            heard_ += grid_.house.arrival(grid_.on_the_walk(2), guard).gain > 1e-5 ? 1 : 0;
    }

    void check() override { require(heard_ == guards_.size(), "a guard hears nothing"); }

private:
    RoomGrid grid_;
    std::array<Position, 64> guards_;
    std::size_t heard_ = 0;
};

}  // namespace

void add_rooms_cases() {
    const std::string section = "Rooms: 10,000 emitters and a moving listener";
    for (const auto& [doors, shut] : {std::pair<std::string, double>{"open", 0}, {"half shut", 0.5}}) {
        const std::string stem = shut == 0 ? "rooms/open/" : "rooms/shut/";
        add_case(stem + "1000", kFramesInAStep, factory<RoomWalk>(40, 25, shut));
        add_case(stem + "10000", kFramesInAStep, factory<RoomWalk>(100, 100, shut));
        add_case(stem + "arrival", 64, factory<GuardQuestions>(shut));
        add_row(
            {section, "an update, 1000 rooms, 2000 doors " + doors, {stem + "1000"}, kMilliseconds, {}, at_most(0.5)});
        add_row({section, "  10000 rooms", {stem + "10000"}, kMilliseconds, {{stem + "1000"}}, ratio_at_most(2)});
        add_row({section, "  an arrival from up to 20 m", {stem + "arrival"}, kMicroseconds, {}, {}});
    }
}

}  // namespace earful::bench
