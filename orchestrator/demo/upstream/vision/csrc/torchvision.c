#include <miniature.h>

EXPORT int torchvision_rehearse(int value) { return value * 4; }
