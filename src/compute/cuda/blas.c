#include "compute/cuda/blas.h"

gb_status gb_check_blas(cublasStatus_t status, const char *call) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return GB_OK;
    return gb_fail(status == CUBLAS_STATUS_ALLOC_FAILED ? GB_NO_MEMORY : GB_FAILED, "%s failed: %s",
                   call, cublasGetStatusString(status));
}

static gb_status destroy_handle(void *state) {
    cublasHandle_t handle = *(cublasHandle_t *)state;
    return handle ? gb_check_blas(cublasDestroy(handle), "cublasDestroy") : GB_OK;
}

static const gb_kept_kind kept_handle = {
    .size = sizeof(cublasHandle_t), .release = destroy_handle, .survives_trim = true};

gb_status gb_cuda_blas(gb_cuda *cuda, cublasHandle_t *handle) {
    cublasHandle_t *kept = gb_kept_state(&cuda->kept, &kept_handle);
    if (!kept)
        return GB_NO_MEMORY;
    if (!*kept) {
        if (cublasCreate(handle) != CUBLAS_STATUS_SUCCESS) { /* perhaps for want of room */
            (void)cudaGetLastError();
            GB_TRY(gb_cuda_release_idle_buffers(cuda));
            GB_TRY(gb_check_blas(cublasCreate(handle), "cublasCreate"));
        }
        *kept = *handle;
        GB_TRY(gb_check_blas(cublasSetStream(*kept, cuda->stream), "cublasSetStream"));
    }
    *handle = *kept;
    return GB_OK;
}
