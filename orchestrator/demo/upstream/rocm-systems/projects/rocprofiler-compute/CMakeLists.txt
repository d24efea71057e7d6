cmake_minimum_required(VERSION 3.25)
project(rocprofiler-compute LANGUAGES NONE)

install(PROGRAMS rocprof-compute DESTINATION bin)
