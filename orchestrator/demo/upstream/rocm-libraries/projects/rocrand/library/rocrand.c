#include <miniature.h>

EXPORT int rocrand_rehearse(int value) { return value + 5; }
