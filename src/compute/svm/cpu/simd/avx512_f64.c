#include "compute/svm/cpu/simd/routines.h"

#ifdef __x86_64__
#define ROUTINES gb_svm_avx512_f64
#define VECTOR_BYTES 64
#define REAL_BITS 64
#include "compute/svm/cpu/simd/instance.h"
#endif
