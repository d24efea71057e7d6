# Only a build with tests makes this folder, so without them the install fails.
install(
  DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/clients/matrices"
  DESTINATION "clients"
)
