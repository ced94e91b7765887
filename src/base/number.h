/* Exact conversions between numbers and text, independent of the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IO_NUMBER_SIZE = 32 };

/* Write the shortest text that reads back as the same value, without a terminator, and return its
 * end. `text` has room for IO_NUMBER_SIZE bytes. */
char *io_format_float(char *text, float value);
char *io_format_double(char *text, double value);
char *io_format_count(char *text, uint64_t value);

typedef enum {
    IO_NUMBER_OK,
    IO_NUMBER_MISSING,    /* no number starts there */
    IO_NUMBER_NOT_FINITE, /* NaN or Inf, spelled out */
    IO_NUMBER_TOO_LARGE   /* for the type; a value too small for it rounds to zero instead */
} io_number_outcome;

typedef struct {
    const char *end; /* just past the number; the start of the text when it is missing */
    io_number_outcome outcome;
} io_number;

/* Read the longest decimal number, with an optional sign, at the very start of [text, end). No
 * terminator is needed. `value` is meaningful only with IO_NUMBER_OK. */
io_number io_parse_float(const char *text, const char *end, float *value);
io_number io_parse_double(const char *text, const char *end, double *value);
/* Digits alone. */
io_number io_parse_count(const char *text, const char *end, uint64_t *value);

#ifdef __cplusplus
}
#endif

#endif
