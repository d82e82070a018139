// A game that does all that can be done to streamed files, beside their workers.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "earful/files.hpp"
#include "support.hpp"

namespace earful::test {

/// An AU file of 16-bit samples at 48 kHz, in which every channel of a frame holds 1 + the frame's number % 32,000.
inline std::vector<std::byte> counting_file(std::uint32_t frames, std::uint32_t channels) {
    std::vector<std::byte> bytes;
    const auto put = [&](std::uint32_t value, int width) {
        while (width-- > 0) bytes.push_back(static_cast<std::byte>(value >> (8 * width)));
    };
    for (const std::uint32_t field : {0x2E736E64U, 24U, 2 * frames * channels, 3U, 48'000U, channels}) put(field, 4);
    for (std::uint32_t i = 0; i < frames * channels; ++i) put(1 + i / channels % 32'000, 2);
    return bytes;
}

class StreamedGame {
public:
    StreamedGame() {
        const auto contents = std::make_shared<std::vector<std::byte>>(counting_file(70'000, 2));
        const auto offset = std::make_shared<std::uint64_t>();
        const auto read = [contents, offset, reads = 0](std::span<std::byte> into) mutable {
            if (++reads % 40 == 0) throw std::runtime_error("a scratch");
            std::memcpy(into.data(), &(*contents)[*offset], into.size());
            return into.size();
        };
        const Reader flaky{read, [offset](std::uint64_t to) { *offset = to; }, contents->size()};
        Scene& scene = engine.scene();
        const FileStreamDef short_loop{.loop_region = LoopRegion{500, 4'000}};
        sounds_ = {
            scene.add_sound({.streamed_file = std::make_shared<StreamedFile>(flaky)}),
            scene.add_sound({.loop = true, .streamed_file = std::make_shared<StreamedFile>(*contents, short_loop)}),
            scene.add_sound({.stream = std::make_shared<FileStream>(*contents, short_loop), .loop = true}),
            scene.add_sound({.streamed_file = std::make_shared<StreamedFile>(counting_file(3'000, 6))})};
    }

    /// Set-up: the last sound goes, with its file, while it may be playing.
    void replace_a_sound() {
        engine.scene().remove_sound(sounds_.back());
        const auto file =
            std::make_shared<StreamedFile>(counting_file(3'000, static_cast<std::uint32_t>(1 + random_() % 8)));
        sounds_.back() = engine.scene().add_sound({.streamed_file = file});
    }

    /// Per-frame calls alone.
    void frame() noexcept {
        Scene& scene = engine.scene();
        for (Emitter& emitter : emitters_) {
            if (scene.info(emitter).state == State::ended) {
                emitter = scene.play(sounds_[random_() % 4], {.offset_frames = random_() % 2 * 700});
                continue;
            }
            const auto draw = random_() % 150;
            if (draw == 0) scene.stop(emitter);
            if (draw == 1) scene.pause(emitter);
            if (draw == 2) scene.seek(emitter, random_() % 71'000);
            if (draw == 3) scene.leave_loop(emitter);
            if (draw == 4) scene.set_pitch(emitter, static_cast<float>(1 + random_() % 16));
            if (draw > 130) scene.resume(emitter);
            furthest_frame = std::max(furthest_frame, scene.info(emitter).cursor_frames);
        }
        scene.update(0.01);
        for (const Ending& ending : scene.endings()) ++endings[static_cast<std::size_t>(ending.why)];
    }

    [[nodiscard]] bool saw_every_ending() const noexcept {
        const auto saw = [&](EndReason why) { return endings[static_cast<std::size_t>(why)] > 0; };
        return saw(EndReason::finished) && saw(EndReason::stopped) && saw(EndReason::failed);
    }

    Engine engine{{.max_voices = 4, .max_streams = 6}};
    std::array<int, 8> endings{};
    double furthest_frame = 0;

private:
    std::minstd_rand random_{1};
    std::array<Sound, 4> sounds_{};
    std::array<Emitter, 8> emitters_{};
};

}  // namespace earful::test
