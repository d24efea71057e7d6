"""A rehearsal of the ROCm SDK's Python package: it finds and loads the stand-in libraries."""

import importlib
import warnings
from pathlib import Path

from . import _dist_info
from ._dist_info import __version__


def package_root(logical_name):
    family = _dist_info.determine_target_family()
    name = _dist_info.ALL_PACKAGES[logical_name].get_py_package_name(family)
    return Path(importlib.import_module(name).__file__).parent


def find_libraries(*shortnames):
    paths = []
    for shortname in shortnames:
        if shortname not in _dist_info.ALL_LIBRARIES:
            raise ModuleNotFoundError(f"Unknown rocm library '{shortname}'")
        entry = _dist_info.ALL_LIBRARIES[shortname]
        root = package_root(entry.package_name)
        matches = sorted(root.glob(entry.pattern))
        if not matches:
            raise FileNotFoundError(f"Could not find rocm library '{shortname}' in {root}")
        paths.append(matches[0])
    return paths


def initialize_process(*, preload_shortnames=(), check_version=None):
    import ctypes

    for path in find_libraries(*preload_shortnames):
        ctypes.CDLL(str(path), mode=ctypes.RTLD_GLOBAL)
    if check_version not in (None, __version__):
        warnings.warn(f"built for rocm {check_version}, but {__version__} is here", stacklevel=2)
