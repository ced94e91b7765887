/* The FFT through cuFFT, with the most recently used plans kept. A batch is streamed in panels. */
#include "compute/cuda/pipeline.h"
#include "compute/device/diagnosis.h"
#include "compute/fft/fft.h"
#include "compute/fft/fft_shape.h"

#include <cufft.h>
#include <string.h>

typedef struct {
    gb_fft_shape shape; /* of no points in a free slot */
    cufftHandle handle;
} kept_plan;

static gb_status check_fft(cufftResult result, const char *call) {
    if (result == CUFFT_SUCCESS)
        return GB_OK;
    if (result == CUFFT_ALLOC_FAILED)
        return gb_fail(GB_NO_MEMORY, "out of GPU memory for cuFFT's work area");
    if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED)
        return gb_fail(GB_UNSUPPORTED, "cuFFT does not support this size");
    return gb_fail(GB_FAILED,
                   "%s failed with cuFFT error %d" GB_REMEDY
                   "check that the card has free memory, and that the toolkit's libnvrtc and "
                   "libnvJitLink are installed, which cuFFT loads as it plans",
                   call, (int)result);
}

static gb_status destroy(kept_plan *plan) {
    bool used = plan->shape.points > 0;
    plan->shape.points = 0;
    return used ? check_fft(cufftDestroy(plan->handle), "cufftDestroy") : GB_OK;
}

static gb_status destroy_all(void *plans) {
    for (int i = 0; i < GB_KEPT_FFT_PLANS; i++)
        GB_TRY(destroy((kept_plan *)plans + i));
    return GB_OK;
}

static const gb_kept_kind kept_plans = {.size = GB_KEPT_FFT_PLANS * sizeof(kept_plan),
                                        .release = destroy_all};

static gb_status make_plan(gb_cuda *cuda, kept_plan *plan) {
    long long points = (long long)plan->shape.points;
    size_t work_area = 0;
    cufftType type = plan->shape.precision == GB_F64 ? CUFFT_Z2Z : CUFFT_C2C;
    GB_TRY(check_fft(cufftCreate(&plan->handle), "cufftCreate"));
    cufftResult result =
        cufftMakePlanMany64(plan->handle, 1, &points, NULL, 1, points, NULL, 1, points, type,
                            (long long)plan->shape.batch, &work_area);
    if (result == CUFFT_SUCCESS)
        result = cufftSetStream(plan->handle, cuda->stream);
    if (result != CUFFT_SUCCESS)
        (void)cufftDestroy(plan->handle);
    return check_fft(result, "cufftMakePlanMany64");
}

/* Brings the plan to the front of the kept ones, making it in place of the oldest if need be. */
static gb_status need_plan(gb_cuda *cuda, const gb_fft_shape *shape, cufftHandle *handle) {
    kept_plan *plans = gb_kept_state(&cuda->kept, &kept_plans), wanted = {.shape = *shape};
    if (!plans)
        return GB_NO_MEMORY;
    size_t at = 0;
    while (at < GB_KEPT_FFT_PLANS && !gb_fft_same_size(&plans[at].shape, shape))
        at++;
    if (at < GB_KEPT_FFT_PLANS) {
        wanted = plans[at];
    } else {
        GB_TRY(destroy(&plans[--at]));
        if (make_plan(cuda, &wanted) != GB_OK) { /* the other plans' work areas may be in the way */
            GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
            GB_TRY(destroy_all(plans));
            (void)cudaGetLastError();
            GB_TRY(make_plan(cuda, &wanted));
        }
    }
    memmove(plans + 1, plans, at * sizeof *plans);
    *plans = wanted;
    *handle = wanted.handle;
    return GB_OK;
}

static gb_status transform(gb_cuda *cuda, const gb_fft_shape *shape, const void *in, void *out) {
    cufftHandle plan = 0;
    GB_TRY(need_plan(cuda, shape, &plan));
    int direction = shape->inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    void *source = (void *)in; /* an out-of-place complex transform leaves its input alone */
    return shape->precision == GB_F64
               ? check_fft(cufftExecZ2Z(plan, source, out, direction), "cufftExecZ2Z")
               : check_fft(cufftExecC2C(plan, source, out, direction), "cufftExecC2C");
}

static gb_status transform_panel(gb_cuda *cuda, const void *work, size_t rows, char *const *inputs,
                                 char *output) {
    gb_fft_shape shape = *(const gb_fft_shape *)work;
    shape.batch = rows;
    return transform(cuda, &shape, inputs[0], output);
}

gb_status gb_cuda_fft_plan(void *context, const gb_fft_shape *shape, double seconds) {
    (void)seconds;
    GB_TRY(gb_cuda_select(context));
    cufftHandle plan = 0;
    return need_plan(context, shape, &plan);
}

gb_status gb_cuda_fft(void *context, gb_location where, const gb_fft_shape *shape, const void *in,
                      void *out) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_begin(cuda));
    if (where == GB_DEVICE)
        return gb_cuda_finish(cuda, transform(cuda, shape, in, out));
    size_t width = gb_fft_signal_bytes(shape);
    gb_pipeline signals = {.inputs = {gb_whole_rows(in, shape->batch, width)},
                           .output = gb_whole_rows(out, shape->batch, width),
                           .row_multiple = 1,
                           .compute = transform_panel,
                           .work = shape};
    return gb_cuda_finish(cuda, gb_cuda_stream_rows(cuda, signals));
}
