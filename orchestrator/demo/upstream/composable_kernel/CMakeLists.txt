cmake_minimum_required(VERSION 3.25)
project(composable_kernel LANGUAGES NONE)

install(FILES ck.h DESTINATION include/ck)
