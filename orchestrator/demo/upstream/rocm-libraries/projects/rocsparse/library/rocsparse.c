#include <miniature.h>

EXPORT int rocsparse_rehearse(int value) { return value + 7; }
