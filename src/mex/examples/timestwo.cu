/* B = timestwo(A) doubles a real array on the GPU: a MEX file to start your own from.
 * Build it in MATLAB or Octave with:  gbmexcuda timestwo.cu
 *
 * Raising an error leaves the function at once, so the card's memory is freed before that. */
#include <cuda_runtime.h>
#include <mex.h>

__global__ void double_each(double *values, size_t count) {
    size_t stride = size_t{gridDim.x} * blockDim.x;
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride)
        values[i] *= 2;
}

static cudaError_t double_on_card(const double *in, double *out, size_t count) {
    size_t bytes = count * sizeof *in;
    double *card = nullptr;
    cudaError_t error = cudaMalloc(&card, bytes);
    if (error != cudaSuccess)
        return error;
    error = cudaMemcpy(card, in, bytes, cudaMemcpyHostToDevice);
    if (error == cudaSuccess) {
        double_each<<<1024, 256>>>(card, count);
        error = cudaGetLastError();
    }
    if (error == cudaSuccess)
        error = cudaMemcpy(out, card, bytes, cudaMemcpyDeviceToHost);
    cudaError_t freed = cudaFree(card);
    return error != cudaSuccess ? error : freed;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    if (nrhs != 1 || nlhs > 1 || !mxIsDouble(prhs[0]) || mxIsComplex(prhs[0]) ||
        mxIsSparse(prhs[0]))
        mexErrMsgIdAndTxt("timestwo:usage", "use B = timestwo(A), with a full, real, double A");
    plhs[0] = mxCreateNumericArray(mxGetNumberOfDimensions(prhs[0]), mxGetDimensions(prhs[0]),
                                   mxDOUBLE_CLASS, mxREAL);
    size_t count = mxGetNumberOfElements(prhs[0]);
    cudaError_t error =
        count ? double_on_card(mxGetPr(prhs[0]), mxGetPr(plhs[0]), count) : cudaSuccess;
    if (error != cudaSuccess)
        mexErrMsgIdAndTxt("timestwo:cuda", "%s", cudaGetErrorString(error));
}
