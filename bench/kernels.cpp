// Each kernel alone on each instruction set, over columns that stay in the caches.
#include "simd/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "harness.hpp"

namespace earful::bench {
namespace {

using namespace detail;

constexpr std::uint32_t kCount = 1'024;  // emitters, points or frames
constexpr std::uint32_t kPages = kCount / kLanes;
constexpr std::uint32_t kBlock = 256;
constexpr int kCallsPerStep = 16;
constexpr std::uint64_t kStep = (std::uint64_t{44'100} << 32) / 48'000;
constexpr ListenerPose kListener{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
constexpr SpeakerRing kStereo{2, {0, 1}, {}, {}, {}};
constexpr std::array<Segment, 3> kCurve{{{0, 1, -0.05f}, {10, 0.5f, -0.01f}, {60, 0, 0}}};

template <class T, std::size_t Size = kCount>
struct alignas(64) Column : std::array<T, Size> {};

struct Columns {
    Columns() {
        std::mt19937 random(kCount);
        const auto fill = [&](auto& column, float low, float high) {
            for (auto& value : column) value = std::uniform_real_distribution<float>(low, high)(random);
        };
        for (auto& column : place) fill(column, -50, 50);
        for (auto& column : far_place) fill(column, -50, 50);
        fill(distance, 1, 60);
        fill(share, 0.1f, 1);
        fill(noise, -1, 1);
        ones.fill(1);
        for (std::uint32_t i = 0; i < kLanes; ++i) {
            inputs[i] = {&noise[std::size_t{i} * kBlock], i, 1, 1};
            filters.octave[i] = -5 - share[i];
        }
    }

    std::array<Column<float>, 3> place{};
    std::array<Column<double>, 3> far_place{};
    Column<float> distance{};
    Column<float> share{};
    Column<float> ones{};
    Column<float> zeros{};
    Column<std::uint32_t> no_flags{};
    Column<std::uint16_t, kPages> page_sound{};
    Column<std::uint8_t, kPages> page_traits{};
    Column<float, std::size_t{kLanes} * kBlock> noise{};
    Column<float, std::size_t{kLanes} * kBlock> out{};
    FilterBatch filters{};
    std::array<MixInput, kLanes> inputs{};
};

RolloffParams rolloff_of(Rolloff::Model model) { return {model, 1, 100, 0.9f, 0, {kCurve.data(), kCurve.size()}}; }

template <Rolloff::Model Model>
void rolloff(const Kernels& k, Columns& c) {
    k.rolloff(rolloff_of(Model), c.distance.data(), c.out.data(), kCount);
}

void measure(const Kernels& k, Columns& c) {
    Falloff falloff;
    falloff.rolloff = rolloff_of(Rolloff::Model::inverse);
    falloff.occlusion_gain = falloff.rolloff.curve;
    k.measure({c.far_place[0].data(), c.far_place[1].data(), c.far_place[2].data(), c.share.data(), c.share.data(),
               c.zeros.data(), c.zeros.data(), c.no_flags.data(), c.no_flags.data(), c.page_sound.data(),
               c.page_traits.data(), &falloff, &kListener, 1, false},
              0, kPages, c.out.data(), &c.out[kCount]);
}

void seek(const Kernels& k, Columns& c) { k.seek(c.out.data(), c.distance.data(), 1e-4f, kCount); }

void pan(const Kernels& k, Columns& c) {
    k.pan({c.place[0].data(),
           c.place[1].data(),
           c.place[2].data(),
           c.ones.data(),
           c.ones.data(),
           c.share.data(),
           nullptr,
           {c.out.data(), &c.out[kCount]},
           &c.out[std::size_t{2} * kCount],
           &kListener,
           &kStereo,
           true,
           true},
          kCount);
}

void swarm(const Kernels& k, Columns& c) {
    const RolloffParams params = rolloff_of(Rolloff::Model::inverse);
    SwarmSums sums{};
    k.swarm({c.place[0].data(), c.place[1].data(), c.place[2].data(), c.share.data(), kCount, &kListener, 1, &params,
             &kStereo, 1},
            sums);
    c.out[0] = static_cast<float>(sums.energy);
    c.out[1] = static_cast<float>(sums.power[0]);
}

void floats_within(const Kernels& k, Columns& c) { c.out[0] = k.floats_within(c.place[0].data(), kCount, 51) ? 1 : 0; }
void doubles_within(const Kernels& k, Columns& c) {
    c.out[0] = k.doubles_within(c.far_place[0].data(), kCount, 51) ? 1 : 0;
}

ResampleArgs resample_args(Columns& c, std::uint64_t step, const SincTable* table = nullptr) {
    return {&c.noise[kBlock], &c.noise[kBlock], c.out.data(), step, 0, kBlock, table};
}

template <std::uint64_t Step>
void linear(const Kernels& k, Columns& c) {
    k.linear(resample_args(c, Step));
}

template <std::uint64_t Step>
void cubic(const Kernels& k, Columns& c) {
    k.cubic(resample_args(c, Step));
}

/// The time does not depend on the taps' values, so noise stands in for them.
template <std::uint64_t Step, std::uint32_t Taps>
void sinc(const Kernels& k, Columns& c) {
    const SincTable table{c.noise.data(), Taps, 6};
    k.sinc(resample_args(c, Step, &table));
}

void glide(const Kernels& k, Columns& c) {
    k.glide(c.share.data(), c.ones.data(), c.distance.data(), c.out.data(), kCount);
}
void ramp(const Kernels& k, Columns& c) { k.ramp({0, 1, 0, 1e-3f, 0, 0}, c.noise.data(), c.out.data(), kBlock); }

constexpr std::uint32_t kPointsSplit = 1024;

/// It works in place, so the time includes giving it fresh rows.
void filter(const Kernels& k, Columns& c) {
    for (std::size_t row = 0; row < kLanes; ++row) std::copy_n(c.inputs[row].samples, kBlock, c.filters.rows[row]);
    k.filter(c.filters, kLanes, kBlock);
    for (std::size_t row = 0; row < kLanes; ++row) c.out[row] = c.filters.rows[row][kBlock - 1];
}

void split_points(const Kernels& k, Columns& c) {
    constexpr std::size_t kStride = kPointsSplit + kLanes;
    k.split_points(c.noise.data(), kPointsSplit, c.out.data(), &c.out[kStride], &c.out[2 * kStride]);
}

template <std::uint32_t Channels>
void mix(const Kernels& k, Columns& c) {
    MixArgs args{{}, {}, {}, Channels, kBlock};
    for (std::size_t channel = 0; channel < Channels; ++channel) {
        args.before[channel] = &c.share[channel * kLanes];
        args.after[channel] = &c.share[(channel + 1) * kLanes];
        args.out[channel] = &c.out[channel * kBlock];
    }
    k.mix(args, c.inputs.data(), kLanes);
}

void meter(const Kernels& k, Columns& c) { c.out[0] = k.meter(c.noise.data(), kBlock, c.out[1]); }

using Call = void (*)(const Kernels&, Columns&);

class Kernel final : public Contestant {
public:
    Kernel(Isa isa, Call call) : kernels_(kernels_for(isa)), call_(call) {}

    void step() override {
        for (int i = 0; i < kCallsPerStep; ++i) call_(kernels_, *columns_);
    }

    void check() override {
        const auto ours = std::make_unique<Columns>();
        const auto scalar = std::make_unique<Columns>();
        call_(kernels_, *ours);
        call_(kernels_for(Isa::scalar), *scalar);
        require(std::ranges::any_of(ours->out, [](float value) { return value != 0; }), "the kernel wrote nothing");
        require(std::ranges::equal(ours->out, scalar->out,
                                   [](float a, float b) { return std::abs(a - b) <= 1e-4f * (1 + std::abs(b)); }),
                "the kernel disagrees with the scalar one");
    }

private:
    const Kernels& kernels_;
    Call call_;
    std::unique_ptr<Columns> columns_ = std::make_unique<Columns>();
};

void add(const std::string& kernel, Call call, std::uint32_t units) {
    const std::string stem = "kernel/" + kernel + "/";
    for (const Isa isa : available_isas()) {
        const std::string set(name(isa));
        add_case(stem + set, static_cast<double>(units) * kCallsPerStep, factory<Kernel>(isa, call));
        Row row{"Kernels: an emitter, a point, a value or a voice-frame", kernel, {stem + set}};
        row.label.append(", ").append(set);
        if (isa != Isa::scalar) row.against = {{stem + "scalar"}};
        add_row(row);
    }
}

}  // namespace

void add_kernel_cases() {
    add("rolloff_inverse", rolloff<Rolloff::Model::inverse>, kCount);
    add("rolloff_linear", rolloff<Rolloff::Model::linear>, kCount);
    add("rolloff_exponential", rolloff<Rolloff::Model::exponential>, kCount);
    add("rolloff_custom", rolloff<Rolloff::Model::custom>, kCount);
    add("measure", measure, kCount);
    add("seek", seek, kCount);
    add("pan", pan, kCount);
    add("swarm", swarm, kCount);
    add("split_points", split_points, kPointsSplit);
    add("floats_within", floats_within, kCount);
    add("doubles_within", doubles_within, kCount);
    add("linear", linear<kStep>, kBlock);
    add("linear_pitch_2", linear<2 * kStep>, kBlock);
    add("cubic", cubic<kStep>, kBlock);
    add("cubic_pitch_2", cubic<2 * kStep>, kBlock);
    add("sinc_12_taps", sinc<kStep, 12>, kBlock);
    add("sinc_24_taps", sinc<2 * kStep, 24>, kBlock);
    add("glide", glide, kCount);
    add("ramp", ramp, kBlock);
    add("filter", filter, kLanes * kBlock);
    add("mix_stereo", mix<2>, kLanes * kBlock);
    add("mix_71", mix<7>, kLanes * kBlock);
    add("meter", meter, kBlock);
}

}  // namespace earful::bench
