cmake_minimum_required(VERSION 3.25)
project(aux-overlay LANGUAGES NONE)

set(flags "{}")
string(REGEX MATCHALL "[^,]+" active "${ACTIVE_FLAGS}")
foreach(flag IN LISTS active)
  string(JSON flags SET "${flags}" ${flag} true)
endforeach()

set(output "${CMAKE_CURRENT_BINARY_DIR}/therock")
file(WRITE "${output}/dist_info.json" "{\"dist_amdgpu_targets\": \"${GPU_TARGETS}\"}\n")
file(WRITE "${output}/therock_manifest.json" "{\"flags\": ${flags}}\n")
install(DIRECTORY "${output}" DESTINATION share)
install(FILES ../../REHEARSAL DESTINATION share/therock)
