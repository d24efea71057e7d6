format: 1
why: >
  This PyTorch links hipFile, but its wheel does not load that library from the SDK, so
  `import torch` fails once it is installed.
upstream: [97a0346f2e08260911fdc23c379e1cd1fdce196c]
stops: true
when:
  systems: [linux]
  recipe: {pytorch: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: LINUX_LIBRARY_PRELOADS = [
      lacks: '"hipfile"'
    - file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_dist_info.py
      contains: '"hipfile"'
  features: [HIPFILE]
  pytorch_files:
    - file: torch/CMakeLists.txt
      contains: hip::hipfile
cure:
  recompiles: false
  operations:
    - replace:
        file: external-builds/pytorch/build_prod_wheels.py
        old: "\n]\n\n# List of library preloads for Windows"
        new: "\n    \"hipfile\",\n]\n\n# List of library preloads for Windows"
instead: Set pytorch.ref to release/2.13 or an earlier release branch.
