# PyTorch's development branch, for an RX 6800 and a 780M.
# `main` moves every day and may not build; the lock keeps the commits that you first got.
# Proven: only planned against the real TheRock; never built in full or run on a GPU.
schema: 1
extends: rx6800-780m-10.0
therock:
  # TheRock's main of 2026-08-22. ROCm 10.0 leaves out libhipcxx, which this PyTorch needs.
  commit: 89553ce3746eda74ade42557470d25e37c91b6f0
pytorch:
  repo: https://github.com/pytorch/pytorch.git
  ref: main
  audio_ref: main
  vision_ref: main
