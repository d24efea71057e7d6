# Proven: its flags are checked against llama.cpp's CMake files. It has never been compiled with
# a real SDK or run on a GPU.
format: 1
name: llama.cpp
about: llama.cpp with HIP, in a folder that can be moved
kind: cmake
source:
  repo: https://github.com/ggml-org/llama.cpp.git
  ref: master
features: [blas]
env:
  ROCM_PATH: "{sdk}"
  HIP_PATH: "{sdk}"
  HIP_PLATFORM: amd
  HIP_DEVICE_LIB_PATH: "{sdk}/lib/llvm/amdgcn/bitcode"
defines:
  GGML_HIP: "ON"
  GPU_TARGETS: "{targets}"
  CMAKE_C_COMPILER: "{sdk}/lib/llvm/bin/clang{exe}"
  CMAKE_CXX_COMPILER: "{sdk}/lib/llvm/bin/clang++{exe}"
  # Each of these three would need a library that the folder does not bring along.
  GGML_OPENMP: "OFF"
  LLAMA_CURL: "OFF"
  LLAMA_OPENSSL: "OFF"
  LLAMA_BUILD_TESTS: "OFF"
linux:
  defines:
    CMAKE_HIP_COMPILER: "{sdk}/lib/llvm/bin/clang++"
relocatable: true
sdk_data: ["*/rocblas/library", "*/hipblaslt/library", .kpack]
launch: ["{output}/bin/llama-server{exe}"]
gpu_check: ["{output}/bin/llama-server{exe}", --list-devices]
