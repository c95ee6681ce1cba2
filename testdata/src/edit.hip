// -DEDITED makes three edits. None spills, and two make a kernel slower.
#include "gpu.h"
#ifdef EDITED
#define EDIT(before, after) after
#else
#define EDIT(before, after) before
#endif
struct alignas(16) Four { float v[4]; };

extern "C" __global__ void gelu(float *y, const float *x, int n) {
#pragma unroll 1
  for (int i = LANE; i < n; i += 256)
    y[i] = x[i] * (EDIT(0.797f, 0.797) + x[i] * 0.0447f);
}

extern "C" __global__ void gather(Four *y, const float *x, int n, int step) {
#pragma unroll 1
  for (int i = LANE; i < n; i += 256)
    y[i] = EDIT(((const Four *)x)[i], (Four{x[i], x[i + step], x[i + 2 * step], x[i + 3 * step]}));
}

extern "C" __global__ void total(float *y, const float *x, int n) {
  float sum = 0;
#pragma unroll EDIT(1, 4)
  for (int i = LANE; i < n; i += 256) sum += x[i];
  y[LANE] = sum;
}
