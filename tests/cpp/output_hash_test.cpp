// Scaffolding for restructuring: hashes of all that scripted runs play and report, recorded from the released engine.
#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <vector>

#include "busy_game.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

class Hash {
public:
    template <class... Values>
    void add(Values... values) {
        (add_one(double(values)), ...);
    }
    [[nodiscard]] std::uint64_t value() const { return value_; }

private:
    void add_one(double value) {
        value_ = (std::rotl(value_, 23) ^ std::bit_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
    }
    std::uint64_t value_ = 1;
};

void add_answers(Hash& hash, const Scene& scene, std::vector<Emitter>& alive) {
    for (const Emitter emitter : scene.ended()) {
        hash.add(emitter.id);
        std::erase(alive, emitter);
    }
    for (const Voice& v : scene.voices()) hash.add(v.emitter.id, v.sound.id, v.gain, v.pan, v.pitch, v.cutoff_hz);
    for (const Emitter emitter : alive) {
        const EmitterInfo i = scene.info(emitter);
        hash.add(i.state, i.reason, i.distance, i.blocked, i.gain, i.doppler, i.cutoff_hz, i.cursor_frames);
        if (const auto settings = scene.settings(emitter)) hash.add(settings->gain, settings->pitch, settings->blocked);
    }
    const Stats stats = scene.stats();
    hash.add(stats.emitters, stats.voices, stats.virtual_, stats.refused, scene.clock(), scene.occlusion().queries());
}

std::uint64_t hash_of_run(std::uint32_t seed) {
    const auto backend = seed % 4 == 3 ? std::make_shared<SilentBackend>() : nullptr;
    BusyGame game({.layout = kLayouts[seed % 5],
                   .max_emitters = 64,
                   .max_voices = 6 + seed % 4 * 5,
                   .block_frames = 64U << seed / 2 % 4,
                   .resampler = kResamplers[seed % 3],
                   .output_limiter = seed % 2 == 0,
                   .isa = seed % 6 == 5 ? Isa::scalar : Isa::sse2,
                   .seed = seed,
                   .backend = backend},
                  seed + 1, seed / 4 % 2 == 0 ? BusyGame::Provider::single : BusyGame::Provider::batch);
    if (seed % 7 == 6) game.engine.scene().occlusion().set_provider(nullptr);
    Hash hash;
    std::vector<Emitter> alive(game.swarms().begin(), game.swarms().end());
    for (std::uint32_t frame = 0; frame < 1'500; ++frame) {
        game.feed_streams();
        if (frame % 101 == 100) game.replace_a_sound();
        for (const Emitter emitter : game.frame()) alive.push_back(emitter);
        if (frame % 9 != seed % 9) {
            for (const float sample : render(game.engine, frame * 37 % 700)) hash.add(sample);
        }
        add_answers(hash, game.engine.scene(), alive);
        if (!backend) continue;
        for (const auto& call : backend->calls()) hash.add(call.kind, call.id, call.voice.gain, call.offset_frames);
        backend->clear();
    }
    return hash.value();
}

#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__)
TEST(OutputHash, IsThatOfTheRelease) {
    // clang-format off
    const std::vector<std::uint64_t> released{
        0x86c627e18eac62d1, 0xd0526953fdd051e5, 0x591d9e6234af7aa6, 0x73fdf665d399f11e, 0xd2e628495eeb9669,
        0x8b82954ce8c86989, 0x00a3a73ad1ade6c4, 0x01aeb1de802cbc40, 0x8529fe7d4baa58ec, 0xe4d8f302d80e5c30,
        0xa507627aff2a1ebe, 0x0c4620e87127f4ea, 0xaa6f8484cbc15fc8, 0xec0ef2fcd56fafca, 0x5e01bf9ecb02d28c,
        0x3f44b8a4e0884f7b, 0xee5a1ce7c7323dd0, 0xc1e2b5b166afcdba, 0xf8a1e69e05bd1557, 0xa94ca123cab4b0c9,
        0xb532b1a70dc7e515, 0xf5e62cebb2c9b3cf, 0x77631acdac6f1151, 0x59cec9ecb53838fd, 0xf4f2f1e5a50945ea,
        0x13ec21ea07e3389e, 0x677bae7394e1c075, 0x85f6bbd59db7d8e0, 0xdfc1b7e3cadd5c6e, 0xb6f14fb4d891688d,
        0xf9e08991755fd5cd, 0xdeebf912f42c3495, 0x19735266f33d8257, 0x588160690d5b4635, 0x234e3cc146b431e6,
        0xf7b85657758bba25, 0xe2cc2a382da709e0, 0xd50da0bb935c6b92, 0xb4a85772be6c72f1, 0x7ccdff9d7370baf2,
        0xf50e15aa5bc9f0b4, 0x296b4c9ae5b4256c, 0x2f8d74c02fd83f7d, 0xb169a2a2329e21cd, 0x5548c234876ea870,
        0x05af399fef18a229, 0x74bb1b8ac62ea969, 0x33de407397ad6d1e, 0x6392531b5cf1dd26, 0xd15fbd36549eae76,
        0x842c323e9457315f, 0xaced7e16267140e1, 0xdd484c5674342117, 0x50c641b5e50ab93f, 0x8698e6dc555cf920,
        0xf1a2c97ea10747ca, 0xbedabaf630e8cb81, 0x8f66e0c5d4ab8f40, 0xf670a8db473cf2de, 0x7199cd8aadc6391b,
    };
    // clang-format on
    for (std::uint32_t seed = 0; seed < released.size(); ++seed) EXPECT_EQ(hash_of_run(seed), released[seed]) << seed;
}
#endif

}  // namespace
}  // namespace earful::test
