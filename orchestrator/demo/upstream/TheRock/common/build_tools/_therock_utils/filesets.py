"""Copies staged files: into a project's dist folder, into artifacts, and into dist/rocm."""

import os
import shutil
from pathlib import Path

MANIFEST = "artifact_manifest.txt"


def files_in(folder):
    """Every file below `folder`, by its relative path."""
    found = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    return dict(sorted((path.relative_to(folder).as_posix(), path) for path in found))


def place(source, destination):
    """A hard link where possible, as in the real build."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)


def add_finish_options(parser):
    parser.add_argument("--stamp", type=Path, help="touched at the end, on success")
    parser.add_argument("--dist", type=Path, help="made anew from the --merge folders")
    parser.add_argument("--merge", type=Path, action="append", default=[])


def finish_step(args):
    if args.dist:
        shutil.rmtree(args.dist, ignore_errors=True)
        for stage in args.merge:
            for name, path in files_in(stage).items():
                place(path, args.dist / name)
    if args.stamp:
        args.stamp.parent.mkdir(parents=True, exist_ok=True)
        args.stamp.touch()


def component_of(name):
    if name.startswith(("include/", "lib/cmake/")) or name.endswith(".lib"):
        return "dev"
    if name.startswith("clients/"):
        return "test"
    is_program = name.startswith("bin/") and not name.endswith(".dll") and "/library/" not in name
    return "run" if is_program or name.startswith("lib/llvm/") else "lib"


def add_artifact_options(parser):
    parser.add_argument("--root-dir", type=Path, required=True)
    parser.add_argument("--name", required=True)
    parser.add_argument("--bundle", required=True)
    parser.add_argument("--components", nargs="+", required=True)
    parser.add_argument("--stages", type=Path, nargs="+", required=True)


def staged_files(args, component):
    """A component's files, as {stage folder from the build's root: {relative path: file}}."""
    return {
        stage.relative_to(args.root_dir).as_posix(): {
            name: path for name, path in files_in(stage).items() if component_of(name) == component
        }
        for stage in args.stages
    }


def write_artifact(folder, stages, flatten_to=None):
    """`stages` is as staged_files gives it; a file may also be its content."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    for prefix, files in stages.items():
        for name, source in files.items():
            destination = folder / prefix / name
            if isinstance(source, bytes):
                destination.parent.mkdir(parents=True, exist_ok=True)
                destination.write_bytes(source)
            else:
                place(source, destination)
            if flatten_to:
                place(destination, flatten_to / name)
    (folder / MANIFEST).write_bytes("".join(f"{prefix}\n" for prefix in stages).encode())
