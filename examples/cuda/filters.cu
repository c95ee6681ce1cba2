// Two filters that keep TAPS values of state in registers, and a kernel with a stack that is no spill.
#include <cstdio>

#ifndef TAPS
#define TAPS 16
#endif

__device__ __forceinline__ void run(float *x, int steps) {
  float state[TAPS];
  for (int i = 0; i < TAPS; i++) state[i] = x[i * blockDim.x];
#pragma unroll 1
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < TAPS; i++) state[i] = state[i] * x[t] + state[(i + 1) % TAPS];
  for (int i = 0; i < TAPS; i++) x[i * blockDim.x] = state[i];
}

__global__ void smooth(float *x, int steps) { run(x + threadIdx.x, steps); }

__global__ void __launch_bounds__(1024) smooth_wide(float *x, int steps) { run(x + threadIdx.x, steps); }

__global__ void report(const float *x) { printf("%f\n", x[0]); }
