// A clip's storage, its builder and its envelope.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "earful/clip_builder.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

constexpr ClipStorage kStorages[] = {ClipStorage::float32, ClipStorage::int16};

Samples channel_of(const Clip& clip, std::uint32_t channel) {
    Samples samples(clip.frames());
    EXPECT_EQ(clip.read(channel, 0, samples), samples.size());
    return samples;
}

TEST(Clips, EachStorageHasItsOwnViewAndBothCanBeRead) {
    const std::vector<std::int16_t> pcm{-32768, 1, 32767, 2, 0, 3};
    const Clip narrow = Clip::from_pcm16(pcm, {.channels = 2, .storage = ClipStorage::int16});
    const Clip wide = Clip::from_pcm16(pcm, {.channels = 2});
    EXPECT_TRUE(narrow.channel(0).empty() && wide.channel_int16(0).empty() && narrow.channel_int16(2).empty());
    EXPECT_TRUE(std::ranges::equal(narrow.channel_int16(1), std::vector{1, 2, 3}));
    EXPECT_EQ(narrow.scale(), 0x1p-15f);
    EXPECT_EQ(narrow.nbytes(), 12U);
    for (const Clip& clip : {narrow, wide}) {
        EXPECT_EQ(channel_of(clip, 0), (Samples{-1, 1 - 0x1p-15f, 0}));
        Samples last(2, 7);
        EXPECT_EQ(clip.read(1, 2, last), 1U);
        EXPECT_EQ(last, (Samples{0x3p-15f, 7}));
        EXPECT_EQ(clip.read(1, UINT64_MAX, last) + clip.read(2, 0, last), 0U);
    }
}

TEST(Clips, PiecesGiveTheSameClipWhateverRoomWasReserved) {
    Samples samples = noise(3 * 1'000);
    std::fill_n(samples.begin(), 900, 0.25f);  // it looks like 16-bit PCM at first
    for (const ClipStorage storage : kStorages) {
        const ClipDef def{.channels = 3, .storage = storage};
        for (const std::uint64_t reserved : {0U, 500U, 1'000U, 1'010U, 5'000U}) {
            ClipBuilder builder(def);
            builder.reserve(reserved);
            int passes = 0;
            do {
                ++passes;
                for (std::size_t at = 0; at < samples.size(); at += 300) builder.append({&samples[at], 300});
            } while (builder.rewind_to_rescale());
            EXPECT_EQ(passes, storage == ClipStorage::int16 ? 2 : 1);
            const Clip clip = builder.finish();
            ASSERT_EQ(clip.frames(), 1'000U);
            for (std::uint32_t channel = 0; channel < 3; ++channel) {
                Samples expected(1'000);
                for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = samples[3 * i + channel];
                EXPECT_LE(largest_difference(channel_of(clip, channel), expected),
                          passes == 1 ? 0 : 0.51f * 0.5f / 32767);
            }
        }
    }
}

TEST(Clips, ABuilderRefusesToFinishWithoutItsSecondPass) {
    ClipBuilder builder({.storage = ClipStorage::int16});
    builder.append(noise(10));
    EXPECT_THROW((void)builder.finish(), std::invalid_argument);
}

TEST(Clips, SixteenBitsHoldHalfTheMemoryAndGiveItBack) {
    CountingMemory memory;
    {
        const Clip clip(noise(100'000), {.memory = &memory, .storage = ClipStorage::int16});
        EXPECT_GE(memory.live_bytes, 200'000);
        EXPECT_LE(memory.live_bytes, 200'500);
    }
    EXPECT_EQ(memory.live_bytes, 0);
}

TEST(Clips, ASteadyClipIsAtItsLoudestAllTheWay) {
    for (const Samples& samples :
         {Samples(50'001, 0.3f), sine(50'001, 1'600), noise(200'000), Samples(9'000), noise(5)}) {
        for (const ClipStorage storage : kStorages) {
            const Clip clip(samples, {.storage = storage});
            EXPECT_EQ(clip.loudest_from(clip.frames() - 1), 1);
            EXPECT_EQ(clip.next_drop(0), clip.frames());
        }
    }
}

TEST(Clips, TheEnvelopeFollowsADecayFromAbove) {
    constexpr double kDecibelsPerFrame = -60.0 / 48'000;
    Samples samples = sine(48'000, 48);
    for (std::size_t i = 0; i < samples.size(); ++i)
        samples[i] *= float(std::pow(10, kDecibelsPerFrame * double(i) / 20));
    for (const ClipStorage storage : kStorages) {
        const Clip clip(samples, {.storage = storage});
        for (std::uint64_t frame = 0; frame < 41'000; frame += 101) {
            const double excess = 20 * std::log10(clip.loudest_from(frame)) - kDecibelsPerFrame * double(frame);
            EXPECT_GE(excess, -0.01) << frame;
            EXPECT_LE(excess, frame < 2'700 ? 3.4 : 2.4) << frame;  // a step, and 5 ms
            const std::uint64_t drop = clip.next_drop(frame);
            ASSERT_GT(drop, frame);
            EXPECT_EQ(clip.loudest_from(drop - 1), clip.loudest_from(frame));
            EXPECT_TRUE(drop == clip.frames() || clip.loudest_from(drop) < clip.loudest_from(frame));
        }
    }
}

TEST(Clips, ALoudPartStillToComeInAnyChannelKeepsTheEnvelopeUp) {
    Samples samples(std::size_t{2} * 48'000);
    for (std::size_t i = 0; i < 2'400; ++i) {
        samples[2 * i] = 1;
        samples[2 * (24'000 + i) + 1] = 0.9f;
    }
    const Clip clip(samples, {.channels = 2});
    EXPECT_EQ(clip.loudest_from(24'000), 1);
    EXPECT_LT(clip.loudest_from(26'400), 2e-4f);
}

TEST(Dispatch, SixteenBitResamplersAgree) {
    const Clip mono(noise(777), {.storage = ClipStorage::int16});
    const Clip stereo(noise(2 * 3'000), {.channels = 2, .storage = ClipStorage::int16});
    for (const Resampler resampler : kResamplers) {
        for (const float pitch : {0.0625f, 0.5f, 0.93f, 1.0f, 1.3f, 1.6f, 2.3f, 3.7f}) {
            const auto play = [&](Isa isa) {
                Engine engine({.max_emitters = 8, .resampler = resampler, .isa = isa});
                Scene& scene = engine.scene();
                const Emitter loop = scene.play(scene.add_sound({.clip = mono, .loop = true}), {.pitch = pitch});
                scene.play(scene.add_sound({.clip = stereo}), {.position = Position{1, 0, 0}, .pitch = pitch});
                Samples out = advance(engine, 1);
                scene.set_pitch(loop, 1.25f);
                const Samples gliding = advance(engine, 1);
                out.insert(out.end(), gliding.begin(), gliding.end());
                return out;
            };
            const Samples reference = play(Isa::scalar);
            ASSERT_GT(peak(reference), 0.1f);
            for (const Isa isa : available_isas()) {
                if (isa == Isa::scalar) continue;
                EXPECT_LE(largest_difference(play(isa), reference), 1e-5f) << name(isa) << ", pitch " << pitch;
            }
        }
    }
}

}  // namespace
}  // namespace earful::test
