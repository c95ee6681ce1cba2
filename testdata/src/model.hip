// One kernel that fits, one that spills a little, and one that spills a lot.
#include "recurrence.h"

template __global__ void recurrence<16>(float *, int);
template __global__ void recurrence<128>(float *, int);
template __global__ void recurrence<320>(float *, int);

extern "C" __global__ void axpy(float *y, const float *x, float a) { y[LANE] += a * x[LANE]; }

namespace blas {
template <typename T, int Side> __global__ void transpose(T *m) {
  __shared__ T tile[Side][Side + 1];
  tile[LANE / Side][LANE % Side] = m[LANE];
  __builtin_amdgcn_s_barrier();
  m[LANE] = tile[LANE % Side][LANE / Side];
}
template __global__ void transpose<float, 32>(float *);
template __global__ void transpose<double, 16>(double *);
} // namespace blas
