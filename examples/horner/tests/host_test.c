// Runs the kernels' threads one after another on the host.
static int thread;
#define KERNEL static
#define GLOBAL
#define THREAD thread
#include "../kernels/horner.h"

int main(void) {
  float x[] = {0, 1, -1, 2, 3}, c[] = {1, 0, 4}, y[5];
  for (thread = 0; thread < THREADS; thread++) horner(y, x, 5, c, 3);
  for (int i = 0; i < 5; i++)
    if (y[i] != x[i] * x[i] + 4) return 1;
  return 0;
}
