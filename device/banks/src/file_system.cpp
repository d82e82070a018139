#include "file_system.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <system_error>
#include <utility>

#include "document.hpp"

namespace earful::detail::banks {
namespace {

constexpr std::chrono::seconds kCoarsestFileClock{2};  // FAT's

Reader open_on_disk(const std::filesystem::path& path) {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(path, error);  // it refuses folders and pipes
    if (error) throw std::runtime_error(error.message());
    const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
    if (!*file) throw std::runtime_error(std::generic_category().message(errno));
    const auto read = [file](std::span<std::byte> into) {
        file->read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()));
        return static_cast<std::size_t>(file->gcount());
    };
    return {read, [file](std::uint64_t offset) { file->seekg(static_cast<std::streamoff>(offset)); }, size};
}

std::string read_part(const Reader& reader, std::uint64_t offset, std::uint64_t count) {
    std::string bytes(static_cast<std::size_t>(count), '\0');
    for (std::size_t done = 0; done < bytes.size();) {
        reader.seek(offset + done);
        const std::size_t read = reader.read(std::as_writable_bytes(std::span(bytes)).subspan(done));
        if (read == 0) throw std::runtime_error("it ends before its size says; it may be half saved");
        done += read;
    }
    return bytes;
}

}  // namespace

std::string utf8_of(const std::filesystem::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::filesystem::path path_of(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

FileSystem::FileSystem(BankFiles files) : files_(std::move(files)) {
    if (on_disk() && (files_.list || files_.stamp))
        throw std::invalid_argument("files: one that lists or stamps must also open");
    if (on_disk()) working_folder_ = std::filesystem::current_path();
}

std::filesystem::path FileSystem::disk_path(const std::string& path) const { return working_folder_ / path_of(path); }

Reader FileSystem::open(const std::string& path) const {
    if (path.find('\0') != std::string::npos) throw std::runtime_error("its path holds a null character");
    Reader reader = on_disk() ? open_on_disk(disk_path(path)) : files_.open(path);
    if (!reader.read || !reader.seek) throw std::runtime_error("its reader needs both read and seek");
    if (reader.name.empty()) reader.name = path;
    return reader;
}

std::vector<std::string> FileSystem::list(const std::string& folder) const {
    if (!on_disk()) return files_.list(folder.empty() ? "." : folder);
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(disk_path(folder)))
        names.push_back(utf8_of(entry.path().filename()));
    return names;
}

std::string FileSystem::read(const std::string& path, std::uint64_t most) const {
    const Reader reader = open(path);
    if (reader.size > most) {
        throw std::runtime_error("it has " + std::to_string(reader.size) + " bytes, and the limit is " +
                                 std::to_string(most));
    }
    return read_part(reader, 0, reader.size);
}

Stamp FileSystem::stamp(const std::string& path) const try {
    if (!on_disk()) return files_.stamp ? Stamp{mixed(1, files_.stamp(path)), true} : Stamp{};
    const std::filesystem::path file = disk_path(path);
    const auto saved = std::filesystem::last_write_time(file);
    const auto ticks = static_cast<std::uint64_t>(saved.time_since_epoch().count());
    const auto now = std::filesystem::file_time_type::clock::now();
    return {mixed(std::filesystem::file_size(file), ticks),
            saved < now - kCoarsestFileClock || saved > now + kCoarsestFileClock};
} catch (const std::exception&) {
    return {};  // opening it tells the cause
}

std::uint64_t FileSystem::digest(const std::string& path, std::uint64_t bytes) const try {
    constexpr std::uint64_t kChunk = 1U << 18U;
    const Reader reader = open(path);
    const std::uint64_t end = std::min(bytes, reader.size);
    std::uint64_t sum = mixed(0, reader.size);
    for (std::uint64_t at = 0; at < end; at += kChunk)
        sum = mixed(sum, std::hash<std::string>{}(read_part(reader, at, std::min(kChunk, end - at))));
    return sum;
} catch (const std::exception&) {
    return 0;  // likewise
}

FileState::FileState(const FileSystem& files, std::string path, std::uint64_t compared_bytes)
    : path_(std::move(path)), compared_bytes_(compared_bytes) {
    const Stamp now = files.stamp(path_);
    stamp_ = now.value;
    sure_ = now.sure;
    if (!now.sure) digest_ = files.digest(path_, compared_bytes_);
}

std::uint64_t FileState::difference(const FileSystem& files) const {
    const Stamp now = files.stamp(path_);
    if (now.value != stamp_) return now.value | 1U;
    if (sure_) return 0;
    if (const std::uint64_t digest = files.digest(path_, compared_bytes_); digest != digest_) return digest | 1U;
    if (now.sure) sure_ = true;
    return 0;
}

}  // namespace earful::detail::banks
