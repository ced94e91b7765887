#include "results/decided.h"

#include <stdio.h>
#include <string.h>

void decided_add(decided_list *list, const char *id, const char *timing) {
    char *end = strchr(list->lines, '\0');
    size_t room = sizeof list->lines - (size_t)(end - list->lines);
    if (strchr(id, '\n') || strchr(timing, '\n') || is_decided(list->lines, id, timing))
        return;
    if ((size_t)snprintf(end, room, "%s:%s\n", id, timing) >= room)
        *end = '\0';
}

/* What follows `start` in `text`, or NULL. */
static const char *after(const char *text, const char *start) {
    return text && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

bool is_decided(const char *lines, const char *id, const char *timing) {
    for (const char *line = lines; line; line = after(strchr(line, '\n'), "\n"))
        if (after(after(after(after(line, id), ":"), timing), "\n"))
            return true;
    return false;
}
