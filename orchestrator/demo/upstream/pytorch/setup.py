"""Builds the stand-in torch wheel."""

import lzma
import os
import sys

import rocm_sdk
from standin import HERE, TARGETS, compile_library, make_wheel

FLASH_ATTENTION_GPUS = ("gfx90a", "gfx942", "gfx950", "gfx11", "gfx12")


def attention_images():
    """Files named and framed as AOTriton's are. They hold no kernels."""
    supported = [gfx for gfx in TARGETS if gfx.startswith(FLASH_ATTENTION_GPUS)]
    if not supported:
        sys.exit(f"CMake Error: AOTriton supports none of the GPUs {';'.join(TARGETS)}")
    image = b"AKS2".ljust(16, b"\0") + lzma.compress(b"rehearsal", preset=0)
    return {
        f"torch/lib/aotriton.images/amd-{gfx}/flash/attn_fwd/a.aks2": image for gfx in supported
    }


if not (HERE / "csrc" / "kernels_hip.c").exists():
    sys.exit("error: the sources have not been hipified (tools/amd_build/build_amd.py)")
flash_attention = os.environ["USE_FLASH_ATTENTION"] == "ON"
files = attention_images() if flash_attention else {}
files |= compile_library("torch_hip", "torch/lib", "csrc/torch.c", "csrc/kernels_hip.c")
make_wheel(
    "torch",
    "torch",
    files,
    os.environ["PYTORCH_EXTRA_INSTALL_REQUIREMENTS"].split("|"),
    cuda=None,
    hip=rocm_sdk.__version__,
    archs=TARGETS,
    flash_attention=flash_attention,
)
