function(therock_add_convenience_target name)
  add_custom_target("therock-${name}")
endfunction()

therock_add_convenience_target(artifacts)
therock_add_convenience_target(archives)
therock_add_convenience_target(dist)
therock_add_convenience_target(expunge)
