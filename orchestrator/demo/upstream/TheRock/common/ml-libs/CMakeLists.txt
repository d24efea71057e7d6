if(THEROCK_ENABLE_COMPOSABLE_KERNEL)
  therock_cmake_subproject_declare(composable_kernel
    EXTERNAL_SOURCE_DIR "${THEROCK_SOURCE_DIR}/ml-libs/composable_kernel"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/composable_kernel"
    BACKGROUND_BUILD
    RUNTIME_DEPS hip-clr
  )
  therock_cmake_subproject_glob_c_sources(composable_kernel)
  therock_cmake_subproject_activate(composable_kernel)
  therock_provide_artifact(composable-kernel
    COMPONENTS dev lib run
    SUBPROJECT_DEPS composable_kernel
  )
endif()

if(THEROCK_ENABLE_MIOPEN)
  therock_cmake_subproject_declare(MIOpen
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/miopen"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/MIOpen"
    BACKGROUND_BUILD
    RUNTIME_DEPS rocBLAS rocRAND
  )
  therock_cmake_subproject_glob_c_sources(MIOpen)
  therock_cmake_subproject_activate(MIOpen)
  therock_provide_artifact(miopen
    COMPONENTS dev lib run
    SUBPROJECT_DEPS MIOpen
  )
endif()
