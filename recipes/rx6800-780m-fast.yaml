# rx6800-780m without the libraries' tests and benchmarks, which PyTorch does not need.
# Proven: as rx6800-780m is, but nobody has reported a full build of this commit with tests off.
schema: 1
extends: rx6800-780m
components:
  tests: false
patches: [] # With tests off, nothing downloads the sparse matrices.
