#include <miniature.h>

EXPORT int miopen_rehearse(int value) { return value + 11; }
