"""Builds the stand-in torchaudio wheel, for the torch that is installed."""

import torch
from standin import compile_library, make_wheel

files = compile_library("torchaudio", "torchaudio/lib", "csrc/torchaudio.c")
make_wheel("torchaudio", "torchaudio", files, [f"torch=={torch.__version__}"])
