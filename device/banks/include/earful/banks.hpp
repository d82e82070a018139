// Sound banks: a game's audio in a TOML file, which reloads while it plays. Link earful::banks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "earful/files.hpp"
#include "earful/scene.hpp"

namespace earful {

namespace limits {
inline constexpr std::uint32_t kBankVersion = 1;  // the newest that this release reads
inline constexpr std::uint32_t kBankBytes = 16U << 20U;
inline constexpr std::uint32_t kBankNesting = 16;  // of brackets, of a key's parts, and of `like`
inline constexpr std::uint32_t kBankMistakes = 10'000;
}  // namespace limits

namespace detail::banks {
struct Contents;
}

struct BankMistake {
    std::string file{};
    std::uint32_t line = 0;  ///< From 1; 0 if it is about the whole file.
    std::string key{};       ///< In full, such as "sounds.pistol.gain". It may be empty.
    std::string cause{};

    /// "file:line: key: cause", as editors read it.
    [[nodiscard]] std::string text() const;
};

/// Its message has a line for each mistake.
class BankError : public std::runtime_error {
public:
    explicit BankError(std::vector<BankMistake> mistakes);
    /// In the order of their lines.
    [[nodiscard]] const std::vector<BankMistake>& mistakes() const noexcept { return *mistakes_; }

private:
    std::shared_ptr<const std::vector<BankMistake>> mistakes_;  // shared, so that a copy cannot throw
};

/// The game's own file system, such as a pack. Paths are UTF-8 with forward slashes, and begin as the bank's does. The
/// callbacks run on the threads that read the bank or ask `changed`, and report a failure by throwing.
struct BankFiles {
    std::function<Reader(const std::string& path)> open{};  ///< Empty is the disk.
    /// The names in a folder, where "." is the top. Without it there are no wildcards and no hints.
    std::function<std::vector<std::string>(const std::string& folder)> list{};
    /// A number that changes whenever the file does. Without it, files are read again and compared.
    std::function<std::uint64_t(const std::string& path)> stamp{};
};

struct BankOptions {
    BankFiles files{};
    std::uint64_t max_bytes = limits::kClipBytes;  ///< Of all its clips together.
    /// After each sound file, on the thread that reads. What it throws is passed on, and so calls the reading off.
    std::function<void(std::size_t done, std::size_t total)> on_progress{};
    std::pmr::memory_resource* memory = nullptr;  ///< For the clips. Null is the default resource.
};

/// A bank that has been read and decoded, with no scene touched. Its mistakes are thrown when a Bank takes it.
class PreparedBank {
public:
    /// From any thread.
    explicit PreparedBank(const std::filesystem::path& path, const BankOptions& options = {});

private:
    friend class Bank;
    explicit PreparedBank(std::shared_ptr<const detail::banks::Contents> contents) : contents_(std::move(contents)) {}

    std::shared_ptr<const detail::banks::Contents> contents_;
};

/// One of a sound's files.
struct BankTake {
    std::string file{};
    Clip clip{};  ///< Empty if it is streamed.
    std::optional<LoopRegion> loop_region{};
};

/// What a bank says of a sound, a blend or a scatter, for tools.
struct BankEntry {
    std::string key{};  ///< Such as "sounds.pistol".
    std::uint32_t line = 0;
    float gain = 1;
    bool loop = false;  ///< It plays until it is stopped, as a scatter does, or a blend with a layer that loops.
    std::vector<BankTake> takes{};  ///< A blend or a scatter has none.
};

/// Makes a scene's set-up calls from a file. `prepare` and `changed` are safe from any thread; the rest belong to the
/// scene's. Like a handle, it owns nothing in the scene: destroying it leaves its sounds there, and `close` removes
/// them.
class Bank {
public:
    /// These throw BankError with every mistake, and then leave the scene as it was.
    Bank(Scene& scene, const std::filesystem::path& path, const BankOptions& options = {});
    Bank(Scene& scene, const PreparedBank& prepared);
    ~Bank();
    Bank(Bank&& other) noexcept;
    Bank& operator=(Bank&& other) noexcept;

    /// A sound, a blend or a scatter. Throws std::out_of_range, with the nearest names.
    [[nodiscard]] Sound operator[](std::string_view name) const;
    /// Null if the bank has none of that name.
    [[nodiscard]] Sound find(std::string_view name) const noexcept;
    /// Throws as `[]` does.
    [[nodiscard]] BankEntry entry(std::string_view name) const;
    /// Its sounds, then its blends, then its scatters. Valid until the next `reload` or `close`, as are the warnings.
    [[nodiscard]] const std::vector<std::string>& names() const noexcept;
    /// What did not stop it, such as a sound file's flaw.
    [[nodiscard]] const std::vector<std::string>& warnings() const noexcept;
    /// What its clips take.
    [[nodiscard]] std::uint64_t nbytes() const noexcept;

    /// Whether the text or a sound file has changed since it was read for the last `reload`, even one that failed. With
    /// `quiet_for`, only once calls that many seconds apart have seen the same, so that a save is over.
    [[nodiscard]] bool changed(double quiet_for = 0) const;
    /// The slow half of `reload`: reads the text, and decodes the files that have changed.
    [[nodiscard]] PreparedBank prepare() const;
    /// Makes the changes while the game plays. Handles stay valid, and what has not changed is not touched. All or
    /// nothing: it throws BankError and leaves the old bank playing, or std::logic_error if the bank is closed.
    /// A snapshot that it adds goes on top of the rest.
    void reload();
    /// The same with no I/O.
    void reload(const PreparedBank& prepared);
    /// Removes all that it added, but for buses that others still use. A second call does nothing.
    void close();
    [[nodiscard]] bool closed() const noexcept;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace earful
