format: 1
why: >
  Some commits of TheRock install the test matrices of rocSPARSE and hipSPARSE even with tests
  off, when nothing has made them, so the build fails hours in. rock adds this patch by itself.
optional: true
operations:
  - guard:
      file: math-libs/BLAS/pre_hook_rocSPARSE.cmake
      call: install
      containing: clients/matrices
      variable: THEROCK_BUILD_TESTING
  - guard:
      file: math-libs/BLAS/pre_hook_hipSPARSE.cmake
      call: install
      containing: clients/matrices
      variable: THEROCK_BUILD_TESTING
