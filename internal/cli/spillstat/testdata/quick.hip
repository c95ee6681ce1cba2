// Six kernels that compile quickly. The widest holds 320 registers at once, so it must spill.
using Block = float __attribute__((ext_vector_type(32)));

template <int Blocks> __attribute__((global)) void hold() {
  Block blocks[Blocks];
#pragma unroll
  for (int i = 0; i < Blocks; i++) asm volatile("" : "=v"(blocks[i]));
#pragma unroll
  for (int i = 0; i < Blocks; i++) asm volatile("" : : "v"(blocks[i]));
}

template __attribute__((global)) void hold<1>();
template __attribute__((global)) void hold<2>();
template __attribute__((global)) void hold<3>();
template __attribute__((global)) void hold<4>();
template __attribute__((global)) void hold<5>();
template __attribute__((global)) void hold<10>();
