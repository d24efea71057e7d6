cmake_minimum_required(VERSION 3.25)
project(LLVM LANGUAGES NONE)

# Nothing is staged yet, so the compiler builds itself with the driver in its source tree.
set(MINIATURE_DRIVER "${CMAKE_CURRENT_SOURCE_DIR}/bin/hipcc.py")
miniature_library(amd_comgr SOURCE comgr.c BALLAST 6)

install(PROGRAMS bin/hipcc.py bin/clang DESTINATION lib/llvm/bin)
install(PROGRAMS bin/clang DESTINATION lib/llvm/bin RENAME clang++)
install(FILES include/ballast.c include/miniature.h include/vendor.h DESTINATION lib/llvm/include)
