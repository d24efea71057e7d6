#include <miniature.h>

EXPORT int hipblaslt_rehearse(int value) { return value + 3; }
