// What only C++ and C can show of banks: their threads, their memory, and the C calls.
#include "earful/banks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>

#include "support.hpp"
#ifdef EARFUL_TEST_C_API
#include "c_support.hpp"
#endif

namespace earful::test {
namespace {

/// 480 frames of one 16-bit value.
std::string steady_au(unsigned char high_byte) {
    std::string bytes(".snd\0\0\0\x18\0\0\x03\xC0\0\0\0\x03\0\0\xBB\x80\0\0\0\x01", 24);
    for (int frame = 0; frame < 480; ++frame) bytes += {static_cast<char>(high_byte), '\0'};
    return bytes;
}

class Pack {
public:
    Pack() { put("a.au", steady_au(0x40)); }

    void put(const std::string& path, const std::string& bytes) {
        const std::scoped_lock lock(mutex_);
        files_[path] = bytes;
    }
    void put_bank(const std::string& more) {
        put("game.toml", "version = 1\n[sounds.a]\nfile = 'a.au'\nloop = true\n" + more + "\n");
    }
    std::string get(const std::string& path) {
        const std::scoped_lock lock(mutex_);
        return files_.at(path);
    }

    BankOptions options() {
        const auto open = [this](const std::string& path) {
            const auto file = std::make_shared<OpenFile>(OpenFile{get(path)});
            return Reader{[file](std::span<std::byte> into) { return file->read(into.data(), into.size()); },
                          [file](std::uint64_t offset) { file->offset = offset; }, file->bytes.size()};
        };
        return {.files = {.open = open}};
    }

    struct OpenFile {
        std::string bytes;
        std::size_t offset = 0;
        [[nodiscard]] std::size_t read(void* into, std::size_t count) const {
            return bytes.copy(static_cast<char*>(into), count, offset);
        }
    };

    std::vector<std::string> mistakes;

private:
    std::mutex mutex_;
    std::map<std::string, std::string> files_;
};

TEST(Threads, OneReadsABankWhileAnotherReloadsItAndAThirdRenders) {
    Pack pack;
    pack.put_bank("");
    Engine engine({.layout = Layout::mono});
    Bank bank(engine.scene(), "game.toml", pack.options());
    engine.scene().play(bank["a"]);

    std::mutex mutex;
    std::optional<PreparedBank> ready;
    std::atomic<bool> read_all = false;
    std::thread loader([&] {
        for (int round = 1; round <= 32; ++round) {
            pack.put("a.au", steady_au(static_cast<unsigned char>(round)));
            pack.put_bank("bus = 'b'\n[buses.b]\ngain = 0.5\n" +
                          std::string(round % 2 != 0 ? "effects = [{type = 'echo'}]" : ""));
            EXPECT_TRUE(bank.changed());
            const PreparedBank prepared = bank.prepare();
            const std::scoped_lock lock(mutex);
            ready = prepared;
        }
        read_all = true;
    });
    std::thread mixer([&] {
        Samples block(128);
        while (!read_all) engine.render(block);
    });
    for (bool last = false; !last; std::this_thread::yield()) {
        last = read_all;
        const std::scoped_lock lock(mutex);
        if (ready) bank.reload(*ready);
        ready.reset();
        engine.scene().update(0.01);
    }
    loader.join();
    mixer.join();
    EXPECT_NEAR(advance(engine, 20).back(), 0.25f * 0.5f, 1e-6f);
}

TEST(Banks, ReloadsDoNotAddUpInMemory) {
    Pack pack;
    pack.put_bank("");
    CountingMemory memory;
    Engine engine({.layout = Layout::mono, .memory = &memory});
    BankOptions options = pack.options();
    options.memory = &memory;
    Bank bank(engine.scene(), "game.toml", options);
    engine.scene().play(bank["a"]);
    std::vector<std::int64_t> live_bytes;
    for (int round = 0; round < 1'000; ++round) {
        const std::string name = std::to_string(1'000 + round);
        pack.put("a.au", steady_au(round % 2 != 0 ? 1 : 2));
        pack.put_bank("[sounds." + name + "]\nlike = 'a'\n[buses." + name +
                      "]\neffects = [{type = 'equalizer', bands = []}]\n[snapshots." + name + "]");
        bank.reload();
        advance(engine, 2);
        live_bytes.push_back(memory.live_bytes);
    }
    // What has been removed is still fading for a few rounds, so the total has a few levels, some of them rare.
    const std::span all(live_bytes);
    EXPECT_EQ(std::ranges::max(all.last(500)), std::ranges::max(all.subspan(20, 480)));
    EXPECT_EQ(std::ranges::min(all.last(500)), std::ranges::min(all.subspan(20, 480)));
}

TEST(Banks, AReloadThatRunsOutOfMemoryLeavesTheOldBank) {
    Pack pack;
    pack.put_bank("");
    CountingMemory memory;
    Engine engine({.layout = Layout::mono, .memory = &memory});
    Bank bank(engine.scene(), "game.toml", pack.options());
    engine.scene().play(bank["a"]);
    pack.put_bank("gain = 0.5\n[buses.master]\ngain = 0.5");
    memory.fail_after = memory.allocations;
    EXPECT_THROW(bank.reload(), std::bad_alloc);
    memory.fail_after = INT64_MAX;
    EXPECT_EQ(advance(engine, 10).back(), 0.5f);
    bank.reload();
    EXPECT_EQ(advance(engine, 10).back(), 0.125f);
}

#ifdef EARFUL_TEST_C_API

earful_bank_options c_options(Pack& pack) {
    auto options = defaults(earful_bank_options_init);
    options.user = &pack;
    options.open = [](void* user, const char* path, earful_reader* reader) {
        auto* const file = new Pack::OpenFile{static_cast<Pack*>(user)->get(path)};
        reader->user = file;
        reader->bytes = file->bytes.size();
        reader->read = [](void* open, void* into, size_t bytes) {
            return static_cast<int64_t>(static_cast<Pack::OpenFile*>(open)->read(into, bytes));
        };
        reader->seek = [](void* open, uint64_t offset) {
            static_cast<Pack::OpenFile*>(open)->offset = offset;
            return true;
        };
        reader->close = [](void* open) { delete static_cast<Pack::OpenFile*>(open); };
        return true;
    };
    options.list = [](void*, const char*, earful_name_fn add, void* names) {
        add(names, "a.au");
        return true;
    };
    options.on_mistake = [](void* user, const char* file, uint32_t line, const char* key, const char* cause) {
        static_cast<Pack*>(user)->mistakes.push_back(BankMistake{file, line, key, cause}.text());
    };
    return options;
}

TEST(Banks, CDoesItAll) {
    Pack pack;
    pack.put_bank("[sounds.b]\nfiles = '*.au'");
    auto options = c_options(pack);
    const auto engine = make_engine();
    earful_bank* opened = nullptr;
    EXPECT_OK(earful_bank_open(engine.get(), "game.toml", &options, &opened));
    const Owned<earful_bank> bank(opened, earful_bank_destroy);
    EXPECT_STREQ(earful_bank_name(opened, 1), "b");
    EXPECT_EQ(earful_bank_name(opened, 2), nullptr);
    EXPECT_EQ(earful_bank_warning(opened, 0), nullptr);
    EXPECT_EQ(earful_bank_nbytes(opened), 960U);
    earful_sound sound{};
    EXPECT_EQ(earful_bank_sound(opened, "c", &sound), EARFUL_BAD_VALUE);
    EXPECT_OK(earful_bank_sound(opened, "a", &sound));
    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine.get(), sound, nullptr, &emitter));
    const float centred = 0.5f * std::sqrt(0.5f);
    EXPECT_NEAR(advance(engine.get(), 4).back(), centred, 1e-6f);

