#pragma once

#include <cstdint>

#if defined(EARFUL_X86)
#include <xmmintrin.h>
#endif

namespace earful::detail {

/// Flushes subnormals, which a decaying filter makes and which cost up to 100 times more, and restores the caller's
/// mode. It also fixes the rounding and masks traps, so that the host's settings change no bit.
class DenormalGuard {
public:
    DenormalGuard() noexcept : saved_(read()) { write(kFlushing); }
    ~DenormalGuard() { write(saved_); }
    DenormalGuard(const DenormalGuard&) = delete;
    DenormalGuard& operator=(const DenormalGuard&) = delete;

private:
#if defined(EARFUL_X86)
    static constexpr std::uint64_t kFlushing = 0x9fc0;  // flush to zero, denormals are zero, all exceptions masked
    static std::uint64_t read() noexcept { return _mm_getcsr(); }
    static void write(std::uint64_t mode) noexcept { _mm_setcsr(unsigned(mode)); }
#elif defined(__aarch64__)
    static constexpr std::uint64_t kFlushing = std::uint64_t{1} << 24;
    static std::uint64_t read() noexcept {
        std::uint64_t mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }
    static void write(std::uint64_t mode) noexcept { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
    static constexpr std::uint64_t kFlushing = 0;
    static std::uint64_t read() noexcept { return 0; }
    static void write(std::uint64_t /*mode*/) noexcept {}
#endif

    std::uint64_t saved_;
};

}  // namespace earful::detail
