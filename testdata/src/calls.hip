// Kernels that call device functions, which some compilers report as well.
#include "recurrence.h"

__device__ __attribute__((noinline)) void smooth(float *x, int steps) { carry<24>(x, steps); }
__global__ void calls_smooth(float *x, int steps) { smooth(x + LANE * 24, steps); }

__global__ void calls_pointer(void (*step)(float *, int), float *x) { step(x, 1); }
