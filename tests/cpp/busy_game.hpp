// A seeded game that uses every feature, and makes every per-frame call with live, stale and bad arguments.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <random>

#include "earful/engine.hpp"
#include "earful/swarm.hpp"

namespace earful::test {

/// Small pools, so that both are often full.
inline const EngineConfig kBusyConfig{.max_emitters = 64, .max_voices = 12, .output_limiter = true};

/// It keeps nothing on the heap but through `config.memory`.
class BusyGame {
public:
    enum class Provider : std::uint8_t { single, batch };
    explicit BusyGame(const EngineConfig& config, std::uint32_t seed = 1, Provider provider = Provider::single);
    ~BusyGame();

    /// Some per-frame calls and an update. Returns the emitters that it started.
    std::span<const Emitter> frame() noexcept;
    /// Undoes a random pause or mute of everything.
    void open_the_master() noexcept;
    /// The streams' producer, which may have a thread of its own.
    void feed_streams() noexcept;
    /// Set-up calls: removes a sound that is likely to be playing and adds another like it, edits one, and replaces a
    /// bus.
    void replace_a_sound();
    /// Removes every sound.
    void clear();

    /// From now on, walks the whole scene after each call, and keeps the first invariant that is broken.
    void validate_each_call() noexcept { validating_ = true; }
    [[nodiscard]] const char* broken_invariant() const noexcept { return broken_; }

    /// Whether the run so far has filled the voices, had virtual emitters, ends, refusals and occlusion queries.
    [[nodiscard]] bool was_busy() const noexcept;
    [[nodiscard]] std::span<const Emitter> swarms() const noexcept { return swarms_; }

    Engine engine;

private:
    class Source;
    static constexpr std::size_t kClipSounds = 8, kCallsAFrame = 8;

    Clip clip(std::size_t frames, ClipDef def = {});
    SoundDef definition(std::size_t kind);
    void add_blends_and_swarms();
    void set_provider(Provider provider);

    void validate() noexcept;
    void play() noexcept;
    void change_an_emitter() noexcept;
    void control_an_emitter() noexcept;
    void change_the_world() noexcept;
    void move_swarms() noexcept;
    void ask_questions() noexcept;

    std::uint32_t below(std::size_t bound) noexcept { return static_cast<std::uint32_t>(random_() % bound); }
    /// Now and then NaN.
    float between(float low, float high) noexcept;
    FadeShape any_shape() noexcept { return below(2) == 0 ? FadeShape::linear : FadeShape::equal_power; }
    Vector any_vector() noexcept { return {between(-20, 20), between(-20, 20), between(-20, 20)}; }
    Position any_position() noexcept { return {between(-20, 20), between(-3, 3), between(-20, 20)}; }

    Scene& scene_;
    std::minstd_rand random_;
    std::array<Bus, 5> buses_{};                   // the last is replaced now and then
    std::array<Sound, kClipSounds + 5> sounds_{};  // then two streams, two blends and the blends' layer
    std::array<std::shared_ptr<Source>, 2> streams_;
    Parameter revs_;
    std::array<Emitter, 2> swarms_{};
    SwarmGrid grid_;
    std::array<Emitter, 48> recent_{};
    std::array<Emitter, kCallsAFrame> started_{};
    std::size_t started_count_ = 0;
    std::array<OcclusionQuery, 32> unanswered_{};
    bool validating_ = false;
    const char* broken_ = nullptr;
    bool filled_voices_ = false, had_virtual_ = false, had_ends_ = false;
};

}  // namespace earful::test
