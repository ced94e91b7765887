#include "base/progress.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LINE_SIZE = 256, USUAL_COLUMNS = 80 };

static char subject[LINE_SIZE / 2];
static bool showing;

void progress_subject(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
    for (char *at = subject; *at; at++) /* a file's name must not drive the terminal */
        *at = isprint((unsigned char)*at) ? *at : '?';
}

void progress_step(const char *step) {
    struct winsize terminal;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
        return;
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s: %s", subject, step);
    /* A line that wraps could not be erased. */
    fprintf(stderr, "\r%.*s\033[K", (terminal.ws_col ? terminal.ws_col : USUAL_COLUMNS) - 1, line);
    showing = true;
}

void progress_clear(void) {
    if (showing)
        fputs("\r\033[K", stderr);
    showing = false;
}
