/* The FFT through cuFFT, with the most recently used plans kept. A batch is streamed in panels. */
#include "compute/cuda/pipeline.h"
#include "compute/device/diagnosis.h"
#include "compute/fft/fft.h"
#include "compute/fft/fft_shape.h"

#include <cufftXt.h>
#include <string.h>

typedef struct {
    gb_fftn_shape shape; /* of rank 0 in a free slot */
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
    bool used = plan->shape.rank > 0;
    plan->shape.rank = 0;
    return used ? check_fft(cufftDestroy(plan->handle), "cufftDestroy") : GB_OK;
}

static gb_status destroy_all(void *plans) {
    for (int i = 0; i < GB_KEPT_FFT_PLANS; i++)
        GB_TRY(destroy((kept_plan *)plans + i));
    return GB_OK;
}

static const gb_kept_kind kept_plans = {.size = GB_KEPT_FFT_PLANS * sizeof(kept_plan),
                                        .release = destroy_all};

static cufftType type_of(const gb_fftn_shape *shape) {
    bool is_double = shape->precision == GB_F64;
    if (!shape->real)
        return is_double ? CUFFT_Z2Z : CUFFT_C2C;
    if (shape->inverse)
        return is_double ? CUFFT_Z2D : CUFFT_C2R;
    return is_double ? CUFFT_D2Z : CUFFT_R2C;
}

/* A plan repeats its transform along one dimension. Of the batch and the stride it takes the
 * longer, and is called once for each step of the other. */
static bool plan_spans_batch(const gb_fftn_shape *shape) {
    return shape->batch >= shape->stride;
}

static gb_status make_plan(gb_cuda *cuda, kept_plan *plan) {
    const gb_fftn_shape *shape = &plan->shape;
    long long lengths[GB_FFT_MAX_RANK], stride = (long long)shape->stride;
    int rank = 0;
    for (size_t i = 0; i < shape->rank; i++)
        if (shape->lengths[i] > 1 || i + 1 == shape->rank)
            lengths[rank++] = (long long)shape->lengths[i];
    long long *layout = stride > 1 ? lengths : NULL; /* without one, the arrays are packed */
    long long distance = plan_spans_batch(shape) ? (long long)gb_fft_numbers(shape, true) / 2 : 1;
    size_t work_area = 0;
    GB_TRY(check_fft(cufftCreate(&plan->handle), "cufftCreate"));
    cufftResult result = cufftMakePlanMany64(
        plan->handle, rank, lengths, layout, stride, distance, layout, stride, distance,
        type_of(shape), (long long)gb_max(shape->batch, shape->stride), &work_area);
    if (result == CUFFT_SUCCESS)
        result = cufftSetStream(plan->handle, cuda->stream);
    if (result != CUFFT_SUCCESS)
        (void)cufftDestroy(plan->handle);
    return check_fft(result, "cufftMakePlanMany64");
}

/* Brings the plan to the front of the kept ones, making it in place of the oldest if need be. */
static gb_status need_plan(gb_cuda *cuda, const gb_fftn_shape *shape, cufftHandle *handle) {
    kept_plan *plans = gb_kept_state(&cuda->kept, &kept_plans), wanted = {.shape = *shape};
    if (!plans)
        return GB_NO_MEMORY;
    size_t at = 0;
    while (at < GB_KEPT_FFT_PLANS && !(gb_fft_same_size(&plans[at].shape, shape) &&
                                       type_of(&plans[at].shape) == type_of(shape)))
        at++;
    if (at < GB_KEPT_FFT_PLANS) {
        wanted = plans[at];
    } else {
        GB_TRY(destroy(&plans[--at]));
        if (make_plan(cuda, &wanted) != GB_OK) { /* kept work areas and buffers may be in the way */
            GB_CUDA_TRY(cudaStreamSynchronize(cuda->stream));
            GB_TRY(destroy_all(plans));
            (void)cudaGetLastError();
            GB_TRY(gb_cuda_release_idle_buffers(cuda));
            GB_TRY(make_plan(cuda, &wanted));
        }
    }
    memmove(plans + 1, plans, at * sizeof *plans);
    *plans = wanted;
    *handle = wanted.handle;
    return GB_OK;
}

/* A real inverse overwrites `in`. */
static gb_status transform(gb_cuda *cuda, const gb_fftn_shape *shape, char *in, char *out) {
    cufftHandle plan = 0;
    GB_TRY(need_plan(cuda, shape, &plan));
    int direction = shape->inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    size_t step =
        plan_spans_batch(shape) ? 2 * gb_element_size(shape->precision) : gb_fft_input_bytes(shape);
    for (size_t i = 0; i < gb_min(shape->batch, shape->stride); i++)
        GB_TRY(
            check_fft(cufftXtExec(plan, in + i * step, out + i * step, direction), "cufftXtExec"));
    return GB_OK;
}

/* Goes through kept buffers where cuFFT would overwrite the input, or would refuse a real array for
 * not being aligned as a complex one is. */
static gb_status transform_on_card(gb_cuda *cuda, const gb_fftn_shape *shape, const void *in,
                                   void *out) {
    size_t pair = 2 * gb_element_size(shape->precision);
    void *source = (void *)in, *target = out;
    if ((shape->real && shape->inverse) || (uintptr_t)in % pair != 0) {
        size_t bytes = shape->batch * gb_fft_input_bytes(shape);
        GB_TRY(gb_cuda_reserve(cuda, 0, bytes, &source));
        GB_CUDA_TRY(cudaMemcpyAsync(source, in, bytes, cudaMemcpyDeviceToDevice, cuda->stream));
    }
    if ((uintptr_t)out % pair == 0)
        return transform(cuda, shape, source, out);
    size_t bytes = shape->batch * gb_fft_output_bytes(shape);
    GB_TRY(gb_cuda_reserve(cuda, 1, bytes, &target));
    GB_TRY(transform(cuda, shape, source, target));
    GB_CUDA_TRY(cudaMemcpyAsync(out, target, bytes, cudaMemcpyDeviceToDevice, cuda->stream));
    return GB_OK;
}

static gb_status transform_panel(gb_cuda *cuda, const void *work, size_t rows, char *const *inputs,
                                 char *output) {
    gb_fftn_shape shape = *(const gb_fftn_shape *)work;
    shape.batch = rows;
    return transform(cuda, &shape, inputs[0], output);
}

gb_status gb_cuda_fft_plan(void *context, const gb_fftn_shape *shape, double seconds) {
    (void)seconds;
    GB_TRY(gb_cuda_select(context));
    cufftHandle plan = 0;
    return need_plan(context, shape, &plan);
}

gb_status gb_cuda_fft(void *context, gb_location where, const gb_fftn_shape *shape, const void *in,
                      void *out) {
    gb_cuda *cuda = context;
    GB_TRY(gb_cuda_begin(cuda));
    if (where == GB_DEVICE)
        return gb_cuda_finish(cuda, transform_on_card(cuda, shape, in, out));
    gb_pipeline signals = {.inputs = {gb_whole_rows(in, shape->batch, gb_fft_input_bytes(shape))},
                           .output = gb_whole_rows(out, shape->batch, gb_fft_output_bytes(shape)),
                           .row_multiple = shape->real ? 2 : 1, /* keeps panels aligned */
                           .compute = transform_panel,
                           .work = shape};
    return gb_cuda_finish(cuda, gb_cuda_stream_rows(cuda, signals));
}
