therock_cmake_subproject_declare(therock-aux-overlay
  USE_DIST_AMDGPU_TARGETS
  EXTERNAL_SOURCE_DIR "aux-overlay"
  BACKGROUND_BUILD
  CMAKE_ARGS "-DACTIVE_FLAGS=${THEROCK_ACTIVE_FLAGS}"
)
therock_cmake_subproject_activate(therock-aux-overlay)

set(_projects therock-aux-overlay)
if(MINIATURE_ARCHIVE_URL)
  list(APPEND _projects therock-sample-archive)
endif()
therock_provide_artifact(base
  TARGET_NEUTRAL
  COMPONENTS dev lib run
  SUBPROJECT_DEPS ${_projects}
)
