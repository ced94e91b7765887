/* host_threads() gives the process's thread counts: OpenBLAS's, the two FFTW planners' and
 * OpenMP's. host_threads(N) first sets the first and the last. */
#include <cblas.h>
#include <fftw3.h>
#include <mex.h>
#include <omp.h>

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs;
    if (nrhs > 0) {
        openblas_set_num_threads((int)mxGetScalar(prhs[0]));
        omp_set_num_threads((int)mxGetScalar(prhs[0]));
    }
    plhs[0] = mxCreateDoubleMatrix(1, 4, mxREAL);
    double *counts = mxGetPr(plhs[0]);
    counts[0] = openblas_get_num_threads();
    counts[1] = fftw_planner_nthreads();
    counts[2] = fftwf_planner_nthreads();
    counts[3] = omp_get_max_threads();
}
