// The build of a fork, for the samples of ignore lists. With NEXT, one kernel gains
// a template argument, one grows, and a new one spills.
#include "format.h"
#include "recurrence.h"

template <format F, int Width> __global__ void multiply(float *x, int steps) { carry<Width>(x + LANE * F, steps); }
template __global__ void multiply<FORMAT_Q4, 32>(float *, int);
template __global__ void multiply<FORMAT_Q4, 192>(float *, int);

#ifndef NEXT
template __global__ void recurrence<320>(float *, int);
#else
template <int Width, bool Fast> __global__ void recurrence(float *x, int steps) { carry<Width>(x + LANE * Width, steps); }
template __global__ void recurrence<320, false>(float *, int);
template __global__ void multiply<FORMAT_TURBO, 256>(float *, int);
#define GROWTH 8
#endif

#ifndef GROWTH
#define GROWTH 0
#endif
template <format F, bool Masked> __global__ void attend(float *x, int steps) { carry<200 + Masked * GROWTH>(x + LANE * F, steps); }
template __global__ void attend<FORMAT_TURBO, false>(float *, int);
template __global__ void attend<FORMAT_TURBO, true>(float *, int);
