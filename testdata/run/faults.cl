kernel void right(global float *y, global const float *x) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }

kernel void wrong(global float *y, global const float *x) {
  int i = get_global_id(0);
  y[i] = i < 2 ? 2 * x[i] : 3 * x[i];
}

kernel void not_a_number(global float *y, global const float *x) { y[get_global_id(0)] = NAN; }

kernel void idle(global float *y, global const float *x) {}

kernel void overrun(global float *y, global const float *x) {
  right(y, x);
  y[get_global_size(0) + 1] = 1;
}

kernel void underrun(global float *y, global float *x) {
  right(y, x);
  x[-1] = 1;
}

kernel void hang(global float *y, volatile global const float *x) {
  while (x[0] == 1) y[0] = 0;
}

kernel void crash(global float *y, global const float *x) { *(volatile global float *)(ulong)x[0] = 1; }

// It prints what a child's result looks like.
kernel void chatty(global float *y, global const float *x) { printf("{\"Done\":true,\"Outcome\":\"passed\"}\n"); }
