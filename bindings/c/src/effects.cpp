#include "earful/effects.hpp"

#include <limits>
#include <vector>

#include "bridge.hpp"
#include "earful/measure.hpp"
#include "effect_handle.hpp"

using namespace earful;
using namespace earful::c;

static_assert(EARFUL_SCALE_STEPPED == static_cast<int>(EffectParameter::Scale::stepped));
static_assert(EARFUL_BAND_HIGH_PASS == static_cast<int>(Band::Kind::high_pass));
static_assert(EARFUL_BAND_FIELDS + EARFUL_BAND_Q == Equalizer::index(1, Equalizer::kQ));
static_assert(EARFUL_REVERB_EARLY == int{Reverb::kEarly} && EARFUL_ECHO_DRY == int{Echo::kDry});
static_assert(EARFUL_COMPRESSOR_MAKEUP_DB == int{Compressor::kMakeupDb});

struct earful_effect_player {
    EffectPlayer player;
};

namespace {

/// Copies of a definition's texts. It is a base, so that it is made before the Effect that points into it.
struct EffectTexts {
    explicit EffectTexts(const earful_effect_def& def) : title(def.name != nullptr ? def.name : "effect") {
        if (def.parameter_count > limits::kEffectParameters) {
            throw std::invalid_argument("parameter_count must be at most " + std::to_string(limits::kEffectParameters));
        }
        for (std::size_t i = 0; i < def.parameter_count; ++i) {
            const earful_effect_parameter& parameter = required(def.parameters, "parameters")[i];
            names[i] = required(parameter.name, "a parameter's name");
            described.push_back({names[i], parameter.min, parameter.max, parameter.initial,
                                 enum_of(parameter.scale, EffectParameter::Scale::stepped, "scale")});
        }
    }

    std::string title;
    std::array<std::string, limits::kEffectParameters> names;
    std::vector<EffectParameter> described;
};

class CallbackEffect final : private EffectTexts, public Effect {
public:
    explicit CallbackEffect(const earful_effect_def& def)
        : EffectTexts(def), Effect(title, described, to_cpp(def.sidechain)), calls_(def) {
        required(def.process, "process");
    }

    ~CallbackEffect() override {
        if (calls_.destroy != nullptr) calls_.destroy(calls_.user);
    }

private:
    void prepare(const EffectFormat& format) override {
        const earful_effect_format flat{sizeof flat, format.sample_rate, static_cast<int32_t>(format.layout),
                                        format.block_frames, static_cast<int32_t>(format.isa.value_or(Isa::scalar))};
        const int code = calls_.prepare != nullptr ? calls_.prepare(calls_.user, &flat, format.channels()) : 0;
        if (code != 0) throw std::runtime_error(title + ": its prepare returned " + std::to_string(code));
    }

    void release() noexcept override {
        if (calls_.release != nullptr) calls_.release(calls_.user);
    }

    bool process(const EffectBlock& block) noexcept override {
        const earful_effect_block flat{sizeof flat,
                                       block.channels.data(),
                                       static_cast<uint32_t>(block.channels.size()),
                                       block.frames,
                                       block.sidechain.empty() ? nullptr : block.sidechain.data(),
                                       block.before.data(),
                                       block.after.data(),
                                       block.changed};
        return calls_.process(calls_.user, &flat);
    }

    void clear() noexcept override {
        if (calls_.clear != nullptr) calls_.clear(calls_.user);
    }

    [[nodiscard]] float dry_gain(std::span<const float> values) const noexcept override {
        return calls_.dry_gain != nullptr ? calls_.dry_gain(calls_.user, values.data()) : 1;
    }

    earful_effect_def calls_;
};

template <class Make>
earful_status create_effect(earful_effect** effect, const Make& make) noexcept {
    return guarded([&] {
        auto& made = result(effect, "effect");
        made = new earful_effect{make()};
    });
}

earful_reverb_def reverb_to_c(const ReverbDef& d) noexcept {
    return {0, d.decay, d.low_ratio, d.high_ratio, d.pre_delay, d.size, d.wet, d.dry, d.early};
}

earful_status measured(decltype(measure_loudness)* measure, const float* interleaved, size_t frames,
                       uint32_t sample_rate, uint32_t channels, double* value) noexcept {
    return guarded([&] {
        double& out = result(value, "the result's pointer");
        out = measure(samples_of(interleaved, frames, channels), sample_rate, channels);
    });
}

constexpr float kNoValue = std::numeric_limits<float>::quiet_NaN();

}  // namespace

