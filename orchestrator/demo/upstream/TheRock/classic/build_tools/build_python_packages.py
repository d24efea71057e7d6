#!/usr/bin/env python
"""Makes the SDK's Python packages from a build's artifacts."""

import argparse
from functools import partial
from pathlib import Path

from _therock_utils.artifacts import ArtifactCatalog
from _therock_utils.py_packaging import Packager
from _therock_utils.steps import run_hook


def core_artifact_filter(an):
    runtime = an.name in ["amd-llvm", "base", "core-hip", "host-blas", "rocprofiler-sdk"]
    return (runtime and an.component in ["lib", "run"]) or an[:2] == ("core-hip", "dev")


def libraries_artifact_filter(target_family, an):
    is_library = an.name in ["blas", "fft", "miopen", "rand", "rccl"] and an.component == "lib"
    return is_library and an.target_family == target_family


def run(args):
    run_hook("package")
    catalog = ArtifactCatalog(args.artifact_dir)
    packager = Packager(args, catalog)
    packager.runtime_wheel("core", core_artifact_filter)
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
