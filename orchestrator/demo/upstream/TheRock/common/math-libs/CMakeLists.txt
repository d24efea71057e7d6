if(THEROCK_ENABLE_RAND)
  therock_cmake_subproject_declare(rocRAND
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/rocrand"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/rocRAND"
    BACKGROUND_BUILD
    RUNTIME_DEPS hip-clr
  )
  therock_cmake_subproject_glob_c_sources(rocRAND)
  therock_cmake_subproject_activate(rocRAND)
  therock_provide_artifact(rand
    COMPONENTS dev lib run
    SUBPROJECT_DEPS rocRAND
  )
endif()

if(THEROCK_ENABLE_FFT)
  therock_cmake_subproject_declare(hipFFT
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/hipfft"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/hipFFT"
    BACKGROUND_BUILD
    RUNTIME_DEPS hip-clr
  )
  therock_cmake_subproject_glob_c_sources(hipFFT)
  therock_cmake_subproject_activate(hipFFT)
  therock_provide_artifact(fft
    COMPONENTS dev lib run
    SUBPROJECT_DEPS hipFFT
  )
endif()

if(THEROCK_ENABLE_BLAS)
  add_subdirectory(BLAS)
endif()
