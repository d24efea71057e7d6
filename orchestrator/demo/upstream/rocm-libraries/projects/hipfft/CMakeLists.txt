cmake_minimum_required(VERSION 3.25)
project(hipfft LANGUAGES NONE)

miniature_library(hipfft SOURCE library/hipfft.c)
