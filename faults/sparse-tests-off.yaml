format: 1
why: >
  With tests off, rocSPARSE and hipSPARSE install test matrices that nothing has made, so the build
  fails hours in.
upstream: [3a6cbc2a6716d6565752185ba57609c6c2b44c1c]
stops: true
when:
  recipe: {components.tests: false}
  files:
    - file: math-libs/BLAS/pre_hook_rocSPARSE.cmake
      contains: clients/matrices
      lacks: THEROCK_BUILD_TESTING
  projects: [rocSPARSE, hipSPARSE]
cure:
  recompiles: true
  patch: sparse-tests-off
instead: Set components.tests to true, or therock.commit to therock-7.12 or later.
