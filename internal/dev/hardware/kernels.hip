// Both HIP and CUDA. The macros choose one kernel, so that each image holds only that.
#if defined(HANG)

extern "C" __global__ void hang(volatile int *flag) {
  while (*flag == 0) {}
}

#elif defined(NAME)

// Each thread holds WIDTH values across a loop, and gives WIDTH * steps if start is 0 and gain is 1.
// BOUND decides whether they fit in registers. With AROUND, the loop does not touch them.
extern "C" __global__ void __launch_bounds__(BOUND) NAME(float *out, const volatile float *start, float gain, int steps) {
  float state[WIDTH], sum = 0;
#pragma unroll
  for (int i = 0; i < WIDTH; i++) state[i] = start[i];
#pragma unroll 1
  for (int t = 0; t < steps; t++) {
#ifdef AROUND
    sum = sum * gain + WIDTH;
#else
#pragma unroll
    for (int i = 0; i < WIDTH; i++) state[i] = state[i] * gain + 1;
#endif
  }
#pragma unroll
  for (int i = 0; i < WIDTH; i++) sum += state[i];
#ifdef SHARED_BYTES
  __shared__ volatile float shared[SHARED_BYTES / 4];
  shared[threadIdx.x] = sum;
  sum = shared[threadIdx.x];
#endif
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

#else

extern "C" __global__ void axpy(float *y, const float *x, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

#endif
