cmake_minimum_required(VERSION 3.25)
project(hipblaslt LANGUAGES NONE)

miniature_library(hipblaslt SOURCE library/hipblaslt.c KERNELS library/kernels.c)
miniature_tensile_folder(hipblaslt)
