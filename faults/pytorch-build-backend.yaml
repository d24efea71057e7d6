format: 1
why: >
  This PyTorch builds with scikit-build-core, and the builder calls setup.py, which no longer
  makes a wheel.
upstream: [828b2e824c1cf69c549471c3de739d5971a94dbc]
stops: true
when:
  recipe: {pytorch: true}
  files:
    - file: external-builds/pytorch/build_prod_wheels.py
      matches: '"bdist_wheel"\],\s*cwd=pytorch_dir\b'
  pytorch_files:
    - file: pyproject.toml
      matches: '^build-backend *= *.scikit_build_core'
cure:
  recompiles: false
  operations:
    - commit: {id: 828b2e824c1cf69c549471c3de739d5971a94dbc}
instead: Set therock.commit to release/therock-10.0 or later, or pytorch.ref to a release branch.
