#include <miniature.h>

EXPORT int amdhip64_rehearse(int value) { return value + 12; }
