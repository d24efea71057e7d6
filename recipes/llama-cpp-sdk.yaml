# Only what llama.cpp needs (HIP, hipBLAS and rocBLAS), for an RX 6800 and a 780M. No PyTorch.
# For other GPUs, add --set gpus.families=...
# Proven: only planned against the real TheRock; never built in full or run on a GPU.
schema: 1
therock:
  commit: e060adb724b23da94b6913296f828fb56c28e196
gpus:
  families: [gfx103X-dgpu, gfx110X-igpu]
  bundle: custom
components:
  all: false
  enable: [blas]
python: "3.12"
