# A miniature of TheRock, written for rock's demo and tests. See the file REHEARSAL.
cmake_minimum_required(VERSION 3.25)
project(THEROCK LANGUAGES NONE)

set(MINIATURE_SCALE "1" CACHE STRING "Multiplies the compile work")
set(THEROCK_BACKGROUND_BUILD_JOBS "0" CACHE STRING "Sub-projects that build at once (0: two)")
set(THEROCK_ROCM_LIBRARIES_SOURCE_DIR "${THEROCK_SOURCE_DIR}/rocm-libraries" CACHE STRING "Sources of the libraries")
set(THEROCK_ROCM_SYSTEMS_SOURCE_DIR "${THEROCK_SOURCE_DIR}/rocm-systems" CACHE STRING "Sources of the runtime")
set(THEROCK_AMDGPU_FAMILIES "" CACHE STRING "GPU families to build for")
set(THEROCK_AMDGPU_TARGETS "" CACHE STRING "Single GPUs to build for")
set(THEROCK_AMDGPU_DIST_BUNDLE_NAME "" CACHE STRING "The selection's name in artifacts and wheels")

option(BUILD_TESTING "Build the libraries' tests" ON)
if(NOT DEFINED THEROCK_BUILD_TESTING)
  set(THEROCK_BUILD_TESTING ${BUILD_TESTING})
endif()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(therock_globals)
include(therock_default_targets)
include(therock_amdgpu_targets)
include(therock_amdgpu_selection)
include(therock_artifacts)
include(therock_features)
include(therock_subproject)

option(THEROCK_ENABLE_ALL "The default of every group" ON)
option(THEROCK_ENABLE_CORE "The runtime" "${THEROCK_ENABLE_ALL}")
option(THEROCK_ENABLE_COMM_LIBS "Communication libraries" "${THEROCK_ENABLE_ALL}")
option(THEROCK_ENABLE_MATH_LIBS "Math libraries" "${THEROCK_ENABLE_ALL}")
option(THEROCK_ENABLE_ML_LIBS "Machine learning libraries" "${THEROCK_ENABLE_ALL}")
option(THEROCK_ENABLE_PROFILER "Profilers" "${THEROCK_ENABLE_ALL}")
option(THEROCK_ENABLE_HOST_MATH "Math libraries for the CPU" OFF)
option(THEROCK_RESET_FEATURES "Put each feature back to its group's value, once" OFF)

# HIPIFY, CORE_RUNTIME and PRIM have no project here: they only take part in the requirements.
therock_add_feature(HOST_BLAS GROUP HOST_MATH DESCRIPTION "BLAS for the CPU")
therock_add_feature(COMPILER GROUP ALL DESCRIPTION "The compiler")
therock_add_feature(HIPIFY GROUP ALL DESCRIPTION "The CUDA translator" REQUIRES COMPILER)

if(NOT WIN32)
  therock_add_feature(CORE_RUNTIME GROUP CORE DESCRIPTION "The HSA runtime")
  set(_below_hip "CORE_RUNTIME")
else()
  set(_below_hip "")
endif()
therock_add_feature(HIP_RUNTIME GROUP CORE DESCRIPTION "HIP" REQUIRES COMPILER ${_below_hip})

if(NOT WIN32)
  therock_add_feature(ROCPROFV3 GROUP PROFILER DESCRIPTION "The profiler SDK" REQUIRES HIP_RUNTIME)
  therock_add_feature(RCCL GROUP COMM_LIBS DESCRIPTION "RCCL" REQUIRES COMPILER HIP_RUNTIME HIPIFY)
  set(_profiler "ROCPROFV3")
else()
  set(_profiler "")
endif()

therock_add_feature(PRIM GROUP MATH_LIBS DESCRIPTION "Primitives" REQUIRES COMPILER HIP_RUNTIME)
therock_add_feature(BLAS GROUP MATH_LIBS DESCRIPTION "hipBLASLt, rocBLAS and hipBLAS"
  REQUIRES COMPILER HIP_RUNTIME HOST_BLAS ${_profiler}
)
therock_add_feature(RAND GROUP MATH_LIBS DESCRIPTION "Random numbers" REQUIRES COMPILER HIP_RUNTIME)
therock_add_feature(FFT GROUP MATH_LIBS DESCRIPTION "hipFFT" REQUIRES COMPILER HIP_RUNTIME RAND)
therock_add_feature(SPARSE GROUP MATH_LIBS DESCRIPTION "rocSPARSE and hipSPARSE"
  REQUIRES COMPILER HIP_RUNTIME BLAS PRIM ${_profiler}
)
therock_add_feature(SOLVER GROUP MATH_LIBS DESCRIPTION "hipSOLVER"
  REQUIRES COMPILER HIP_RUNTIME BLAS PRIM SPARSE
)
if(NOT WIN32)
  therock_add_feature(COMPOSABLE_KERNEL GROUP MATH_LIBS DESCRIPTION "Kernel templates"
    REQUIRES COMPILER HIP_RUNTIME RAND
  )
endif()
therock_add_feature(MIOPEN GROUP ML_LIBS DESCRIPTION "MIOpen"
  REQUIRES COMPILER HIP_RUNTIME BLAS RAND ${_profiler}
)

therock_finalize_features()
therock_report_features()

therock_validate_amdgpu_targets()
set(THEROCK_DIST_AMDGPU_TARGETS ${THEROCK_AMDGPU_TARGETS})

add_subdirectory(third-party)
add_subdirectory(base)
add_subdirectory(compiler)
add_subdirectory(core)
add_subdirectory(profiler)
add_subdirectory(comm-libs)
add_subdirectory(math-libs)
add_subdirectory(ml-libs)
