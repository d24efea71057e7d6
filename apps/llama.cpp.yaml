# Proven: llama.cpp 1.0 compiles with it on Linux, against Debian's ROCm, and starts when moved. It
# has never been compiled with TheRock's SDK or on Windows, or run on a GPU.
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
check: ["{output}/bin/llama-server{exe}", --version]
# Listing alone succeeds even if it finds no device.
gpu_check: ["{output}/bin/llama-server{exe}", --device, ROCm0, --list-devices]
