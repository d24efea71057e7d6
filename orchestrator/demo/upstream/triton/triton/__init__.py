"""A rehearsal: this is rock's stand-in for triton, and compiles nothing."""

from .version import __version__

__all__ = ["__version__"]
