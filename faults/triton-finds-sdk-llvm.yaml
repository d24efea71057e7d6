format: 1
why: >
  triton's configure finds the SDK's LLVM in place of its own, and fails for the targets that this
  LLVM lacks.
upstream: [9eedd9607a145262fa7df0e8e9988f0f01987805]
stops: true
when:
  systems: [linux]
  recipe: {pytorch.triton: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: CMAKE_PREFIX_PATH
      lacks: CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH
cure:
  recompiles: false
  env:
    torch:
      # -U drops what an earlier, failed configure has cached.
      TRITON_APPEND_CMAKE_ARGS: -DCMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH=FALSE -ULLVM_DIR -ULLD_DIR
instead: Set pytorch.triton to false, or therock.commit to therock-7.10 or later.
