kernel void right(global float *y, global const float *x) { y[0] = undeclared; }
