#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "earful/earful.h"
#include "support.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, EARFUL_OK) << earful_last_error()

namespace earful::test {

template <class T>
T defaults(void (*init)(T*, std::size_t)) {
    T value;
    init(&value, sizeof value);
    return value;
}

/// A struct for the library to fill.
template <class T>
T sized() {
    T value{};
    value.size = sizeof value;
    return value;
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline Owned<earful_engine> make_engine(const earful_engine_config* config = nullptr) {
    earful_engine* engine = nullptr;
    EXPECT_OK(earful_engine_create(config, &engine));
    return {engine, earful_engine_destroy};
}

inline Owned<earful_clip> make_clip(const Samples& samples, const earful_clip_def* def = nullptr) {
    earful_clip* clip = nullptr;
    EXPECT_OK(earful_clip_create(samples.data(), samples.size() / (def != nullptr ? def->channels : 1), def, &clip));
    return {clip, earful_clip_destroy};
}

/// Its other fields are the defaults.
inline earful_sound add_loop(earful_engine* engine, const Samples& samples) {
    const auto clip = make_clip(samples);
    auto def = defaults(earful_sound_def_init);
    def.clip = clip.get();
    def.loop = true;
    earful_sound sound{};
    EXPECT_OK(earful_add_sound(engine, &def, &sound));
    return sound;
}

/// As `advance` does for an Engine.
inline Samples advance(earful_engine* engine, int updates) {
    const std::size_t each = std::size_t{512} * earful_engine_channels(engine);
    Samples all(updates * each);
    for (int i = 0; i < updates; ++i) {
        EXPECT_EQ(earful_update(engine, 512.0 / earful_engine_sample_rate(engine)), EARFUL_OK);
        earful_mixer_render(engine, &all[i * each], 512);
    }
    return all;
}

}  // namespace earful::test
