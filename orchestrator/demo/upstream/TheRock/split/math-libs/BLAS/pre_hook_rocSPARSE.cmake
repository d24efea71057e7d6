if(THEROCK_BUILD_TESTING)
  install(
    DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/clients/matrices"
    DESTINATION "clients"
  )
endif()
