// For each kind of holder, a kernel that needs more registers than any launch bound gives. CURE applies the advice.
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 64))) void kernel
#define LANE __builtin_amdgcn_workitem_id_x()
#define EACH(j, n) _Pragma("unroll") for (int j = 0; j < n; ++j)
#define TURNS _Pragma("nounroll") for (int t = 0; t < n; ++t)
#if CURE
#define UNROLLED _Pragma("unroll 1")
#else
#define UNROLLED _Pragma("unroll")
#endif

#ifdef IDLE
KERNEL(volatile float *io, int n) {
  float kept[280], sum = 0;
  if (!CURE) EACH(j, 280) kept[j] = io[LANE];
  TURNS sum += io[t];
  EACH(j, 280) io[LANE] = (CURE ? +io[LANE] : +kept[j]) * sum;
}
#endif

#ifdef LOADED
KERNEL(volatile float *io, int n) {
  float weight[280], sum = 0;
  if (!CURE) EACH(j, 280) weight[j] = io[LANE];
  TURNS EACH(j, 280) sum = sum * (CURE ? +io[LANE] : +weight[j]) + 1;
  io[0] = sum;
}
#endif

#ifdef ADDRESS
KERNEL(volatile float *io, long stride, int n) {
  float sum = 0;
  TURNS {
    UNROLLED for (int j = 0; j < 150; ++j) sum += io[(LANE ^ j) * stride];
  }
  io[0] = sum;
}
#endif

#ifdef INVARIANT
KERNEL(volatile float *io, int n) {
  float x = io[LANE], sum = 0;
  TURNS {
    UNROLLED for (int j = 0; j < 280; ++j) sum = __builtin_fmaf(sum, __builtin_fmaf(x, x, j), 1);
  }
  io[0] = sum;
}
#endif

#ifdef TEMPORARY
KERNEL(volatile float *io) {
  float result[280];
  EACH(j, 280) {
    result[j] = io[LANE] * 3;
    asm volatile("" : "+v"(result[j]));
    if (CURE) io[LANE + 1] = result[j];
  }
  if (!CURE) EACH(j, 280) io[LANE + 1] = result[j];
}
#endif

#ifdef ACCUMULATOR
typedef float Tile __attribute__((ext_vector_type(32)));
constexpr int tiles = CURE ? 8 : 17;
KERNEL(volatile float *io, Tile *out, int n) {
  Tile sum[tiles] = {};
  TURNS EACH(j, tiles) sum[j] = __builtin_amdgcn_mfma_f32_32x32x1f32(io[t + LANE], io[LANE], sum[j], 0, 0, 0);
  EACH(j, tiles) out[LANE * tiles + j] = sum[j];
}
#endif

#ifdef CONSTANT
KERNEL(volatile double *io, int n) {
  double x = io[LANE], y = io[LANE];
  TURNS {
    if (io[t] > 0) EACH(j, 280) x = __builtin_fma(x, y, 1.0 / (j + 3.1));
  }
  io[LANE] = x;
}
#endif
