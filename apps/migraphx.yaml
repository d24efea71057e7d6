# Proven: it drives the real rbuild on a stand-in project. MIGraphX itself has never been compiled.
# rbuild downloads and builds the dependencies, a second LLVM among them, which takes hours.
format: 1
about: MIGraphX, with its Python module and a tarball
kind: cmake
hosts: [linux]
source:
  repo: https://github.com/ROCm/AMDMIGraphX.git
  ref: develop
features: [blas, miopen]
programs: [make, "{python_folder}/python{python_version}-config"]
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
  # By itself it tries every Python on PATH, where one of pyenv's shims is fatal, and silently
  # makes no module for a Python that is elsewhere.
  PYTHON_CONFIG_3.6: ""
  PYTHON_CONFIG_3.7: ""
  PYTHON_CONFIG_3.8: ""
  PYTHON_CONFIG_3.9: ""
  PYTHON_CONFIG_3.10: ""
  PYTHON_CONFIG_3.11: ""
  PYTHON_CONFIG_3.12: ""
  PYTHON_CONFIG_3.13: ""
  PYTHON_CONFIG_3.14: ""
  "PYTHON_CONFIG_{python_version}": "{python_folder}/python{python_version}-config"
  BUILD_TESTING: "OFF"
  CPACK_GENERATOR: TGZ
build_targets: [package]
collect: ["*.tar.gz"]
check: ["{python}", -c, "import sys; sys.path.insert(0, sys.argv[1]); import migraphx", "{output}/lib"]
gpu_check: ["{output}/bin/migraphx-driver", verify, --test, --gpu]
