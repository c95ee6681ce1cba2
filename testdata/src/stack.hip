// Every way in which an NVIDIA kernel comes to have a stack. ABI adds the calls for which a callee
// saves its caller's registers.
#include "recurrence.h"

#define KERNEL extern "C" __global__ void
#define IN_32_REGISTERS __attribute__((launch_bounds(1024, 2)))
#define CALLEE __device__ __attribute__((noinline))

KERNEL no_stack(float *x) { x[LANE] *= 2; }

KERNEL __attribute__((launch_bounds(96))) array(int *x) {
  volatile int table[8];
  table[x[0]] = 1;
  x[LANE] = table[x[1]];
}

extern "C" __device__ int vprintf(const char *, void *);
KERNEL prints(long n) { vprintf("%ld", &n); }

KERNEL IN_32_REGISTERS spills(float *x, int steps) { carry<30>(x + LANE * 30, steps); }

#ifdef CALLS
CALLEE void wide(float *x, int steps) { carry<30>(x, steps); }
KERNEL IN_32_REGISTERS callee_spills(float *x, int steps) { wide(x + LANE * 30, steps); }
#endif

#ifdef ABI
CALLEE float fibonacci(float *x, int n) { return n < 2 ? x[n] : fibonacci(x, n - 1) * fibonacci(x + 1, n - 2) + x[n]; }
KERNEL callee_saves(float *x, int n) { x[LANE] = fibonacci(x, n); }
#endif
