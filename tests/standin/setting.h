#ifndef STANDIN_SETTING_H
#define STANDIN_SETTING_H

#include <stdlib.h>

/* An environment variable's number, or 0. */
static inline double setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

#endif
