format: 1
why: >
  Builds rocWMMA for the Radeon 780M (gfx1103) at commits of TheRock that leave it out,
  with the headers of the rocm-libraries pull request that added this GPU.
need:
  file: math-libs/CMakeLists.txt
  contains: rocWMMA
  otherwise: this commit of TheRock does not build rocWMMA at all
  hint: >
    Set therock.commit to eb8f187ff47eb6af9cd5aaa0b8d9a04b06b12796, as the recipe
    rx6800-780m-rocwmma does, or to therock-7.12 or later, which needs no patch.
operations:
  - remove_argument:
      file: cmake/therock_amdgpu_targets.cmake
      call: therock_add_amdgpu_target
      first: gfx1103
      argument: rocWMMA
      settles: true
  - overlay:
      repo: https://github.com/ROCm/rocm-libraries.git
      ref: refs/pull/2301/head
      folder: projects/rocwmma/library/include
      into: rocm-libraries/projects/rocwmma/library/include
      unless:
        file: rocm-libraries/projects/rocwmma/library/include/rocwmma/internal/config.hpp
        contains: gfx1103
