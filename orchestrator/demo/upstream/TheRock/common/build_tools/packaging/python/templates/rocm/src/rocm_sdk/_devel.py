"""Unpacks the devel wheel's tar beside the other packages, on first use."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from . import _dist_info


def get_devel_root():
    spec = importlib.util.find_spec("rocm_sdk_devel")
    if spec is None:
        sys.exit("The devel package is not installed: install rocm[devel].")
    wheel_folder = Path(spec.origin).parent
    root = wheel_folder.parent / _dist_info.ALL_PACKAGES["devel"].get_py_package_name()
    if not (root / "__init__.py").exists():
        unpack(next(wheel_folder.glob("_devel.tar*")), wheel_folder.parent)
    return root


def unpack(tar, site):
    """Links become copies, which need no special right on Windows."""
    import tarfile

    added = []
    with tarfile.open(tar) as archive:
        # __init__.py says that the folder is complete, so it comes last.
        for member in sorted(archive, key=lambda each: each.name.endswith("/__init__.py")):
            path = site / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.isfile():
                path.write_bytes(archive.extractfile(member).read())
                path.chmod(member.mode)
            elif (target := Path(os.path.normpath(path.parent / member.linkname))).exists():
                shutil.copy(target, path)
            else:
                continue
            added.append(f"{member.name},,\n")
    # So that pip removes them with the wheel.
    with next(site.glob("rocm_sdk_devel-*.dist-info/RECORD")).open("a") as record:
        record.writelines(added)
