# rx6800-780m without the libraries' tests and benchmarks, which PyTorch does not need.
# Proven: only planned against the real TheRock; never built in full or run on a GPU. rock works
# around the one known fault of this commit with tests off (SPARSE's install); there may be more.
schema: 1
extends: rx6800-780m
components:
  tests: false
patches: [] # With tests off, nothing downloads the sparse matrices.
