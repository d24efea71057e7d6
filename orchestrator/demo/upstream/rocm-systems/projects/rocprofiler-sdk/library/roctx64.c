#include <miniature.h>

EXPORT int roctx64_rehearse(int value) { return value + 14; }
