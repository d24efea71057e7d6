cmake_minimum_required(VERSION 3.25)
project(hipsolver LANGUAGES NONE)

miniature_library(hipsolver SOURCE library/hipsolver.c)
