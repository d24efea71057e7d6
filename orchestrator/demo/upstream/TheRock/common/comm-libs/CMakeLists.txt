if(THEROCK_ENABLE_RCCL)
  therock_cmake_subproject_declare(rccl
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_SYSTEMS_SOURCE_DIR}/projects/rccl"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/rccl"
    BACKGROUND_BUILD
    RUNTIME_DEPS hip-clr
  )
  therock_cmake_subproject_glob_c_sources(rccl)
  therock_cmake_subproject_activate(rccl)
  therock_provide_artifact(rccl
    COMPONENTS dev lib run
    SUBPROJECT_DEPS rccl
  )
endif()
