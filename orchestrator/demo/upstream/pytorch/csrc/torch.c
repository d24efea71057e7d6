#include <miniature.h>

EXPORT int torch_rehearse(int value) { return value * 2; }
