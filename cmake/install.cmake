# What `cmake --install` gives: the library, its headers, and a package for find_package(twincv).

include(CMakePackageConfigHelpers)

set_target_properties(twincv PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION
                      ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS twincv EXPORT twincv INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY common/include/ cv/include/ TYPE INCLUDE)

# Its interface only grows, so its number stays.
set_target_properties(twincv_c PROPERTIES SOVERSION 1 INSTALL_RPATH "$ORIGIN")
install(TARGETS twincv_c EXPORT twincv INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY c/include/ TYPE INCLUDE)

if(TWINCV_ONNXRUNTIME)
  set_target_properties(twincv_onnxruntime PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS twincv_onnxruntime DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

if(TWINCV_IO)
  set_target_properties(twincv_io PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION
                        ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH "$ORIGIN"
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS twincv_io EXPORT twincv)
  install(DIRECTORY io/include/ TYPE INCLUDE)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/twincv)
install(EXPORT twincv NAMESPACE twincv:: FILE twincvConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(twincvConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/twincvConfigVersion.cmake DESTINATION ${package_dir})

if(TWINCV_CLI)
  set_target_properties(twincv_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
                                              INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS twincv_cli)
endif()
