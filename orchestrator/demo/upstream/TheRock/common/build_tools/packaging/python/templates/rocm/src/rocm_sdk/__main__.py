"""The rocm-sdk command of a rehearsal."""

import argparse
import json

from . import __version__, _dist_info, find_libraries, initialize_process, package_root
from ._devel import get_devel_root


def main():
    parser = argparse.ArgumentParser(prog="rocm-sdk", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("version")
    commands.add_parser("targets")
    commands.add_parser("test", help="load every library that was built")
    commands.add_parser("init").add_argument("--quiet", action="store_true")
    folders = commands.add_parser("path").add_mutually_exclusive_group(required=True)
    for option, folder in (("--root", "."), ("--bin", "bin"), ("--cmake", "lib/cmake")):
        folders.add_argument(option, dest="folder", action="store_const", const=folder)
    args = parser.parse_args()

    if args.command == "version":
        print(__version__)
    elif args.command == "targets":
        info = package_root("core") / "share" / "therock" / "dist_info.json"
        print(json.loads(info.read_text())["dist_amdgpu_targets"])
    elif args.command == "path":
        print(get_devel_root() / args.folder)
    elif args.command == "init":
        root = get_devel_root()
        if not args.quiet:
            print(f"Unpacked the devel files in {root}")
    else:
        load_libraries()


def load_libraries():
    for name in _dist_info.ALL_LIBRARIES:
        try:
            find_libraries(name)
        except FileNotFoundError:
            print(f"{name}: not built")
        else:
            initialize_process(preload_shortnames=[name])
            print(f"{name}: loads")


if __name__ == "__main__":
    main()
