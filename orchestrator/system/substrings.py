"""Asks whether a block of output holds any of some words, as fast as a pipe delivers it."""

import functools
import sys
from collections.abc import Callable

_WORTH_A_LIBRARY = 2048
_NUL_AS_SPACE = b" " + bytes(range(1, 256))


def finder(block: bytes) -> Callable[[bytes], object]:
    """A test that is true of every word in `block`. A word may not hold a NUL."""
    strstr = _c_strstr() if len(block) >= _WORTH_A_LIBRARY else None
    if strstr is None:
        return block.__contains__
    if b"\0" in block:  # C would stop there.
        block = block.translate(_NUL_AS_SPACE)
    return functools.partial(strstr, block)


@functools.cache
def _c_strstr() -> Callable[[bytes, bytes], object] | None:
    """C's search uses vector instructions; for short words, bytes.find is far slower."""
    try:
        import ctypes

        # PyDLL keeps the interpreter's lock, which costs more to win back than a search takes.
        strstr = ctypes.PyDLL("ucrtbase" if sys.platform == "win32" else None).strstr
    except (ImportError, OSError, AttributeError):
        return None
    strstr.restype = ctypes.c_void_p
    strstr.argtypes = (ctypes.c_char_p, ctypes.c_char_p)
    return strstr
