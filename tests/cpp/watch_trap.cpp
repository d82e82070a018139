// Stands in front of glibc's allocator and locks, and has the kernel report system calls.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "watch.hpp"

extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void __libc_free(void*);
}

namespace {

constexpr int kReportFile = 100;  // a copy of standard error, and the one file that may still be written
thread_local bool armed = false;  // like the seccomp filter, so that streams' workers can run beside it
std::atomic<long> live_blocks = 0;

void forbid(const char* what) {
    if (!armed) return;
    [[maybe_unused]] const auto written = write(kReportFile, what, std::strlen(what));
    _exit(2);
}

void* counted(void* block) {
    forbid("malloc");
    live_blocks += block != nullptr ? 1 : 0;
    return block;
}

template <class Lock>
int lock_with(const char* name, Lock* lock) {
    forbid(name);
    return reinterpret_cast<int (*)(Lock*)>(dlsym(RTLD_NEXT, name))(lock);
}

void on_system_call(int /*signal*/, siginfo_t* info, void* /*context*/) {
    char text[32];
    std::snprintf(text, sizeof text, "system call %d", info->si_syscall);
    forbid(text);
}

// The meters read the steady clock, which stays in user space unless the machine has an odd clock source.
void forbid_system_calls() {
    sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kReportFile, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const sock_fprog program{sizeof filter / sizeof filter[0], filter};
    struct sigaction action {};
    action.sa_sigaction = on_system_call;
    action.sa_flags = SA_SIGINFO;
    if (dup2(STDERR_FILENO, kReportFile) < 0 || sigaction(SIGSYS, &action, nullptr) != 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
        std::perror("the trap could not be set");
        _exit(3);
    }
}

}  // namespace

extern "C" {

void* malloc(std::size_t bytes) noexcept { return counted(__libc_malloc(bytes)); }
void* calloc(std::size_t count, std::size_t bytes) noexcept { return counted(__libc_calloc(count, bytes)); }
void* memalign(std::size_t alignment, std::size_t bytes) noexcept { return counted(__libc_memalign(alignment, bytes)); }
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept { return memalign(alignment, bytes); }

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
    *block = memalign(alignment, bytes);
    return *block != nullptr ? 0 : ENOMEM;
}

void* realloc(void* block, std::size_t bytes) noexcept {
    live_blocks -= block != nullptr ? 1 : 0;
    return counted(__libc_realloc(block, bytes));
}

void free(void* block) noexcept {
    if (block == nullptr) return;
    forbid("free");
    --live_blocks;
    __libc_free(block);
}

int pthread_mutex_lock(pthread_mutex_t* lock) noexcept { return lock_with("pthread_mutex_lock", lock); }
int pthread_mutex_trylock(pthread_mutex_t* lock) noexcept { return lock_with("pthread_mutex_trylock", lock); }
int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept { return lock_with("pthread_rwlock_rdlock", lock); }
int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept { return lock_with("pthread_rwlock_wrlock", lock); }

}  // extern "C"

namespace earful::test {

void watch_and_exit(const std::function<bool()>& body) {
    forbid_system_calls();
    armed = true;
    _exit(body() ? 0 : 1);
}

long live_heap_blocks() { return live_blocks; }

}  // namespace earful::test
