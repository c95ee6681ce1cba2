// Kernels whose spills and stacks are those of the device functions that they call.
#include "recurrence.h"

#define FUNCTION extern "C" __device__ __attribute__((noinline))
#define KERNEL extern "C" __global__ void

FUNCTION void heavy(float *x, int steps) { carry<96>(x, steps); }
FUNCTION float light(float x) { return x * x; }
FUNCTION float descend(const float *x, int depth) {
  if (depth <= 0) return x[0];
  return descend(x + 1, depth - 1) * x[depth] + descend(x + 2, depth - 2) * x[1];
}

KERNEL plain(float *x) { x[0] = 1; }
KERNEL calls_heavy(float *x, int steps) { heavy(x, steps); }
KERNEL calls_light(float *x) { x[0] = light(x[1]); }
KERNEL calls_recursive(float *x, int depth) { x[0] = descend(x, depth); }
KERNEL spills_itself(float *x, int steps) { carry<96>(x, steps); }
