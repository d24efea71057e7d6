cmake_minimum_required(VERSION 3.25)
project(rocrand LANGUAGES NONE)

miniature_library(rocrand SOURCE library/rocrand.c KERNELS library/kernels.c)
miniature_library(hiprand SOURCE library/hiprand.c)
