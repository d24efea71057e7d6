#include <miniature.h>

KERNEL reduce(const float *peer, float *sum) {
  sum[THREAD] += peer[THREAD];
}
