#include "base/interrupt.h"

#include "base/host.h"
#include "base/process.h"
#include "base/status.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    pthread_mutex_t held;
    sem_t ready, arrived;
    atomic_int signal;
    bool started;
    void (*last_words)(void *context);
    void *context;
} watch = {.held = PTHREAD_MUTEX_INITIALIZER};

/* A plain, initialised mutex fails in neither call. */
void interrupt_hold(void) {
    (void)pthread_mutex_lock(&watch.held);
}

void interrupt_release(void) {
    (void)pthread_mutex_unlock(&watch.held);
    while (watch.signal) /* do not race the watcher to the exit, or for the next hold */
        pause();
}

static void on_signal(int number) {
    /* timeout(1) signals both the process and its group, so only Ctrl-C counts twice. */
    if (atomic_exchange(&watch.signal, number) == SIGINT && number == SIGINT &&
        tcgetpgrp(STDERR_FILENO) == getpgrp())
        _exit(128 + number);
    (void)sem_post(&watch.arrived);
}

static void *wait_for_signal(void *unused) {
    (void)unused;
    (void)sem_post(&watch.ready); /* fails only on overflow */
    while (sem_wait(&watch.arrived) != 0)
        continue;
    interrupt_hold();
    process_kill_running();
    if (watch.last_words)
        watch.last_words(watch.context);
    (void)fflush(stdout); /* the exit code already says that the output is partial */
    _exit(128 + watch.signal);
}

gb_status interrupt_watch(void (*last_words)(void *context), void *context) {
    interrupt_hold();
    watch.last_words = last_words;
    watch.context = context;
    interrupt_release();
    if (watch.started)
        return GB_OK;
    pthread_t watcher;
    /* A thread that is still starting may hold a lock, such as that of ASan's allocator, which a
     * forked process would then wait on for ever. */
    if (sem_init(&watch.ready, 0, 0) || sem_init(&watch.arrived, 0, 0) ||
        pthread_create(&watcher, NULL, wait_for_signal, NULL) || pthread_detach(watcher) ||
        TEMP_FAILURE_RETRY(sem_wait(&watch.ready)))
        return gb_fail(GB_FAILED, "cannot start the thread that watches for interrupts");
    watch.started = true;
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < GB_COUNT_OF(signals); i++) {
        struct sigaction before, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        /* Under nohup, a hang-up stays ignored. */
        if (sigaction(signals[i], NULL, &before) != 0 ||
            (!(signals[i] == SIGHUP && before.sa_handler == SIG_IGN) &&
             sigaction(signals[i], &action, NULL) != 0))
            return gb_fail(GB_FAILED, "cannot handle signals: %s", strerror(errno));
    }
    return GB_OK;
}
