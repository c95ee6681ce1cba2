// Kernels that each need one piece of advice. The macros apply it.
#define KERNEL extern "C" __attribute__((global))
#ifdef __HIP__
#define LANE __builtin_amdgcn_workitem_id_x()
#define BOUNDS(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#define BOUNDS(...) __attribute__((launch_bounds(__VA_ARGS__)))
#endif

#ifdef STATE // keeps so many values live around a loop
KERNEL ATTRIBUTES void kernel(volatile float *io, int n) {
  float s[STATE];
#pragma unroll
  for (int j = 0; j < STATE; ++j) s[j] = io[LANE];
#pragma nounroll
  for (int t = 0; t < n; ++t) {
    float x = io[t];
#pragma unroll
    for (int j = 0; j < STATE; ++j) x = s[j] = __builtin_fmaf(s[j], x, x);
  }
#pragma unroll
  for (int j = 0; j < STATE; ++j) io[LANE] = s[j];
}
#endif

#ifdef KEPT // keeps so many values live across a loop that does not use them
KERNEL ATTRIBUTES void kernel(volatile float *io, int n) {
  float s[KEPT], sum = 0;
#pragma unroll
  for (int j = 0; j < KEPT; ++j) s[j] = io[LANE];
#pragma nounroll
  for (int t = 0; t < n; ++t) sum += io[t];
#pragma unroll
  for (int j = 0; j < KEPT; ++j) io[LANE] = s[j] * sum;
}
#endif

#ifdef DIVIDED // keeps so many doubles live around a division, for which ptxas calls a function
KERNEL ATTRIBUTES void kernel(volatile double *io, int n) {
  double s[DIVIDED];
#pragma unroll
  for (int j = 0; j < DIVIDED; ++j) s[j] = io[LANE];
#pragma nounroll
  for (int t = 0; t < n; ++t) {
    double x = 1 + io[t] / s[0];
#pragma unroll
    for (int j = 0; j < DIVIDED; ++j) x = s[j] = __builtin_fma(s[j], x, x);
  }
#pragma unroll
  for (int j = 0; j < DIVIDED; ++j) io[LANE] = s[j];
}
#endif

#ifdef ARRAY // 0 indexes it at run time, 1 by constants, and 2 moves it to shared memory
KERNEL BOUNDS(64) void kernel(float *io, const int *at, int n) {
#if ARRAY == 2
  __attribute__((shared)) float all[64][40];
  float *bins = all[LANE];
#else
  float bins[40];
#endif
#pragma unroll
  for (int j = 0; j < 40; ++j) bins[j] = io[j];
#pragma nounroll
  for (int t = 0; t < n; ++t) {
#if ARRAY == 1
#pragma unroll
    for (int j = 0; j < 40; ++j) bins[j] += j == at[t + LANE] ? 1 : 0;
#else
    bins[at[t + LANE]] += 1;
#endif
  }
#pragma unroll
  for (int j = 0; j < 40; ++j) io[j + LANE] = bins[j];
}
#endif

#ifdef INLINING // noinline or always_inline
struct Tile { float v[24]; };
static __attribute__((device, INLINING)) void turn(Tile &tile, float x) {
#pragma unroll
  for (int j = 0; j < 24; ++j) tile.v[j] = tile.v[j] * x + j;
}
KERNEL void kernel(float *io, int n) {
  Tile tile = ((Tile *)io)[LANE];
#pragma nounroll
  for (int t = 0; t < n; ++t) turn(tile, io[t]);
  ((Tile *)io)[LANE] = tile;
}
#endif

#ifdef NESTED // noinline or always_inline. A function that calls another saves registers first.
static __attribute__((device, noinline)) float leaf(float x) { return x * x + 1; }
static __attribute__((device, NESTED)) float twice(float x) { return leaf(leaf(x) + x) * x; }
KERNEL void kernel(float *io, int n) {
#pragma nounroll
  for (int t = 0; t < n; ++t) io[t + LANE] = twice(io[t]);
}
#endif

#ifdef CALLED // f or square
__attribute__((device, noinline)) float square(float x) { return x * x; }
KERNEL void kernel(float *io, float (*f)(float)) { io[LANE] = CALLED(io[LANE]); }
#endif

#ifdef STAGED // 0 has static shared memory, and 1 is given it at launch
KERNEL void kernel(float *io) {
#if STAGED
  extern __attribute__((shared)) float stage[];
#else
  __attribute__((shared)) float stage[256];
#endif
#ifdef __HIP__
  stage[LANE] = io[__builtin_amdgcn_workgroup_size_x()];
  __builtin_amdgcn_s_barrier();
#else
  stage[LANE] = io[0];
  __syncthreads();
#endif
  io[LANE] = stage[LANE ^ 5];
}
#endif

#ifdef ROLE // the budget of a producer that keeps 40 values, beside two consumers
template <int N> static __attribute__((device, always_inline)) void work(volatile float *io, int n) {
  float s[N];
#pragma unroll
  for (int j = 0; j < N; ++j) s[j] = io[LANE];
#pragma nounroll
  for (int t = 0; t < n; ++t) {
    float x = io[t];
#pragma unroll
    for (int j = 0; j < N; ++j) x = s[j] = __builtin_fmaf(s[j], x, x);
  }
#pragma unroll
  for (int j = 0; j < N; ++j) io[LANE] = s[j];
}
KERNEL BOUNDS(384, 1) void kernel(volatile float *io, int n) {
  if (LANE < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(ROLE));
    work<40>(io, n);
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"((504 - ROLE) / 16 * 8));
    work<150>(io, n);
  }
}
#endif

#ifdef CHOSEN // 0 chooses between two structs, and 1 between their members
struct Pair { double x, y; };
KERNEL BOUNDS(64) void kernel(Pair *io, Pair boost, int n) {
  Pair boosted = {boost.x * 2, boost.y * 2};
#pragma nounroll
  for (int t = 0; t < n; ++t) {
    Pair own = {io[t + LANE].x * 3, io[t + LANE].y * 5};
#if CHOSEN
    io[t + LANE] = {own.x < 1 ? boosted.x : own.x, own.x < 1 ? boosted.y : own.y};
#else
    io[t + LANE] = own.x < 1 ? boosted : own;
#endif
  }
}
#endif
