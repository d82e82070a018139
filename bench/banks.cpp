// How long a bank takes to open, and what a reload costs the game's thread.
#include "earful/banks.hpp"

#include <fstream>
#include <optional>
#include <random>

#include "earful/engine.hpp"
#include "harness.hpp"

namespace earful::bench {
namespace {

/// Each sound has a file of its own, of 10 ms so that decoding does not hide the rest, and finds it by a wildcard.
class BankFolder {
public:
    explicit BankFolder(int count) : sounds(count) {
        std::filesystem::create_directory(folder_);
        const std::vector<float> samples(480, 0.25f);
        const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
        for (int i = 0; i < sounds; ++i) {
            const std::filesystem::path file = folder_ / (std::to_string(i) + "_1.wav");
            save(file, samples, {.channels = 1, .encoding = Encoding::pcm16});
            std::filesystem::last_write_time(file, long_ago);
        }
        write(0);
    }
    ~BankFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }
    BankFolder(const BankFolder&) = delete;
    BankFolder& operator=(const BankFolder&) = delete;

    void write(int first_priority) const {
        std::ofstream text(path());
        text << "version = 1\n[buses.world]\n[buses.hall]\neffects = [{ type = 'reverb' }]\n";
        for (int i = 0; i < sounds; ++i) {
            text << "[sounds.s" << i << "]\nfiles = ['" << i << "_*.wav']\nbus = 'world'\ngain_db = -3\n"
                 << "priority = " << (i == 0 ? first_priority : 0) << "\nrolloff = { min_distance = 2 }\n"
                 << "occlusion_cutoff_hz = [[0, 20000], [1, 500]]\nsends = { hall = 0.3 }\n";
        }
    }
    [[nodiscard]] std::filesystem::path path() const { return folder_ / "game.toml"; }

    const int sounds;

private:
    std::filesystem::path folder_ =
        std::filesystem::temp_directory_path() / ("earful-bench-" + std::to_string(std::random_device()()));
};

class OpenBank final : public Contestant {
public:
    explicit OpenBank(int sounds) : folder_(sounds) {}

    [[nodiscard]] bool prepares() const override { return true; }
    void prepare() override {
        bank_.reset();
        engine_.emplace();
    }
    void step() override { bank_.emplace(engine_->scene(), folder_.path()); }
    void check() override {
        require(bank_->nbytes() == 960U * static_cast<unsigned>(folder_.sounds), "a file is missing");
    }

private:
    BankFolder folder_;
    std::optional<Engine> engine_;
    std::optional<Bank> bank_;
};

class ReloadBank final : public Contestant {
public:
    explicit ReloadBank(int sounds) : folder_(sounds), bank_(engine_.scene(), folder_.path()) {
        for (const int priority : {1, 2}) {
            folder_.write(priority);
            versions_.push_back(bank_.prepare());
        }
    }

    void step() override { bank_.reload(versions_[steps_++ % 2]); }
    void check() override {
        const int priority = engine_.scene().definition(bank_["s0"]).value_or(SoundDef{}).priority;
        require(priority == (steps_ % 2 != 0 ? 1 : 2), "the edit was not taken");
    }

private:
    BankFolder folder_;
    Engine engine_;
    Bank bank_;
    std::vector<PreparedBank> versions_;
    std::size_t steps_ = 0;
};

}  // namespace

void add_bank_cases() {
    add_case("bank/open/500", 1, factory<OpenBank>(500));
    add_case("bank/open/5000", 1, factory<OpenBank>(5'000));
    add_case("bank/reload/5000", 1, factory<ReloadBank>(5'000));
    add_row({"Banks",
             "open 5,000 sounds, against 500",
             {"bank/open/5000"},
             kMilliseconds,
             {{"bank/open/500"}},
             ratio_at_most(13)});
    add_row({"Banks", "take one prepared edit to 5,000 sounds", {"bank/reload/5000"}, kMilliseconds});
}

}  // namespace earful::bench
