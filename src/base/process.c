#include "base/process.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OUTPUT = 256 << 20, POLL_MILLISECONDS = 20 };

static _Atomic pid_t running;

void process_kill_running(void) {
    pid_t group = running;
    if (group > 0)
        (void)kill(-group, SIGKILL); /* fails only when all of it has ended */
}

static int arrange(const process_request *request, int output, posix_spawn_file_actions_t *files,
                   posix_spawnattr_t *attributes) {
    sigset_t ignored_here;
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    sigaddset(&ignored_here, SIGXFSZ);
    int error =
        request->input
            ? posix_spawn_file_actions_adddup2(files, request->input, STDIN_FILENO)
            : posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error)
        error =
            request->discard_output
                ? posix_spawn_file_actions_addopen(files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0)
                : posix_spawn_file_actions_adddup2(files, output, STDOUT_FILENO);
    if (!error && request->collect_errors)
        error = posix_spawn_file_actions_adddup2(files, output, STDERR_FILENO);
    if (!error && request->folder)
        error = posix_spawn_file_actions_addchdir_np(files, request->folder);
    if (!error)
        error = posix_spawnattr_setsigdefault(attributes, &ignored_here);
    return error ? error
                 : posix_spawnattr_setflags(attributes,
                                            POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
}

static gb_status start(const process_request *request, int output, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    if (posix_spawn_file_actions_init(&files) || posix_spawnattr_init(&attributes))
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    int error = arrange(request, output, &files, &attributes);
    if (!error)
        error = posix_spawnp(child, request->words[0], &files, &attributes,
                             (char *const *)request->words, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error ? gb_fail(error == ENOENT ? GB_UNAVAILABLE : GB_FAILED, "cannot run %s: %s",
                           request->words[0], strerror(error))
                 : GB_OK;
}

/* Leaves it unreaped, so that its group's number cannot be reused before the group is killed. */
static bool has_ended(pid_t child) {
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid;
}

/* Until the child ends, not until the pipe closes: something that it started may hold that open.
 * `ending` wakes us at that moment; where the kernel has no such descriptor, we are up to 1 ms
 * late. */
static gb_status collect(pid_t child, int pipe, int ending, double time_limit, FILE *kept,
                         bool *timed_out) {
    double deadline = clock_seconds() + time_limit;
    struct pollfd waiting[] = {{.fd = pipe, .events = POLLIN}, {.fd = ending, .events = POLLIN}};
    for (size_t total = 0; !(*timed_out = time_limit > 0 && clock_seconds() > deadline);) {
        bool ended = has_ended(child);
        int patience = waiting->fd < 0 && ending < 0 ? 1 : POLL_MILLISECONDS;
        int ready = poll(waiting, 2, ended ? 0 : patience);
        ready = ready > 0 ? waiting->revents != 0 : ready;
        if (ready == 0 && ended)
            break;
        char chunk[1 << 16];
        ssize_t length = ready > 0 ? read(pipe, chunk, sizeof chunk) : ready;
        if (length < 0 && errno != EINTR)
            return gb_fail(GB_FAILED, "cannot read a program's output: %s", strerror(errno));
        if (ready > 0 && length == 0)
            waiting->fd = -1;
        if (length > 0 &&
            ((total += (size_t)length) > MAX_OUTPUT || fwrite(chunk, (size_t)length, 1, kept) != 1))
            return gb_fail(GB_FAILED, "a program printed too much to keep (the limit is 256 MiB)");
    }
    return GB_OK;
}

static gb_status run_into(const process_request *request, FILE *kept, process_outcome *outcome) {
    int ends[2], state = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return gb_fail(GB_FAILED, "cannot create a pipe: %s", strerror(errno));
    pid_t child = 0;
    double started = clock_seconds();
    gb_status status = start(request, ends[1], &child);
    close(ends[1]);
    if (status == GB_OK) {
        running = child;
        int ending = (int)syscall(SYS_pidfd_open, child, 0);
        status = collect(child, ends[0], ending, request->time_limit, kept, &outcome->timed_out);
        outcome->seconds = clock_seconds() - started;
        if (ending >= 0)
            close(ending);
        process_kill_running();
        running = 0;
        if (TEMP_FAILURE_RETRY(waitpid(child, &state, 0)) < 0)
            status = gb_fail(GB_FAILED, "cannot wait for a program: %s", strerror(errno));
        outcome->exit_code = WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state);
    }
    close(ends[0]);
    return status;
}

gb_status process_run(const process_request *request, process_outcome *outcome) {
    *outcome = (process_outcome){0};
    FILE *kept = open_memstream(&outcome->output, &outcome->length);
    if (!kept)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    gb_status status = run_into(request, kept, outcome);
    if (fclose(kept) != 0 && status == GB_OK)
        status = gb_fail(GB_NO_MEMORY, "out of host memory");
    if (status != GB_OK) {
        free(outcome->output);
        outcome->output = NULL;
    }
    return status;
}
