#include <miniature.h>

KERNEL scale(float a, float *x) {
  x[THREAD] *= a;
}
