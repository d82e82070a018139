#include "bridge.hpp"

#if EARFUL_HAS_BANKS
#include "earful/banks.hpp"
#include "reader_handle.hpp"
#endif

using namespace earful;
using namespace earful::c;

void earful_bank_options_init(earful_bank_options* options, size_t size) {
    write_struct(options, size, {0, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, limits::kClipBytes, nullptr});
}

#if EARFUL_HAS_BANKS

struct earful_prepared_bank {
    PreparedBank prepared;
    earful_bank_options options;
};

struct earful_bank {
    Bank bank;
    earful_bank_options options;
};

namespace {

std::vector<std::string> list_pack(const earful_bank_options& pack, const std::string& folder) {
    struct Names {
        std::vector<std::string> all;
        bool complete = true;
    } names;
    const earful_name_fn add = [](void* list, const char* name) {
        auto& into = *static_cast<Names*>(list);
        if (guarded([&] { into.all.emplace_back(required(name, "name")); }) != EARFUL_OK) into.complete = false;
    };
    if (!pack.list(pack.user, folder.c_str(), add, &names) || !names.complete)
        throw std::runtime_error("the game could not list its folder");
    return names.all;
}

Reader open_in_pack(const earful_bank_options& pack, const std::string& path) {
    earful_reader reader;
    earful_reader_init(&reader, sizeof reader);
    if (!pack.open(pack.user, path.c_str(), &reader)) throw std::runtime_error("the game could not open it");
    return adopt_reader(&reader);
}

earful_prepared_bank prepared_from(const char* path, const earful_bank_options* given) {
    const auto o = read(given, earful_bank_options_init);
    BankOptions options{.max_bytes = o.max_bytes, .memory = resource_of(o.memory)};
    if (o.open != nullptr) options.files.open = [o](const std::string& file) { return open_in_pack(o, file); };
    if (o.list != nullptr) options.files.list = [o](const std::string& folder) { return list_pack(o, folder); };
    if (o.stamp != nullptr)
        options.files.stamp = [o](const std::string& file) { return o.stamp(o.user, file.c_str()); };
    if (o.on_progress != nullptr) {
        options.on_progress = [o](std::size_t done, std::size_t total) {
            if (!o.on_progress(o.user, done, total)) throw std::logic_error("on_progress called the reading off");
        };
    }
    const std::string_view text = required(path, "path");
    return {PreparedBank(std::u8string(text.begin(), text.end()), options), o};
}

template <class Body>
void telling_mistakes(const earful_bank_options& options, const Body& body) try {
    body();
} catch (const BankError& error) {
    for (const BankMistake& each : error.mistakes()) {
        if (options.on_mistake != nullptr)
            options.on_mistake(options.user, each.file.c_str(), each.line, each.key.c_str(), each.cause.c_str());
    }
    throw;
}

void open_bank(earful_engine& engine, const earful_prepared_bank& from, earful_bank*& made) {
    telling_mistakes(from.options, [&] {
        made = new earful_bank{Bank(engine.engine.scene(), from.prepared), from.options};
    });
}

const char* text_at(const std::vector<std::string>& texts, std::size_t index) {
    return index < texts.size() ? texts[index].c_str() : nullptr;
}

}  // namespace

earful_status earful_bank_open(earful_engine* engine, const char* path, const earful_bank_options* options,
                               earful_bank** bank) {
    const auto body = [&] {
        auto& made = result(bank, "bank");
        open_bank(*required(engine, "engine"), prepared_from(path, options), made);
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

earful_status earful_prepared_bank_create(const char* path, const earful_bank_options* options,
                                          earful_prepared_bank** prepared) {
    return guarded([&] {
        auto& made = result(prepared, "prepared");
        made = new earful_prepared_bank(prepared_from(path, options));
    });
}

earful_status earful_bank_open_prepared(earful_engine* engine, const earful_prepared_bank* prepared,
                                        earful_bank** bank) {
    const auto body = [&] {
        auto& made = result(bank, "bank");
        open_bank(*required(engine, "engine"), *required(prepared, "prepared"), made);
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

void earful_prepared_bank_destroy(earful_prepared_bank* prepared) { delete prepared; }

earful_status earful_bank_changed(const earful_bank* bank, double quiet_for, bool* changed) {
    return guarded([&] {
        bool& answer = result(changed, "changed");
        answer = required(bank, "bank")->bank.changed(quiet_for);
    });
}

earful_status earful_bank_prepare(const earful_bank* bank, earful_prepared_bank** prepared) {
    return guarded([&] {
        auto& made = result(prepared, "prepared");
        made = new earful_prepared_bank{required(bank, "bank")->bank.prepare(), bank->options};
    });
}

earful_status earful_bank_reload(earful_bank* bank, const earful_prepared_bank* prepared) {
    const auto body = [&] {
        Bank& open = required(bank, "bank")->bank;
        telling_mistakes(bank->options,
                         [&] { open.reload(prepared != nullptr ? prepared->prepared : open.prepare()); });
    };
    return guarded(body, EARFUL_FILE_ERROR);
}

earful_status earful_bank_close(earful_bank* bank) {
    return guarded([&] { required(bank, "bank")->bank.close(); });
}

void earful_bank_destroy(earful_bank* bank) { delete bank; }

earful_status earful_bank_sound(const earful_bank* bank, const char* name, earful_sound* sound) {
    return guarded([&] {
        auto& found = result(sound, "sound");
        try {
            found.id = required(bank, "bank")->bank[required(name, "name")].id;
        } catch (const std::out_of_range& error) {
            throw std::invalid_argument(error.what());
        }
    });
}

const char* earful_bank_name(const earful_bank* bank, size_t index) {
    return bank != nullptr ? text_at(bank->bank.names(), index) : nullptr;
}

const char* earful_bank_warning(const earful_bank* bank, size_t index) {
    return bank != nullptr ? text_at(bank->bank.warnings(), index) : nullptr;
}

uint64_t earful_bank_nbytes(const earful_bank* bank) { return bank != nullptr ? bank->bank.nbytes() : 0; }

#else

namespace {

template <class Made = bool>
earful_status without_banks(Made* made = nullptr) noexcept {
    if (made != nullptr) *made = {};
    return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_BANKS off");
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter)
earful_status earful_bank_open(earful_engine*, const char*, const earful_bank_options*, earful_bank** bank) {
    return without_banks(bank);
}
earful_status earful_prepared_bank_create(const char*, const earful_bank_options*, earful_prepared_bank** prepared) {
    return without_banks(prepared);
}
earful_status earful_bank_open_prepared(earful_engine*, const earful_prepared_bank*, earful_bank** bank) {
    return without_banks(bank);
}
void earful_prepared_bank_destroy(earful_prepared_bank*) {}
earful_status earful_bank_changed(const earful_bank*, double, bool* changed) { return without_banks(changed); }
earful_status earful_bank_prepare(const earful_bank*, earful_prepared_bank** prepared) {
    return without_banks(prepared);
}
earful_status earful_bank_reload(earful_bank*, const earful_prepared_bank*) { return without_banks(); }
earful_status earful_bank_close(earful_bank*) { return without_banks(); }
void earful_bank_destroy(earful_bank*) {}
earful_status earful_bank_sound(const earful_bank*, const char*, earful_sound* sound) { return without_banks(sound); }
const char* earful_bank_name(const earful_bank*, size_t) { return nullptr; }
const char* earful_bank_warning(const earful_bank*, size_t) { return nullptr; }
uint64_t earful_bank_nbytes(const earful_bank*) { return 0; }
// NOLINTEND(readability-named-parameter)

#endif
