#include <algorithm>
#include <fstream>

#include "c_support.hpp"

namespace earful::test {
namespace {

Owned<earful_hrtf> builtin_head() {
    earful_hrtf* head = nullptr;
    EXPECT_OK(earful_hrtf_builtin(&head));
    return {head, earful_hrtf_destroy};
}

Samples response_of(const earful_hrtf* head) {
    std::size_t frames = 0;
    EXPECT_OK(earful_hrtf_response(head, 40, 10, 48'000, nullptr, 0, &frames));
    Samples pair(2 * frames);
    EXPECT_OK(earful_hrtf_response(head, 40, 10, 48'000, pair.data(), frames, &frames));
    return pair;
}

TEST(CHeadphones, AHeadOfOnesOwnSoundsAndSwitchesAsInCpp) {
    const std::array<earful_vector, 2> c_directions{{{1, 0, 0}, {-1, 0, 0}}};
    const std::array<Vector, 2> directions{{{1, 0, 0}, {-1, 0, 0}}};
    const std::array<float, 4> delays{9, 0, 0, 9};
    const Samples responses = noise(4 * 16);
    auto def = defaults(earful_hrtf_def_init);
    def.sample_rate = 44'100;
    def.directions = c_directions.data();
    def.direction_count = 2;
    def.responses = responses.data();
    def.frames = 16;
    def.delays = delays.data();
    earful_hrtf* head = nullptr;
    EXPECT_OK(earful_hrtf_create(&def, &head));
    auto config = defaults(earful_engine_config_init);
    config.hrtf = head;
    config.headphones = true;
    const auto engine = make_engine(&config);
    earful_hrtf_destroy(head);

    const earful_position place{3, 0, -4};
    auto play = defaults(earful_play_def_init);
    play.position = &place;
    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine.get(), add_loop(engine.get(), noise(999)), &play, &emitter));
    Engine twin({.headphones = true, .hrtf = Hrtf({44'100, directions, responses, delays})});
    twin.scene().play(twin.scene().add_sound({.clip = Clip(noise(999)), .loop = true}),
                      {.position = Position{3, 0, -4}});
    for (const bool on : {true, false, true}) {
        EXPECT_OK(earful_set_headphones(engine.get(), on));
        twin.scene().set_headphones(on);
        EXPECT_EQ(earful_headphones(engine.get()), on);
        const Samples heard = advance(engine.get(), 2);
        EXPECT_GT(peak(heard), 0.01f);
        EXPECT_EQ(heard, advance(twin, 2));
    }
    auto voice = sized<earful_voice>();
    EXPECT_OK(earful_get_voice(engine.get(), 0, &voice));
    EXPECT_NEAR(voice.direction.x, 0.6f, 1e-6f);
    EXPECT_NEAR(voice.direction.z, -0.8f, 1e-6f);
}

TEST(CHeadphones, TheBuiltinHeadAnswersAsInCpp) {
    const auto head = builtin_head();
    std::size_t count = 0;
    EXPECT_EQ(earful_hrtf_directions(head.get(), &count)[709].y, 1);
    EXPECT_EQ(count, 710U);
    EXPECT_EQ(earful_hrtf_sample_rate(head.get()), 44'100U);
    EXPECT_EQ(response_of(head.get()), Hrtf::builtin().response(40, 10));
}

TEST(CHeadphones, BadCallsAreRefused) {
    earful_hrtf* head = nullptr;
    std::size_t frames = 0;
    EXPECT_EQ(earful_hrtf_create(nullptr, &head), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_hrtf_builtin(nullptr), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_hrtf_response(nullptr, 0, 0, 48'000, nullptr, 0, &frames), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_hrtf_response(builtin_head().get(), 0, 0, 48'000, nullptr, 9, &frames), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_set_headphones(nullptr, true), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_set_headphones(make_engine().get(), true), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_load_hrtf("absent.sofa", nullptr, &head), EARFUL_HAS_SOFA ? EARFUL_FILE_ERROR : EARFUL_NOT_BUILT);
    EXPECT_NE(std::string(earful_last_error()).find(EARFUL_HAS_SOFA ? "absent.sofa" : "EARFUL_SOFA"),
              std::string::npos);
}

#if EARFUL_HAS_SOFA
TEST(CHeadphones, ASofaFileLoadsFromItsPathOrItsBytes) {
    const char* const path = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";
    std::ifstream file(path, std::ios::binary);
    if (!file && std::getenv("CI") == nullptr) GTEST_SKIP() << path << " is not installed";
    const std::string contents(std::istreambuf_iterator<char>(file), {});
    earful_hrtf* from_path = nullptr;
    earful_hrtf* from_bytes = nullptr;
    EXPECT_OK(earful_load_hrtf(path, nullptr, &from_path));
    EXPECT_OK(earful_load_hrtf_bytes(contents.data(), contents.size(), nullptr, &from_bytes));
    EXPECT_GT(peak(response_of(from_path)), 0.3f);
    EXPECT_EQ(response_of(from_path), response_of(from_bytes));
    earful_hrtf_destroy(from_path);
    earful_hrtf_destroy(from_bytes);
}
#endif

}  // namespace
}  // namespace earful::test
