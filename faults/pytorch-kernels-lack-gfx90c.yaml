format: 1
why: >
  This PyTorch's copy of Composable Kernel does not compile for gfx90c. Its optional matrix
  backend is left out; PyTorch uses hipBLAS unless it is told otherwise.
upstream:
  - a9c78bccd458f76e030445e9e837b8bf1ca322e0
  - c3b1883b5e378696ee554444df65840d57164fae
stops: true
when:
  # On Windows that backend is off by default.
  systems: [linux]
  gpus: [gfx90c]
  recipe: {pytorch: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      lacks: USE_ROCM_CK_GEMM
  pytorch_files:
    - file: CMakeLists.txt
      contains: USE_ROCM_CK_GEMM
    # Composable Kernel is a submodule. ROCm's 2.12 has the mended one, and so has main after 2.14.
    - file: version.txt
      matches: '^2\.(9|10|11|13|14)\.'
cure:
  recompiles: true
  env:
    torch: {USE_ROCM_CK_GEMM: "0"}
instead: Use release/2.12 of ROCm/pytorch, or leave gfx90c out.
