// Both HIP and CUDA. A kernel for each harm of a diff that spills nothing; -DHARMED does that harm.
// With in all zeros, each thread gives its number of steps.
#ifdef HARMED
#define EDIT(sound, harmed) harmed
#else
#define EDIT(sound, harmed) sound
#endif
#define KERNEL extern "C" __global__ void __launch_bounds__(256) harm(float *out, const float *in, int one, int steps)
#define THREAD (blockIdx.x * 256 + threadIdx.x)
#define EACH_STEP _Pragma("unroll 1") for (int t = 0; t < steps; t++)
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < n; i++)
struct alignas(16) Four { float v[4]; };

#if defined(HARM_matrix)

// Each lane's share of the multiplications that one matrix instruction does.
__device__ void multiply(float *c, float a, float b) {
#if defined(__GFX9__)
  constexpr int share = 16 * 16 * 4 / 64;
#elif defined(__AMDGCN__)
  constexpr int share = 16 * 16 * 16 / 32;
#else
  constexpr int share = 16 * 8 * 8 / 32;
#endif
#if defined(HARMED)
  EACH(i, share) c[i % 4] += a * (b + c[(i + 1) % 4]);
#elif defined(__GFX9__)
  typedef float f4 __attribute__((ext_vector_type(4)));
  f4 sum = __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, f4{c[0], c[1], c[2], c[3]}, 0, 0, 0);
  EACH(i, 4) c[i] = sum[i];
#elif defined(__AMDGCN__)
  typedef float f8 __attribute__((ext_vector_type(8)));
  f8 sum = {c[0], c[1], c[2], c[3]};
#if defined(__GFX11__)
  typedef _Float16 halves __attribute__((ext_vector_type(16)));
  sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(halves(_Float16(a)), halves(_Float16(b)), sum);
#else
  typedef _Float16 halves __attribute__((ext_vector_type(8)));
  sum = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(halves(_Float16(a)), halves(_Float16(b)), sum);
#endif
  EACH(i, 4) c[i] = sum[i];
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(__float_as_int(a)), "r"(__float_as_int(b)));
#endif
}

KERNEL {
  float c[4] = {}, a = in[threadIdx.x], b = in[256 + threadIdx.x];
  EACH_STEP multiply(c, a, b);
  out[THREAD] = c[0] + c[1] + c[2] + c[3] + steps;
}

#elif defined(HARM_serialized)

// Both operands are one tile of zeros in shared memory. The harmed kernel waits after each wgmma.
#define WAIT() asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory")
KERNEL {
  __shared__ alignas(128) float tile[1024];
  EACH(i, 4) tile[i * 256 + threadIdx.x] = in[i * 256 + threadIdx.x];
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  // The address, and the strides between the blocks of 8 by 8, are in units of 16 bytes.
  unsigned long long described = (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 8ull << 16 | 16ull << 32;
  float d[4] = {};
  EACH_STEP {
    EACH(i, 8) {
      if (EDIT(i == 0, true)) asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %4, 1, 1, 1, 0, 0;"
                   : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(described));
      if (EDIT(i == 7, true)) WAIT();
    }
  }
  out[THREAD] = d[0] + d[1] + d[2] + d[3] + steps;
}

#elif defined(HARM_fp64)

KERNEL {
  float x = in[threadIdx.x], bias = in[256 + threadIdx.x];
  EACH_STEP EACH(i, 8) x = x * EDIT(0.797f, 0.797) + bias;
  out[THREAD] = x + steps;
}

#elif defined(HARM_narrow)

// The compiler does not know that one is 1, and so cannot join the loads.
KERNEL {
  float sum = 0;
  EACH_STEP {
    const float *p = in + 4 * ((THREAD + t * 256) % 65536);
    Four q = EDIT(*(const Four *)p, (Four{p[0], p[one], p[2 * one], p[3 * one]}));
    sum += q.v[0] * q.v[1] + q.v[2] * q.v[3];
  }
  out[THREAD] = sum + steps;
}

#elif defined(HARM_generic)

KERNEL {
  __shared__ float tile[256];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const float *p = EDIT(tile, one ? tile : in);
  float sum = 0;
  EACH_STEP sum += p[(threadIdx.x + t) % 256];
  out[THREAD] = sum + steps;
}

#elif defined(HARM_copies)

// Each step uses 160 uniform values. The sound kernel has 40 different ones, which fit the scalar registers.
KERNEL {
  constexpr int different = EDIT(40, 160);
  int uniform[different];
  EACH(i, different) uniform[i] = __builtin_amdgcn_readfirstlane(((const int *)in)[i]);
  float sum = 0;
  EACH_STEP EACH(i, 160) asm volatile("v_add_f32 %0, %1, %0" : "+v"(sum) : "s"(uniform[i % different]));
  out[THREAD] = sum + steps;
}

#endif
