format: 1
why: >
  scikit-build-core leaves the files that git ignores out of torch's wheel. Among them is the one
  that loads ROCm, so the wheel cannot be imported.
upstream: [fdb1e9a7c3c8713ae6c03a4509c9badd265d810a]
stops: true
when:
  recipe: {pytorch: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      contains: _rocm_init.py
      lacks: wheel.force-include
  pytorch_files:
    - file: pyproject.toml
      matches: '^build-backend *= *.scikit_build_core'
cure:
  recompiles: false
  operations:
    - commit: {id: fdb1e9a7c3c8713ae6c03a4509c9badd265d810a}
instead: Start from the recipe pytorch-main, or set pytorch.ref to a release branch.
