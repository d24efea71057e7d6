cmake_minimum_required(VERSION 3.25)
project(rocsparse LANGUAGES NONE)

miniature_library(rocsparse SOURCE library/rocsparse.c KERNELS library/kernels.c)

if(BUILD_CLIENTS_TESTS)
  set(CMAKE_MATRICES_DIR "${CMAKE_CURRENT_BINARY_DIR}/clients/matrices")
  file(MAKE_DIRECTORY "${CMAKE_MATRICES_DIR}")
  include(cmake/ClientMatrices.cmake)
endif()
