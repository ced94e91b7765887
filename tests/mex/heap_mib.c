/* heap_mib() gives the memory that the process has from malloc, which unlike the resident size does
 * not depend on what has been returned to the system. */
#include <malloc.h>
#include <mex.h>

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs, (void)nrhs, (void)prhs;
    struct mallinfo2 heap = mallinfo2();
    plhs[0] = mxCreateDoubleScalar((double)(heap.uordblks + heap.hblkhd) / (1 << 20));
}
