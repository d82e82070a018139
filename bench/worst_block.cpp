// The spread of block times while voices are being replaced, with clips that are cold in the caches.
#include <algorithm>
#include <limits>
#include <random>

#include "game.hpp"

namespace earful::bench {
namespace {

// Each voice has a clip of its own, 90 MB in all, so that what it reads has long since left the caches.
constexpr Workload kCold{.clips = 256};
constexpr std::uint32_t kUpdates = 680;  // 2,040 blocks: two lie above the 99.9th percentile
constexpr std::uint32_t kBlocks = kUpdates * kUpdateFrames / kCold.block_frames;

double quantile(std::vector<double> times, double share) {
    const auto nth = times.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(times.size() - 1));
    std::ranges::nth_element(times, nth);
    return *nth;
}

/// Every step replays the same script, and each block keeps its least time. That takes out what the machine did to a
/// block, which falls elsewhere each time, and leaves what the mixer did. The "raw" figures are of one replay as it
/// ran.
class Churn final : public Contestant {
public:
    Churn(const Workload& workload, std::uint32_t replaced, std::uint32_t every)
        : game_(workload), replaced_(replaced), every_(every) {}

    void step() override {
        std::mt19937 random(replaced_);
        last_.clear();
        for (std::uint32_t update = 0; update < kUpdates; ++update) {
            const std::vector<std::uint32_t> voiced = game_.voiced_sources();
            for (std::size_t i = 0;
                 update % every_ == 1 % every_ && i < std::min<std::size_t>(replaced_, voiced.size()); ++i) {
                game_.restart(voiced[i], static_cast<std::uint32_t>(random() % kCold.frames()));
            }
            game_.move();
            game_.update();
            for (std::uint32_t block = 0; block < game_.blocks_per_update(); ++block) {
                const double start = thread_seconds();
                game_.render_block(block);
                last_.push_back(thread_seconds() - start);
            }
        }
        std::ranges::transform(least_, last_, least_.begin(), [](double a, double b) { return std::min(a, b); });
    }

    void check() override { game_.check_mix(); }

    [[nodiscard]] Counters counters() const override {
        return {{"median", quantile(least_, 0.5)},
                {"p99.9", quantile(least_, 0.999)},
                {"raw_median", quantile(last_, 0.5)},
                {"raw_p99.9", quantile(last_, 0.999)}};
    }

private:
    Game game_;
    std::uint32_t replaced_, every_;
    std::vector<double> least_ = std::vector<double>(kBlocks, std::numeric_limits<double>::infinity());
    std::vector<double> last_;
};

void add_churn(const std::string& section, const std::string& stem, const Workload& workload, double bound,
               Target all_target) {
    const std::string tenth = stem + "tenth_replaced";
    const std::string all = stem + "all_replaced";
    add_case(tenth, kBlocks, factory<Churn>(workload, (workload.voices + 9) / 10, 1U));
    add_case(all, kBlocks, factory<Churn>(workload, workload.voices, 16U));
    add_row({section, "a tenth replaced each update: median", {tenth, "median"}, kMicroseconds});
    add_row(
        {section, "  99.9th percentile", {tenth, "p99.9"}, kMicroseconds, {{tenth, "median"}}, ratio_at_most(bound)});
    add_row(
        {section, "  the same with the machine's noise", {tenth, "raw_p99.9"}, kMicroseconds, {{tenth, "raw_median"}}});
    add_row({section, "all replaced at once", {all, "p99.9"}, kMicroseconds, {{all, "median"}}, all_target});
}

}  // namespace

void add_worst_block_cases() {
    static_assert(kGame.block_frames == kCold.block_frames && kGame.clip_rate == kCold.clip_rate);
    add_churn("Worst blocks: 256 frames of the game", "worst_block/game/", kGame, 3, ratio_at_most(3));
    add_churn("Worst blocks: 256 frames of 256 sinc voices, from cold clips", "worst_block/", kCold, 2.5, {});
}

}  // namespace earful::bench
