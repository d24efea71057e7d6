# Sub-projects: CMake projects of their own, configured, built and staged by three stamped steps.
# Each step is one COMMAND, since not every Windows shell stops at a failure before `&&`.

set(THEROCK_SUBPROJECTS_REQUIRING_DEFAULT_GPU_TARGETS hipBLASLt)
set(THEROCK_DEFAULT_GPU_TARGETS "gfx1100")

function(therock_subproject_fetch name)
  include(ExternalProject)
  ExternalProject_Add(${name} ${ARGN}
    EXCLUDE_FROM_ALL ON
    PREFIX "${CMAKE_CURRENT_BINARY_DIR}/${name}_fetch"
    SOURCE_DIR "${CMAKE_CURRENT_BINARY_DIR}/source"
    CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND ""
    DOWNLOAD_NO_PROGRESS ON LOG_DOWNLOAD ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON
  )
endfunction()

function(therock_cmake_subproject_declare name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG
    "BACKGROUND_BUILD" "EXTERNAL_SOURCE_DIR;BINARY_DIR;CMAKE_LISTS_RELPATH"
    "CMAKE_ARGS;RUNTIME_DEPS;EXTRA_DEPENDS"
  )
  if(NOT ARG_BINARY_DIR)
    set(ARG_BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/${ARG_EXTERNAL_SOURCE_DIR}")
  endif()
  cmake_path(ABSOLUTE_PATH ARG_EXTERNAL_SOURCE_DIR OUTPUT_VARIABLE source)
  if(ARG_CMAKE_LISTS_RELPATH)
    string(APPEND source "/${ARG_CMAKE_LISTS_RELPATH}")
  endif()
  message(STATUS "Including subproject ${name} (from ${source})")
  foreach(folder build stage dist stamp)
    file(MAKE_DIRECTORY "${ARG_BINARY_DIR}/${folder}")
  endforeach()
  file(TOUCH "${ARG_BINARY_DIR}/.stage.marker")

  set(gpus ${THEROCK_AMDGPU_TARGETS})
  if(ARG_UNPARSED_ARGUMENTS MATCHES "^USE_([A-Z]+)_AMDGPU_TARGETS$")
    set(gpus ${THEROCK_${CMAKE_MATCH_1}_AMDGPU_TARGETS})
  endif()
  therock_project_gpu_targets(gpus ${name} ${gpus})

  set(needed)
  foreach(dependency IN LISTS ARG_RUNTIME_DEPS)
    get_target_property(theirs ${dependency} THEROCK_NEEDED)
    list(APPEND needed ${theirs} ${dependency})
  endforeach()
  list(REMOVE_DUPLICATES needed)

  add_custom_target(${name})
  set_target_properties(${name} PROPERTIES
    THEROCK_SOURCE "${source}"
    THEROCK_FOLDER "${ARG_BINARY_DIR}"
    THEROCK_GPUS "${gpus}"
    THEROCK_NEEDED "${needed}"
    THEROCK_ARGS "${ARG_CMAKE_ARGS}"
    THEROCK_EXTRA_DEPENDS "${ARG_EXTRA_DEPENDS}"
    THEROCK_BACKGROUND "${ARG_BACKGROUND_BUILD}"
    THEROCK_WATCHED ""
  )
endfunction()

# Without this, the outer build sees only a project's top CMakeLists.txt.
function(therock_cmake_subproject_glob_c_sources name)
  get_target_property(source ${name} THEROCK_SOURCE)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${source}/*.c" "${source}/*.h")
  set_target_properties(${name} PROPERTIES THEROCK_WATCHED "${files}")
endfunction()

# The folder of each project after `suffix`, with `suffix` added.
function(therock_subproject_paths result suffix)
  set(paths)
  foreach(name IN LISTS ARGN)
    get_target_property(folder ${name} THEROCK_FOLDER)
    list(APPEND paths "${folder}/${suffix}")
  endforeach()
  set(${result} "${paths}" PARENT_SCOPE)
endfunction()

function(therock_cmake_subproject_activate name)
  foreach(key SOURCE FOLDER GPUS NEEDED ARGS EXTRA_DEPENDS BACKGROUND WATCHED)
    get_property(${key} TARGET ${name} PROPERTY THEROCK_${key})
  endforeach()
  set(stamps "${FOLDER}/stamp")
  therock_subproject_paths(stages stage ${NEEDED} ${name})
  list(TRANSFORM stages PREPEND "--merge=")
  set(finish_stage "--stamp=${stamps}/stage.stamp" "--dist=${FOLDER}/dist" ${stages})

  if(EXISTS "${FOLDER}/stage.prebuilt")
    message(STATUS "  DISABLING BUILD: Marked as pre-built")
    add_custom_command(
      OUTPUT "${stamps}/stage.stamp"
      COMMAND ${THEROCK_FILESET_TOOL} copy ${finish_stage}
      DEPENDS "${FOLDER}/stage.prebuilt"
      VERBATIM
    )
    set(steps stage)
  else()
    _therock_add_steps()
    set(steps configure build stage)
  endif()
  foreach(step IN LISTS steps)
    add_custom_target(${name}+${step} ALL DEPENDS "${stamps}/${step}.stamp")
    add_dependencies(${name} ${name}+${step})
  endforeach()
  add_custom_target(${name}+expunge
    COMMAND "${CMAKE_COMMAND}" -E rm -rf
      "${FOLDER}/build" "${FOLDER}/stage" "${FOLDER}/dist" "${stamps}"
    VERBATIM
  )
  add_dependencies(therock-expunge ${name}+expunge)
endfunction()

# Part of therock_cmake_subproject_activate, whose variables it reads.
function(_therock_add_steps)
  set(GPU_TARGETS "${GPUS}")
  set(MINIATURE_PROJECT ${name})
  set(MINIATURE_DRIVER "${THEROCK_BINARY_DIR}/compiler/amd-llvm/dist/lib/llvm/bin/hipcc.py")
  set(init "")
  foreach(variable GPU_TARGETS Python3_EXECUTABLE THEROCK_BUILD_TESTING CMAKE_C_COMPILER_LAUNCHER
          MINIATURE_PROJECT MINIATURE_DRIVER MINIATURE_SCALE MINIATURE_ZIG)
    string(APPEND init "set(${variable} [==[${${variable}}]==])\n")
  endforeach()
  file(GLOB pre_hook "${CMAKE_CURRENT_SOURCE_DIR}/pre_hook_${name}.cmake")
  set(includes "${THEROCK_SOURCE_DIR}/cmake/miniature_library.cmake" ${pre_hook})
  foreach(file IN LISTS includes)
    string(APPEND init "include([==[${file}]==])\n")
  endforeach()
  file(CONFIGURE OUTPUT "${FOLDER}/_init.cmake" CONTENT "@init@" @ONLY)

  therock_subproject_paths(needed_stamps stamp/stage.stamp ${NEEDED})
  set(teatime ${THEROCK_TEATIME} --log-timestamps)
  set(log "${THEROCK_BINARY_DIR}/logs/${name}")
  add_custom_command(
    OUTPUT "${stamps}/configure.stamp"
    COMMAND ${teatime} "--stamp=${stamps}/configure.stamp"
      --label "${name} configure" --interactive "${log}_configure.log" --
      "${CMAKE_COMMAND}" "-G${CMAKE_GENERATOR}" "-B${FOLDER}/build" "-S${SOURCE}"
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" "-DCMAKE_INSTALL_PREFIX=${FOLDER}/stage"
      "-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=${FOLDER}/_init.cmake" ${ARGS}
    BYPRODUCTS "${FOLDER}/build/CMakeCache.txt" "${FOLDER}/build/cmake_install.cmake"
    WORKING_DIRECTORY "${FOLDER}/build"
    COMMENT "Configure sub-project ${name} (in background)"
    DEPENDS "${SOURCE}/CMakeLists.txt" "${FOLDER}/_init.cmake" ${includes} ${needed_stamps}
      ${EXTRA_DEPENDS}
    VERBATIM
  )

  set(pool USES_TERMINAL)
  set(remark "")
  if(BACKGROUND)
    set(pool JOB_POOL therock_background)
    set(remark " (in background)")
  endif()
  add_custom_command(
    OUTPUT "${stamps}/build.stamp"
    COMMAND ${teatime} "--stamp=${stamps}/build.stamp"
      --label "${name}" --interactive "${log}_build.log" --
      "${CMAKE_COMMAND}" --build "${FOLDER}/build"
    WORKING_DIRECTORY "${FOLDER}/build"
    COMMENT "Building sub-project ${name}${remark}"
    ${pool}
    DEPENDS "${stamps}/configure.stamp" ${WATCHED}
    VERBATIM
  )

  add_custom_command(
    OUTPUT "${stamps}/stage.stamp"
    COMMAND ${teatime} ${finish_stage}
      --label "${name} install" --no-interactive "${log}_install.log" --
      "${CMAKE_COMMAND}" --install "${FOLDER}/build"
    WORKING_DIRECTORY "${FOLDER}/build"
    COMMENT "Stage installing sub-project ${name}"
    DEPENDS "${stamps}/build.stamp"
    VERBATIM
  )
endfunction()
