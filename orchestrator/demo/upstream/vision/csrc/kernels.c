#include <miniature.h>

KERNEL invert(unsigned char *pixels) {
  pixels[THREAD] = 255 - pixels[THREAD];
}
