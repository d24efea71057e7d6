#!/usr/bin/env python
"""The build's steps that only move files."""

import argparse
from pathlib import Path

from _therock_utils import filesets
from _therock_utils.steps import run_hook


def make_artifact(args):
    run_hook(f"{args.name}:artifact")
    for component in args.components:
        filesets.write_artifact(
            args.root_dir / "artifacts" / f"{args.name}_{component}_{args.bundle}",
            filesets.staged_files(args, component),
            flatten_to=args.root_dir / "dist" / "rocm",
        )


def make_archives(args):
    import hashlib
    import tarfile

    def without_traces(member):
        member.mtime = member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    run_hook(f"{args.folders[0].name.split('_')[0]}:archive")
    for folder in args.folders:
        path = Path(f"{folder}.tar.xz")
        files = filesets.files_in(folder)
        with tarfile.open(path, "w:xz", preset=0) as archive:
            for name in sorted(files, key=lambda name: name != filesets.MANIFEST):
                archive.add(files[name], name, filter=without_traces)
        Path(f"{path}.sha256sum").write_text(hashlib.sha256(path.read_bytes()).hexdigest() + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    copy = commands.add_parser("copy")
    filesets.add_finish_options(copy)
    copy.set_defaults(action=filesets.finish_step)
    artifact = commands.add_parser("artifact")
    filesets.add_artifact_options(artifact)
    artifact.set_defaults(action=make_artifact)
    archive = commands.add_parser("artifact-archive")
    archive.add_argument("folders", type=Path, nargs="+")
    archive.set_defaults(action=make_archives)
    args = parser.parse_args()
    args.action(args)


if __name__ == "__main__":
    main()
