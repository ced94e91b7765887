#include "base/notes.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

static void (*current_listener)(const char *note);

void io_listen_to_notes(void (*listener)(const char *note)) {
    current_listener = listener;
}

void io_note(const char *format, ...) {
    if (!current_listener)
        return;
    char note[GB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    current_listener(note);
}
