#include <miniature.h>

EXPORT int torchaudio_rehearse(int value) { return value * 3; }
