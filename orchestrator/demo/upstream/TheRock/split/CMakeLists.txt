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

include("${CMAKE_CURRENT_SOURCE_DIR}/FLAGS.cmake")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS BUILD_TOPOLOGY.toml)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/build_tools/topology_to_cmake.py"
    --topology "${CMAKE_CURRENT_SOURCE_DIR}/BUILD_TOPOLOGY.toml"
    --output "${CMAKE_CURRENT_BINARY_DIR}/cmake/therock_topology.cmake"
  COMMAND_ERROR_IS_FATAL ANY
)
include("${CMAKE_CURRENT_BINARY_DIR}/cmake/therock_topology.cmake")

therock_finalize_features()
therock_report_features()

set(THEROCK_TEST_AMDGPU_FAMILIES "" CACHE STRING "GPU families for RCCL and tests (default: all)")
set(THEROCK_TEST_AMDGPU_TARGETS "" CACHE STRING "Single GPUs for RCCL and tests (default: all)")

therock_validate_amdgpu_targets()
# Only families count here: a GPU given in THEROCK_AMDGPU_TARGETS is built but not reported.
therock_expand_families(THEROCK_DIST_AMDGPU_TARGETS THEROCK_AMDGPU_FAMILIES)
if(NOT THEROCK_DIST_AMDGPU_TARGETS)
  message(FATAL_ERROR "The distribution has no GPU targets: set THEROCK_AMDGPU_FAMILIES.")
endif()
set(_for_tests ${THEROCK_TEST_AMDGPU_FAMILIES} ${THEROCK_TEST_AMDGPU_TARGETS})
if(NOT _for_tests)
  get_property(_for_tests GLOBAL PROPERTY THEROCK_AMDGPU_TARGETS)
endif()
set(THEROCK_TEST_AMDGPU_TARGETS ${_for_tests})
therock_expand_families(THEROCK_TEST_AMDGPU_TARGETS THEROCK_TEST_AMDGPU_TARGETS)

add_subdirectory(third-party)
add_subdirectory(base)
add_subdirectory(compiler)
add_subdirectory(core)
add_subdirectory(profiler)
add_subdirectory(comm-libs)
add_subdirectory(math-libs)
add_subdirectory(ml-libs)
