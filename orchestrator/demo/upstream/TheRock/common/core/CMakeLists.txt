if(THEROCK_ENABLE_HIP_RUNTIME)
  therock_cmake_subproject_declare(hip-clr
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_SYSTEMS_SOURCE_DIR}/projects/clr"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/clr"
    BACKGROUND_BUILD
    RUNTIME_DEPS amd-llvm
  )
  therock_cmake_subproject_glob_c_sources(hip-clr)
  therock_cmake_subproject_activate(hip-clr)
  therock_provide_artifact(core-hip
    TARGET_NEUTRAL
    COMPONENTS dev lib run
    SUBPROJECT_DEPS hip-clr
  )
endif()
