// What the C API adds to the C++ one: statuses, texts, structs that grow, and callbacks.
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "c_support.hpp"

namespace earful::test {
namespace {

void expect_failure(earful_status status, earful_status expected, const char* word) {
    EXPECT_EQ(status, expected) << word;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, word, earful_last_error());
}

TEST(CApi, SetUpFailuresNameTheArgumentAndGiveBackNull) {
    auto config = defaults(earful_engine_config_init);
    const auto engine = make_engine();
    earful_engine* made = engine.get();
    config.block_frames = 100;
    expect_failure(earful_engine_create(&config, &made), EARFUL_BAD_VALUE, "block_frames");
    EXPECT_EQ(made, nullptr);
    config.layout = 257;  // stereo, if it were cut to a byte
    expect_failure(earful_engine_create(&config, &made), EARFUL_BAD_VALUE, "layout");
    expect_failure(earful_engine_create(nullptr, nullptr), EARFUL_BAD_VALUE, "engine");

    earful_clip* clip = nullptr;
    const float sample = 0;
    expect_failure(earful_clip_create(nullptr, 5, nullptr, &clip), EARFUL_BAD_VALUE, "interleaved");
    expect_failure(earful_clip_create(&sample, SIZE_MAX, nullptr, &clip), EARFUL_BAD_VALUE, "frames");

    earful_sound sound{};
    auto def = defaults(earful_sound_def_init);
    const earful_curve_point unsorted[] = {{1, 0}, {0, 1}};
    expect_failure(earful_add_sound(engine.get(), &def, &sound), EARFUL_BAD_VALUE, "clip");
    def.occlusion_gain = {unsorted, 2};
    expect_failure(earful_add_sound(engine.get(), &def, &sound), EARFUL_BAD_VALUE, "occlusion_gain");
    expect_failure(earful_add_sound(nullptr, nullptr, &sound), EARFUL_BAD_VALUE, "engine");
}

TEST(CApi, EachThreadHasItsOwnLastError) {
    earful_clip_copy(nullptr, nullptr);
    std::thread([] { earful_engine_create(nullptr, nullptr); }).join();
    EXPECT_STREQ(earful_last_error(), "copy is null");
}

TEST(CApi, PerFrameCallsTellEachKindOfRefusalApart) {
    auto config = defaults(earful_engine_config_init);
    config.max_emitters = config.max_voices = 1;
    const auto owner = make_engine(&config);
    earful_engine* engine = owner.get();
    const auto clip = make_clip({1});
    auto def = defaults(earful_sound_def_init);
    def.clip = clip.get();
    def.cooldown = 10;
    earful_sound rare{};
    EXPECT_OK(earful_add_sound(engine, &def, &rare));
    const earful_sound loop = add_loop(engine, {1});

    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine, rare, nullptr, &emitter));
    EXPECT_EQ(earful_play(engine, loop, nullptr, nullptr), EARFUL_NO_ROOM);
    EXPECT_EQ(earful_set_pitch(engine, emitter, NAN), EARFUL_BAD_VALUE);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "pitch", earful_last_refusal(engine));
    EXPECT_EQ(earful_update(engine, -1), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_update(nullptr, 0), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_set_positions(engine, nullptr, nullptr, 3, nullptr), EARFUL_BAD_VALUE);

    auto listener = defaults(earful_listener_init);
    listener.forward = listener.up;
    EXPECT_EQ(earful_set_listener(engine, &listener, 0), EARFUL_BAD_ORIENTATION);

    advance(engine, 2);
    std::size_t count = 0;
    const earful_emitter* ended = earful_ended(engine, &count);
    ASSERT_EQ(count, 1u);
    EXPECT_EQ(ended->id, emitter.id);
    EXPECT_EQ(earful_set_gain(engine, emitter, 1), EARFUL_STALE);
    EXPECT_EQ(earful_play(engine, rare, nullptr, &emitter), EARFUL_COOLDOWN);
    EXPECT_EQ(emitter.id, 0u);

    EXPECT_OK(earful_remove_sound(engine, rare));
    EXPECT_FALSE(earful_contains(engine, rare));
    EXPECT_EQ(earful_remove_sound(engine, rare), EARFUL_STALE);
    EXPECT_EQ(earful_play(engine, rare, nullptr, nullptr), EARFUL_STALE);
}

