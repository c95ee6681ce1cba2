#include "gpu.h"

// One step of a filter with N taps of state.
template <int N> static __device__ inline float advance(float (&state)[N], float x) {
#pragma unroll
  for (int j = 0; j < N; ++j) x = state[j] = __builtin_fmaf(state[j], x, x);
  return x;
}

template <int N> static __device__ inline void run(volatile float *io, int n) {
  float state[N];
#pragma unroll
  for (int j = 0; j < N; ++j) state[j] = io[LANE];
#pragma unroll 1
  for (int t = 0; t < n; ++t) advance(state, io[t]);
#pragma unroll
  for (int j = 0; j < N; ++j) io[LANE] = state[j];
}

extern "C" __global__ void filter(float *io, int n) { run<TAPS>(io, n); }

extern "C" __global__ void normalize(volatile float *io, int n) {
  float row[220], sum = 0;
#pragma unroll
  for (int j = 0; j < 220; ++j) row[j] = io[LANE];
#pragma unroll 1
  for (int t = 0; t < n; ++t) sum += io[t];
#pragma unroll
  for (int j = 0; j < 220; ++j) io[LANE] = row[j] * sum;
}

__device__ __attribute__((noinline)) void smooth(float *io, int n) { run<CALLEE_TAPS>(io, n); }
extern "C" __global__ void pipeline(float *io, int n) { smooth(io, n); }

extern "C" __global__ void histogram(float *io, const int *at, int n) {
  float bins[100] = {};
#pragma unroll 1
  for (int t = 0; t < n; ++t) bins[at[t + LANE]] += 1;
  io[LANE] = bins[n];
}

extern "C" __global__ void scale(float *io) { io[LANE] *= FACTOR; }
