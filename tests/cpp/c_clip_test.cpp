// 16-bit clips through the C API.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "c_support.hpp"

namespace earful::test {
namespace {

constexpr std::array<std::int16_t, 4> kPcmSamples{-32768, 5, 16384, -7};

TEST(CApi, KeepsAClipInSixteenBits) {
    earful_clip_def def;
    earful_clip_def_init(&def, sizeof def);
    def.channels = 2;
    def.storage = EARFUL_STORAGE_INT16;
    earful_clip* clip = nullptr;
    ASSERT_EQ(earful_clip_create_pcm16(kPcmSamples.data(), 2, &def, &clip), EARFUL_OK);
    EXPECT_EQ(earful_clip_storage(clip), EARFUL_STORAGE_INT16);
    EXPECT_EQ(earful_clip_nbytes(clip), 8U);
    EXPECT_EQ(earful_clip_channel(clip, 0), nullptr);
    EXPECT_EQ(earful_clip_channel_int16(clip, 1)[1], -7);
    EXPECT_EQ(earful_clip_scale(clip), 0x1p-15f);
    std::array<float, 3> left{};
    EXPECT_EQ(earful_clip_read(clip, 0, 0, left.data(), left.size()), 2U);
    EXPECT_EQ(left, (std::array<float, 3>{-1, 0.5f, 0}));
    earful_clip_destroy(clip);

    def.storage = 2;
    EXPECT_EQ(earful_clip_create(left.data(), 1, &def, &clip), EARFUL_BAD_VALUE);
    EXPECT_NE(std::string(earful_last_error()).find("storage"), std::string::npos);
    def.size = offsetof(earful_clip_def, storage);  // a caller that does not know the field
    ASSERT_EQ(earful_clip_create(left.data(), 1, &def, &clip), EARFUL_OK);
    EXPECT_EQ(earful_clip_storage(clip), EARFUL_STORAGE_FLOAT32);
    earful_clip_destroy(clip);
}

#if EARFUL_HAS_FILES
TEST(CApi, LoadsAFileIntoSixteenBits) {
    // AU: big-endian words for the data's offset and size, 16-bit PCM, 8 kHz and mono; then two samples.
    constexpr std::array<unsigned char, 28> kFile{'.', 's', 'n', 'd', 0,    0,    0, 24, 0, 0, 0,    4, 0, 0,
                                                  0,   3,   0,   0,   0x1f, 0x40, 0, 0,  0, 1, 0x80, 0, 0, 5};
    earful_load_options options;
    earful_load_options_init(&options, sizeof options);
    options.storage = EARFUL_STORAGE_INT16;
    earful_clip* clip = nullptr;
    ASSERT_EQ(earful_load_bytes(kFile.data(), kFile.size(), &options, &clip), EARFUL_OK) << earful_last_error();
    ASSERT_EQ(earful_clip_nbytes(clip), 4U);
    EXPECT_TRUE(std::equal(kPcmSamples.begin(), kPcmSamples.begin() + 2, earful_clip_channel_int16(clip, 0)));
    earful_clip_destroy(clip);
}
#endif

}  // namespace
}  // namespace earful::test
