#define ROUTINES gb_svm_base_f32
#define VECTOR_BYTES 16
#define REAL_BITS 32
#include "compute/svm/cpu/simd/instance.h"
