#include <miniature.h>

KERNEL saxpy(float a, const float *x, float *y) {
  y[THREAD] += a * x[THREAD];
}