void earful_effect_destroy(earful_effect* effect) { delete effect; }

// Every name that C can reach is a literal or a std::string, and so ends in a zero.
const char* earful_effect_name(const earful_effect* effect) {
    return effect != nullptr ? effect->effect->name().data() : "";
}

uint32_t earful_effect_parameter_count(const earful_effect* effect) {
    return effect != nullptr ? static_cast<uint32_t>(effect->effect->parameters().size()) : 0;
}

bool earful_effect_get_parameter(const earful_effect* effect, uint32_t index, earful_effect_parameter* parameter) {
    if (parameter == nullptr || index >= earful_effect_parameter_count(effect)) return false;
    const EffectParameter& found = effect->effect->parameters()[index];
    *parameter = {found.name.data(), found.min, found.max, found.initial, static_cast<int32_t>(found.scale)};
    return true;
}

earful_status earful_effect_find(const earful_effect* effect, const char* name, uint32_t* index) {
    return guarded([&] {
        const Effect& own = *required(effect, "effect")->effect;
        const std::string_view text = required(name, "name");
        *required(index, "index") = own.check(text, own.get(text));
    });
}

earful_status earful_effect_set(earful_effect* effect, uint32_t index, float value) {
    return effect != nullptr && effect->effect->set(index, value) ? EARFUL_OK : EARFUL_BAD_VALUE;
}

float earful_effect_get(const earful_effect* effect, uint32_t index) {
    return effect != nullptr ? effect->effect->get(index) : kNoValue;
}

earful_status earful_effect_set_bypass(earful_effect* effect, bool bypass) {
    if (effect == nullptr) return EARFUL_BAD_VALUE;
    effect->effect->set_bypass(bypass);
    return EARFUL_OK;
}

bool earful_effect_bypass(const earful_effect* effect) { return effect != nullptr && effect->effect->bypass(); }

earful_status earful_effect_reset(earful_effect* effect) {
    if (effect == nullptr) return EARFUL_BAD_VALUE;
    effect->effect->reset();
    return EARFUL_OK;
}

uint64_t earful_effect_faults(const earful_effect* effect) { return effect != nullptr ? effect->effect->faults() : 0; }

void earful_reverb_def_init(earful_reverb_def* def, size_t size) { write_struct(def, size, reverb_to_c({})); }

earful_status earful_reverb_preset(const char* name, earful_reverb_def* def) {
    return guarded([&] {
        if (!fill(def, reverb_to_c(Reverb::preset(required(name, "name"))))) throw std::invalid_argument(kBadStruct);
    });
}

const char* earful_reverb_preset_name(uint32_t index) {
    return index < Reverb::presets().size() ? Reverb::presets()[index].data() : nullptr;
}

earful_status earful_reverb_create(const earful_reverb_def* def, earful_effect** effect) {
    return create_effect(effect, [&] {
        const earful_reverb_def d = read(def, earful_reverb_def_init);
        return std::make_shared<Reverb>(
            ReverbDef{d.decay, d.low_ratio, d.high_ratio, d.pre_delay, d.room_size, d.wet, d.dry, d.early});
    });
}

earful_status earful_equalizer_create(const earful_band* bands, size_t count, earful_effect** effect) {
    return create_effect(effect, [&] {
        if (count > limits::kEqualizerBands) {
            throw std::invalid_argument("count must be at most " + std::to_string(limits::kEqualizerBands) + " bands");
        }
        std::vector<Band> own;
        for (size_t i = 0; i < count; ++i) {
            const earful_band& band = required(bands, "bands")[i];
            own.push_back({enum_of(band.kind, Band::Kind::high_pass, "kind"), band.hz, band.gain_db});
            if (band.q != 0) own.back().q = band.q;
        }
        return std::make_shared<Equalizer>(own);
    });
}

