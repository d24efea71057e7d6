#include <miniature.h>

KERNEL gather(const int *index, const float *x, float *y) {
  y[THREAD] = x[index[THREAD]];
}
