#define ROUTINES gb_svm_base_f64
#define VECTOR_BYTES 16
#define REAL_BITS 64
#include "compute/svm/cpu/simd/instance.h"
