// The driver's dealings with the operating system. It needs POSIX.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

namespace bigolens {
namespace {

const size_t STACK_BYTES = size_t(256) << 20;
FILE* requests;
int answers;
char* stack_top;

#if defined(__linux__) && !BIGOLENS_ALLOWS_IO
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, field))
#define GIVE(action) BPF_STMT(BPF_RET | BPF_K, action)
#define IF_CALL(name, skipped) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, skipped)
#define IF_ANY(bits) BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1)
#define STOP GIVE(SECCOMP_RET_KILL_PROCESS)
#define STOP_AT(name) IF_CALL(name, 1), STOP

// Stops the process at what the search of the source has missed. Opening a file to read it only fails, since the C
// library tries that for its own purposes. Threads are allowed.
void forbid_io() {
    sock_filter rules[] = {
        LOAD(nr),
        STOP_AT(socket), STOP_AT(execve), STOP_AT(execveat), STOP_AT(kill), STOP_AT(unlinkat), STOP_AT(renameat2),
        STOP_AT(mkdirat), STOP_AT(linkat), STOP_AT(symlinkat), STOP_AT(fchmodat), STOP_AT(truncate),
#ifdef SYS_open
        STOP_AT(open), STOP_AT(creat), STOP_AT(unlink), STOP_AT(rename), STOP_AT(renameat), STOP_AT(mkdir),
        STOP_AT(rmdir), STOP_AT(link), STOP_AT(symlink), STOP_AT(chmod), STOP_AT(fork), STOP_AT(vfork),
#endif
        IF_CALL(clone3, 1), GIVE(SECCOMP_RET_ERRNO | ENOSYS),
        IF_CALL(clone, 4), LOAD(args[0]), IF_ANY(CLONE_THREAD), GIVE(SECCOMP_RET_ALLOW), STOP,
        IF_CALL(openat, 4), LOAD(args[2]), IF_ANY(O_WRONLY | O_RDWR | O_CREAT | O_TRUNC), STOP, GIVE(SECCOMP_RET_ERRNO | EACCES),
        GIVE(SECCOMP_RET_ALLOW),
    };
    sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}
#else
void forbid_io() {}
#endif

// This runs before the initialisers of the user's globals.
__attribute__((constructor(101))) void take_streams() {
    requests = fdopen(dup(0), "r");
    answers = dup(1);
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, 0);
    dup2(nothing, 1);
    rlimit no_core_dump = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    forbid_io();
}

void on_fault(int number, siginfo_t* fault, void*) {
    size_t depth = stack_top - static_cast<char*>(fault->si_addr);
    if (depth > STACK_BYTES / 2 && depth < STACK_BYTES * 2) {
        const char answer[] = "{\"error\": \"overflowed the stack\", \"cause\": \"stack\", \"is_last\": true}\n";
        write(answers, answer, sizeof answer - 1);
        _exit(0);
    }
    signal(number, SIG_DFL);
}

void* run_watched(void* work) {
    static char spare[1 << 16];
    stack_t for_handler = {};
    for_handler.ss_sp = spare;
    for_handler.ss_size = sizeof spare;
    sigaltstack(&for_handler, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
    stack_top = reinterpret_cast<char*>(&action);
    reinterpret_cast<void (*)()>(work)();
    return nullptr;
}

double seconds(clockid_t clock) {
    timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

}  // namespace

const char* next_request() {
    static char* line;
    static size_t capacity;
    return getline(&line, &capacity, requests) > 0 ? line : nullptr;
}

void answer_ready() { dprintf(answers, "{}\n"); }

void answer_times(double wall, double cpu) { dprintf(answers, "{\"wall\": %.9f, \"cpu\": %.9f}\n", wall, cpu); }

void answer_thrown(const char* what) {
    char plain[200] = {};
    for (size_t at = 0; what[at] && at + 1 < sizeof plain; at++) {
        plain[at] = what[at] < ' ' || what[at] > '~' || strchr("\"\\", what[at]) ? '\'' : what[at];
    }
    dprintf(answers, "{\"error\": \"threw an exception: %s\"}\n", plain);
}

double wall_seconds() { return seconds(CLOCK_MONOTONIC); }

double cpu_seconds() { return seconds(CLOCK_THREAD_CPUTIME_ID); }

int on_large_stack(void (*work)()) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    pthread_create(&thread, &attributes, run_watched, reinterpret_cast<void*>(work));
    pthread_join(thread, nullptr);
    _exit(0);
}

}  // namespace bigolens
