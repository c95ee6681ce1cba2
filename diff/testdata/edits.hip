// Edits that spill nothing, as HIP with no header or as CUDA. -DHEAD makes each one. A kernel's name
// starts with the harm that the edit does, or with "fine".
#ifdef __HIP__
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))
#define LANE __builtin_amdgcn_workitem_id_x()
#define BARRIER() __builtin_amdgcn_s_barrier()
#define ADD(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define ROOT(x) __builtin_sqrt(x)
#define ROOTF(x) __builtin_sqrtf(x)
#else
#define KERNEL extern "C" __global__ void __launch_bounds__(256)
#define DEVICE __device__
#define SHARED __shared__
#define LANE threadIdx.x
#define BARRIER() __syncthreads()
#define ADD(p, x) atomicAdd(p, x)
#define ROOT(x) sqrt((double)(x))
#define ROOTF(x) sqrtf(x)
#endif
#define CALLED DEVICE static __attribute__((noinline))
#define INLINED DEVICE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(n) PRAGMA(unroll n)
#define ROLLED UNROLL(1)
#ifdef HEAD
#define EDIT(base, head) head
#else
#define EDIT(base, head) base
#endif

template <class T, int N> struct alignas(N * sizeof(T)) Pack { T v[N]; };
using Four = Pack<float, 4>;
using Two = Pack<float, 2>;

INLINED void product(Four &c, Two a, Two b) {
#ifdef __HIP__
  typedef float f4 __attribute__((ext_vector_type(4)));
  typedef _Float16 h4 __attribute__((ext_vector_type(4)));
  f4 sum = __builtin_bit_cast(f4, c);
  h4 x = __builtin_bit_cast(h4, a), y = __builtin_bit_cast(h4, b);
#if defined(__GFX9__)
  sum = __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sum, 0, 0, 0);
#elif defined(__GFX12__)
  typedef float f8 __attribute__((ext_vector_type(8)));
  f8 all = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(x.s01230123, y.s01230123, sum.s01230123);
  sum = all.lo;
#endif
  c = __builtin_bit_cast(Four, sum);
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(c.v[0]), "+f"(c.v[1]), "+f"(c.v[2]), "+f"(c.v[3])
      : "r"(__float_as_int(a.v[0])), "r"(__float_as_int(a.v[1])), "r"(__float_as_int(b.v[0] + b.v[1])));
#endif
}

INLINED void fallback(Four &c, Two a, Two b) {
  UNROLL(16)
  for (int k = 0; k < 16; ++k) c.v[k % 4] += (a.v[k % 2] + k) * b.v[k / 2 % 2];
}

#define PRODUCT EDIT(product, fallback)

KERNEL matrix_straight(Four *c, const Two *a, const Two *b) {
  Four s = {};
  PRODUCT(s, a[LANE], b[LANE]);
  c[LANE] = s;
}

KERNEL matrix_second_loop(Four *c, const Two *a, const Two *b, int n) {
  Four s = {}, t = {};
  ROLLED for (int i = 0; i < n; ++i) product(s, a[i * 256 + LANE], b[i * 256 + LANE]);
  c[LANE] = s;
  ROLLED for (int i = 0; i < n; ++i) PRODUCT(t, b[i * 512 + LANE], a[i * 512 + LANE]);
  c[256 + LANE] = t;
}

KERNEL matrix_second_product(Four *c, const Two *a, const Two *b, int n) {
  Four s = {}, t = {};
  ROLLED for (int i = 0; i < n; ++i) {
    product(s, a[i * 256 + LANE], b[i * 256 + LANE]);
    PRODUCT(t, b[i * 256 + LANE], a[i * 256 + LANE]);
  }
  c[LANE] = s, c[256 + LANE] = t;
}

// The loop loses them, and the epilogue keeps its own.
KERNEL matrix_loop_only(Four *c, const Two *a, const Two *b, int n) {
  Four s = {};
  ROLLED for (int i = 0; i < n; ++i) PRODUCT(s, a[i * 256 + LANE], b[i * 256 + LANE]);
  UNROLL(4) for (int i = 0; i < 4; ++i) product(s, b[i * 256 + LANE], a[i * 256 + LANE]);
  c[LANE] = s;
}

