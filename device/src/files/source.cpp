#include "source.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>
#include <utility>

#include "../quoted.hpp"

namespace earful::detail {
namespace {

constexpr std::size_t kWindowBytes = 16'384;

thread_local std::atomic<int>* blocked_threads = nullptr;

std::string unnamed(const char* where, std::uint64_t size) {
    return std::string("the sound file ") + where + " (" + std::to_string(size) + " bytes)";
}

}  // namespace

std::string name_of(const std::filesystem::path& path) {
    const std::u8string utf8 = path.u8string();
    std::string name = in_quotes(std::string(utf8.begin(), utf8.end()));
    if (utf8.find(u8'\0') != std::u8string::npos) throw std::invalid_argument("the path " + name + " has a null in it");
    return name;
}

void warn(const WarningHandler& handler, const std::string& message) {
    if (handler) {
        handler(message);
    } else {
        static_cast<void>(std::fputs(("earful: " + message + '\n').c_str(), stderr));
    }
}

void Blocked::count_in(std::atomic<int>& threads) noexcept { blocked_threads = &threads; }

Blocked::Blocked() noexcept {
    if (blocked_threads != nullptr) ++*blocked_threads;
}

Blocked::~Blocked() {
    if (blocked_threads != nullptr) --*blocked_threads;
}

SharedReader::SharedReader(Reader callbacks) : reader(std::move(callbacks)) {
    if (!reader.read || !reader.seek) throw std::invalid_argument("reader must have both read and seek");
}

ByteSource::ByteSource(const std::filesystem::path& path) : name_(name_of(path)), storage_(kWindowBytes) {
    const Blocked blocked;
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error) refuse("cannot be opened: " + error.message());
    if (std::filesystem::is_directory(status)) refuse("is a folder, not a sound file");
    // Opening a pipe would block, and the decoders must seek.
    if (!std::filesystem::is_regular_file(status)) refuse("is not a regular file; read it into memory and pass that");

    file_.rdbuf()->pubsetbuf(nullptr, 0);  // the window is the buffer
    file_.open(path, std::ios::binary | std::ios::ate);
    if (!file_) refuse("cannot be opened: " + std::generic_category().message(errno));
    size_ = static_cast<std::uint64_t>(file_.tellg());
}

ByteSource::ByteSource(std::span<const std::byte> contents)
    : name_(unnamed("in memory", contents.size())), size_(contents.size()), window_(contents) {}

ByteSource::ByteSource(SharedReader& reader)
    : name_(reader.reader.name.empty() ? unnamed("from a reader", reader.reader.size) : in_quotes(reader.reader.name)),
      size_(reader.reader.size),
      reader_(&reader),
      storage_(kWindowBytes) {}

std::size_t ByteSource::fetch(std::uint64_t offset, std::span<std::byte> into) {
    const Blocked blocked;
    if (reader_ == nullptr) {
        file_.clear();
        file_.seekg(static_cast<std::streamoff>(offset));
        file_.read(reinterpret_cast<char*>(into.data()), static_cast<std::streamsize>(into.size()));
        if (file_.gcount() == 0) throw SoundFileError("it has shrunk, or its disk has failed");
        return static_cast<std::size_t>(file_.gcount());
    }
    const std::scoped_lock lock(reader_->turn);
    reader_->reader.seek(offset);
    const std::size_t count = reader_->reader.read(into);
    if (count > into.size()) throw SoundFileError("its reader gave more bytes than were asked for");
    if (count == 0) {
        throw SoundFileError("its reader came up short, at byte " + std::to_string(offset) + " of " +
                             std::to_string(size_));
    }
    return count;
}

void ByteSource::move_window(std::uint64_t offset) noexcept {
    window_ = {};
    window_offset_ = offset;
    if (failure_ && offset >= failed_at_) return;
    const auto room =
        std::span(storage_).first(static_cast<std::size_t>(std::min<std::uint64_t>(kWindowBytes, size_ - offset)));
    try {
        window_ = room.first(fetch(offset, room));
    } catch (const std::exception& error) {
        failed_at_ = offset;
        failure_ = printable(error.what());
    } catch (...) {
        failed_at_ = offset;
        failure_ = "its reader failed";
    }
}

std::size_t ByteSource::read(std::uint64_t offset, std::span<std::byte> into) noexcept {
    if (offset >= size_) return 0;
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(into.size(), size_ - offset));
    std::size_t done = 0;
    while (done < wanted) {
        const std::uint64_t at = offset + done;
        if (at < window_offset_ || at >= window_offset_ + window_.size()) move_window(at);
        if (window_.empty()) break;
        const auto rest = window_.subspan(static_cast<std::size_t>(at - window_offset_));
        const std::size_t count = std::min(rest.size(), wanted - done);
        std::memcpy(into.data() + done, rest.data(), count);
        done += count;
    }
    return done;
}

std::string ByteSource::text(std::uint64_t offset, std::size_t length) {
    std::string result(length, '\0');
    result.resize(read(offset, std::as_writable_bytes(std::span(result))));
    return result;
}

std::uint64_t ByteSource::number(std::uint64_t offset, std::size_t width, Endian endian) {
    std::array<std::byte, 8> bytes{};
    read(offset, std::span(bytes).first(width));
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i) {
        value = value << 8U | std::to_integer<std::uint64_t>(bytes[endian == Endian::big ? i : width - 1 - i]);
    }
    return value;
}

std::string ByteSource::describe(std::string_view predicate) const { return name_ + ' ' + std::string(predicate); }

void ByteSource::refuse(std::string_view predicate) const {
    throw SoundFileError(failure_ ? describe("could not be read: " + *failure_) : describe(predicate));
}

}  // namespace earful::detail