    pack.put_bank("pitch = 0\nspread = 2");
    bool changed = false;
    EXPECT_OK(earful_bank_changed(opened, 0, &changed));
    EXPECT_TRUE(changed);
    EXPECT_EQ(earful_bank_reload(opened, nullptr), EARFUL_FILE_ERROR);
    EXPECT_EQ(pack.mistakes, (std::vector<std::string>{"game.toml:5: sounds.a.pitch: must be from 0.0625 to 16, not 0",
                                                       "game.toml:6: sounds.a.spread: must be from 0 to 1, not 2"}));
    pack.put_bank("gain = 0.5");
    earful_prepared_bank* prepared = nullptr;
    EXPECT_OK(earful_bank_prepare(opened, &prepared));
    EXPECT_OK(earful_bank_reload(opened, prepared));
    earful_prepared_bank_destroy(prepared);
    EXPECT_NEAR(advance(engine.get(), 10).back(), centred / 2, 1e-6f);

    EXPECT_OK(earful_bank_close(opened));
    EXPECT_EQ(advance(engine.get(), 4).back(), 0);
    EXPECT_EQ(earful_bank_reload(opened, nullptr), EARFUL_BAD_STATE);

    EXPECT_OK(earful_prepared_bank_create("game.toml", &options, &prepared));
    EXPECT_OK(earful_bank_open_prepared(engine.get(), prepared, &opened));
    earful_prepared_bank_destroy(prepared);
    earful_bank_destroy(opened);
    options.on_progress = [](void*, size_t, size_t) { return false; };
    EXPECT_EQ(earful_bank_open(engine.get(), "game.toml", &options, &opened), EARFUL_BAD_STATE);
    EXPECT_EQ(opened, nullptr);
}

TEST(Banks, CDescribesAFormat) {
    const std::string path = testing::TempDir() + "earful-banks-format.wav";
    save(path, Samples(10), {.channels = 1, .encoding = Encoding::pcm24});
    std::array<char, 80> text{};
    EXPECT_OK(earful_describe_format(path.c_str(), text.data(), text.size()));
    EXPECT_STREQ(text.data(), "WAV, Signed 24 bit PCM");
    std::filesystem::remove(path);
    EXPECT_EQ(earful_describe_format(path.c_str(), text.data(), text.size()), EARFUL_FILE_ERROR);
}

#endif

}  // namespace
}  // namespace earful::test
