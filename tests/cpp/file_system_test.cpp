// Real files in a real folder. Python tests the formats; these are for the systems on which only C++ runs, as Windows.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <numeric>
#include <random>

#include "earful/files.hpp"
#include "support.hpp"
#ifdef EARFUL_TEST_BANKS
#include "earful/banks.hpp"
#endif

namespace earful::test {
namespace {

/// A folder whose name no single code page can spell.
class FileSystem : public testing::Test {
public:
    void SetUp() override { ASSERT_TRUE(std::filesystem::create_directory(folder)); }
    void TearDown() override { std::filesystem::remove_all(folder); }

    const std::filesystem::path folder =
        (std::filesystem::temp_directory_path() / u8"Tür 音 🔊 ").concat(std::to_string(std::random_device()()));
};

double relative_error(std::span<const float> found, const Samples& wanted) {
    const auto squared_difference = [](double a, double b) { return (a - b) * (a - b); };
    const double error =
        std::inner_product(wanted.begin(), wanted.end(), found.begin(), 0.0, std::plus(), squared_difference);
    return std::sqrt(error / std::inner_product(wanted.begin(), wanted.end(), wanted.begin(), 0.0));
}

TEST_F(FileSystem, EachFormatComesBack) {
    const Samples tone = sine(24'000, 100);
    for (const auto& [name, most_error] :
         {std::pair{u8"ü.wav", 0.0}, {u8"ü.flac", 1e-6}, {u8"ü.ogg", 0.05}, {u8"ü.opus", 0.05}}) {
        save(folder / name, tone, {.channels = 1});
        const Clip clip = load(folder / name);
        ASSERT_EQ(clip.frames(), tone.size()) << folder / name;
        EXPECT_LE(relative_error(clip.channel(0), tone), most_error) << folder / name;
    }
}

TEST_F(FileSystem, SavingReplacesAFileAndLeavesNoOther) {
    // Every value of a byte is among these, so also those that Windows' text mode would change.
    const Samples second = noise(4'000, 2);
    save(folder / "a.wav", noise(9'000), {.channels = 1});
    save(folder / "a.wav", second, {.channels = 1});
    const Clip clip = load(folder / "a.wav");
    ASSERT_EQ(clip.frames(), second.size());
    EXPECT_EQ(largest_difference(clip.channel(0), second), 0);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST_F(FileSystem, SavingOverAFileThatStreamsLosesNothing) {
    save(folder / "a.wav", noise(900), {.channels = 1});
    const FileStream stream(folder / "a.wav");
#ifdef _WIN32
    EXPECT_THROW(save(folder / "a.wav", noise(400), {.channels = 1}), SoundFileError);
    EXPECT_EQ(load(folder / "a.wav").frames(), 900U);
#else
    save(folder / "a.wav", noise(400), {.channels = 1});
    EXPECT_EQ(load(folder / "a.wav").frames(), 400U);
#endif
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

TEST_F(FileSystem, AMissingFileIsNamedInUtf8) {
    try {
        static_cast<void>(load(folder / u8"ü.wav"));
        ADD_FAILURE() << "it loaded";
    } catch (const SoundFileError& error) {
        EXPECT_NE(std::string(error.what()).find("\xc3\xbc.wav"), std::string::npos) << error.what();
    }
}

#ifdef EARFUL_TEST_BANKS
TEST_F(FileSystem, ABankFindsItsTakesAndSeesOneChange) {
    std::filesystem::create_directory(folder / u8"Türen");
    save(folder / u8"Türen/knarrt_1.wav", noise(100), {.channels = 1});
    save(folder / u8"Türen/knarrt_2.wav", noise(200), {.channels = 1});
    std::ofstream(folder / "game.toml")
        << "version = 1\n[sounds.door]\nstorage = 'float32'\nfiles = ['T\xc3\xbcren/knarrt_*.wav']\n";

    Engine engine;
    Bank bank(engine.scene(), folder / "game.toml");
    ASSERT_EQ(bank.entry("door").takes.size(), 2U);
    EXPECT_FALSE(bank.changed());

    // The same size, and perhaps the same second, which is all that MinGW tells of a file's time.
    const Samples edited = noise(200, 2);
    save(folder / u8"Türen/knarrt_2.wav", edited, {.channels = 1});
    EXPECT_TRUE(bank.changed());
    bank.reload();
    EXPECT_EQ(largest_difference(bank.entry("door").takes[1].clip.channel(0), edited), 0);
}
#endif

}  // namespace
}  // namespace earful::test
