// A project before a change, and with -DNEXT after it.
#include "recurrence.h"

#ifdef NEXT
#define AFTER(before, after) after
#define STRIDE , int stride
#else
#define AFTER(before, after) before
#define STRIDE
#endif

// Its state outgrows the registers.
__global__ void attention(float *x, int steps) { carry<AFTER(40, 160)>(x + LANE * 160, steps); }

// Every instance holds more, and loses waves.
template <int Rows> __global__ void gemm(float *x, int steps) { carry<Rows + AFTER(0, 16)>(x + LANE * 64, steps); }
template __global__ void gemm<16>(float *, int);
template __global__ void gemm<24>(float *, int);
template __global__ void gemm<32>(float *, int);
template __global__ void gemm<40>(float *, int);

// It is mended.
__global__ void softmax(float *x, int steps) { carry<AFTER(128, 32)>(x + LANE * 128, steps); }

// It gains a parameter.
__global__ void scale(float *x, float a STRIDE) { x[LANE * AFTER(1, stride)] *= a; }

__global__ void fill(float *x, float a) { x[LANE] = a; }
template __global__ void recurrence<320>(float *, int);

#ifdef NEXT
__global__ void rope(float *x, int steps) { carry<8>(x + LANE * 8, steps); }
#endif
