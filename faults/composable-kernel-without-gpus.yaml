format: 1
why: >
  composable_kernel supports none of these GPUs, and TheRock configures it all the same, which fails
  once the compiler is built.
upstream: [b3bc736631621341bc8c917b6aa0f3092c9099cf]
stops: true
when:
  projects_without_gpus: [composable_kernel]
  files:
    - file: cmake/therock_subproject.cmake
      contains: set(CMAKE_HIP_ARCHITECTURES
instead: Set therock.commit to a release, such as therock-7.13, or add a GPU that it supports.
