/* Getting the best out of OpenBLAS and FFTW, and telling when they cannot give it. */
#ifndef MACHINE_CPU_LIBRARIES_H
#define MACHINE_CPU_LIBRARIES_H

#include "base/host.h"

/* What the CPU side runs on, so that the audit knows which library to look at. */
typedef enum { USES_OWN_CODE, USES_OPENBLAS, USES_FFTW } cpu_library;

const char *vector_level_name(gb_vector_level level);

/* The widest instructions that an OpenBLAS kernel, or an FFTW of that version string, uses. */
gb_vector_level blas_kernel_level(const char *kernel);
gb_vector_level fftw_level(const char *version);

/* An OpenBLAS older than the CPU falls back to slow kernels, and reads the variable that overrides
 * its choice only as it loads. So this sets the variable and starts the program again, unless the
 * kernel is right or the user has set it. It returns when the program goes on as it is. */
void blas_correct_kernel(void);
/* The kernel that OpenBLAS had picked, if it was corrected; else NULL. */
const char *blas_replaced_kernel(void);

/* FFTW's measured plans, kept in the cache folder for this CPU. Losing them only costs time, so a
 * missing or damaged file is passed over. */
void wisdom_load(const char *cpu_name);
gb_status wisdom_save(const char *cpu_name);

#endif
