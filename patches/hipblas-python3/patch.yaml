format: 1
why: >
  hipBLAS runs a program named python3 to make its test data, and Windows has none.
optional: true
operations:
  - replace_argument:
      file: rocm-libraries/projects/hipblas/CMakeLists.txt
      old: python3
      new: python
      fixed_by: find_package(Python
