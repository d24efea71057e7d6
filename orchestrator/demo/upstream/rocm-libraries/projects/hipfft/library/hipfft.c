#include <miniature.h>

EXPORT int hipfft_rehearse(int value) { return value + 9; }
