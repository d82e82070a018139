// Streamed files beside the game's and the audio's threads, and from C.
#include <gtest/gtest.h>

#include <chrono>

#include "streamed_game.hpp"
#ifdef EARFUL_TEST_C_API
#include "c_support.hpp"
#endif

namespace earful::test {
namespace {

void nap() { std::this_thread::sleep_for(std::chrono::microseconds(300)); }

TEST(Threads, StreamedFilesComeAndGoWhileWorkersDecodeAndTheMixerRenders) {
    StreamedGame game;
    std::atomic<bool> done = false;
    std::atomic<float> loudest = 0;
    std::thread audio([&] {
        for (; !done; nap()) loudest = std::max(loudest.load(), peak(render(game.engine, 256)));
    });
    for (int frame = 0; frame < 1'500 || !game.saw_every_ending(); ++frame) {
        game.frame();
        if (frame % 25 == 0) game.replace_a_sound();
        nap();
    }
    done = true;
    audio.join();
    EXPECT_GT(loudest, 0);
    EXPECT_LT(loudest, 8 * 4);  // four voices and four that fade, each folded down from several channels
    EXPECT_LE(game.furthest_frame, 70'000);
}

/// As a game would write one against the header.
class CountingSource final : public Stream {
private:
    [[nodiscard]] bool seekable() const noexcept override { return true; }
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept override { return 2'000; }
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept override { return LoopRegion{100, 1'000}; }

    void catch_up() noexcept override {
        for (;;) {
            frame_ = take_seek().value_or(frame_);
            if (looping() && frame_ == 1'000) frame_ = 100;
            if (frame_ >= 2'000) return finish();
            const auto sample = static_cast<float>(frame_);
            if (write({&sample, 1}) == 0) return;
            ++frame_;
        }
    }

    std::uint64_t frame_ = 0;
};

TEST(Streams, ASourceOfTheGamesOwnLeavesItsLoopOnTime) {
    Engine engine({.layout = Layout::mono});
    Scene& scene = engine.scene();
    const Emitter emitter = scene.play(scene.add_sound({.stream = std::make_shared<CountingSource>(), .loop = true}));
    Samples out(2'048);
    scene.update(0);
    engine.render(out);
    EXPECT_EQ(scene.info(emitter).cursor_frames, 2'048 - 2 * 900);
    scene.leave_loop(emitter);
    scene.update(0);
    engine.render(out);
    for (std::size_t i = 0; i < out.size(); ++i)
        ASSERT_EQ(out[i], i + 248 < 2'000 ? static_cast<float>(i + 248) : 0) << i;
}

#ifdef EARFUL_TEST_C_API

struct PackEntry {
    std::vector<std::byte> contents = counting_file(30'000, 1);
    std::uint64_t offset = 0;
    std::atomic<std::uint64_t> bad_from = UINT64_MAX;
    std::atomic<int> closes = 0;

    earful_reader reader() {
        auto reader = defaults(earful_reader_init);
        reader.read = [](void* user, void* into, std::size_t bytes) -> std::int64_t {
            const auto& self = *static_cast<PackEntry*>(user);
            if (self.offset >= self.bad_from) return -1;
            std::memcpy(into, &self.contents[self.offset], bytes);
            return static_cast<std::int64_t>(bytes);
        };
        reader.seek = [](void* user, std::uint64_t to) {
            static_cast<PackEntry*>(user)->offset = to;
            return true;
        };
        reader.error = [](void*) { return "the disc is out"; };
        reader.close = [](void* user) { ++static_cast<PackEntry*>(user)->closes; };
        reader.user = this;
        reader.bytes = contents.size();
        reader.name = "speech/hello";
        return reader;
    }
};

TEST(CStreams, AReaderIsLoadedAndIsClosedOnceWhateverHappens) {
    PackEntry entry;
    const earful_reader reader = entry.reader();
    earful_clip* clip = nullptr;
    EXPECT_OK(earful_load_reader(&reader, nullptr, &clip));
    EXPECT_EQ(earful_clip_frames(clip), 30'000U);
    earful_clip_destroy(clip);
    EXPECT_EQ(earful_load_reader(&reader, nullptr, nullptr), EARFUL_BAD_VALUE);

    entry.bad_from = 0;
    earful_stream* stream = nullptr;
    EXPECT_EQ(earful_file_stream_create_from_reader(&reader, nullptr, &stream), EARFUL_FILE_ERROR);
    EXPECT_STREQ(earful_last_error(), "\"speech/hello\" could not be read: the disc is out");
    EXPECT_EQ(entry.closes, 3);
}

TEST(CStreams, AStreamedFilePlaysTwiceAtOnceAndSaysWhyItFailed) {
    PackEntry entry;
    const earful_reader reader = entry.reader();
    auto config = defaults(earful_engine_config_init);
    config.layout = EARFUL_LAYOUT_MONO;
    auto engine = make_engine(&config);
    earful_streamed_file* file = nullptr;
    EXPECT_OK(earful_streamed_file_create_from_reader(&reader, nullptr, &file));
    EXPECT_EQ(earful_streamed_file_frames(file), 30'000U);
    EXPECT_EQ(earful_streamed_file_sample_rate(file) * earful_streamed_file_channels(file), 48'000U);
    EXPECT_OK(earful_streamed_file_error(file));

    auto def = defaults(earful_sound_def_init);
    def.streamed_file = file;
    earful_sound sound{};
    EXPECT_OK(earful_add_sound(engine.get(), &def, &sound));
    entry.bad_from = 40'000;
    for (int i = 0; i < 2; ++i) EXPECT_OK(earful_play(engine.get(), sound, nullptr, nullptr));
    EXPECT_OK(earful_update(engine.get(), 0));
    Samples out(30'000);
    EXPECT_OK(earful_engine_render(engine.get(), out.data(), out.size()));
    EXPECT_EQ(out[9'999], 2 * 10'000 / 32'768.0f);
    EXPECT_EQ(out.back(), 0);
    EXPECT_EQ(earful_streamed_file_error(file), EARFUL_FILE_ERROR);
    EXPECT_NE(std::strstr(earful_last_error(), "the disc is out"), nullptr);

    earful_streamed_file_destroy(file);
    EXPECT_EQ(entry.closes, 0);
    engine.reset();
    while (entry.closes == 0) nap();
}

TEST(CStreams, ClearingGivesTheRoomBack) {
    earful_stream* stream = nullptr;
    EXPECT_OK(earful_stream_create(nullptr, &stream));
    EXPECT_EQ(earful_stream_write(stream, noise(100).data(), 100), 100U);
    earful_stream_clear(stream);
    EXPECT_EQ(earful_stream_writable_frames(stream), 32'768U);
    earful_stream_destroy(stream);
}

#endif

}  // namespace
}  // namespace earful::test
