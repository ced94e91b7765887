/* c = factor * a + b, element by element, where b may be NULL. */
#ifndef GB_ADD_H
#define GB_ADD_H

#include "gpubench.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef gb_status gb_add_function(void *context, gb_location where, gb_precision precision,
                                  size_t count, double factor, const void *a, const void *b,
                                  void *c);
gb_add_function gb_cpu_add;
GB_API gb_add_function gb_cuda_add;

#ifdef __cplusplus
}
#endif

#endif
