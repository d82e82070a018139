// The heap that an hour of Ogg Vorbis takes while it is played here and there, from its start to its end.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "earful/files.hpp"
#include "workload.hpp"

namespace earful::bench {
namespace {

constexpr std::uint32_t kFileRate = 8'000;  // so that the hour is encoded in a few seconds
constexpr std::size_t kStops = 12;
constexpr std::size_t kFramesBetweenStops = std::size_t{kFileRate} * 3'600 / kStops;

double heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

class HourLong final : public Contestant {
public:
    HourLong() {
        std::vector<float> samples(kStops * kFramesBetweenStops);
        for (std::size_t stop = 0; stop < kStops; ++stop) {
            for (std::size_t i = 0; i < kFileRate; ++i) {
                samples[stop * kFramesBetweenStops + i] = 0.5f * std::sin(0.3f * static_cast<float>(i));
            }
        }
        save(path_, samples, {.sample_rate = kFileRate, .channels = 1});
    }
    ~HourLong() override {
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }

    void step() override {
        Engine engine;
        const double before = heap_bytes();
        const Emitter theme =
            engine.scene().play(engine.scene().add_sound({.stream = std::make_shared<FileStream>(path_)}));
        heard_ = 0;
        for (std::size_t stop = 0; stop < kStops; ++stop) {
            engine.scene().seek(theme, stop * kFramesBetweenStops);
            engine.run(output_);
            if (std::ranges::max(std::span(output_).last(kUpdateFrames)) > 0.2f) ++heard_;
            peak_bytes_ = std::max(peak_bytes_, heap_bytes() - before);
        }
    }
    void check() override { require(heard_ == kStops, "a seek did not find its tone"); }
    [[nodiscard]] Counters counters() const override { return {{"heap_bytes", peak_bytes_}}; }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / ("earful-bench-" + std::to_string(getpid()) + ".ogg");
    std::vector<float> output_ = std::vector<float>(kRate / 2);
    std::size_t heard_ = 0;
    double peak_bytes_ = 0;
};

}  // namespace

void add_streaming_cases() {
    add_case("stream/hour", 1, factory<HourLong>());
    add_row({"Streaming: the heap",
             "an hour of Ogg Vorbis, 8 kHz mono",
             {"stream/hour", "heap_bytes"},
             kKilobytes,
             {},
             at_most(2'000)});
}

}  // namespace earful::bench
