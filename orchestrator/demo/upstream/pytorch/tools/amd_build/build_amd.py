"""Hipify: writes the AMD form of the CUDA kernels."""

from pathlib import Path

sources = Path(__file__).resolve().parents[2] / "csrc"
text = (sources / "kernels.cu").read_bytes()
text = text.replace(b"__global__ void", b"KERNEL").replace(b"threadIdx.x", b"THREAD")
(sources / "kernels_hip.c").write_bytes(b"#include <miniature.h>\n\n" + text)
