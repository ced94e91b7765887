/* Files for a test, in a folder that is removed when the program ends. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <stddef.h>

/* Paths stay valid for the next 15 calls. */
const char *scratch_path(const char *name);
const char *scratch_bytes(const char *name, const void *data, size_t size);
const char *scratch_text(const char *name, const char *text);

/* The files in a folder, hidden ones included. */
size_t scratch_count(const char *folder);

/* The readers' notes since the last call, a line each. The first call starts listening. */
const char *scratch_notes(void);

#endif
