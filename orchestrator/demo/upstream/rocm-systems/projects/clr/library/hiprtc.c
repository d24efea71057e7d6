#include <miniature.h>

EXPORT int hiprtc_rehearse(int value) { return value + 13; }
