// Little code, for the samples of container formats.
#include "gpu.h"

extern "C" __global__ void scale(float *x, float a) { x[LANE] *= a; }

// Has a stack and does not spill.
__global__ void lookup(int *x, int n) {
  volatile int table[32];
  for (int i = 0; i < n; i++) table[i] = x[i];
  x[LANE] = table[x[LANE]];
}
