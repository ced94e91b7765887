/* Exact conversions between numbers and text, independent of the locale. */
#ifndef IO_NUMBER_H
#define IO_NUMBER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IO_NUMBER_SIZE = 32 };

/* Write the shortest text that reads back as the same value, without a terminator, and return its
 * end. `text` has room for IO_NUMBER_SIZE bytes. */
char *io_format_float(char *text, float value);
char *io_format_double(char *text, double value);

#ifdef __cplusplus
}
#endif

#endif