TEST(CApi, AProviderCannotChangeTheScene) {
    const auto engine = make_engine();
    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine.get(), add_loop(engine.get(), {1}), nullptr, &emitter));
    EXPECT_OK(earful_set_position(engine.get(), emitter, {1, 0, 0}));
    const auto meddle = [](void* user, const earful_position*, const earful_position*) {
        auto* own = static_cast<earful_engine*>(user);
        earful_bus bus{};
        EXPECT_EQ(earful_add_bus(own, "late", {}, &bus), EARFUL_BAD_STATE);
        EXPECT_EQ(earful_bus_pause(own, earful_master_bus(own)), EARFUL_BAD_STATE);
        return 0.0f;
    };
    EXPECT_OK(earful_occlusion_set_provider(engine.get(), meddle, engine.get()));
    EXPECT_GT(peak(advance(engine.get(), 1)), 0);
    auto stats = sized<earful_stats>();
    EXPECT_OK(earful_get_stats(engine.get(), &stats));
    EXPECT_EQ(stats.occlusion_queries, 1u);
}

TEST(CApi, AnOlderCallersShorterStructsGetDefaultsAndAreNotOverrun) {
    earful_engine_config config;
    config.layout = 99;
    earful_engine_config_init(&config, offsetof(earful_engine_config, layout));
    EXPECT_EQ(config.layout, 99);
    config.sample_rate = 22'050;
    const auto engine = make_engine(&config);
    EXPECT_EQ(earful_engine_sample_rate(engine.get()), 22'050u);
    EXPECT_EQ(earful_engine_channels(engine.get()), 2u);

    earful_stats stats{offsetof(earful_stats, refused), 5, 5, 5, 5, 5, 5};
    EXPECT_OK(earful_get_stats(engine.get(), &stats));
    EXPECT_EQ(stats.emitters, 0u);
    EXPECT_EQ(stats.refused, 5u);
}

TEST(CApi, ANewerCallersLongerStructWorksUntilItSetsAnUnknownField) {
    struct {
        earful_engine_config known;
        std::uint64_t unknown = 1;
    } newer;
    earful_engine_config_init(&newer.known, sizeof newer);
    EXPECT_NE(make_engine(&newer.known), nullptr);

    earful_engine* engine = nullptr;
    newer.unknown = 1;
    expect_failure(earful_engine_create(&newer.known, &engine), EARFUL_BAD_VALUE, "does not know");
    const earful_engine_config forgotten{};
    expect_failure(earful_engine_create(&forgotten, &engine), EARFUL_BAD_VALUE, "size");
}

TEST(CApi, MemoryComesFromTheCallersFunctions) {
    CountingMemory counter;
    const auto allocate = [](void* user, std::size_t bytes, std::size_t alignment) -> void* {
        auto& own = *static_cast<CountingMemory*>(user);
        return own.allocations < own.fail_after ? own.allocate(bytes, alignment) : nullptr;
    };
    const auto release = [](void* user, void* block, std::size_t bytes, std::size_t alignment) {
        static_cast<CountingMemory*>(user)->deallocate(block, bytes, alignment);
    };
    auto config = defaults(earful_engine_config_init);
    EXPECT_OK(earful_memory_create(allocate, release, &counter, &config.memory));
    {
        const auto engine = make_engine(&config);
        EXPECT_GT(counter.live_bytes, 0);
    }
    counter.fail_after = counter.allocations + 3;
    earful_engine* engine = nullptr;
    expect_failure(earful_engine_create(&config, &engine), EARFUL_OUT_OF_MEMORY, "memory");
    EXPECT_EQ(counter.live_bytes, 0);
    earful_memory_destroy(config.memory);
}

TEST(CApi, ABackendHearsOfEachVoiceAndItsFailuresArePolled) {
    std::string log;
    auto backend = defaults(earful_backend_init);
    backend.user = &log;
    backend.start = [](void* user, std::uint64_t, const earful_voice*, const earful_clip* clip, double, bool loop) {
        *static_cast<std::string*>(user) += loop ? "loop " : "once ";
        return earful_clip_frames(clip) == 2 ? 42 : 0;
    };
    backend.update = [](void* user, std::uint64_t, const earful_voice* voice) {
        *static_cast<std::string*>(user) += voice->gain == 0.5f ? "half " : "other ";
    };
    backend.stop = [](void* user, std::uint64_t) { *static_cast<std::string*>(user) += "stop "; };
    auto config = defaults(earful_engine_config_init);
    config.backend = &backend;
    const auto owner = make_engine(&config);
    earful_engine* engine = owner.get();

    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine, add_loop(engine, {1}), nullptr, &emitter));
    advance(engine, 1);
    EXPECT_OK(earful_set_gain(engine, emitter, 0.5f));
    advance(engine, 1);
    EXPECT_OK(earful_stop(engine, emitter, nullptr));
    advance(engine, 1);
    EXPECT_EQ(log, "loop half stop ");

    EXPECT_OK(earful_play(engine, add_loop(engine, {1, 1}), nullptr, &emitter));
    advance(engine, 1);
    auto failure = sized<earful_backend_failure>();
    EXPECT_OK(earful_get_backend_failure(engine, 0, &failure));
    EXPECT_EQ(failure.emitter.id, emitter.id);
    EXPECT_EQ(failure.code, 42);
}

