cmake_minimum_required(VERSION 3.25)
project(rocprofiler-sdk LANGUAGES NONE)

miniature_library(roctx64 SOURCE library/roctx64.c)
