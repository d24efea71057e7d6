cmake_minimum_required(VERSION 3.25)
project(rocblas LANGUAGES NONE)

miniature_library(rocblas SOURCE library/rocblas.c KERNELS library/kernels.c DEPENDS library/version.h)
miniature_tensile_folder(rocblas)
