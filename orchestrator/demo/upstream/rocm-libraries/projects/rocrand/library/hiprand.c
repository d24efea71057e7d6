#include <miniature.h>

EXPORT int hiprand_rehearse(int value) { return value + 6; }
