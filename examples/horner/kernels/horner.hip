// It needs no HIP header, so a plain clang compiles it.
#define KERNEL extern "C" __attribute__((global))
#define GLOBAL
#define THREAD __builtin_amdgcn_workitem_id_x()
#include "horner.h"

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);
