#!/usr/bin/env python
"""Makes the SDK's Python packages from a build's artifacts, whole or split by GPU."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from _therock_utils.artifacts import ArtifactCatalog
from _therock_utils.py_packaging import Packager
from _therock_utils.steps import run_hook

MANIFEST = "base_lib_generic/base/aux-overlay/stage/share/therock/therock_manifest.json"
HOST_ONLY_LIBRARIES = 'ALL_PACKAGES["libraries"].dist_package_template = "rocm-sdk-libraries"\n'


def core_artifact_filter(an):
    runtime = an.name in ["amd-llvm", "base", "core-hip", "host-blas", "rocprofiler-sdk"]
    return (runtime and an.component in ["lib", "run"]) or an[:2] == ("core-hip", "dev")


def libraries_artifact_filter(target_family, an):
    is_library = an.name in ["blas", "fft", "miopen", "rand", "rccl"] and an.component == "lib"
    return is_library and an.target_family in (target_family, "generic")


def device_artifact_filter(target, an):
    return an.target_family == target and libraries_artifact_filter(target, an)


def profiler_artifact_filter(an):
    return an.name in ["rocprofiler-compute"] and an.component in ["lib", "run"]


def run(args):
    run_hook("package")
    flags = json.loads((args.artifact_dir / MANIFEST).read_text())["flags"]
    kpack_split = flags.get("KPACK_SPLIT_ARTIFACTS", False)
    catalog = ArtifactCatalog(args.artifact_dir)
    has_profiler = bool(catalog.files(profiler_artifact_filter))
    if not has_profiler and sys.platform != "win32":
        raise RuntimeError("No profiler artifacts found; refusing to make rocm-profiler")

    packager = Packager(args, catalog, HOST_ONLY_LIBRARIES if kpack_split else "")
    packager.runtime_wheel("core", core_artifact_filter)
    if has_profiler:
        packager.runtime_wheel("profiler", profiler_artifact_filter)
    if kpack_split:
        packager.runtime_wheel("libraries", partial(libraries_artifact_filter, "generic"))
        for gfx in sorted(catalog.all_target_families):
            wanted = partial(device_artifact_filter, gfx)
            packager.runtime_wheel("device", wanted, gfx, inside="libraries")
    else:
        for family in catalog.all_target_families:
            packager.runtime_wheel("libraries", partial(libraries_artifact_filter, family), family)
    packager.devel_wheel()
    packager.sdist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--artifact-dir", type=Path, required=True)
    parser.add_argument("--dest-dir", type=Path, required=True)
    parser.add_argument("--version", default="")
    parser.add_argument("--version-suffix", default="", help="goes into import names only")
    parser.add_argument("--build-packages", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument("--wheel-compression", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument(
        "--devel-tarball-compression", default=False, action=argparse.BooleanOptionalAction
    )
    run(parser.parse_args())


if __name__ == "__main__":
    main()
