/* What the fuzzers share. Each also checks properties of the result, beyond not crashing. */
#ifndef TESTS_FUZZING_H
#define TESTS_FUZZING_H

#include "io/samples.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The path of a file in memory that holds `blank_lines` and then the data, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size, size_t blank_lines);

/* The data with a terminator. Release it with free(). */
char *fuzz_string(const uint8_t *data, size_t size);

/* True for GB_OK. Otherwise the status must blame the input, and the message name the file. */
bool fuzz_accepted(gb_status status, const char *path);

/* Both must be the same matrix, not empty, and finite. */
void fuzz_compare(const io_matrix *a, const io_matrix *b, gb_precision precision);

/* Reads samples twice, the second time with every block boundary moved. */
void fuzz_samples(const uint8_t *data, size_t size, const io_samples_options *options);

#endif
