#include <miniature.h>

#include "version.h"

EXPORT int rocblas_rehearse(int value) { return value + ROCBLAS_REVISION; }
