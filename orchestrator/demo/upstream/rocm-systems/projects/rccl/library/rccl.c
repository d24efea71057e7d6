#include <miniature.h>

EXPORT int rccl_rehearse(int value) { return value + 15; }
