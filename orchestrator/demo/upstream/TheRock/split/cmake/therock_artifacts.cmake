# Sorts staged files into artifacts/ and dist/rocm. With the kpack flag, an artifact for GPUs becomes
# a generic one and one for each GPU. Old ones are never removed.
function(therock_provide_artifact name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "TARGET_NEUTRAL" "" "COMPONENTS;SUBPROJECT_DEPS")
  set(bundle "${THEROCK_AMDGPU_DIST_BUNDLE_NAME}")
  if(ARG_TARGET_NEUTRAL)
    set(bundle generic)
  endif()
  therock_subproject_paths(stages stage ${ARG_SUBPROJECT_DEPS})
  therock_subproject_paths(stamps stamp/stage.stamp ${ARG_SUBPROJECT_DEPS})
  set(command ${THEROCK_FILESET_TOOL} artifact)
  set(result "${bundle}")
  if(THEROCK_FLAG_KPACK_SPLIT_ARTIFACTS AND NOT ARG_TARGET_NEUTRAL)
    set(command "${Python3_EXECUTABLE}" -S "${THEROCK_SOURCE_DIR}/build_tools/split_artifacts.py"
      --gpu-targets ${THEROCK_AMDGPU_TARGETS})
    set(result generic)
  endif()
  list(TRANSFORM ARG_COMPONENTS REPLACE ".+" "${name}_\\0_${result}/artifact_manifest.txt"
    OUTPUT_VARIABLE manifests)
  list(TRANSFORM manifests PREPEND "${THEROCK_BINARY_DIR}/artifacts/")

  add_custom_command(
    OUTPUT ${manifests}
    COMMAND ${command} --root-dir "${THEROCK_BINARY_DIR}"
      --name ${name} "--bundle=${bundle}" --components ${ARG_COMPONENTS} --stages ${stages}
    DEPENDS ${stamps}
    COMMENT "Populate artifact ${name}"
    VERBATIM
  )
  add_custom_target(artifact-${name} ALL DEPENDS ${manifests})
  add_dependencies(therock-artifacts artifact-${name})
  add_dependencies(therock-dist artifact-${name})
endfunction()
