#!/usr/bin/env python
"""Fetches the sources of the sub-projects."""

import argparse
import sys

from _therock_utils.submodules import fetch


def get_enabled_projects(args):
    projects = []
    if args.include_system_projects:
        projects.extend(args.system_projects)
    if args.include_compilers:
        projects.extend(args.compiler_projects)
    if args.include_rocm_libraries:
        projects.extend(["rocm-libraries"])
    if args.include_rocm_systems:
        projects.extend(["rocm-systems"])
    if args.include_ml_frameworks:
        projects.extend(args.ml_framework_projects)
    return projects


def main():
    parser = argparse.ArgumentParser(prog="fetch_sources", description=__doc__)
    parser.add_argument("--depth", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--progress", action="store_true")
    parser.add_argument("--patch-tag", default="amd-mainline")
    parser.add_argument("--remote", default=False, action=argparse.BooleanOptionalAction)
    parser.add_argument("--update-submodules", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument("--apply-patches", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument(
        "--include-system-projects", default=True, action=argparse.BooleanOptionalAction
    )
    parser.add_argument("--include-compilers", default=True, action=argparse.BooleanOptionalAction)
    parser.add_argument(
        "--include-rocm-libraries", default=True, action=argparse.BooleanOptionalAction
    )
    parser.add_argument(
        "--include-rocm-systems", default=True, action=argparse.BooleanOptionalAction
    )
    parser.add_argument(
        "--include-ml-frameworks", default=True, action=argparse.BooleanOptionalAction
    )
    parser.add_argument("--system-projects", nargs="+", default=[])
    parser.add_argument("--compiler-projects", nargs="+", default=["llvm-project"])
    parser.add_argument(
        "--ml-framework-projects",
        nargs="+",
        default=[] if sys.platform == "win32" else ["composable_kernel"],
    )
    args = parser.parse_args()
    fetch(args, get_enabled_projects(args))


if __name__ == "__main__":
    main()
