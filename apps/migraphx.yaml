# Proven: its flags are checked against MIGraphX's and rbuild's sources. It has never been compiled.
# rbuild downloads and builds the dependencies, a second LLVM among them, which takes hours.
format: 1
about: MIGraphX, with its Python module and a tarball
kind: cmake
hosts: [linux]
source:
  repo: https://github.com/ROCm/AMDMIGraphX.git
  ref: develop
features: [blas, miopen]
# The module is silently left out for a Python that lacks the second.
programs: [make, "python{python_version}-config"]
requirements:
  - https://github.com/ROCm/rbuild/archive/6b12f6a10c85a6fc2c0b906da6478d92b4957e29.tar.gz
env:
  ROCM_PATH: "{sdk}"
  HIP_PATH: "{sdk}"
prepare:
  - [rbuild, prepare, -S, "{source}", -d, "{deps}", -G, Ninja,
     --cxx, "{sdk}/lib/llvm/bin/clang++", --cc, "{sdk}/lib/llvm/bin/clang"]
defines:
  GPU_TARGETS: "{targets}"
  CMAKE_C_COMPILER: "{sdk}/lib/llvm/bin/clang"
  CMAKE_CXX_COMPILER: "{sdk}/lib/llvm/bin/clang++"
  CMAKE_PREFIX_PATH: "{deps};{sdk}"
  MIGRAPHX_ENABLE_PYTHON: "ON"
  BUILD_TESTING: "OFF"
  CPACK_GENERATOR: TGZ
build_targets: [package]
collect: ["*.tar.gz"]
check: ["{python}", -c, "import sys; sys.path.insert(0, sys.argv[1]); import migraphx", "{output}/lib"]
gpu_check: ["{output}/bin/migraphx-driver", verify, --test, --gpu]
