#!/usr/bin/env python
"""Builds the stand-in torch, torchaudio, torchvision and triton wheels."""

import argparse
import sys
from datetime import date
from pathlib import Path

from wheel_builds import Builds, beside_script

LINUX_LIBRARY_PRELOADS = [
    "amd_comgr",
    "amdhip64",
    "roctx64",
    "hiprtc",
    "hipblas",
    "hipfft",
    "hiprand",
    "hipsparse",
    "hipsolver",
    "rccl",
    "hipblaslt",
    "miopen",
    "rocm-openblas",
]
WINDOWS_LIBRARY_PRELOADS = [
    "amd_comgr",
    "amdhip64",
    "hiprtc",
    "hipblas",
    "hipfft",
    "hiprand",
    "hipsparse",
    "hipsolver",
    "hipblaslt",
    "miopen",
    "rocm-openblas",
]
is_windows = sys.platform == "win32"


def use_flash_attention(args, builds):
    """It never looks at the GPUs."""
    if is_windows:
        return bool(args.enable_pytorch_flash_attention_windows)
    if args.enable_pytorch_flash_attention_linux is None:
        return builds.with_triton
    if args.enable_pytorch_flash_attention_linux and not builds.with_triton:
        raise ValueError("flash attention needs triton, built in the same run")
    return args.enable_pytorch_flash_attention_linux


def do_build(args):
    builds = Builds(args)
    preloads = WINDOWS_LIBRARY_PRELOADS if is_windows else LINUX_LIBRARY_PRELOADS
    builds.run(preloads, bool(args.pytorch_dir) and use_flash_attention(args, builds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    build = parser.add_subparsers(required=True, dest="command").add_parser("build")
    build.add_argument("--output-dir", type=Path, required=True)
    build.add_argument("--pytorch-dir", type=Path, default=beside_script("pytorch"))
    build.add_argument("--pytorch-audio-dir", type=Path, default=beside_script("pytorch_audio"))
    build.add_argument("--pytorch-vision-dir", type=Path, default=beside_script("pytorch_vision"))
    build.add_argument("--triton-dir", type=Path, default=beside_script("triton"))
    build.add_argument("--pytorch-rocm-arch", help="default: what rocm-sdk targets prints")
    build.add_argument("--pip-cache-dir", help="unused: the stand-ins download nothing")
    build.add_argument("--build-triton", action=argparse.BooleanOptionalAction)
    build.add_argument("--build-pytorch-audio", action=argparse.BooleanOptionalAction)
    build.add_argument("--build-pytorch-vision", action=argparse.BooleanOptionalAction)
    build.add_argument("--use-ccache", action=argparse.BooleanOptionalAction)
    build.add_argument("--clean", action=argparse.BooleanOptionalAction)
    build.add_argument(
        "--enable-pytorch-flash-attention-linux", action=argparse.BooleanOptionalAction
    )
    build.add_argument(
        "--enable-pytorch-flash-attention-windows", action=argparse.BooleanOptionalAction
    )
    build.add_argument("--version-suffix", default=f"+rocmsdk{date.today():%Y%m%d}")
    do_build(parser.parse_args())


if __name__ == "__main__":
    main()
