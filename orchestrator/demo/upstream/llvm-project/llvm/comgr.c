#include <miniature.h>

EXPORT int amd_comgr_rehearse(int value) { return value + 1; }
