#include <miniature.h>

KERNEL advance(unsigned *state) {
  state[THREAD] = state[THREAD] * 1664525u + 1013904223u;
}
