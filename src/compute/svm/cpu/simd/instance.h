/* Defines the table ROUTINES for vectors of VECTOR_BYTES and numbers of REAL_BITS. */
#include "compute/svm/cpu/simd/rbf.h"
#include "compute/svm/cpu/simd/scan.h"
#include "compute/svm/cpu/simd/sparse.h"

const svm_routines ROUTINES = {
    .precision = REAL_BITS == 64 ? GB_F64 : GB_F32,
    .width = WIDTH,
    .flattest = FLATTEST,
    .pack = pack,
    .fill = fill,
    .fill_scattered = fill_scattered,
    .half_norm = half_norm,
    .sum_listed = sum_listed,
    .accumulate = accumulate,
    .step_and_pick = step_and_pick,
    .pick_partner = pick_partner,
};
