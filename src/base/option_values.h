/* For options.c alone. */
#ifndef BASE_OPTION_VALUES_H
#define BASE_OPTION_VALUES_H

#include "base/options.h"

/* `value` is the field of the row's type. The message does not name the option. */
gb_status option_parse_value(const option *row, const char *text, void *value);

/* The choices that have a bit in `chosen`. */
void option_list_choices(const option *row, unsigned chosen, const char *separator, char *text,
                         size_t size);

#endif
