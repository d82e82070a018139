// What streams cost: the heap of one that plays and of many that do not, the wait for a first sample, and idle threads.
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>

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

/// Three seconds of mono, loud from its first frame.
class SpokenLine {
public:
    explicit SpokenLine(const std::string& extension)
        : path(std::filesystem::temp_directory_path() /
               ("earful-bench-line-" + std::to_string(getpid()) + '-' + std::to_string(++lines) + extension)) {
        std::vector<float> samples(std::size_t{3} * kRate);
        for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = 0.5f * std::cos(0.03f * static_cast<float>(i));
        save(path, samples, {.sample_rate = kRate, .channels = 1});
    }
    ~SpokenLine() {
        std::error_code ignored;
        std::filesystem::remove(path, ignored);
    }

    const std::filesystem::path path;

private:
    static inline int lines = 0;
};

/// By the wall clock, from `play` until the mixer can give the first sample. The file is in the system's cache.
class FirstSample final : public Contestant {
public:
    explicit FirstSample(const std::string& extension) : line_(extension) {
        using Clock = std::chrono::steady_clock;
        constexpr int kPlays = 21;
        Engine engine;
        Scene& scene = engine.scene();
        const Sound sound = scene.add_sound({.streamed_file = std::make_shared<StreamedFile>(line_.path)});
        std::vector<float> block(std::size_t{2} * engine.config().block_frames);
        const auto render = [&] {
            scene.update(0);
            engine.mixer().render(block);
            return block[0] != 0;
        };
        for (int play = 0; play < kPlays; ++play) {
            std::this_thread::sleep_for(
                std::chrono::microseconds(6'000 + 250 * play));  // at every phase of the watcher
            const auto began = Clock::now();
            const Emitter emitter = scene.play(sound);
            while (!render() && Clock::now() - began < std::chrono::seconds(1)) {
                std::this_thread::sleep_for(std::chrono::microseconds(50));
            }
            waits_.push_back(std::chrono::duration<double>(Clock::now() - began).count());
            scene.stop(emitter);
            for (int i = 0; i < 5; ++i) render();
        }
        std::ranges::sort(waits_);
    }
    void step() override {}  // it sleeps, so it is measured once
    void check() override { require(waits_.back() < 1, "a line was never heard"); }
    [[nodiscard]] Counters counters() const override { return {{"median", waits_[waits_.size() / 2]}}; }

private:
    SpokenLine line_;
    std::vector<double> waits_;
};

class ManyLines final : public Contestant {
public:
    static constexpr int kLines = 10'000;

    ManyLines() {
        Engine engine;
        const double before = heap_bytes();
        for (int i = 0; i < kLines; ++i) {
            engine.scene().add_sound({.streamed_file = std::make_shared<StreamedFile>(line_.path)});
        }
        bytes_ = heap_bytes() - before;
    }
    void step() override { require(StreamedFile(line_.path).frames() == 3 * kRate, "its length was not found"); }
    void check() override { require(bytes_ > kLines, "the sounds were not kept"); }
    [[nodiscard]] Counters counters() const override { return {{"heap_bytes", bytes_}}; }

private:
    SpokenLine line_{".opus"};
    double bytes_ = 0;
};

class IdleStreams final : public Contestant {
public:
    IdleStreams() {
        constexpr std::chrono::duration<double> kWhile{0.25};
        const auto sleeps = [] {
            rusage usage{};
            getrusage(RUSAGE_SELF, &usage);
            return static_cast<double>(usage.ru_nvcsw);  // NOLINT(cppcoreguidelines-pro-type-union-access)
        };
        Engine engine;
        for (int i = 0; i < 64; ++i) engine.scene().add_sound({.stream = std::make_shared<FileStream>(line_.path)});
        std::this_thread::sleep_for(kWhile);  // for their rings to fill
        const double before = sleeps();
        std::this_thread::sleep_for(kWhile);
        wakes_ = (sleeps() - before) / kWhile.count();
    }
    void step() override {}  // it sleeps, so it is measured once
    void check() override { require(wakes_ > 0, "nothing was counted"); }
    [[nodiscard]] Counters counters() const override { return {{"wakes", wakes_}}; }

private:
    SpokenLine line_{".wav"};
    double wakes_ = 0;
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
    add_case("stream/lines", 1, factory<ManyLines>());
    add_row({"Streaming: the heap",
             "10,000 sounds of streamed files",
             {"stream/lines", "heap_bytes"},
             kKilobytes,
             {},
             at_most(20'000)});

    add_row({"Streaming: time", "to make a StreamedFile of 3 s of Opus", {"stream/lines"}, kMicroseconds});
    for (const std::string format : {"wav", "ogg", "opus"}) {
        add_case("stream/first/" + format, 1, factory<FirstSample>('.' + format));
        add_row({"Streaming: time",
                 "from play to the first sample, ." + format,
                 {"stream/first/" + format, "median"},
                 kMilliseconds});
    }
    add_case("stream/idle", 1, factory<IdleStreams>());
    add_row({"Streaming: threads", "wakes with 64 idle file streams", {"stream/idle", "wakes"}, {"/s", 1}});
}

}  // namespace earful::bench
