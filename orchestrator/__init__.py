"""Builds AMD's ROCm SDK and PyTorch wheels from source, with TheRock."""

__version__ = "0.1.0"
