format: 1
why: >
  With tests on, rocSPARSE and hipSPARSE download test matrices in the middle of the build,
  and those downloads time out or hang. Only their own test suites use the matrices.
optional: true
operations:
  - empty: rocm-libraries/projects/rocsparse/cmake/ClientMatrices.cmake
  - empty: rocm-libraries/projects/hipsparse/cmake/ClientMatrices.cmake
