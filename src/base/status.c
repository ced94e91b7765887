#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[GB_MESSAGE_SIZE];

const char *gb_last_error(void) {
    return last_error;
}

void gb_set_error(const char *format, ...) {
    char message[GB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at; at++) /* text from a file must not drive the user's terminal */
        if (((unsigned char)*at < ' ' && *at != '\n') || *at == '\x7f')
            *at = '?';
    memcpy(last_error, message, strlen(message) + 1);
}
