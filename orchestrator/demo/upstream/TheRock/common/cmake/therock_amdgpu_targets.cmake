# The GPUs that the miniature knows. Each one is also a family of its own.
function(therock_add_amdgpu_target gfx product)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "FAMILY;EXCLUDE_TARGET_PROJECTS")
  set_property(GLOBAL APPEND PROPERTY THEROCK_AMDGPU_TARGETS ${gfx})
  set_property(GLOBAL PROPERTY THEROCK_AMDGPU_TARGET_NAME_${gfx} "${product}")
  foreach(family IN LISTS gfx ARG_FAMILY)
    set_property(GLOBAL APPEND PROPERTY THEROCK_AMDGPU_TARGET_FAMILIES ${family})
    set_property(GLOBAL APPEND PROPERTY THEROCK_AMDGPU_TARGET_FAMILY_${family} ${gfx})
  endforeach()
  foreach(project IN LISTS ARG_EXCLUDE_TARGET_PROJECTS)
    set_property(GLOBAL APPEND PROPERTY THEROCK_AMDGPU_PROJECT_TARGET_EXCLUDES_${project} ${gfx})
  endforeach()
endfunction()

therock_add_amdgpu_target(gfx90a "Instinct MI210 / MI250" FAMILY dcgpu-all gfx90X-all gfx90X-dcgpu)

therock_add_amdgpu_target(gfx1030 "AMD RX 6800 / XT" FAMILY dgpu-all gfx103X-all gfx103X-dgpu
  EXCLUDE_TARGET_PROJECTS
    hipBLASLt # no kernels for RDNA 2 (as in the real one)
)
therock_add_amdgpu_target(gfx1032 "AMD RX 6600" FAMILY dgpu-all gfx103X-all gfx103X-dgpu
  EXCLUDE_TARGET_PROJECTS
    hipBLASLt
)

therock_add_amdgpu_target(gfx1100 "AMD RX 7900 XTX" FAMILY dgpu-all gfx110X-all gfx110X-dgpu)
therock_add_amdgpu_target(gfx1101 "AMD RX 7800 XT" FAMILY dgpu-all gfx110X-all gfx110X-dgpu)
therock_add_amdgpu_target(gfx1102 "AMD RX 7600 / 7700S" FAMILY dgpu-all gfx110X-all gfx110X-dgpu
  EXCLUDE_TARGET_PROJECTS
    hipBLASLt
)
therock_add_amdgpu_target(gfx1103 "AMD Radeon 780M" FAMILY igpu-all gfx110X-all gfx110X-igpu
  EXCLUDE_TARGET_PROJECTS
    rccl
)

therock_add_amdgpu_target(gfx1151 "AMD Radeon 8060S" FAMILY igpu-all gfx115X-all gfx115X-igpu
  EXCLUDE_TARGET_PROJECTS
    rccl
)

therock_add_amdgpu_target(gfx1200 "AMD RX 9060 / XT" FAMILY dgpu-all gfx120X-all)
therock_add_amdgpu_target(gfx1201 "AMD RX 9070 / XT" FAMILY dgpu-all gfx120X-all)

include(therock_custom_amdgpu_targets OPTIONAL)
