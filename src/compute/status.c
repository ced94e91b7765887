#include "compute/status.h"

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
    memcpy(last_error, message, strlen(message) + 1);
}