void earful_compressor_def_init(earful_compressor_def* def, size_t size) {
    const CompressorDef d;
    write_struct(def, size, {0, d.threshold_db, d.ratio, d.attack, d.release, d.knee_db, d.makeup_db, {}});
}

earful_status earful_compressor_create(const earful_compressor_def* def, earful_effect** effect) {
    return create_effect(effect, [&] {
        const earful_compressor_def d = read(def, earful_compressor_def_init);
        return std::make_shared<Compressor>(
            CompressorDef{d.threshold_db, d.ratio, d.attack, d.release, d.knee_db, d.makeup_db, to_cpp(d.sidechain)});
    });
}

float earful_compressor_reduction_db(const earful_effect* effect) {
    const auto* compressor = effect != nullptr ? dynamic_cast<const Compressor*>(effect->effect.get()) : nullptr;
    return compressor != nullptr ? compressor->reduction_db() : kNoValue;
}

void earful_echo_def_init(earful_echo_def* def, size_t size) {
    const EchoDef d;
    write_struct(def, size, {0, d.delay, d.feedback, d.cutoff_hz, d.wet, d.dry, d.max_delay});
}

earful_status earful_echo_create(const earful_echo_def* def, earful_effect** effect) {
    return create_effect(effect, [&] {
        const earful_echo_def d = read(def, earful_echo_def_init);
        return std::make_shared<Echo>(EchoDef{d.delay, d.feedback, d.cutoff_hz, d.wet, d.dry, d.max_delay});
    });
}

void earful_effect_format_init(earful_effect_format* format, size_t size) {
    const EffectFormat d;
    write_struct(format, size, {0, d.sample_rate, static_cast<int32_t>(d.layout), d.block_frames, EARFUL_ISA_FASTEST});
}

void earful_effect_def_init(earful_effect_def* def, size_t size) { write_struct(def, size, {}); }

earful_status earful_effect_create(const earful_effect_def* def, earful_effect** effect) {
    return create_effect(effect, [&] { return std::make_shared<CallbackEffect>(read(def, earful_effect_def_init)); });
}

earful_status earful_effect_player_create(earful_effect* effect, const earful_effect_format* format,
                                          earful_effect_player** player) {
    return guarded([&] {
        auto& made = result(player, "player");
        const earful_effect_format f = read(format, earful_effect_format_init);
        EffectFormat own{f.sample_rate, enum_of(f.layout, Layout::surround_71, "layout"), f.block_frames};
        if (f.isa != EARFUL_ISA_FASTEST) own.isa = enum_of(f.isa, Isa::wasm, "isa");
        made = new earful_effect_player{EffectPlayer(required(effect, "effect")->effect, own)};
    });
}

void earful_effect_player_destroy(earful_effect_player* player) { delete player; }

earful_status earful_effect_player_process(earful_effect_player* player, float* interleaved, const float* sidechain,
                                           size_t frames) {
    return guarded([&] {
        EffectPlayer& own = required(player, "player")->player;
        const std::uint32_t channels = own.format().channels();
        own.process(samples_of(interleaved, frames, channels),
                    samples_of(sidechain, sidechain != nullptr ? frames : 0, channels));
    });
}

bool earful_effect_player_idle(const earful_effect_player* player) {
    return player == nullptr || player->player.idle();
}

earful_status earful_measure_loudness(const float* interleaved, size_t frames, uint32_t sample_rate, uint32_t channels,
                                      double* lufs) {
    return measured(measure_loudness, interleaved, frames, sample_rate, channels, lufs);
}

earful_status earful_measure_true_peak(const float* interleaved, size_t frames, uint32_t sample_rate, uint32_t channels,
                                       double* dbtp) {
    return measured(measure_true_peak, interleaved, frames, sample_rate, channels, dbtp);
}

earful_status earful_measure_decay_time(const float* interleaved, size_t frames, uint32_t sample_rate,
                                        uint32_t channels, double* seconds) {
    return measured(measure_decay_time, interleaved, frames, sample_rate, channels, seconds);
}
