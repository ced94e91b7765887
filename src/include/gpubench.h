/* libgpubench: the operations that gpubench times, on the CPU or on a CUDA card.
 *
 * Every call returns when its result is complete. None prints or exits: a failure is a status,
 * and gb_last_error() gives its cause. Use a device from one thread at a time; separate devices
 * may serve separate threads. */
#ifndef GPUBENCH_H
#define GPUBENCH_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GB_API __attribute__((visibility("default")))

typedef enum {
    GB_OK,
    GB_INVALID,       /* a bad argument or bad input */
    GB_NO_MEMORY,     /* on the host or on the card */
    GB_UNAVAILABLE,   /* no usable GPU, or a CPU library that does not load */
    GB_UNSUPPORTED,   /* valid, but beyond this device */
    GB_NOT_CONVERGED, /* a solver stopped short of its tolerance; its outputs are still written */
    GB_FAILED         /* a library, the card or the system reported an error */
} gb_status;

/* Why this thread's most recent failing call failed. */
GB_API const char *gb_last_error(void);

/* The last two store float, and differ from GB_F32 only in gb_matmul() on a GPU. GB_TF32 lets its
 * tensor cores round the factors to 10 bits. GB_SPLIT32 uses them too, but keeps float's accuracy.
 */
typedef enum { GB_F32, GB_F64, GB_TF32, GB_SPLIT32 } gb_precision;

/* Devices ------------------------------------------------------------------------------------- */

typedef struct gb_device gb_device;

GB_API gb_status gb_open_cpu(gb_device **device);
/* Loads the CUDA plug-in on first use. GB_UNAVAILABLE comes with the reason. */
GB_API gb_status gb_open_gpu(int index, gb_device **device);
GB_API void gb_close(gb_device *device);

GB_API bool gb_is_gpu(const gb_device *device);
GB_API const char *gb_device_name(const gb_device *device);

/* The cores that affinity and the cgroup quota leave: a device's initial thread count. */
GB_API int gb_usable_cores(void);
/* Threads that compute on the CPU, or that stage transfers for a GPU. */
GB_API gb_status gb_set_threads(gb_device *device, int threads);
/* The threads that a CPU device really had for its last product, transform or solve since then, or
 * else that it can start. A library or a limit on the process can keep them below those set. */
GB_API int gb_threads_used(const gb_device *device);

/* Makes a CPU device take its BLAS, LAPACK, FFT and sparse routines from this library, as far as it
 * has them; the rest stay with OpenBLAS and FFTW. `library` is a file, or a name such as "mkl" or
 * "blis" to look for. It stays loaded. */
GB_API gb_status gb_use_library(gb_device *device, const char *library);

/* Frees the buffers and plans that the device keeps between calls. */
GB_API gb_status gb_trim(gb_device *device);

/* Memory -------------------------------------------------------------------------------------- */

/* Where a call's arrays are. On the CPU both mean ordinary memory. */
typedef enum { GB_HOST, GB_DEVICE } gb_location;

/* GB_DEVICE gives memory on the card, and GB_HOST pinned host memory, which copies faster. */
GB_API gb_status gb_allocate(gb_device *device, gb_location where, size_t bytes, void **memory);
GB_API gb_status gb_free(gb_device *device, gb_location where, void *memory);
GB_API gb_status gb_upload(gb_device *device, void *to, const void *from, size_t bytes);
GB_API gb_status gb_download(gb_device *device, void *to, const void *from, size_t bytes);
GB_API gb_status gb_available_memory(gb_device *device, size_t *bytes);

/* Operations ---------------------------------------------------------------------------------- */

/* C (m x n) = A (m x k) B (k x n), row-major. For column-major arrays swap A with B, m with n. */
typedef struct {
    size_t m, k, n;
    gb_precision precision;
} gb_matmul_shape;

/* `c` may overlap a factor, at the cost of a copy. */
GB_API gb_status gb_matmul(gb_device *device, gb_location where, const gb_matmul_shape *shape,
                           const void *a, const void *b, void *c);

/* GB_SPLIT32 runs as GB_F32 where it would be slower or less accurate. This says why this thread's
 * most recent product did so, and is NULL if it did not. */
GB_API const char *gb_matmul_fallback(void);

/* c = a + b and c = factor * a, element by element. c may be a or b, but not overlap one in part.
 */
GB_API gb_status gb_add(gb_device *device, gb_location where, gb_precision precision, size_t count,
                        const void *a, const void *b, void *c);
GB_API gb_status gb_scale(gb_device *device, gb_location where, gb_precision precision,
                          size_t count, double factor, const void *a, void *c);

/* `batch` transforms of `points` interleaved complex values each, one after another in memory.
 * The inverse is not divided by `points`. */
typedef struct {
    size_t points, batch;
    gb_precision precision;
    bool inverse;
} gb_fft_shape;

/* Makes and keeps the plan for gb_fft(). The CPU measures candidates for about `seconds`, or for
 * none at 0. GB_NOT_CONVERGED says that the time ran out, and that a lesser plan was kept. Without
 * this call gb_fft() plans as at 0, which still uses FFTW's wisdom. */
GB_API gb_status gb_fft_plan(gb_device *device, const gb_fft_shape *shape, double seconds);
/* `in` and `out` must not overlap. */
GB_API gb_status gb_fft(gb_device *device, gb_location where, const gb_fft_shape *shape,
                        const void *in, void *out);

/* Between separate real and imaginary arrays and the interleaved pairs of gb_fft(). `imaginary`
 * may be NULL: it then reads as zeros, or is not written. The way back multiplies by `factor`.
 * An output must overlap no other array. */
GB_API gb_status gb_interleave(gb_device *device, gb_location where, gb_precision precision,
                               size_t count, const void *real, const void *imaginary, void *pairs);
GB_API gb_status gb_deinterleave(gb_device *device, gb_location where, gb_precision precision,
                                 size_t count, double factor, const void *pairs, void *real,
                                 void *imaginary);

#ifdef __cplusplus
}
#endif

#include "gpubench_svm.h"

#endif
