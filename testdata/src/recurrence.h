#pragma once
#include "gpu.h"

// Each lane carries Width values of state from step to step, so Width sets the
// register pressure.
template <int Width> __device__ inline __attribute__((always_inline)) void carry(volatile float *x, int steps) {
  float state[Width];
#pragma unroll
  for (int i = 0; i < Width; i++) state[i] = x[i];
  for (int t = 0; t < steps; t++) {
    float gain = x[t];
#pragma unroll
    for (int i = 0; i < Width; i++) state[i] = state[i] * gain + 1;
  }
#pragma unroll
  for (int i = 0; i < Width; i++) x[i] = state[i];
}

template <int Width> __global__ void recurrence(float *x, int steps) { carry<Width>(x + LANE * Width, steps); }
