# Sorts staged files into artifacts/NAME_COMPONENT_BUNDLE and dist/rocm. Old ones are never removed.
function(therock_provide_artifact name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "TARGET_NEUTRAL" "" "COMPONENTS;SUBPROJECT_DEPS")
  set(bundle "${THEROCK_AMDGPU_DIST_BUNDLE_NAME}")
  if(ARG_TARGET_NEUTRAL)
    set(bundle generic)
  endif()
  therock_subproject_paths(stages stage ${ARG_SUBPROJECT_DEPS})
  therock_subproject_paths(stamps stamp/stage.stamp ${ARG_SUBPROJECT_DEPS})
  list(TRANSFORM ARG_COMPONENTS REPLACE ".+" "${name}_\\0_${bundle}" OUTPUT_VARIABLE folders)
  list(TRANSFORM folders PREPEND "${THEROCK_BINARY_DIR}/artifacts/")
  list(TRANSFORM folders APPEND "/artifact_manifest.txt" OUTPUT_VARIABLE manifests)

  add_custom_command(
    OUTPUT ${manifests}
    COMMAND ${THEROCK_FILESET_TOOL} artifact --root-dir "${THEROCK_BINARY_DIR}"
      --name ${name} "--bundle=${bundle}" --components ${ARG_COMPONENTS} --stages ${stages}
    DEPENDS ${stamps}
    COMMENT "Populate artifact ${name}"
    VERBATIM
  )
  add_custom_target(artifact-${name} ALL DEPENDS ${manifests})
  add_dependencies(therock-artifacts artifact-${name})
  add_dependencies(therock-dist artifact-${name})

  list(TRANSFORM folders APPEND ".tar.xz" OUTPUT_VARIABLE archives)
  add_custom_command(
    OUTPUT ${archives}
    COMMAND ${THEROCK_FILESET_TOOL} artifact-archive ${folders}
    DEPENDS ${manifests}
    COMMENT "Creating archives of ${name}"
    VERBATIM
  )
  add_custom_target(archive-${name} DEPENDS ${archives})
  add_dependencies(therock-archives archive-${name})
endfunction()
