if(THEROCK_ENABLE_ROCPROFV3)
  therock_cmake_subproject_declare(rocprofiler-sdk
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_SYSTEMS_SOURCE_DIR}/projects/rocprofiler-sdk"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/rocprofiler-sdk"
    BACKGROUND_BUILD
    RUNTIME_DEPS hip-clr
  )
  therock_cmake_subproject_glob_c_sources(rocprofiler-sdk)
  therock_cmake_subproject_activate(rocprofiler-sdk)
  therock_provide_artifact(rocprofiler-sdk
    TARGET_NEUTRAL
    COMPONENTS dev lib run
    SUBPROJECT_DEPS rocprofiler-sdk
  )
endif()
