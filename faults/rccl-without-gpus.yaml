format: 1
why: >
  RCCL supports none of the GPUs in THEROCK_TEST_AMDGPU_TARGETS, and its configure fails on an empty
  list once the compiler is built.
stops: true
when:
  projects_without_gpus: [rccl]
  files:
    - file: comm-libs/CMakeLists.txt
      matches: 'declare\(rccl\s[^)]*USE_TEST_AMDGPU_TARGETS'
instead: Remove THEROCK_TEST_AMDGPU_TARGETS from cmake.defines, and rock adds a GPU for RCCL.
