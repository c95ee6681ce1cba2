// A stand-in for libamdhip64. The real header declares each function, so the compiler checks it.
#define FIRST_DEVICE 0
#include "machine.h"

#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#define STATUSES(X) X(OK, hipSuccess) X(INVALID, hipErrorInvalidValue) X(NO_MEMORY, hipErrorOutOfMemory) \
  X(NO_DEVICE, hipErrorNoDevice) X(BAD_IMAGE, hipErrorInvalidImage) X(WRONG_TARGET, hipErrorNoBinaryForGpu) \
  X(NOT_FOUND, hipErrorNotFound) X(BAD_ADDRESS, hipErrorIllegalAddress) X(UNKNOWN, hipErrorUnknown)
#define NAME(ours, theirs) _Static_assert((int)ours == (int)theirs, #theirs); if (status == theirs) return #theirs;

enum { SHARED = 64 << 10 };

const char *hipGetErrorName(hipError_t status) { STATUSES(NAME) return "hipErrorUnknown"; }
hipError_t hipInit(unsigned flags) { return start(flags, "gfx", "ROCR_VISIBLE_DEVICES"); }
hipError_t hipGetDeviceCount(int *n) { return REQUIRE(started), *n = device_count, OK; }
hipError_t hipDeviceGet(hipDevice_t *id, int index) { return device(*id = index), OK; }
hipError_t hipDeviceGetName(char *out, int size, hipDevice_t id) { return STATUS(id) ?: put(out, size, device(id)->name); }
hipError_t hipDeviceGetPCIBusId(char *out, int size, int id) { return STATUS(id) ?: put(out, size, device(id)->pci); }
hipError_t hipDeviceTotalMem(size_t *out, hipDevice_t id) { return *out = device(id)->mib << 20, STATUS(id); }
hipError_t hipSetDevice(int id) { return current = device(id), STATUS(id); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *out, int id) {
  memset(out, 0xff, sizeof *out);
  put(out->name, sizeof out->name, device(id)->name);
  put(out->gcnArchName, sizeof out->gcnArchName, device(id)->target);
  return STATUS(id);
}

hipError_t hipDeviceGetAttribute(int *out, hipDeviceAttribute_t attribute, int id) {
  switch (attribute) {
  case hipDeviceAttributeMaxThreadsPerBlock: *out = MAX_THREADS; break;
  case hipDeviceAttributeMaxSharedMemoryPerBlock: *out = SHARED; break;
  case hipDeviceAttributeWarpSize: *out = strncmp(device(id)->target, "gfx1", 4) ? 64 : 32; break;
  default: REQUIRE(!"a known attribute");
  }
  return STATUS(id);
}

static int load_object(hipModule_t *module, const char *image) {
  size_t size = elf_size(image, EM_AMDGPU), n = strcspn(current->target, ":");
  if (!size) return BAD_IMAGE;
  const char *id = memmem(image, size, "amdhsa--gfx", 11); // in the metadata
  if (!id || strncmp(id + 8, current->target, n) || (id[8 + n] >= '0' && id[8 + n] <= '9')) return WRONG_TARGET;
  return load(module, image, size);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  REQUIRE(current && module && image);
  if (strncmp(image, "__CLANG_OFFLOAD_BUNDLE__", 24)) return load_object(module, image);
  uint64_t n, entry[3]; // an offset, a size, and the length of a name
  memcpy(&n, image + 24, sizeof n);
  for (const char *at = image + 32; n--; at += sizeof entry + entry[2]) {
    memcpy(entry, at, sizeof entry);
    if (entry[1] && load_object(module, image + entry[0]) == OK) return OK;
  }
  return WRONG_TARGET;
}

hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module, const char *name) { return find(f, module, name, "", ".kd"); }

hipError_t hipFuncGetAttribute(int *out, hipFunction_attribute attribute, hipFunction_t f) {
  AS(Function, f);
  switch (attribute) {
  case HIP_FUNC_ATTRIBUTE_NUM_REGS: *out = registers_of(AS(Function, f)); break;
  case HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *out = LOCAL_BYTES; break;
  case HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *out = shared_of(AS(Function, f)); break;
  default: REQUIRE(!"a known attribute");
  }
  return OK;
}

static int registers_in(const Module *m) {
  const unsigned char *at = memmem(m->image, m->size, "\xab.vgpr_count", 12); // in the metadata, which is MessagePack
  REQUIRE(at);
  return at[12] < 0x80 ? at[12] : at[12] == 0xcc ? at[13] : at[13] << 8 | at[14];
}

// This answers for a gfx90a: four SIMDs, each with 512 registers a lane and room for 8 waves.
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t f, int threads, size_t dynamic) {
  REQUIRE(!strncmp(current->target, "gfx90a", 6));
  int waves = 512 / ((registers_of(AS(Function, f)) + 7) / 8 * 8), shared = shared_of(AS(Function, f)) + dynamic;
  *blocks = (waves < 8 ? waves : 8) * 4 / (threads / 64);
  if (shared && SHARED / shared < *blocks) *blocks = SHARED / shared;
  return OK;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                 unsigned shared, hipStream_t stream, void **params, void **extra) {
  const Kernel *k = AS(Function, f)->kernel;
  void *args[COUNT(k->sizes)];
  if (!k || shared > SHARED) return INVALID;
  REQUIRE(!params && (extra || !k->sizes[0]));
  if (extra) {
    REQUIRE(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE && extra[4] == HIP_LAUNCH_PARAM_END);
    REQUIRE(*(size_t *)extra[3] == offset(k, -1));
  }
  for (int i = 0; k->sizes[i]; i++) args[i] = extra[1] + offset(k, i);
  return launch(AS(Function, f), (Shape){{gx, gy, gz}, {bx, by, bz}}, stream, args);
}

hipError_t hipMalloc(void **out, size_t size) { return allocate(out, size); }
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void *from, size_t size) { return copy(to, from, size, to, from); }
hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) { return copy(to, from, size, from, to); }
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) { return create_event(event, flags); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return record(event, stream); }
hipError_t hipEventSynchronize(hipEvent_t event) { return synchronize(event); }
hipError_t hipEventElapsedTime(float *out, hipEvent_t begin, hipEvent_t end) { return elapsed(out, begin, end); }