CALLED Four tile(Four c, Two a, Two b) { return PRODUCT(c, a, b), c; }
KERNEL matrix_callee(Four *c, const Two *a, const Two *b) { c[LANE] = tile(c[LANE], a[LANE], b[LANE]); }

KERNEL fine_matrix_rolled_up(Four *c, const Two *a, const Two *b) {
  Four s = {};
  UNROLL(EDIT(8, 1)) for (int i = 0; i < 8; ++i) product(s, a[i * 256 + LANE], b[i * 256 + LANE]);
  c[LANE] = s;
}

KERNEL fine_matrix_loses_remainder(Four *c, const Two *a, const Two *b, int n) {
  Four s = {};
  UNROLL(EDIT(4, 1)) for (int i = 0; i < n; ++i) product(s, a[i * 256 + LANE], b[i * 256 + LANE]);
#ifdef HEAD
  ROLLED for (int i = 0; i < n; ++i) s.v[0] += a[i].v[0];
#endif
  c[LANE] = s;
}

KERNEL fine_matrix_gains_epilogue(Four *c, const Two *a, const Two *b, int n) {
  Four s = {};
  UNROLL(EDIT(4, 2)) for (int i = 0; i < 64; ++i) product(s, a[i * 256 + LANE], b[i * 256 + LANE]);
#ifdef HEAD
  UNROLL(4) for (int j = 0; j < 4; ++j) s.v[j] = s.v[j] / (1 + s.v[j] * s.v[j]) + n;
#endif
  c[LANE] = s;
}

KERNEL fp64_straight(float *y, const float *x) { y[LANE] = x[LANE] * EDIT(0.1f, 0.1); }

KERNEL fp64_comparison(int *y, const float *x, float w) { y[LANE] = x[LANE] + w < EDIT(0.1f, 0.1) * w; }

KERNEL fp64_function(float *y, const float *x, int n) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = x[i] + EDIT(ROOTF, ROOT)(x[i] + 1);
}

KERNEL fp64_accumulator(float *y, const float *x, int n) {
  EDIT(float, double) sum = 0;
  for (int i = LANE; i < n; i += 256) sum += x[i];
  y[LANE] = sum;
}

KERNEL fp64_from_integer(int *y, const int *x) { y[LANE] = x[LANE] * EDIT(1.3f, 1.3); }

// It always scaled its result in double precision, and now its loop computes in that.
KERNEL fp64_enters_loop(double *y, const float *x, double scale, int n) {
  float sum = 0;
  ROLLED for (int i = LANE; i < n; i += 256) sum += x[i] * EDIT(0.3f, 0.3);
  y[LANE] = sum * scale;
}

// Its loop always summed in double precision, and now also works out each term in that.
KERNEL fp64_spreads_in_loop(double *y, const float *x, int n) {
  double sum = 0;
  ROLLED for (int i = LANE; i < n; i += 256) {
    float t = x[i] * EDIT(0.3f, 0.3) + EDIT(0.7f, 0.7);
    t = t * t * EDIT(0.1f, 0.1) + EDIT(0.9f, 0.9);
    sum += t * t;
  }
  y[LANE] = sum;
}

CALLED float gain(float x) { return x * EDIT(1.1f, 1.1); }
KERNEL fp64_callee(float *y) { y[LANE] = gain(y[LANE]); }

KERNEL fine_exact_literal(float *y, const float *x) { y[LANE] = x[LANE] * EDIT(3.f, (float)0.7); }

KERNEL fine_doubles_gain_term(double *y, const double *x, const double *z, int n) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = x[i] * x[i] EDIT(, +z[i] * 0.3);
}

KERNEL fine_double_sum_unrolled(float *y, const float *x, int n) {
  double sum = 0;
  UNROLL(EDIT(1, 8)) for (int i = LANE; i < n; i += 256) sum += x[i];
  y[LANE] = sum;
}

