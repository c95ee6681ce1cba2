// The machine behind the stand-ins for HIP and CUDA. It runs a few kernels on the host, knowing
// them by name, and aborts on any call that a real runtime would not forgive.
//
// STANDIN_DEVICES lists its devices: "NAME,TARGET,PCI,MIB" or "broken", with ";" between them.
// Each stand-in takes those of its own vendor. STANDIN_INIT is a status for the first call.
// STANDIN_TIME_FILE names a file with the milliseconds that a launch takes.
#define _GNU_SOURCE
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(c) ((c) ? (void)0 : (fprintf(stderr, "stand-in: %s: not %s\n", __func__, #c), abort()))
#define COUNT(a) (sizeof(a) / sizeof *(a))

// Each stand-in checks that its vendor's statuses have these values.
enum { OK, INVALID = 1, NO_MEMORY = 2, NO_DEVICE = 100, BAD_IMAGE = 200, WRONG_TARGET = 209, NOT_FOUND = 500, BAD_ADDRESS = 700, UNKNOWN = 999 };
enum { MAX_THREADS = 1024, REGISTERS = 24, LOCAL_BYTES = 16, STATIC_SHARED = 0 };

typedef struct { char name[128], target[64], pci[32]; size_t mib; int broken; } Device;
typedef struct { const char *image; size_t size; } Module;
typedef struct { double time; int recorded, finished; } Event;
typedef struct { unsigned grid[3], block[3]; } Shape;
typedef struct { const char *name; int (*run)(Shape, void **); int sizes[9]; } Kernel;
typedef struct { const Kernel *kernel; unsigned shared; const Module *module; } Function;

static Device devices[16];
static int device_count, started, fault;
static __thread Device *current;
static struct { char *start; size_t size; } allocations[4096];
static size_t allocation_count;
static struct { void *at; const char *kind; } handles[4096];
static size_t handle_count;
static double clock_ms, launch_ms = 0.25;
static double effort; // a kernel may set it, to take so many times launch_ms
static int registers; // of the kernel that is being launched
static int registers_in(const Module *m); // of its only kernel

static void *make(size_t size, const char *kind) {
  REQUIRE(current && handle_count < COUNT(handles));
  handles[handle_count].kind = kind;
  return handles[handle_count++].at = calloc(1, size);
}

static void *handle(const void *at, const char *kind) {
  REQUIRE(current); // on this thread
  for (size_t i = 0; i < handle_count; i++)
    if (handles[i].at == at && !strcmp(handles[i].kind, kind)) return handles[i].at;
  REQUIRE(!"a handle of the right kind");
  return NULL;
}
#define NEW(T) ((T *)make(sizeof(T), #T))
#define AS(T, at) ((T *)handle(at, #T))

static int start(unsigned flags, const char *family, const char *mask_variable) {
  REQUIRE(flags == 0);
  if (getenv("STANDIN_INIT")) return atoi(getenv("STANDIN_INIT"));
  FILE *times = fopen(getenv("STANDIN_TIME_FILE") ?: "", "r");
  REQUIRE(!times || (fscanf(times, "%lf", &launch_ms) == 1 && !fclose(times)));
  Device all[COUNT(devices)];
  int n = 0;
  char *list = strdup(getenv("STANDIN_DEVICES") ?: ""), *mask = getenv(mask_variable);
  for (char *entry; (entry = strsep(&list, ";"));) {
    Device d = {.broken = !strcmp(entry, "broken")};
    REQUIRE(n < (int)COUNT(all));
    REQUIRE(!*entry || d.broken || sscanf(entry, "%127[^,],%63[^,],%31[^,],%zu", d.name, d.target, d.pci, &d.mib) == 4);
    if (d.broken || !strncmp(d.target, family, strlen(family))) all[n++] = d;
  }
  device_count = 0;
  if (!mask) memcpy(devices, all, (device_count = n) * sizeof *all);
  // Package gpusim gives NVIDIA's GPUs UUIDs that count from a0.
  unsigned id;
  if (mask && sscanf(mask, "GPU-%8x-", &id) == 1 && id - 0xa0 < (unsigned)n) devices[device_count++] = all[id - 0xa0];
  for (int i, used; mask && device_count < n && sscanf(mask, "%d%n", &i, &used) == 1 && i >= 0 && i < n; mask += used + (mask[used] == ','))
    devices[device_count++] = all[i];
  started = device_count > 0;
  return started ? OK : NO_DEVICE;
}

// FIRST_DEVICE is the handle of the device with the index 0.
static Device *device(int id) {
  REQUIRE(started && id >= FIRST_DEVICE && id < FIRST_DEVICE + device_count);
  return &devices[id - FIRST_DEVICE];
}
#define STATUS(id) (device(id)->broken ? UNKNOWN : OK)

static int put(char *out, int size, const char *text) {
  REQUIRE(out && size > (int)strlen(text));
  strncpy(out, text, size); // writes all of size
  return OK;
}

static int inside(const void *at, size_t size) {
  for (size_t i = 0; i < allocation_count; i++)
    if ((char *)at >= allocations[i].start && (char *)at + size <= allocations[i].start + allocations[i].size) return 1;
  return 0;
}

static int allocate(void **out, size_t size) {
  REQUIRE(current && out && size > 0 && allocation_count < COUNT(allocations));
  if (size > current->mib << 20 || posix_memalign(out, 256, size)) return NO_MEMORY;
  allocations[allocation_count].start = memset(*out, 0xcd, size);
  allocations[allocation_count++].size = size;
  return OK;
}

static int copy(void *to, const void *from, size_t size, const void *on_device, const void *on_host) {
  REQUIRE(current && on_host && inside(on_device, size) && !inside(on_host, 1));
  memcpy(to, from, size);
  return fault;
}

// elf_size returns 0 if image is no ELF file for that machine.
static size_t elf_size(const char *image, int machine) {
  Elf64_Ehdr h;
  if (memcmp(image, ELFMAG, SELFMAG)) return 0;
  memcpy(&h, image, sizeof h);
  return h.e_machine == machine ? h.e_shoff + h.e_shnum * h.e_shentsize : 0;
}

static int load(void *out, const char *image, size_t size) {
  Module *m = *(Module **)out = NEW(Module);
  *m = (Module){image, size}; // not a copy, as with lazy loading
  return OK;
}

#define ARG(T, i) (*(T *)args[i])

static int axpy(Shape s, void **args) {
  float *y = ARG(float *, 0), *x = ARG(float *, 1);
  for (long i = 0; i < (long)s.grid[0] * s.block[0] && i < ARG(int, 3); i++) {
    if (!inside(y + i, sizeof *y) || !inside(x + i, sizeof *x)) return BAD_ADDRESS;
    y[i] += ARG(float, 2) * x[i];
  }
  return OK;
}

static int store(void *out, const void *values, size_t size) {
  return inside(out, size) ? (memcpy(out, values, size), OK) : BAD_ADDRESS;
}

static int mixed(Shape s, void **args) {
  double values[] = {ARG(int8_t, 0), ARG(int16_t, 2), ARG(int32_t, 3), ARG(int8_t, 4), ARG(int64_t, 5), ARG(float, 6), ARG(double, 7)};
  return store(ARG(void *, 1), values, sizeof values);
}

static int shape(Shape s, void **args) { return store(ARG(void *, 0), &s, sizeof s); }
static int faulty(Shape s, void **args) { return BAD_ADDRESS; }

static int hang(Shape s, void **args) { for (;;) pause(); }

// These stand for internal/dev/hardware/kernels.hip at its full width.
enum { WIDTH = 200, SHARING_BYTES = 20480 };

static int around(Shape s, void **args) {
  float *out = ARG(float *, 0);
  long n = (long)s.grid[0] * s.block[0];
  if (!inside(out, n * sizeof *out)) return BAD_ADDRESS;
  while (n--) out[n] = (float)WIDTH * ARG(int, 3);
  effort = ARG(int, 3) / 1000.0;
  return OK;
}

static int within(Shape s, void **args) {
  int status = around(s, args);
  if (registers < WIDTH) effort *= 5; // it spills in its loop
  return status;
}

// This stands for each kernel of internal/dev/hardware/harms.hip.
static int harm(Shape s, void **args) {
  float *out = ARG(float *, 0);
  long n = (long)s.grid[0] * s.block[0];
  if (!inside(out, n * sizeof *out)) return BAD_ADDRESS;
  while (n--) out[n] = ARG(int, 3);
  return OK;
}

// For the kernels of kernels.hip, a stand-in answers with the figures that are in the code.
static int is_weighed(const Function *f) { return f->kernel && (f->kernel->run == around || f->kernel->run == within); }
static int registers_of(const Function *f) { return is_weighed(f) ? registers_in(f->module) : REGISTERS; }
static int shared_of(const Function *f) { return is_weighed(f) && !strcmp(f->kernel->name, "sharing") ? SHARING_BYTES : STATIC_SHARED; }

// The first four are as in ../kernels.cu. Any other kernel loads, and fails to launch.
static const Kernel kernels[] = {
    {"axpy", axpy, {8, 8, 4, 4}}, {"mixed", mixed, {1, 8, 2, 4, 1, 8, 4, 8}}, {"shape", shape, {8}}, {"fault", faulty, {}},
    {"hang", hang, {8}}, {"around", around, {8, 8, 4, 4}}, {"within", within, {8, 8, 4, 4}}, {"sharing", within, {8, 8, 4, 4}},
    {"harm", harm, {8, 8, 4, 4}},
};

static int find(void *out, const void *module, const char *name, const char *before, const char *after) {
  Module *m = AS(Module, module);
  char *text;
  REQUIRE(out && name && asprintf(&text, "%s%s%s", before, name, after) > 0);
  if (!memmem(m->image, m->size, text, strlen(text) + (*after != '('))) return NOT_FOUND;
  Function *f = *(Function **)out = NEW(Function);
  f->module = m;
  for (size_t i = 0; i < COUNT(kernels); i++)
    if (!strcmp(kernels[i].name, name)) f->kernel = &kernels[i];
  return OK;
}

// offset returns where an argument starts, or where the last one ends.
static size_t offset(const Kernel *k, int index) {
  size_t at = 0;
  for (int i = 0; k->sizes[i]; at += k->sizes[i++]) {
    at = (at + k->sizes[i] - 1) / k->sizes[i] * k->sizes[i];
    if (i == index) break;
  }
  return at;
}

// A launch takes launch_ms, and its fault shows only later.
static int launch(const Function *f, Shape s, const void *stream, void **args) {
  REQUIRE(!stream);
  for (int i = 0; i < 3; i++) REQUIRE(s.grid[i] && s.block[i]);
  if ((double)s.block[0] * s.block[1] * s.block[2] > MAX_THREADS) return INVALID;
  if (fault) return fault;
  effort = 1, registers = registers_of(f);
  fault = f->kernel->run(s, args);
  clock_ms += effort * launch_ms;
  return OK;
}

static int create_event(void *out, unsigned flags) {
  REQUIRE(out && flags == 0);
  *(Event **)out = NEW(Event);
  return OK;
}

static int record(const void *event, const void *stream) {
  REQUIRE(!stream);
  *AS(Event, event) = (Event){clock_ms, 1, 0};
  return OK;
}

static int synchronize(const void *event) {
  REQUIRE(AS(Event, event)->recorded);
  AS(Event, event)->finished = 1;
  return fault;
}

static int elapsed(float *out, const void *begin, const void *end) {
  REQUIRE(out && begin != end && AS(Event, begin)->recorded && AS(Event, end)->finished);
  *out = AS(Event, end)->time - AS(Event, begin)->time;
  return OK;
}
