#include "harness/isolate.h"

#include "base/interrupt.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { EXIT_CRASHED = 3 };

static bool is_copy;

/* The copy sends this, and then its results as JSON. */
typedef struct {
    gb_status status;
    char message[GB_MESSAGE_SIZE];
} reply;

void isolate_limit_time(double seconds) {
    struct itimerval limit = {
        .it_value = {(time_t)seconds, (suseconds_t)ceil(999999 * fmod(seconds, 1))}};
    if (is_copy)
        (void)setitimer(ITIMER_REAL, &limit, NULL); /* fails only for a negative time */
}

/* The main process alone answers an interrupt, and takes its copies with it. */
static bool detach(pid_t parent) {
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    bool done = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
                signal(SIGALRM, SIG_DFL) != SIG_ERR && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0;
    for (size_t i = 0; i < GB_COUNT_OF(interrupts); i++)
        done = done && signal(interrupts[i], SIG_IGN) != SIG_ERR;
    is_copy = true;
    return done;
}

static bool serve(results *run, isolated_work *work, void *context, int channel) {
    size_t known = run->warning_count;
    case_result found = {.id = "", .workload = "", .size = "", .precision = ""};
    reply sent = {.status = work(context, &found)};
    isolate_limit_time(0);
    snprintf(sent.message, sizeof sent.message, "%s", gb_last_error());
    results news = {.facts = run->facts,
                    .fact_count = run->fact_count,
                    .warnings = run->warning_count > known ? run->warnings + known : NULL,
                    .warning_count = run->warning_count - known,
                    .cases = &found,
                    .case_count = sent.status == GB_OK};
    (void)fflush(stdout); /* the workload's own prints */
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    FILE *out = fdopen(channel, "w");
    return out && fwrite(&sent, sizeof sent, 1, out) == 1 &&
           results_write_json(out, &news) == GB_OK && fclose(out) == 0;
}

static bool read_all(int channel, char **bytes, size_t *length) {
    FILE *kept = open_memstream(bytes, length);
    char chunk[1 << 14];
    ssize_t count = 0;
    while (kept && (count = TEMP_FAILURE_RETRY(read(channel, chunk, sizeof chunk))) > 0)
        fwrite(chunk, 1, (size_t)count, kept);
    return kept && fclose(kept) == 0 && count == 0;
}

static gb_status explain_death(int state) {
    if (WIFEXITED(state))
        return gb_fail(GB_FAILED, "it ended the process, with exit code %d", WEXITSTATUS(state));
    if (WTERMSIG(state) == SIGALRM)
        return gb_fail(GB_FAILED, "it did not return within the time limit; if it is only slow, "
                                  "raise --time-limit");
    return gb_fail(GB_FAILED, "it crashed: %s (signal %d)%s", strsignal(WTERMSIG(state)),
                   WTERMSIG(state),
                   WTERMSIG(state) == SIGKILL ? ", perhaps for lack of memory" : "");
}

static gb_status take_news(results *run, const results *news, case_result *found) {
    for (const fact *each = news->facts; each && each < news->facts + news->fact_count; each++) {
        const char *known = results_fact(run, each->name);
        if (each->value && (!known || strcmp(known, each->value) != 0))
            GB_TRY(results_set_fact(run, each->name, each->value, each->is_number));
    }
    for (size_t i = 0; i < news->warning_count; i++)
        GB_TRY(results_add_warning(run, news->warnings[i].code, news->warnings[i].message));
    return found && news->case_count > 0 ? case_copy(run, news->cases, found) : GB_OK;
}

static gb_status take_reply(results *run, const char *bytes, size_t length, case_result *found) {
    reply sent;
    results news = {0};
    memcpy(&sent, bytes, sizeof sent);
    gb_status status =
        results_parse("its results", bytes + sizeof sent, length - sizeof sent, &news);
    if (status == GB_OK) {
        interrupt_hold();
        status = take_news(run, &news, found);
        interrupt_release();
    }
    results_free(&news);
    GB_TRY(status == GB_INVALID ? GB_FAILED : status);
    return sent.status == GB_OK ? GB_OK
                                : gb_fail(sent.status, "%.*s", GB_MESSAGE_SIZE - 1, sent.message);
}

static gb_status await(results *run, pid_t copy, int channel, case_result *found) {
    char *bytes = NULL;
    size_t length = 0;
    int state = 0;
    gb_status status = GB_OK;
    if (!read_all(channel, &bytes, &length)) {
        status = gb_fail(GB_FAILED, "cannot read a process's results: %s", strerror(errno));
        (void)kill(copy, SIGKILL); /* it may have ended already */
    }
    if (TEMP_FAILURE_RETRY(waitpid(copy, &state, 0)) < 0)
        status = gb_fail(GB_FAILED, "cannot wait for a process: %s", strerror(errno));
    if (status == GB_OK)
        status = state != 0 || length < sizeof(reply) ? explain_death(state)
                                                      : take_reply(run, bytes, length, found);
    free(bytes);
    return status;
}

gb_status run_isolated(results *run, isolated_work *work, void *context, case_result *found) {
    int ends[2];
    /* Inherited, SIG_IGN would have the copy reaped before its end is known. */
    if (signal(SIGCHLD, SIG_DFL) == SIG_ERR || pipe2(ends, O_CLOEXEC) != 0)
        return gb_fail(GB_FAILED, "cannot create a pipe: %s", strerror(errno));
    (void)fflush(stdout); /* or the copy would print it again; main() reports a failure */
    pid_t parent = getpid(), copy = fork();
    int cause = errno;
    close(ends[copy == 0 ? 0 : 1]);
    if (copy == 0)
        _exit(detach(parent) && serve(run, work, context, ends[1]) ? EXIT_SUCCESS : EXIT_FAILURE);
    gb_status status = copy < 0 ? gb_fail(GB_FAILED, "cannot start a process: %s", strerror(cause))
                                : await(run, copy, ends[0], found);
    close(ends[0]);
    return status;
}

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct {
    char last_words[GB_MESSAGE_SIZE];
    size_t length;
    struct sigaction before[GB_COUNT_OF(crashes)];
} foreign;

static void on_crash(int number) {
    (void)number;
    (void)!write(STDERR_FILENO, foreign.last_words, foreign.length);
    _exit(EXIT_CRASHED);
}

/* Failures here only take away the protection, so they are passed over. */
foreign_stretch foreign_code_begin(const char *source) {
    if (!source || is_copy)
        return (foreign_stretch){-1};
    snprintf(foreign.last_words, sizeof foreign.last_words,
             "gpubench: %s crashed in GB_WORKLOAD(), `declare`, `load` or a generator\n", source);
    foreign.length = strlen(foreign.last_words);
    (void)fflush(stdout);
    foreign_stretch stretch = {fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    for (size_t i = 0; stretch.own_output >= 0 && i < GB_COUNT_OF(crashes); i++)
        (void)sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash},
                        &foreign.before[i]);
    if (stretch.own_output >= 0)
        (void)dup2(STDERR_FILENO, STDOUT_FILENO);
    return stretch;
}

void foreign_code_end(foreign_stretch stretch) {
    if (stretch.own_output < 0)
        return;
    (void)fflush(stdout);
    (void)dup2(stretch.own_output, STDOUT_FILENO);
    close(stretch.own_output);
    for (size_t i = 0; i < GB_COUNT_OF(crashes); i++)
        (void)sigaction(crashes[i], &foreign.before[i], NULL);
}
