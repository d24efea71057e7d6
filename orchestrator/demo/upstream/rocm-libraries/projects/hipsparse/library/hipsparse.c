#include <miniature.h>

EXPORT int hipsparse_rehearse(int value) { return value + 8; }
