// One kernel for each shape of control flow. Compiles as HIP or CUDA, with no header.
// An array that is indexed at run time lives in scratch, so each PUT is one store and each GET one load.
#define KERNEL extern "C" __attribute__((global))
#define CALLEE extern "C" __attribute__((device, noinline))
#define INLINED static inline __attribute__((device, always_inline))
#ifdef __HIP__
#define LANE __builtin_amdgcn_workitem_id_x()
#else
#define LANE __nvvm_read_ptx_sreg_tid_x()
#endif
#define CELLS int cells[512]
#define PUT(i) cells[io[LANE + (i)]] = (i)
#define GET cells[io[LANE]]
#define FOR(i, n) _Pragma("nounroll") for (int i = 0; i < (n); ++i)
typedef volatile int *Memory;

#ifndef LEAF_VALUE
#define LEAF_VALUE 1
#endif
#ifdef MOVED // all other code and data then lies further on
__attribute__((device)) int earlier[64];
KERNEL void newcomer(Memory io) { io[0] = earlier[LANE]; }
#endif

KERNEL void nested(Memory io, int n) {
  CELLS;
  FOR(i, n) {
    PUT(i);
    FOR(j, io[i]) PUT(j);
  }
  io[0] = GET;
}

KERNEL void divergent(Memory io) {
  CELLS;
  FOR(i, io[LANE]) {
    if (io[LANE + i] == 3) continue;
    PUT(i);
    if (io[LANE + i] == 7) break;
  }
  io[0] = GET;
}

// The compiler lays the rare path out after the loop.
KERNEL void cold_paths(Memory io, int n) {
  CELLS;
  FOR(i, n) {
    if (__builtin_expect(io[i] == 3, 0)) PUT(i);
    io[i] = n;
  }
  io[0] = GET;
}

KERNEL void two_entries(Memory io, int n) {
  CELLS;
  if (n & 1) goto second;
first:
  io[n] = 1;
second:
  PUT(n);
  if (io[1]) goto first;
  io[0] = GET;
}

KERNEL void cases(Memory io, int n) {
  CELLS;
  FOR(i, n) switch (io[i]) {
  case 0: io[1] = 3; break;
  case 1: io[7] += 3; break;
  case 2: PUT(i); break;
  case 3: io[11] = io[2]; break;
  case 4: io[14] = io[3] * 5; break;
  case 5: io[51] = io[52] ^ io[53]; break;
  }
  io[0] = GET;
}

INLINED void inner(int *cells, Memory io, int i) { PUT(i); }
INLINED void outer(int *cells, Memory io, int i) {
  inner(cells, io, i);
}
KERNEL void inlining(Memory io, int n) { CELLS;
  FOR(i, n) outer(cells, io, i);
  io[0] = GET;
}

CALLEE void leaf(Memory io) {
  CELLS;
  PUT(LEAF_VALUE);
  io[0] = GET;
}
CALLEE void other_leaf(Memory io) {
  CELLS;
  PUT(2);
  io[1] = GET;
}
CALLEE void tail(Memory io) {
  io[5] = 1;
  leaf(io);
}

KERNEL void calls_twice(Memory io) {
  leaf(io);
  leaf(io + 8);
}

// The addresses of the callees are computed before the loop.
KERNEL void calls_in_loop(Memory io, int n) {
  FOR(i, n) {
    leaf(io + i);
    if (io[i]) other_leaf(io);
  }
}

KERNEL void tail_call_in_loop(Memory io, int n) { FOR(i, n) tail(io + i); }

CALLEE int descend(Memory io, int n) { return n < 2 ? io[n] : descend(io, n - 1) * descend(io + 1, n - 2) + io[n]; }
KERNEL void recursive(Memory io, int n) { io[0] = descend(io, n); }

KERNEL void through_pointer(Memory io, void (*f)(Memory), int n) {
  CELLS;
  FOR(i, n) PUT(i);
  f(io);
  io[0] = GET;
}

KERNEL void one_of_two(Memory io, int n) {
  void (*f)(Memory) = leaf;
  FOR(i, n) if (io[i]) {
    io[3] = 4;
    f = other_leaf;
  }
  f(io);
}

#ifdef __HIP__
KERNEL void own_buffer(Memory io, int n) {
  CELLS;
  auto buffer = __builtin_amdgcn_make_buffer_rsrc((void *)io, 0, 4096, 0);
  PUT(1);
  FOR(i, n) __builtin_amdgcn_raw_buffer_store_b32(__builtin_amdgcn_raw_buffer_load_b32(buffer, LANE + i, 0, 0), buffer, i, 0, 0);
  io[0] = GET;
}
#else
extern "C" __attribute__((device)) int vprintf(const char *, const char *);
KERNEL void prints(Memory io, int n) {
  CELLS;
  PUT(1);
  FOR(i, n) vprintf("turn", nullptr);
  io[0] = GET;
}
#endif

__attribute__((device)) int table[64];
KERNEL void reads_global(Memory io) { io[0] = table[LANE]; }
