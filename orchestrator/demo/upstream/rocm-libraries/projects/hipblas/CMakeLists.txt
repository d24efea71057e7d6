cmake_minimum_required(VERSION 3.25)
project(hipblas LANGUAGES NONE)

if(NOT python)
  set(python "python3")
endif()

miniature_library(hipblas SOURCE library/hipblas.c)

if(BUILD_CLIENTS_TESTS)
  add_custom_command(
    OUTPUT hipblas_gtest.data
    COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/clients/hipblas_gentest.py" hipblas_gtest.data
    VERBATIM
  )
  add_custom_target(hipblas-test-data ALL DEPENDS hipblas_gtest.data)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/hipblas_gtest.data" DESTINATION clients)
endif()
