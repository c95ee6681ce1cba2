#define KERNEL extern "C" __attribute__((global)) void
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);

template <int Taps> __attribute__((device, always_inline)) inline void decay(volatile float *x, int steps) {
  x += __builtin_amdgcn_workitem_id_x() * Taps;
  float state[Taps];
#pragma unroll
  for (int i = 0; i < Taps; i++) state[i] = x[i];
  for (int t = 0; t < steps; t++) {
    float gain = x[t];
#pragma unroll
    for (int i = 0; i < Taps; i++) state[i] = state[i] * gain + 1;
  }
#pragma unroll
  for (int i = 0; i < Taps; i++) x[i] = state[i];
}

KERNEL short_filter(float *x, int steps) { decay<TAPS>(x, steps); }

// This one has always spilled.
KERNEL long_filter(float *x, int steps) { decay<320>(x, steps); }