KERNEL fine_doubles_moved(double *y, const double *x, int n) {
  y[LANE] = x[LANE];
#ifdef HEAD
  y[n + LANE] = x[n + LANE];
#endif
}

// Loads or stores N values of T that lie together, at once or else one by one.
template <class T, int N> INLINED Pack<T, N> load(const T *p, int step) {
#ifdef HEAD
  Pack<T, N> r;
  UNROLL(N) for (int j = 0; j < N; ++j) r.v[j] = p[j * step];
  return r;
#else
  return *(const Pack<T, N> *)p;
#endif
}
template <class T, int N> INLINED void store(T *p, Pack<T, N> r, int step) {
#ifdef HEAD
  UNROLL(N) for (int j = 0; j < N; ++j) p[j * step] = r.v[j];
#else
  *(Pack<T, N> *)p = r;
#endif
}

KERNEL narrow_straight(Four *y, const float *x, int step) { y[LANE] = load<float, 4>(x + 4 * LANE, step); }

KERNEL narrow_store(float *y, const Four *x, int step) { store(y + 4 * LANE, x[LANE], step); }

KERNEL narrow_pairs(Two *y, const float *x, int n, int step) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = load<float, 2>(x + 2 * i, step);
}

KERNEL narrow_halves(Pack<short, 8> *y, const short *x, int n, int step) {
  for (int i = LANE; i < n; i += 256) y[i] = load<short, 8>(x + 8 * i, step);
}

KERNEL narrow_bytes(Pack<char, 4> *y, const char *x, int n, int step) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = load<char, 4>(x + 4 * i, step);
}

KERNEL narrow_shared(float *y, const Four *x, int n, int step) {
  SHARED Four staged[256];
  staged[LANE] = x[LANE];
  BARRIER();
  float sum = 0;
  ROLLED for (int i = 0; i < n; ++i) {
    Four q = load<float, 4>(staged[(i + LANE) % 128].v, step);
    sum += q.v[0] * q.v[1] + q.v[2] * q.v[3];
  }
  y[LANE] = sum;
}

// The vector type goes, and with it the factor of four in the loop.
KERNEL narrow_scalar_loop(float *y, const float *x, int n) {
  using Item = EDIT(Four, float);
  ROLLED for (int i = LANE; i < n / EDIT(4, 1); i += 256) ((Item *)y)[i] = ((const Item *)x)[i];
}

KERNEL narrow_scalar_thread(float *y, const float *x) {
  using Item = EDIT(Four, float);
  ((Item *)y)[LANE] = ((const Item *)x)[LANE];
}

// The loop loses its width, and the prologue keeps its own.
KERNEL narrow_loop_only(Four *y, const float *x, int n) {
  Four s = y[LANE];
  ROLLED for (int i = LANE; i < n; i += 256) {
#ifdef HEAD
    s.v[0] += x[i] * x[i];
#else
    Four q = ((const Four *)x)[i];
    s.v[0] += q.v[0] * q.v[1] + q.v[2] * q.v[3];
#endif
  }
  y[LANE] = s;
}

#ifdef __HIP__
KERNEL narrow_restrict(Two *EDIT(__restrict__, ) y, const Two *EDIT(__restrict__, ) x) {
  auto to = (Two *)__builtin_assume_aligned(y + 2 * LANE, 16);
  auto from = (const Two *)__builtin_assume_aligned(x + 2 * LANE, 16);
  UNROLL(4) for (int j = 0; j < 4; ++j) ((float *)to)[j] = 2 * ((const float *)from)[j];
}
#endif

// Its global loads lose their width, beside many more of shared memory.
KERNEL narrow_tile(float *y, const float *x, int n, int step) {
  SHARED Four staged[256];
  float sum = 0;
  ROLLED for (int i = 0; i < n; ++i) {
    staged[LANE] = load<float, 4>(x + 4 * (i * 256 + LANE), step);
    BARRIER();
    UNROLL(32) for (int j = 0; j < 32; ++j) sum = sum * sum + staged[(LANE * step + j * 7) & 255].v[0];
    BARRIER();
  }
  y[LANE] = sum;
}

