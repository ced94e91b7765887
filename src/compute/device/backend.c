#include "compute/device/backend.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void gb_report_fact(gb_fact_sink *report, void *sink, const char *name, const char *format, ...) {
    char value[GB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    report(sink, name, value);
}