/// Takes the stream over.
Samples play_in_mono(earful_stream* stream, std::size_t frames) {
    auto config = defaults(earful_engine_config_init);
    config.layout = EARFUL_LAYOUT_MONO;
    const auto engine = make_engine(&config);
    auto def = defaults(earful_sound_def_init);
    def.stream = stream;
    earful_sound sound{};
    EXPECT_OK(earful_add_sound(engine.get(), &def, &sound));
    earful_stream_destroy(stream);
    EXPECT_OK(earful_play(engine.get(), sound, nullptr, nullptr));
    EXPECT_OK(earful_update(engine.get(), 0.01));
    Samples out(frames);
    EXPECT_OK(earful_engine_render(engine.get(), out.data(), frames));
    return out;
}

TEST(CApi, AStreamPlaysWhatWasWritten) {
    const Samples samples = noise(2'000);
    earful_stream* stream = nullptr;
    ASSERT_EQ(earful_stream_create(nullptr, &stream), EARFUL_OK);
    const std::size_t room = earful_stream_writable_frames(stream);
    EXPECT_EQ(earful_stream_write(stream, samples.data(), samples.size()), samples.size());
    EXPECT_EQ(earful_stream_writable_frames(stream), room - samples.size());
    earful_stream_finish(stream);
    EXPECT_EQ(largest_difference(play_in_mono(stream, samples.size()), samples), 0);
}

#if EARFUL_HAS_FILES
TEST(CApi, ASavedFileLoadsAndStreams) {
    const std::string path = testing::TempDir() + "earful-\xc3\xa9-" + std::to_string(getpid()) + ".wav";
    const Samples samples = noise(2'000);
    const earful_loop_region region{10, 20};
    auto options = defaults(earful_save_options_init);
    EXPECT_EQ(earful_save(path.c_str(), samples.data(), samples.size(), &options), EARFUL_BAD_VALUE);
    EXPECT_NE(std::string(earful_last_error()).find("channels must be"), std::string::npos) << earful_last_error();
    options.channels = 1;
    options.loop_region = &region;
    EXPECT_OK(earful_save(path.c_str(), samples.data(), samples.size(), &options));
    const std::filesystem::path file = std::u8string(path.begin(), path.end());  // Windows takes chars for a code page
    std::string bytes(std::filesystem::file_size(file), '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));

    for (const bool from_path : {true, false}) {
        earful_clip* clip = nullptr;
        earful_loop_region loaded{};
        EXPECT_OK(from_path ? earful_load(path.c_str(), nullptr, &clip)
                            : earful_load_bytes(bytes.data(), bytes.size(), nullptr, &clip));
        EXPECT_EQ(largest_difference({earful_clip_channel(clip, 0), earful_clip_frames(clip)}, samples), 0);
        EXPECT_TRUE(earful_clip_loop_region(clip, &loaded) && loaded.end == 20);
        earful_clip_destroy(clip);

        earful_stream* stream = nullptr;
        EXPECT_OK(from_path ? earful_file_stream_create(path.c_str(), nullptr, &stream)
                            : earful_file_stream_create_from_bytes(bytes.data(), bytes.size(), nullptr, &stream));
        EXPECT_EQ(earful_stream_write(stream, samples.data(), 1), 0u);
        EXPECT_OK(earful_file_stream_error(stream));
        EXPECT_EQ(largest_difference(play_in_mono(stream, samples.size()), samples), 0);
    }

    int warnings = 0;
    auto warned = defaults(earful_load_options_init);
    warned.on_warning = [](void* count, const char*) { ++*static_cast<int*>(count); };
    warned.user = &warnings;
    earful_clip* clip = nullptr;
    EXPECT_OK(earful_load_bytes(bytes.data(), bytes.size() / 2, &warned, &clip));
    EXPECT_GT(warnings, 0);
    earful_clip_destroy(clip);

    std::filesystem::remove(file);
    expect_failure(earful_load(path.c_str(), nullptr, &clip), EARFUL_FILE_ERROR, path.c_str());
}
#else
TEST(CApi, SaysWhenFilesWereNotBuilt) {
    expect_failure(earful_load("a.wav", nullptr, nullptr), EARFUL_NOT_BUILT, "EARFUL_FILES");
}
#endif

#if EARFUL_HAS_DEVICE
// CTest hides the machine's sound cards.
TEST(CApi, WithNoDeviceSpeakersFailOrRunSilently) {
    const auto engine = make_engine();
    EXPECT_OK(earful_devices([](void*, const earful_device* device) { ADD_FAILURE() << device->name; }, nullptr));
    earful_speakers* speakers = nullptr;
    expect_failure(earful_speakers_create(engine.get(), nullptr, &speakers), EARFUL_DEVICE_ERROR, "device");

    auto def = defaults(earful_speakers_def_init);
    def.allow_silent = true;
    ASSERT_EQ(earful_speakers_create(engine.get(), &def, &speakers), EARFUL_OK);
    auto info = sized<earful_speakers_info>();
    EXPECT_OK(earful_speakers_get_info(speakers, &info));
    EXPECT_EQ(info.state, EARFUL_SPEAKERS_SILENT);
    expect_failure(earful_speakers_error(speakers), EARFUL_DEVICE_ERROR, "device");
    EXPECT_EQ(earful_speakers_reopen(speakers, nullptr), EARFUL_DEVICE_ERROR);
    EXPECT_EQ(earful_engine_render(engine.get(), Samples(2).data(), 1), EARFUL_BAD_STATE);

    EXPECT_OK(earful_speakers_pause(speakers));
    EXPECT_OK(earful_speakers_resume(speakers));
    for (int tries = 0; earful_clock(engine.get()) == 0; ++tries) {
        ASSERT_LT(tries, 1'000) << "the clock stands still";
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        earful_update(engine.get(), 0.01);
    }
    earful_speakers_destroy(speakers);
}
#else
TEST(CApi, SaysWhenSpeakersWereNotBuilt) {
    expect_failure(earful_devices(nullptr, nullptr), EARFUL_NOT_BUILT, "EARFUL_DEVICE");
}
#endif

}  // namespace
}  // namespace earful::test
