if(THEROCK_ENABLE_COMPILER)
  therock_cmake_subproject_declare(amd-llvm
    USE_DIST_AMDGPU_TARGETS
    EXTERNAL_SOURCE_DIR "amd-llvm"
    CMAKE_LISTS_RELPATH "llvm"
  )
  therock_cmake_subproject_activate(amd-llvm)
  therock_provide_artifact(amd-llvm
    TARGET_NEUTRAL
    COMPONENTS dev lib run
    SUBPROJECT_DEPS amd-llvm
  )
endif()
