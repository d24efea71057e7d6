"""A rehearsal: this is rock's stand-in for torchaudio, and computes nothing."""

from pathlib import Path

import torch

from .version import __version__

__all__ = ["__version__", "rehearse"]

rehearse = torch.load_library(Path(__file__).parent / "lib", "torchaudio").torchaudio_rehearse
