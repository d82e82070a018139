#include <gtest/gtest.h>

#include <cmath>

#include "busy_game.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

TEST(Time, SplittingARenderAtAnySizeAndAlignmentChangesNoBit) {
    constexpr std::size_t kSizes[] = {1, 3, 441, 558, 4'097, 0}, kTotal = 5'100;
    std::uint32_t seed = 0;
    for (const Isa isa : available_isas()) {
        for (const Resampler resampler : kResamplers) {
            EngineConfig config = kBusyConfig;
            config.isa = isa;
            config.resampler = resampler;
            config.layout = kLayouts[++seed % 5];
            BusyGame whole(config, seed);
            BusyGame split(config, seed);
            const std::size_t channels = whole.engine.channels();
            float loudest = 0;
            for (int round = 0; round < 3; ++round) {
                for (int frame = 0; frame < 8; ++frame) {
                    for (BusyGame* game : {&whole, &split}) {
                        game->feed_streams();
                        game->frame();
                    }
                }
                for (BusyGame* game : {&whole, &split}) game->open_the_master();
                Samples storage(kTotal * channels + 1, NAN);
                const auto unaligned = std::span(storage).subspan(1);
                std::size_t at = 0;
                for (const std::size_t size : kSizes) {
                    split.engine.mixer().render(unaligned.subspan(at * channels, size * channels));
                    at += size;
                }
                EXPECT_EQ(largest_difference(unaligned, render(whole.engine, kTotal)), 0) << "seed " << seed;
                loudest = std::max(loudest, peak(unaligned));
            }
            EXPECT_GT(loudest, 0);
        }
    }
}

TEST(Time, SamplesPassUnchangedAtTheEnginesRate) {
    const Samples stereo = noise(2 * 1'024);
    for (const Isa isa : available_isas()) {
        for (const Resampler resampler : kResamplers) {
            Engine engine({.resampler = resampler, .isa = isa});
            engine.scene().play(engine.scene().add_sound({.clip = Clip(stereo, {.channels = 2})}));
            EXPECT_EQ(largest_difference(advance(engine, 2), stereo), 0) << name(isa);
        }
    }
}

/// Surrounds each block with NaN, so that a read outside a clip is heard even without AddressSanitizer.
class FencedMemory final : public std::pmr::memory_resource {
    static constexpr std::size_t kFence = 4'096;

    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
        auto* block = static_cast<std::byte*>(std::pmr::new_delete_resource()->allocate(bytes + 2 * kFence, kFence));
        std::fill_n(block, bytes + 2 * kFence, std::byte{0xff});
        return block + kFence;
    }
    void do_deallocate(void* block, std::size_t bytes, std::size_t /*alignment*/) override {
        std::pmr::new_delete_resource()->deallocate(static_cast<std::byte*>(block) - kFence, bytes + 2 * kFence,
                                                    kFence);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

void expect_tiny_clip_plays(Engine& engine, const Clip& clip, bool loop, float pitch) {
    SCOPED_TRACE(testing::Message() << clip.frames() << " frames at " << clip.sample_rate() << " Hz, pitch " << pitch
                                    << ", loop " << loop);
    Scene& scene = engine.scene();
    const Sound sound = scene.add_sound({.clip = clip, .pitch = pitch, .loop = loop});
    const Emitter emitter = scene.play(sound);
    const Samples out = advance(engine, 2);
    EXPECT_GT(peak(out), 0);
    EXPECT_LT(peak(out), 1.5f);
    if (loop) {
        EXPECT_NEAR(out.back(), 1, 1e-3) << "a loop of ones is one at any pitch";
    }
    scene.update(0.01);
    EXPECT_EQ(scene.info(emitter).state, loop ? State::mixed : State::ended);
    scene.remove_sound(sound);
    advance(engine, 1);
}

TEST(Time, TinyClipsAtExtremePitchesReadNothingOutsideThemselves) {
    FencedMemory fenced;
    for (const Isa isa : available_isas()) {
        for (const Resampler resampler : kResamplers) {
            SCOPED_TRACE(testing::Message() << name(isa) << ", resampler " << static_cast<int>(resampler));
            Engine engine({.layout = Layout::mono, .max_emitters = 4, .resampler = resampler, .isa = isa});
            for (const std::size_t frames : {1, 2, 3, 7}) {
                for (const bool loop : {false, true}) {
                    const Clip clip(Samples(frames, 1), {.memory = &fenced});
                    expect_tiny_clip_plays(engine, clip, loop, limits::kMinPitch);
                    expect_tiny_clip_plays(engine, clip, loop, limits::kMaxPitch);
                    const Clip fastest(Samples(frames, 1), {.sample_rate = limits::kMaxClipRate});
                    expect_tiny_clip_plays(engine, fastest, loop, limits::kMaxPitch);
                }
            }
        }
    }
}

TEST(Time, EmptyClipsAndLoopsOutsideTheClipAreRefused) {
    const Samples eight(8, 1);
    EXPECT_THROW(Clip(Samples{}), std::invalid_argument);
    for (const LoopRegion region : {LoopRegion{0, 9}, LoopRegion{8, 9}, LoopRegion{4, 4}, LoopRegion{5, 3}}) {
        EXPECT_THROW(Clip(eight, {.loop_region = region}), std::invalid_argument);
    }
}

// The clock passes 2^32 frames at 24.9 hours. The clip is a ramp, so a sample tells where its cursor is.
TEST(Long, TwentyFiveHoursBringNoDriftAndNoOverflow) {
    constexpr std::uint64_t kHour = 3'600 * 48'000ull;
    constexpr std::uint64_t kEnd = 25 * kHour;
    constexpr std::uint64_t kLoop = 100'003;
    Engine engine({.layout = Layout::mono, .max_emitters = 8, .block_frames = 512, .resampler = Resampler::linear});
    Scene& scene = engine.scene();
    Samples ramp(kLoop);
    for (std::size_t i = 0; i < kLoop; ++i) ramp[i] = static_cast<float>(i) / kLoop;
    const auto expect_ramp_at = [&](std::uint64_t frame, float sample) {
        const double cursor = static_cast<double>(frame * 147 % (kLoop * 160)) / 160;  // 44,100 / 48,000 = 147 / 160
        EXPECT_NEAR(sample * static_cast<double>(kLoop), cursor, 1) << "at frame " << frame;
    };

    const Sound sound = scene.add_sound({.clip = Clip(ramp, {.sample_rate = 44'100}), .loop = true});
    const Emitter heard = scene.play(sound);
    const Emitter unheard = scene.play(sound, {.gain = 0});
    scene.play(scene.add_sound({.clip = Clip(Samples{100})}), {.at_frame = kEnd + 1'001});

    Samples out(kHour / 1'350);  // whole blocks, and few enough to stay in the cache
    for (std::uint64_t frame = 0; frame < kEnd; frame += out.size()) {
        scene.update(1);
        engine.mixer().render(out);
        if ((frame + out.size()) % kHour == 0) expect_ramp_at(frame + out.size() - 1, out.back());
    }

    scene.stop(heard);
    scene.set_gain(unheard, 1);
    const Samples after = advance(engine, 10);
    EXPECT_EQ(scene.clock(), kEnd + 10 * 512);
    EXPECT_GT(after[1'001], 99);
    EXPECT_LT(std::max(after[1'000], after[1'002]), 2);
    expect_ramp_at(kEnd + after.size() - 1, after.back());
}

}  // namespace
}  // namespace earful::test
