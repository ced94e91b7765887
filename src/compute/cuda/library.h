/* Libraries of the toolkit that are loaded when an operation first needs them. They are hundreds of
 * megabytes, and linking them would slow every other operation's first call. */
#ifndef GB_CUDA_LIBRARY_H
#define GB_CUDA_LIBRARY_H

#include "gpubench.h"

/* A list of functions, `#define CALLS(X) X(first) X(second)`, gives with these a struct of typed
 * pointers and their names in the same order. */
#define GB_POINTER_TO(function) __typeof__(function) *(function);
#define GB_NAME_OF(function) #function,

/* Fills that struct from lib`name`.so.`major`, which stays loaded. `functions` ends with NULL. */
gb_status gb_cuda_load_library(const char *name, int major, const char *const *functions,
                               void *pointers);

#endif
