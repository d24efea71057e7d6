#include <miniature.h>

EXPORT int hipblas_rehearse(int value) { return value + 4; }
