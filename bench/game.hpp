// A workload played on earful, through its public API.
#pragma once

#include "counting_memory.hpp"
#include "earful/effects.hpp"
#include "workload.hpp"

namespace earful::bench {

class Game {
public:
    /// Starts every source, as a sound like `model` with the workload's clips and filter.
    explicit Game(const Workload& workload, SoundDef model = {.loop = true});

    void move();
    void update() { scene().update(kUpdateSeconds); }
    /// One of the blocks that make up the time between two updates.
    void render_block(std::uint32_t index);
    /// All of them.
    void render();
    /// Stops a source's emitter and starts another.
    void restart(std::uint32_t source, std::uint32_t offset_frames);
    /// Those that have voices, the longest held first.
    [[nodiscard]] std::vector<std::uint32_t> voiced_sources();

    /// Throws unless nothing was refused and this many voices are being mixed.
    void check_voices(std::uint32_t count);
    /// Throws unless all voices play, filtered as the workload says, and the output is as loud as it should be.
    void check_mix();

    [[nodiscard]] Scene& scene() noexcept { return engine_.scene(); }
    [[nodiscard]] const Workload& workload() const noexcept { return workload_; }
    [[nodiscard]] std::uint32_t blocks_per_update() const noexcept { return kUpdateFrames / workload_.block_frames; }
    /// All that the engine holds, clips apart.
    [[nodiscard]] double engine_bytes() const noexcept { return memory_.held_bytes(); }

private:
    Workload workload_;
    Walkers walkers_;
    CountingMemory memory_;
    Engine engine_;
    std::shared_ptr<Compressor> compressor_;
    std::vector<Sound> sounds_;
    std::vector<Emitter> emitters_;
    std::vector<float> output_;
};

}  // namespace earful::bench
