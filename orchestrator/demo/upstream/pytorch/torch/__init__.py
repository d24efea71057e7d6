"""A rehearsal: this is rock's stand-in for PyTorch, and computes nothing."""

import ctypes
from pathlib import Path

import rocm_sdk

from . import _C, _rocm_init, cuda, version
from .version import __version__

__all__ = ["_C", "__version__", "cuda", "load_library", "rehearse", "version"]


def load_library(folder, name):
    return ctypes.CDLL(str(next(Path(folder).glob(f"*{name}.*"))))


def rehearse(value):
    """Passes a number through torch's own library and then the SDK's hipBLAS."""
    hipblas = ctypes.CDLL(str(rocm_sdk.find_libraries("hipblas")[0]))
    return hipblas.hipblas_rehearse(_library.torch_rehearse(value))


_rocm_init.initialize()
_library = load_library(Path(__file__).parent / "lib", "torch_hip")
