cmake_minimum_required(VERSION 3.25)
project(clr LANGUAGES NONE)

miniature_library(amdhip64 SOURCE library/amdhip64.c PACKAGE hip TARGETS hip::host hip::device)
miniature_library(hiprtc SOURCE library/hiprtc.c TARGETS hiprtc::hiprtc)
