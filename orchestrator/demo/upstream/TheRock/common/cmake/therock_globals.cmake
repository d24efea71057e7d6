# What every configure does first: it finds Python and the compiler, and checks for the sources.
if(NOT Python3_EXECUTABLE)
  find_package(Python3 3.10 COMPONENTS Interpreter REQUIRED)
endif()
file(TO_CMAKE_PATH "${Python3_EXECUTABLE}" Python3_EXECUTABLE)

if(NOT "$ENV{MINIATURE_HOOK}" STREQUAL "")
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" "$ENV{MINIATURE_HOOK}" configure COMMAND_ERROR_IS_FATAL ANY
  )
endif()

execute_process(
  COMMAND "${Python3_EXECUTABLE}" -X utf8 -c "import ziglang; print(ziglang.__path__[0])"
  OUTPUT_VARIABLE _zig_folder OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF-8
)
if(NOT _zig_folder)
  message(FATAL_ERROR "${Python3_EXECUTABLE} lacks ziglang: install requirements.txt.")
endif()
file(TO_CMAKE_PATH "${_zig_folder}/zig" MINIATURE_ZIG)
if(CMAKE_HOST_WIN32)
  string(APPEND MINIATURE_ZIG ".exe")
endif()
# For the staged driver and the PyTorch build, whose Python has no ziglang.
file(WRITE "${THEROCK_BINARY_DIR}/.zig-path" "${MINIATURE_ZIG}")
file(WRITE "${THEROCK_SOURCE_DIR}/.zig-path" "${MINIATURE_ZIG}")

set(_hip_version "${THEROCK_ROCM_SYSTEMS_SOURCE_DIR}/projects/hip/VERSION")
if(NOT EXISTS "${_hip_version}")
  message(FATAL_ERROR "Could not find HIP VERSION file: ${_hip_version}")
endif()

if(NOT MINIATURE_SCALE MATCHES "^[1-9][0-9]*$")
  message(FATAL_ERROR "MINIATURE_SCALE must be a whole number from 1 up.")
endif()

set(_background_jobs 2)
if(THEROCK_BACKGROUND_BUILD_JOBS GREATER 0)
  set(_background_jobs ${THEROCK_BACKGROUND_BUILD_JOBS})
endif()
set_property(GLOBAL APPEND PROPERTY JOB_POOLS therock_background=${_background_jobs})

# These scripts need only the standard library, and start faster without `site`.
set(THEROCK_TEATIME "${Python3_EXECUTABLE}" -S "${THEROCK_SOURCE_DIR}/build_tools/teatime.py")
set(THEROCK_FILESET_TOOL "${Python3_EXECUTABLE}" -S "${THEROCK_SOURCE_DIR}/build_tools/fileset_tool.py")
