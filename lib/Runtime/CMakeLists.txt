add_library(texshim INTERFACE)
add_library(texshim::texshim ALIAS texshim)
target_include_directories(texshim INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/texshim)
write_basic_package_version_file(texshimConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY texshim TYPE INCLUDE)
install(TARGETS texshim EXPORT texshim)
install(EXPORT texshim NAMESPACE texshim:: FILE texshimConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texshimConfigVersion.cmake DESTINATION ${package_dir})
