cmake_minimum_required(VERSION 3.25)
project(MIOpen LANGUAGES NONE)

miniature_library(MIOpen SOURCE library/miopen.c)
