"""In the real torch this is the compiled module."""

from .version import archs


def _cuda_getArchFlags():
    return " ".join(archs)
