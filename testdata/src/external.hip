// The callee is defined elsewhere, so recent compilers print expressions in
// place of register counts.
#include "gpu.h"

__device__ void smooth(float *x, int steps);
__global__ void calls_unknown(float *x) { smooth(x + LANE, 2); }
