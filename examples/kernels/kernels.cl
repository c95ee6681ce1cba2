#ifndef TILE
#define TILE 8
#endif

kernel void axpy(global float *y, global const float *x, float a, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

kernel void transpose(global float *out, global const float *in, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * side + y] = in[y * side + x];
}

kernel void transpose_tiled(global float *out, global const float *in, int side) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * side + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * side + top + x] = tile[x][y];
}
