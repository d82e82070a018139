// The voices, and which emitter has each.
#pragma once

#include "scene/emitters/emitter_pool.hpp"
#include "scene/propagation/propagated.hpp"

namespace earful::detail {

struct AssignedVoice {
    std::uint64_t serial = 0;  // of its first track; 0 asks for a new one, and so a crossfade
    Row row = kNone;           // kNone once the emitter has ended
    std::uint32_t sound = 0;
    Emitter emitter;  // as the game knows it
    Source source;
    double rate_ratio = 1;  // of its clip to the engine
    std::uint32_t tracks = 1;
    std::uint64_t first_plan = 0;
    bool kept = false;                      // it has won again, in the choice that is being made
    PropagatedVoice* propagated = nullptr;  // the Propagator's; null unless a Propagation has it

    // The planner's: as last planned.
    bool under_way = false;  // the mixer is known to be playing it, so plans need not say how it starts
    std::uint32_t first_track = 0;
    float gain = 0;
    float pitch = 1;
    float muffling = 0;
    float high_pass_hz = 0;
};

/// In the order of their serials. Voices are won and lost through Timelines, since the cursor changes hands with them.
class VoiceTable {
public:
    VoiceTable(const EngineConfig& config, EmitterPool& pool)
        : pool_(pool), voices_(config.memory, config.max_voices) {}

    [[nodiscard]] std::size_t size() const noexcept { return voices_.size(); }
    [[nodiscard]] AssignedVoice* begin() noexcept { return voices_.begin(); }
    [[nodiscard]] AssignedVoice* end() noexcept { return voices_.end(); }
    [[nodiscard]] const AssignedVoice* begin() const noexcept { return voices_.begin(); }
    [[nodiscard]] const AssignedVoice* end() const noexcept { return voices_.end(); }
    const AssignedVoice& operator[](std::size_t index) const noexcept { return voices_[index]; }
    /// For a row that has one.
    [[nodiscard]] const AssignedVoice& of(Row row) const noexcept { return voices_[pool_.voice[row]]; }

    /// Lets the row go on with its voice. False if it has none, or needs a new one.
    bool keep(Row row) noexcept {
        if (!pool_.has_voice(row) || of(row).serial == 0) return false;
        voices_[pool_.voice[row]].kept = true;
        return true;
    }
    /// Takes the row out of the pool, and follows the one that moves into its place.
    void remove_row(Row row) noexcept {
        if (pool_.has_voice(row)) voices_[pool_.voice[row]].row = kNone;
        if (pool_.remove(row) && pool_.has_voice(row)) voices_[pool_.voice[row]].row = row;
    }

    void validate(Validation& check) const noexcept {
        std::uint64_t serial = 0;
        for (std::size_t index = 0; index < size(); ++index) {
            const AssignedVoice& voice = voices_[index];
            check.expect(voice.serial == 0 || voice.serial > serial, "voices are in the order of their serials");
            serial = std::max(serial, voice.serial);
            if (voice.row == kNone) continue;
            check.expect(pool_.holds(voice.row) && pool_.voice[voice.row] == index, "a voice's row names the voice");
            check.expect(pool_.timeline[voice.row].life != Life::paused, "a paused emitter has no voice");
        }
        pool_.for_each_row([&](Row row) {
            check.expect(!pool_.has_voice(row) || (pool_.voice[row] < size() && of(row).row == row),
                         "a row's voice names the row");
        });
    }

private:
    friend class Timelines;

    void add(AssignedVoice voice) noexcept {
        last_serial_ += kTracksPerVoice;
        voice.serial = last_serial_;
        pool_.voice.at(voice.row) = std::uint16_t(size());
        voices_.push(voice);
    }

    /// Drops those that were not kept, and first calls losing(row) for each that still has an emitter.
    template <class Losing>
    void drop_unkept(Losing losing) noexcept {
        std::uint16_t count = 0;
        for (AssignedVoice& voice : voices_) {
            if (voice.kept) {
                voice.kept = false;
                if (&voice != &voices_[count]) {
                    voices_[count] = voice;
                    pool_.voice.at(voice.row) = count;
                }
                ++count;
            } else if (voice.row != kNone) {
                losing(voice.row);
                pool_.voice.at(voice.row) = kNoVoice;
            }
        }
        voices_.resize(count);
    }

    void renew(Row row) noexcept {
        if (pool_.has_voice(row)) voices_[pool_.voice[row]].serial = 0;
    }

    EmitterPool& pool_;
    List<AssignedVoice> voices_;
    std::uint64_t last_serial_ = 0;
};

}  // namespace earful::detail
