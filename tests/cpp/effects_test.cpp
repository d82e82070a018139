// Effects, where Python cannot reach: a game's own, their memory, and a CPU that does not flush subnormals.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>

#include "dsp/effect_runner.hpp"
#include "effects_support.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

using Scale = EffectParameter::Scale;

/// Multiplies by its first parameter, and notes what it is shown.
class GainProbe final : public Effect {
public:
    explicit GainProbe(std::span<const EffectParameter> parameters = kThree) : Effect("probe", parameters) {}

    std::vector<std::vector<float>> seen;
    int clears = 0, changes = 0, releases = 0;
    float poison = 0;
    bool refuses = false;

private:
    static constexpr std::array<EffectParameter, 3> kThree{
        {{"gain", 0, 4, 2}, {"hz", 10, 1e4f, 10, Scale::cutoff}, {"mode", 0, 3, 0, Scale::stepped}}};

    void prepare(const EffectFormat& /*format*/) override {
        if (refuses) throw std::runtime_error("no");
    }
    void release() noexcept override { ++releases; }
    void clear() noexcept override { ++clears; }
    bool process(const EffectBlock& block) noexcept override {
        seen.emplace_back(block.after.begin(), block.after.end());
        changes += int(block.changed);
        for (float* row : block.channels) {
            for (std::uint32_t i = 0; i < block.frames; ++i) row[i] = row[i] * block.after[0] + poison;
        }
        return false;
    }
};

Samples ones_through(EffectPlayer& player, std::size_t blocks) {
    Samples audio(blocks * player.format().block_frames * player.format().channels(), 1);
    player.process(audio);
    return audio;
}

TEST(Effects, EachScaleGlidesInItsOwnWayAndThenNothingHasChanged) {
    const auto probe = std::make_shared<GainProbe>();
    EffectPlayer player(probe, {.sample_rate = 12'800});  // 30 ms is three blocks
    ones_through(player, 1);
    EXPECT_TRUE(probe->set("gain", 0.5f) && probe->set("hz", kInfinity) && probe->set("mode", 3));
    ones_through(player, 9);
    const std::vector<std::vector<float>> expected{{2, 10, 0}, {1.5f, 100, 3}, {1, 1e3f, 3}, {0.5f, 1e4f, 3}};
    for (std::size_t block = 0; block < 10; ++block) {
        for (std::size_t i = 0; i < 3; ++i)
            EXPECT_FLOAT_EQ(probe->seen.at(block)[i], expected[std::min<std::size_t>(block, 3)][i]);
    }
    EXPECT_EQ(probe->changes, 4);
    EXPECT_EQ(probe->get("hz"), kInfinity);
    EXPECT_FALSE(probe->set("gain", 5) || probe->set("gain", NAN) || probe->set("other", 1) || probe->set(3, 1));
}

TEST(Effects, AFaultPassesTheInputAndTheEffectComesBack) {
    for (const float poison : {NAN, INFINITY, 1e30f}) {
        const auto probe = std::make_shared<GainProbe>();
        EffectPlayer player(probe, {.layout = Layout::mono});
        probe->poison = poison;
        EXPECT_EQ(ones_through(player, 5), Samples(640, 1));
        EXPECT_EQ(probe->faults(), 5U);
        EXPECT_EQ(probe->clears, 5);
        probe->poison = 0;
        EXPECT_EQ(ones_through(player, 5).back(), 2);

        probe->poison = poison;
        probe->set_bypass(true);
        ones_through(player, 5);
        EXPECT_EQ(probe->faults(), 6U) << "a bypassed effect is not run";
    }
}

TEST(Effects, ABadTableOfParametersIsRefused) {
    const std::vector<std::vector<EffectParameter>> tables{{{""}},
                                                           {{"a"}, {"a"}},
                                                           {{"a", 1, 0, 0}},
                                                           {{"a", 0, kInfinity, 0}},
                                                           {{"a", 0, 1, 2}},
                                                           {{"a", 0, 1, 1, Scale::logarithmic}},
                                                           std::vector<EffectParameter>(33)};
    for (const auto& table : tables) EXPECT_THROW(GainProbe{table}, std::invalid_argument);
}

TEST(Effects, OneThatFailsToPrepareIsReleasedAndCanBeTriedAgain) {
    const auto probe = std::make_shared<GainProbe>();
    probe->refuses = true;
    EXPECT_THROW(EffectPlayer(probe, {}), std::runtime_error);
    EXPECT_EQ(probe->releases, 1);
    probe->refuses = false;
    EXPECT_NO_THROW(EffectPlayer(probe, {}));
    EXPECT_EQ(probe->releases, 2);
}

TEST(Effects, ThoseThatOutliveTheirEngineKeepNoneOfItsMemory) {
    const Effects effects = one_of_each_effect();
    CountingMemory memory;
    {
        Engine engine({.memory = &memory});
        const std::int64_t before = memory.live_bytes;
        engine.scene().set_effects(engine.scene().master_bus(), effects);
        EXPECT_GT(memory.live_bytes - before, 2 * 2 * 48'000 * 4) << "the echo alone holds two seconds of stereo";
    }
    EXPECT_EQ(memory.live_bytes, 0);
}

// The runner has no guard of its own, so this is what WebAssembly would do.
TEST(Effects, NoneUnderflowsAsItsTailDiesWithSubnormalsOn) {
    for (const Isa isa : available_isas()) {
        for (const auto& effect : one_of_each_effect()) {
            detail::EffectRunner runner(effect, {.sample_rate = 16'000, .isa = isa});
            const detail::EffectControls controls = runner.controls();
            const Samples burst = noise(256);
            Samples block = burst;
            const std::array rows{block.data(), block.data() + 128};
            std::feclearexcept(FE_ALL_EXCEPT);
            for (int count = 0; count < 1'000; ++count) {
                runner.run(controls, {.channels = rows.data()});
                std::ranges::fill(block, 0.0f);
                // The left channel keeps it awake at first, while the right one fades to nothing.
                if (count < 500 && count % 50 == 0) std::copy_n(burst.begin(), 128, block.begin());
            }
            EXPECT_EQ(std::fetestexcept(FE_UNDERFLOW), 0) << effect->name() << ", " << name(isa);
            EXPECT_TRUE(runner.idle()) << effect->name();
        }
    }
}

TEST(Threads, EffectsAreSetAndReadWhileTheyRun) {
    EffectsGame game(Layout::stereo);
    std::atomic<bool> done = false;
    std::atomic<int> renders = 0;
    std::thread audio([&] {
        for (; !done; ++renders) EXPECT_TRUE(std::isfinite(peak(render(game.engine, 300))));
    });
    for (int frame = 0; frame < 300 || renders < 50; ++frame) EXPECT_TRUE(game.frame(frame));
    done = true;
    audio.join();
}

}  // namespace
}  // namespace earful::test
