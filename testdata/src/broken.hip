// Does not compile.
#include "gpu.h"

__global__ void typo(float *x) { x[LANE] = undeclared; }
