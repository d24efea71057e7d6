# Included by every sub-project, in place of CMake's own C support: there is no system compiler.

if(CMAKE_HOST_WIN32)
  set(MINIATURE_RUNTIME_DIR bin)
else()
  set(MINIATURE_RUNTIME_DIR lib)
endif()

# A shared library that exports `int <name>_rehearse(int)`, with a header and a CMake package.
#   SOURCE       host code
#   KERNELS      device code, compiled for each of GPU_TARGETS
#   BALLAST      how many files of filler to compile too, for each unit of MINIATURE_SCALE
#   DESTINATION  the folder on Linux (default: lib)
function(miniature_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "SOURCE;KERNELS;BALLAST;DESTINATION;PACKAGE" "DEPENDS;TARGETS")
  set(file "lib${name}.so.1")
  set(folder ${MINIATURE_RUNTIME_DIR})
  if(WIN32)
    set(file "${name}.dll")
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}.lib" DESTINATION lib)
  elseif(ARG_DESTINATION)
    set(folder ${ARG_DESTINATION})
  endif()

  list(TRANSFORM CMAKE_C_COMPILER_LAUNCHER PREPEND "--launcher=" OUTPUT_VARIABLE launcher)
  set(driver "${Python3_EXECUTABLE}" -S "${MINIATURE_DRIVER}" "--zig=${MINIATURE_ZIG}"
    "--step=${MINIATURE_PROJECT}:compile" ${launcher})
  cmake_path(GET MINIATURE_DRIVER PARENT_PATH bin)
  cmake_path(SET include NORMALIZE "${bin}/../include")
  set(toolchain "${MINIATURE_DRIVER}" "${include}/miniature.h" "${include}/vendor.h")

  set(device)
  set(parts 0)
  if(ARG_KERNELS)
    list(JOIN GPU_TARGETS "," gpus)
    set(device "--kernels=${CMAKE_CURRENT_SOURCE_DIR}/${ARG_KERNELS}" "--offload-arch=${gpus}")
    math(EXPR parts "${MINIATURE_SCALE} - 1")
  elseif(ARG_BALLAST)
    math(EXPR parts "${MINIATURE_SCALE} * ${ARG_BALLAST}")
  endif()
  # A GPU library's filler is its own, and changes with the GPUs, as real kernels would.
  string(MD5 seed "${name}${gpus}")
  string(SUBSTRING ${seed} 0 4 seed)
  set(objects)
  while(parts GREATER 0)
    math(EXPR part "0x${seed} * 10000 + ${parts}")
    add_custom_command(
      OUTPUT ${name}-part${parts}.o
      COMMAND ${driver} -c -DPART=${part} -o ${name}-part${parts}.o "${include}/ballast.c"
      DEPENDS ${toolchain} "${include}/ballast.c"
      COMMENT "Building C object ${name}-part${parts}.o"
      VERBATIM
    )
    list(APPEND objects ${name}-part${parts}.o)
    math(EXPR parts "${parts} - 1")
  endwhile()

  add_custom_command(
    OUTPUT ${file}
    COMMAND ${driver} ${device} -o ${file} "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_SOURCE}" ${objects}
    DEPENDS ${toolchain} ${objects} ${ARG_SOURCE} ${ARG_KERNELS} ${ARG_DEPENDS}
    COMMENT "Building HIP shared library ${file}"
    VERBATIM
  )
  add_custom_target(${name} ALL DEPENDS ${file})
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/${file}" DESTINATION ${folder})
  _miniature_install_package()
endfunction()

# Part of miniature_library, whose variables it reads.
function(_miniature_install_package)
  string(TOLOWER ${name} lower)
  string(MAKE_C_IDENTIFIER ${lower} symbol)
  if(NOT ARG_PACKAGE)
    set(ARG_PACKAGE ${lower})
  endif()
  if(NOT ARG_TARGETS)
    set(ARG_TARGETS roc::${lower})
  endif()
  file(CONFIGURE OUTPUT ${lower}.h @ONLY CONTENT [[
#pragma once
#ifdef __cplusplus
extern "C"
#endif
int @symbol@_rehearse(int value);
]])
  file(CONFIGURE OUTPUT ${ARG_PACKAGE}-config.cmake @ONLY CONTENT [[
get_filename_component(_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
foreach(_target @ARG_TARGETS@)
  if(NOT TARGET ${_target})
    add_library(${_target} SHARED IMPORTED)
    set_target_properties(${_target} PROPERTIES
      IMPORTED_LOCATION "${_root}/@folder@/@file@"
      IMPORTED_IMPLIB "${_root}/lib/@name@.lib"
      INTERFACE_INCLUDE_DIRECTORIES "${_root}/include"
    )
  endif()
endforeach()
]])
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${lower}.h" DESTINATION include/${ARG_PACKAGE})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${ARG_PACKAGE}-config.cmake"
    DESTINATION lib/cmake/${ARG_PACKAGE})
endfunction()

# Installs a library's code objects a second time, as the loose files that Tensile would make.
function(miniature_tensile_folder name)
  set(folder ${MINIATURE_RUNTIME_DIR}/${name}/library)
  foreach(gfx IN LISTS GPU_TARGETS)
    # The index is the GPU's name as a MessagePack string.
    string(LENGTH ${gfx} length)
    math(EXPR tag "0xa0 + ${length}")
    string(ASCII ${tag} tag)
    file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/TensileLibrary_lazy_${gfx}.dat" "${tag}${gfx}")
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/TensileLibrary_lazy_${gfx}.dat" DESTINATION ${folder})
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}-${gfx}.co"
      DESTINATION ${folder} RENAME Kernels.so-000-${gfx}.hsaco)
  endforeach()
endfunction()
