#include "compute/svm/cpu/simd/routines.h"

#ifdef __x86_64__
#define ROUTINES gb_svm_avx2_f32
#define VECTOR_BYTES 32
#define REAL_BITS 32
#include "compute/svm/cpu/simd/instance.h"
#endif
