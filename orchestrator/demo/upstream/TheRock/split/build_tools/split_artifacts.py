#!/usr/bin/env python
"""Makes an artifact in artifacts-unsplit/, and from it a generic one and one for each GPU."""

import argparse
import re
from collections import defaultdict

from _therock_utils import filesets, kpack
from _therock_utils.steps import run_hook


def split(group, stages, gpu_targets):
    """The stages of each resulting artifact, by its GPU. The generic one comes last."""
    generic = {prefix: {} for prefix in stages}
    per_gpu = defaultdict(lambda: defaultdict(dict))
    kernels = defaultdict(dict)
    for prefix, files in stages.items():
        for name, path in files.items():
            if database := re.search(r"/library/.*(gfx[0-9a-f]+)\.", name):
                per_gpu[database[1]][prefix][name] = path
            elif kpack.BUNDLE_MAGIC in (content := path.read_bytes()):
                search_path = "../" * name.count("/") + f".kpack/{group}_@GFXARCH@.kpack"
                kernel_name = f"{prefix}/{name}"
                generic[prefix][name], code = kpack.split_library(content, kernel_name, search_path)
                for gfx, code_object in code.items():
                    kernels[gfx][kernel_name] = code_object
            else:
                generic[prefix][name] = path
    for gfx, libraries in kernels.items():
        packed = kpack.archive(group, gfx, libraries)
        per_gpu[gfx][next(iter(stages))][f".kpack/{group}_{gfx}.kpack"] = packed
    return {gfx: per_gpu[gfx] for gfx in gpu_targets if gfx in per_gpu} | {"generic": generic}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu-targets", nargs="+", required=True)
    filesets.add_artifact_options(parser)
    args = parser.parse_args()
    run_hook(f"{args.name}:artifact")
    root = args.root_dir
    for component in args.components:
        group, stages = f"{args.name}_{component}", filesets.staged_files(args, component)
        filesets.write_artifact(root / "artifacts-unsplit" / f"{group}_{args.bundle}", stages)
        for family, part in split(group, stages, args.gpu_targets).items():
            folder = root / "artifacts" / f"{group}_{family}"
            filesets.write_artifact(folder, part, flatten_to=root / "dist" / "rocm")


if __name__ == "__main__":
    main()
