// A stand-in for libcuda. The real header declares each function, so the compiler checks it, and
// its macros give the symbols their versions.
#define FIRST_DEVICE 40 // so that a caller cannot take an index for a handle
#include "machine.h"

#include <cuda.h>
#include <cuda_occupancy.h>

#define STATUSES(X) X(OK, CUDA_SUCCESS) X(INVALID, CUDA_ERROR_INVALID_VALUE) X(NO_MEMORY, CUDA_ERROR_OUT_OF_MEMORY) \
  X(NO_DEVICE, CUDA_ERROR_NO_DEVICE) X(BAD_IMAGE, CUDA_ERROR_INVALID_IMAGE) X(WRONG_TARGET, CUDA_ERROR_NO_BINARY_FOR_GPU) \
  X(NOT_FOUND, CUDA_ERROR_NOT_FOUND) X(BAD_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS) X(UNKNOWN, CUDA_ERROR_UNKNOWN) \
  X(34, CUDA_ERROR_STUB_LIBRARY) X(222, CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
#define NAME(ours, theirs) _Static_assert((int)ours == (int)theirs, #theirs); if (status == theirs) return *out = #theirs, OK;

enum { SHARED = 48 << 10, SHARED_OPT_IN = 99 << 10 };

static int capability(const Device *d) { return atoi(d->target + strlen("sm_")); }

CUresult cuGetErrorName(CUresult status, const char **out) { STATUSES(NAME) return *out = NULL, INVALID; }
CUresult cuInit(unsigned flags) { return start(flags, "sm_", "CUDA_VISIBLE_DEVICES"); }
CUresult cuDeviceGetCount(int *n) { return REQUIRE(started), *n = device_count, OK; }
CUresult cuDeviceGet(CUdevice *id, int index) { return device(*id = FIRST_DEVICE + index), OK; }
CUresult cuDeviceGetName(char *out, int size, CUdevice id) { return STATUS(id) ?: put(out, size, device(id)->name); }
CUresult cuDeviceGetPCIBusId(char *out, int size, CUdevice id) { return STATUS(id) ?: put(out, size, device(id)->pci); }
CUresult cuDeviceTotalMem(size_t *out, CUdevice id) { return *out = device(id)->mib << 20, STATUS(id); }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice id) { return *context = (CUcontext)device(id), STATUS(id); }

CUresult cuCtxSetCurrent(CUcontext context) {
  current = (Device *)context;
  REQUIRE(current >= devices && current < devices + device_count);
  return OK;
}

CUresult cuDeviceGetAttribute(int *out, CUdevice_attribute attribute, CUdevice id) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *out = MAX_THREADS; break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *out = SHARED; break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *out = SHARED_OPT_IN; break;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *out = 32; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *out = capability(device(id)) / 10; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *out = capability(device(id)) % 10; break;
  default: REQUIRE(!"a known attribute");
  }
  return STATUS(id);
}

// load_fatbin takes the first cubin that suits the device, or else the first PTX. Nothing may be compressed.
static CUresult load_fatbin(CUmodule *module, const char *image) {
  enum { PTX = 1, CUBIN = 2, HEADER = 16 };
  const char *end = image + HEADER + *(uint64_t *)(image + 8);
  for (int kind = CUBIN; kind >= PTX; kind--)
    for (const char *entry = image + HEADER, *code; entry < end; entry = code + *(uint64_t *)(entry + 8)) {
      code = entry + *(uint32_t *)(entry + 4);
      if (*(uint16_t *)entry == kind && *(int32_t *)(entry + 28) <= capability(current) && cuModuleLoadData(module, code) == CUDA_SUCCESS) return OK;
    }
  return WRONG_TARGET;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  REQUIRE(current && module && image);
  if (!memcmp(image, "\x50\xed\x55\xba", 4)) return load_fatbin(module, image);
  const Elf64_Ehdr *h = image;
  size_t size = elf_size(image, EM_CUDA);
  if (!size) return strstr(image, ".entry") ? load(module, image, strlen(image)) : BAD_IMAGE;
  int built = (h->e_ident[EI_ABIVERSION] >= 8 ? h->e_flags >> 8 : h->e_flags) & 0xff;
  return built / 10 == capability(current) / 10 && built <= capability(current) ? load(module, image, size) : WRONG_TARGET;
}

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
  return elf_size(AS(Module, module)->image, EM_CUDA) ? find(f, module, name, ".text.", "") : find(f, module, name, ".entry ", "(");
}

CUresult cuFuncGetAttribute(int *out, CUfunction_attribute attribute, CUfunction f) {
  AS(Function, f);
  switch (attribute) {
  case CU_FUNC_ATTRIBUTE_NUM_REGS: *out = registers_of(AS(Function, f)); break;
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *out = LOCAL_BYTES; break;
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *out = shared_of(AS(Function, f)); break;
  default: REQUIRE(!"a known attribute");
  }
  return OK;
}

static int registers_in(const Module *m) {
  const char *at = memmem(m->image, m->size, "\x04\x2f\x08\x00", 4); // EIATTR_REGCOUNT, then a symbol and the count
  REQUIRE(at);
  return *(int32_t *)(at + 8);
}

// NVIDIA's own calculator answers, for an H100.
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction f, int threads, size_t dynamic) {
  REQUIRE(capability(current) == 90);
  cudaOccDeviceProp h100 = {
      .computeMajor = 9, .maxThreadsPerBlock = MAX_THREADS, .maxThreadsPerMultiprocessor = 2048, .regsPerBlock = 65536,
      .regsPerMultiprocessor = 65536, .warpSize = 32, .sharedMemPerBlock = SHARED, .sharedMemPerMultiprocessor = 228 << 10,
      .numSms = 132, .sharedMemPerBlockOptin = 227 << 10, .reservedSharedMemPerBlock = 1024};
  cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = MAX_THREADS, .numRegs = registers_of(AS(Function, f)), .sharedSizeBytes = shared_of(AS(Function, f))};
  cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
  cudaOccResult result;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &h100, &kernel, &state, threads, dynamic)) return INVALID;
  return *blocks = result.activeBlocksPerMultiprocessor, OK;
}

CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute attribute, int value) {
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  return value > SHARED_OPT_IN ? INVALID : (AS(Function, f)->shared = value, OK);
}

CUresult cuFuncGetParamInfo(CUfunction f, size_t index, size_t *at, size_t *size) {
  const Kernel *k = AS(Function, f)->kernel;
  if (!k) return UNKNOWN;
  if (index >= COUNT(k->sizes) || !k->sizes[index]) return INVALID;
  return *at = offset(k, index), *size = k->sizes[index], OK;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **params, void **extra) {
  const Kernel *k = AS(Function, f)->kernel;
  if (!k || shared > (AS(Function, f)->shared ?: SHARED)) return INVALID;
  REQUIRE(!extra && (params || !k->sizes[0]));
  return launch(AS(Function, f), (Shape){{gx, gy, gz}, {bx, by, bz}}, stream, params);
}

CUresult cuMemAlloc(CUdeviceptr *out, size_t size) { return allocate((void **)out, size); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) { return copy((void *)to, from, size, (void *)to, from); }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) { return copy(to, (void *)from, size, (void *)from, to); }
CUresult cuEventCreate(CUevent *event, unsigned flags) { return create_event(event, flags); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return record(event, stream); }
CUresult cuEventSynchronize(CUevent event) { return synchronize(event); }
CUresult cuEventElapsedTime(float *out, CUevent begin, CUevent end) { return elapsed(out, begin, end); }
