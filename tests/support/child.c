#include "tests/support/child.h"

#include "base/cgroup.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT = 60 };

static int ending_of(bool (*body)(void)) {
    fflush(NULL);
    pid_t child = fork();
    require(child >= 0, "fork failed");
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on to the next test */
        alarm(TIME_LIMIT);
        bool passed = body();
        if (!passed && *gb_last_error())
            fprintf(stderr, "the child's last message: %s\n", gb_last_error());
        _exit(passed ? CHILD_PASSED : EXIT_FAILURE);
    }
    int ending = 0;
    require(waitpid(child, &ending, 0) == child, "waitpid failed");
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
}

void expect_in_child(bool (*body)(void)) {
    int ending = ending_of(body);
    require(ending == CHILD_PASSED, "the child ended with %d", ending);
}

bool leave_address_room(size_t mib) {
    rlim_t used = (rlim_t)gb_read_number("/proc/self/statm", "", 0) * sysconf(_SC_PAGESIZE);
    return setrlimit(RLIMIT_AS, &(struct rlimit){used + (mib << 20), RLIM_INFINITY}) == 0;
}

void need_no_emulator(void) {
    if (getenv("GPUBENCH_EMULATED"))
        skip();
}

void need_no_sanitizer(void) {
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"))
        skip();
}

void need_address_limits(void) {
    need_no_emulator();
    need_no_sanitizer();
}