KERNEL fine_smaller_index(int *y, const void *x, int n) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = ((const EDIT(long long, int) *)x)[i] / 3;
}

KERNEL fine_smaller_output(void *y, const float *x) { ((EDIT(int, short) *)y)[LANE] = x[LANE]; }

KERNEL fine_smaller_flags(void *y, const float *x, int n) {
  for (int i = LANE; i < n; i += 256) ((EDIT(int, char) *)y)[i] = x[i] > 0;
}

KERNEL fine_single_precision(void *y, int n) {
  using Real = EDIT(double, float);
  ROLLED for (int i = LANE; i < n; i += 256) {
    Pack<Real, 2> q = ((Pack<Real, 2> *)y)[i];
    ((Pack<Real, 2> *)y)[i] = {q.v[0] * q.v[1], q.v[0] + q.v[1]};
  }
}

KERNEL fine_doubles_gain_floats(double *y, const float *u, const float *v, int n) {
  ROLLED for (int i = LANE; i < n; i += 256) y[i] = y[i] * y[i] EDIT(, *u[i] + v[i]);
}

KERNEL fine_widened(float *y, const float *x, int n) {
  using Item = EDIT(float, Four);
  ROLLED for (int i = LANE; i < n; i += 256) ((Item *)y)[i] = ((const Item *)x)[i];
}

KERNEL fine_wide_operand_dropped(Four *y, const Four *x, const Four *z, const float *w, int n) {
  ROLLED for (int i = LANE; i < n; i += 256) {
    Four q = x[i];
    UNROLL(4) for (int j = 0; j < 4; ++j) q.v[j] *= w[i] EDIT(+z[i].v[j], );
    y[i] = q;
  }
}

KERNEL fine_guarded_edge(Four *y, const float *x, int n) {
  Four q = {};
  if (EDIT(true, 4 * LANE + 4 <= n)) q = ((const Four *)x)[LANE];
  else UNROLL(3) for (int j = 0; j < 3; ++j) if (4 * LANE + j < n) q.v[j] = x[4 * LANE + j];
  y[LANE] = q;
}

KERNEL fine_rolled_and_scaled(Four *y, const Four *x, const float *w) {
  UNROLL(EDIT(2, 1)) for (int i = 0; i < 64; ++i) {
    Four q = x[i * 256 + LANE];
    q.v[0] *= EDIT(2, w[i * 256 + LANE]);
    y[i * 256 + LANE] = q;
  }
}

KERNEL generic_straight(float *y, float *x, int far) {
  SHARED float staged[256];
  staged[LANE] = x[LANE];
  BARRIER();
  y[LANE] = EDIT(staged, (far ? x : staged))[255 - LANE];
}

KERNEL generic_atomic(int *y, const int *x, int n, int far) {
  SHARED int bins[256];
  bins[LANE] = 0;
  BARRIER();
  ROLLED for (int i = LANE; i < n; i += 256) ADD(EDIT(bins, (far ? y : bins)) + (x[i] & 255), x[i]);
  BARRIER();
  y[LANE] = bins[LANE];
}

#ifdef __HIP__
KERNEL generic_loaded(float *y, const float *x, float *const *table) { y[LANE] = EDIT(x, table[LANE])[LANE]; }

// A pointer that is loaded from memory may point anywhere. The load of it is as wide as the data.
KERNEL generic_table(double *y, const double *x, double *const *table, int n) {
  const double *p = EDIT(x, table[LANE]);
  double sum = 0;
  ROLLED for (int i = LANE; i < n; i += 256) sum += p[i];
  y[LANE] = sum;
}
#endif

