// The smoke kernel, for clang, hiprtc and NVRTC. It needs no header and no device library.
#ifdef __CUDACC_RTC__
#define INDEX (blockIdx.x * 64 + threadIdx.x)
#else
#define INDEX (__builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x())
#endif
#ifndef __global__
#define __global__ __attribute__((global))
#endif

extern "C" __global__ void axpy(float *y, const float *x, float a, int n) {
  int i = INDEX;
  if (i < n) y[i] += a * x[i];
}
