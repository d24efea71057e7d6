format: 1
why: >
  The SDK's Python package looks for rocm-openblas in lib, but it lies in lib/host-math/lib, so
  `import torch` fails after PyTorch has compiled.
upstream: [e6b069fc6bb28139f28e6b2a509966c8161f6b2f]
stops: true
when:
  systems: [linux]
  recipe: {sdk.wheels: true}
  files:
    - file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_dist_info.py
      contains: '"rocm-openblas"'
      lacks: host-math
cure:
  recompiles: false
  operations:
    - replace:
        file: build_tools/packaging/python/templates/rocm/src/rocm_sdk/_dist_info.py
        old: '"rocm-openblas*.dll")'
        new: '"rocm-openblas*.dll", posix_relpath="lib/host-math/lib")'
instead: Set therock.commit to therock-7.10 or later.
