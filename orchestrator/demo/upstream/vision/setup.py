"""Builds the stand-in torchvision wheel, for the torch that is installed."""

import torch
from standin import compile_library, make_wheel

files = compile_library("torchvision", "torchvision/lib", "csrc/torchvision.c", "csrc/kernels.c")
make_wheel("torchvision", "torchvision", files, [f"torch=={torch.__version__}"])
