# PyTorch's development branch on a recent TheRock, for an RX 6800 and a 780M.
# `main` moves every day and may not build; the lock keeps the commits that you first got.
# Proven: only planned against the real TheRock; never built in full or run on a GPU.
schema: 1
extends: rx6800-780m-7.14
pytorch:
  repo: https://github.com/pytorch/pytorch.git
  ref: main
  audio_ref: main
  vision_ref: main
