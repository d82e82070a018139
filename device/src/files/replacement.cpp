#include "replacement.hpp"

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#else
#include <unistd.h>
#endif

#include "source.hpp"

namespace earful::detail {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
// MinGW's C library, msvcrt, has no "x" mode.
std::FILE* create(const fs::path& path) {
    const int descriptor = _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
}
bool seek_to(std::FILE* file, std::int64_t offset) { return _fseeki64(file, offset, SEEK_SET) == 0; }
bool sync(std::FILE* file) { return _commit(_fileno(file)) == 0; }
#else
std::FILE* create(const fs::path& path) { return std::fopen(path.c_str(), "wbx"); }
bool seek_to(std::FILE* file, std::int64_t offset) { return fseeko(file, offset, SEEK_SET) == 0; }
bool sync(std::FILE* file) { return fsync(fileno(file)) == 0 || errno == EINVAL; }  // not every file system can
#endif

}  // namespace

Replacement::Replacement(const fs::path& target) : name_(name_of(target)) {
    std::error_code error;
    target_ = fs::weakly_canonical(target, error);  // a link stays a link
    if (error) fail(error.message());
    const fs::file_status old = fs::status(target_, error);
    if (fs::exists(old)) {
        if (!fs::is_regular_file(old)) fail("it is not a regular file");
        if ((old.permissions() & fs::perms::owner_write) == fs::perms::none) fail("it is read-only");
    }

    std::random_device random;
    temporary_ = target_.parent_path() / (".earful-" + std::to_string(random()) + std::to_string(random()) + ".tmp");
    file_ = create(temporary_);
    note(file_ != nullptr);
    check();
    if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), error);
}

Replacement::~Replacement() {
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
    std::error_code ignored;
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

void Replacement::note(bool succeeded) noexcept {
    if (!succeeded && error_ == 0) error_ = errno != 0 ? errno : EIO;
}

std::int64_t Replacement::write(const void* bytes, std::int64_t count) noexcept {
    const auto written = static_cast<std::int64_t>(std::fwrite(bytes, 1, static_cast<std::size_t>(count), file_));
    note(written == count);
    position_ += written;
    size_ = std::max(size_, position_);
    return written;
}

std::int64_t Replacement::seek(std::int64_t offset, int whence) noexcept {
    if (whence == SEEK_CUR) offset += position_;
    if (whence == SEEK_END) offset += size_;
    note(seek_to(file_, offset));
    return position_ = offset;
}

void Replacement::check() const {
    if (error_ != 0) fail(std::generic_category().message(error_));
}

void Replacement::commit() {
    // Without the sync, a power cut could leave the new name on a file with nothing in it.
    note(std::fflush(file_) == 0 && sync(file_));
    note(std::fclose(std::exchange(file_, nullptr)) == 0);
    check();
    std::error_code error;
    fs::rename(temporary_, target_, error);
    if (error) fail(error.message());
    temporary_.clear();
}

void Replacement::fail(const std::string& cause) const { throw SoundFileError(name_ + " cannot be saved: " + cause); }

}  // namespace earful::detail
