# A switch THEROCK_FLAG_<NAME>. Those that are on go into the manifest, where the packager looks.
function(therock_declare_flag)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "NAME;DEFAULT_VALUE;DESCRIPTION" "")
  set(THEROCK_FLAG_${ARG_NAME} ${ARG_DEFAULT_VALUE} CACHE BOOL "${ARG_DESCRIPTION}")
  if(THEROCK_FLAG_${ARG_NAME})
    set(THEROCK_ACTIVE_FLAGS "${THEROCK_ACTIVE_FLAGS},${ARG_NAME}" PARENT_SCOPE)
  endif()
endfunction()
