// Both HIP and CUDA.
#ifdef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#else
#include <cuda_runtime.h>
#include <cuda_fp16.h>
#endif
#include <cstdint>
#include <stdint.h>
#include "size.h"

extern "C" __global__ void axpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

extern "C" __global__ void mixed(int8_t a, double *out, int16_t b, int32_t c, int8_t d, int64_t e, float f, double g) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g;
}

extern "C" __global__ void shape(int *out) {
  out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z, out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}

extern "C" __global__ void fault() { *(volatile int *)8 = 1; }

extern "C" __global__ void __launch_bounds__(1024) spiller(volatile double *p) {
  double v[LIVE]; // two registers each, so that half as many loads need scheduling
#pragma unroll
  for (int i = 0; i < LIVE; i++) v[i] = p[threadIdx.x + i];
#pragma unroll
  for (int i = 0; i < LIVE; i++) p[threadIdx.x + i] = v[LIVE - 1 - i];
}

namespace blas {
template <class T, int N> __global__ void gemm(T *p) {
  static_assert(N > 0, "no tile");
  p[threadIdx.x] *= N;
}
__global__ void widen(float *out, const __half *in) { *out = __half2float(*in); }
}

__global__ void twin(int *p) { *p = 1; }
__global__ void twin(float *p) { *p = 1; }
