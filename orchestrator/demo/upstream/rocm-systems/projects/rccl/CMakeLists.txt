cmake_minimum_required(VERSION 3.25)
project(rccl LANGUAGES NONE)

miniature_library(rccl SOURCE library/rccl.c KERNELS library/kernels.c)
