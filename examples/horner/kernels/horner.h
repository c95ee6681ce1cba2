// The kernels, in the C that HIP, OpenCL and the host share. The file that includes this one
// defines KERNEL, GLOBAL and THREAD.

#define THREADS 64
#define BATCH 4 // points that a thread holds in registers

// y[i] = c[0] x[i]^(terms-1) + ... + c[terms-1]
KERNEL void horner(GLOBAL float *y, GLOBAL const float *x, int n, GLOBAL const float *c, int terms) {
  for (int start = THREAD * BATCH; start < n; start += THREADS * BATCH) {
    float at[BATCH], sum[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) at[i] = x[start + i < n ? start + i : start], sum[i] = 0;
    for (int t = 0; t < terms; t++) {
#pragma unroll
      for (int i = 0; i < BATCH; i++) sum[i] = sum[i] * at[i] + c[t];
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) y[start + i < n ? start + i : start] = sum[start + i < n ? i : 0];
  }
}
