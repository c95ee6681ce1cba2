// Each thread carries Width values from step to step, so Width sets the register pressure.
template <int Width> __global__ void __launch_bounds__(1024) carry(float *x, const float *gain, int steps) {
  volatile float *mine = x + (blockIdx.x * blockDim.x + threadIdx.x) * Width;
  float state[Width];
#pragma unroll
  for (int i = 0; i < Width; i++) state[i] = mine[i];
  for (int t = 0; t < steps; t++) {
#pragma unroll
    for (int i = 0; i < Width; i++) state[i] = state[i] * gain[t] + 1;
  }
#pragma unroll
  for (int i = 0; i < Width; i++) mine[i] = state[i];
}
