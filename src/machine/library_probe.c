#include "machine/library_probe.h"

#include "base/status.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds. The first load of a large library from a network folder is slow. */
enum { TIME_LIMIT = 20 };

static void note(void *sink, const char *name, const char *text) {
    probe_notes *notes = sink;
    if (notes->count == MOST_PROBE_NOTES)
        return;
    snprintf(notes->items[notes->count].name, sizeof notes->items->name, "%s", name);
    snprintf(notes->items[notes->count++].text, sizeof notes->items->text, "%s", text);
}

static gb_status compute(gb_device *cpu, const char *file, gb_routines routines) {
    const float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8};
    const float product[] = {19, 22, 43, 50}, spectrum[] = {4, 6, -2, -2};
    float found[4] = {0};
    bool multiplies = routines == GB_BLAS_ROUTINES;
    GB_TRY(gb_set_threads(cpu, 1));
    GB_TRY(multiplies ? gb_matmul(cpu, GB_HOST, &(gb_matmul_shape){2, 2, 2, GB_F32}, a, b, found)
                      : gb_fft(cpu, GB_HOST, &(gb_fft_shape){2, 1, GB_F32, false}, a, found));
    for (int i = 0; i < 4; i++)
        if (!(fabsf(found[i] - (multiplies ? product : spectrum)[i]) < 1e-4F))
            return gb_fail(GB_FAILED, "%s computed a wrong result", file);
    return GB_OK;
}

static gb_status examine(const char *file, const char *name, bool computes, library_probe *probe) {
    gb_device *cpu = NULL;
    const char *real_file = NULL;
    GB_TRY(gb_open_cpu(&cpu));
    GB_TRY(gb_use_library(cpu, file));
    gb_identify_library(cpu, &real_file, &probe->routines);
    snprintf(probe->file, sizeof probe->file, "%s", real_file);
    GB_TRY(gb_describe_library(cpu, __builtin_ctz(probe->routines), name, note, &probe->facts));
    static const gb_routines tried[] = {GB_BLAS_ROUTINES, GB_FFT_ROUTINES};
    for (size_t i = 0; computes && i < sizeof tried / sizeof *tried; i++)
        if (probe->routines & GB_OFFERS(tried[i])) {
            GB_TRY(compute(cpu, real_file, tried[i]));
            GB_TRY(gb_audit_library(cpu, tried[i], note, &probe->warnings));
        }
    return GB_OK;
}

static _Noreturn void be_child(const char *file, const char *name, bool computes,
                               library_probe *shared) {
    sigset_t none;
    sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGALRM, SIG_DFL);
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)dup2(STDERR_FILENO, STDOUT_FILENO); /* libraries print their complaints */
    alarm(TIME_LIMIT);
    bool works = examine(file, name, computes, shared) == GB_OK;
    snprintf(shared->failure, sizeof shared->failure, "%s", works ? "" : gb_last_error());
    _exit(0);
}

static void await(pid_t child, const char *file, library_probe *shared) {
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM)
        snprintf(shared->failure, sizeof shared->failure, "%s did not answer within %d s", file,
                 TIME_LIMIT);
    else if (WIFSIGNALED(ending))
        snprintf(shared->failure, sizeof shared->failure, "%s crashed: %s", file,
                 strsignal(WTERMSIG(ending)));
}

gb_status probe_library(const char *file, const char *name, bool computes, library_probe *probe) {
    library_probe *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return gb_fail(GB_NO_MEMORY, "out of host memory");
    snprintf(shared->failure, sizeof shared->failure, "%s ended the process that loaded it", file);
    (void)fflush(NULL); /* or a library's exit() writes it all again */
    pid_t child = fork();
    if (child == 0)
        be_child(file, name, computes, shared);
    gb_status status = GB_OK;
    if (child > 0)
        await(child, file, shared);
    else
        status = gb_fail(GB_FAILED, "no process could be started: %s", strerror(errno));
    *probe = *shared;
    (void)munmap(shared, sizeof *shared);
    return status;
}
