set(_projects hipBLASLt rocBLAS hipBLAS)

therock_cmake_subproject_declare(hipBLASLt
  EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/hipblaslt"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/hipBLASLt"
  BACKGROUND_BUILD
  RUNTIME_DEPS hip-clr
)
therock_cmake_subproject_glob_c_sources(hipBLASLt)
therock_cmake_subproject_activate(hipBLASLt)

therock_cmake_subproject_declare(rocBLAS
  EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/rocblas"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/rocBLAS"
  BACKGROUND_BUILD
  RUNTIME_DEPS hip-clr hipBLASLt
)
therock_cmake_subproject_glob_c_sources(rocBLAS)
therock_cmake_subproject_activate(rocBLAS)

if(THEROCK_ENABLE_SPARSE)
  therock_cmake_subproject_declare(rocSPARSE
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/rocsparse"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/rocSPARSE"
    BACKGROUND_BUILD
    CMAKE_ARGS -DBUILD_CLIENTS_TESTS=${THEROCK_BUILD_TESTING}
    RUNTIME_DEPS rocBLAS
  )
  therock_cmake_subproject_glob_c_sources(rocSPARSE)
  therock_cmake_subproject_activate(rocSPARSE)
  therock_cmake_subproject_declare(hipSPARSE
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/hipsparse"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/hipSPARSE"
    BACKGROUND_BUILD
    CMAKE_ARGS -DBUILD_CLIENTS_TESTS=${THEROCK_BUILD_TESTING}
    RUNTIME_DEPS rocSPARSE
  )
  therock_cmake_subproject_glob_c_sources(hipSPARSE)
  therock_cmake_subproject_activate(hipSPARSE)
  list(APPEND _projects rocSPARSE hipSPARSE)
endif()

if(THEROCK_ENABLE_SOLVER)
  therock_cmake_subproject_declare(hipSOLVER
    EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/hipsolver"
    BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/hipSOLVER"
    BACKGROUND_BUILD
    RUNTIME_DEPS rocBLAS
  )
  therock_cmake_subproject_glob_c_sources(hipSOLVER)
  therock_cmake_subproject_activate(hipSOLVER)
  list(APPEND _projects hipSOLVER)
endif()

therock_cmake_subproject_declare(hipBLAS
  EXTERNAL_SOURCE_DIR "${THEROCK_ROCM_LIBRARIES_SOURCE_DIR}/projects/hipblas"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/hipBLAS"
  BACKGROUND_BUILD
  CMAKE_ARGS -DBUILD_CLIENTS_TESTS=${THEROCK_BUILD_TESTING}
  RUNTIME_DEPS rocBLAS
)
therock_cmake_subproject_glob_c_sources(hipBLAS)
therock_cmake_subproject_activate(hipBLAS)

therock_provide_artifact(blas
  COMPONENTS dev lib run test
  SUBPROJECT_DEPS ${_projects}
)
