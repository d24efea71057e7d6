#include <miniature.h>

EXPORT int hipsolver_rehearse(int value) { return value + 10; }