EDIT(INLINED, CALLED) float total(const float *p, int n) {
  float sum = 0;
  ROLLED for (int i = 0; i < n; ++i) sum += p[(i * 7 + LANE) & 255];
  return sum;
}
KERNEL generic_callee(float *y, const float *x, int n) {
  SHARED float staged[256];
  staged[LANE] = x[LANE];
  BARRIER();
  y[LANE] = total(staged, n) + total(x, n);
}

KERNEL fine_generic_unrolled(float *y, float *const *table, int n) {
  float sum = 0, *p = table[LANE];
  UNROLL(EDIT(1, 4)) for (int i = 0; i < n; ++i) sum += p[i * 256];
  y[LANE] = sum;
}

KERNEL fine_generic_flag(Four *y, const Four *x, int *const *flags, int n) {
  UNROLL(EDIT(2, 1)) for (int i = 0; i < 64; ++i) y[i * 256 + LANE] = x[i * 256 + LANE];
#ifdef HEAD
  if (n < 0) *flags[LANE] = 1;
#endif
}

#ifdef __gfx942__
template <int N, int Turns> INLINED void carry(float *io, int n) {
  float s[N];
  UNROLL(N) for (int j = 0; j < N; ++j) s[j] = io[j * 256 + LANE];
  UNROLL(Turns) for (int t = 0; t < n; ++t) {
    float x = io[t];
    UNROLL(N) for (int j = 0; j < N; ++j) x = s[j] = s[j] * x + x;
  }
  UNROLL(N) for (int j = 0; j < N; ++j) io[j * 256 + LANE] = s[j];
}
KERNEL copies_to_agprs(float *io, int n) { carry<EDIT(180, 330), 1>(io, n); }
KERNEL copies_grow(float *io, int n) { carry<EDIT(270, 400), 1>(io, n); }
KERNEL fine_copies_unrolled(float *io, int n) { carry<300, EDIT(1, 2)>(io, n); }
#endif

#ifdef __HIP__
// More uniform values than there are scalar registers.
KERNEL copies_to_lanes(float *y, const int *__restrict__ weights, int n) {
  constexpr int size = EDIT(40, 160);
  int w[size];
  UNROLL(size) for (int j = 0; j < size; ++j) w[j] = __builtin_amdgcn_readfirstlane(weights[j]);
  float x = y[LANE];
  ROLLED for (int t = 0; t < n; ++t) {
    UNROLL(size) for (int j = 0; j < size; ++j) asm volatile("v_add_f32 %0, %1, %0" : "+v"(x) : "s"(w[j]));
  }
  y[LANE] = x;
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
INLINED void start(float *d, unsigned long long a) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(a));
}
INLINED void finish(float *d) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
}
#define FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")

// The accumulators are used while they are under way.
KERNEL serialized_straight(Four *c, unsigned long long a) {
  Four d = c[LANE];
  FENCE();
  UNROLL(4) for (int j = 0; j < 4; ++j) start(d.v, a + 2 * j), d.v[0] += EDIT(-0.f, 1);
  finish(d.v);
  c[LANE] = d;
}

// The source itself waits after each, in one of two loops.
KERNEL serialized_second_loop(Four *c, unsigned long long a, int n) {
  Four d = c[LANE];
  ROLLED for (int k = 0; k < n; ++k) {
    FENCE();
    UNROLL(4) for (int j = 0; j < 4; ++j) start(d.v, a + 8 * k + 2 * j);
    finish(d.v);
  }
  ROLLED for (int k = 0; k < n; ++k) {
    FENCE();
    UNROLL(4) for (int j = 0; j < 4; ++j) {
      start(d.v, a + 16 * k + 2 * j);
#ifdef HEAD
      finish(d.v);
      FENCE();
#endif
    }
    finish(d.v);
  }
  c[LANE] = d;
}

KERNEL fine_shorter_batch(Four *c, unsigned long long a, int n) {
  Four d = c[LANE];
  ROLLED for (int k = 0; k < n; ++k) {
    FENCE();
    UNROLL(8) for (int j = 0; j < EDIT(8, 2); ++j) start(d.v, a + 16 * k + 2 * j);
    finish(d.v);
  }
  c[LANE] = d;
}
#endif
