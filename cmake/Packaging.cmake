# `cpack` in the build folder makes a .deb and a relocatable tarball.
install(FILES cmake/texmigrateConfig.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/texmigrate)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs samples TYPE DOC)
# The program holds LLVM and Clang, whose licence has to go with it.
find_file(LLVM_LICENSE NAMES LICENSE.TXT copyright NO_DEFAULT_PATH
  PATHS ${LLVM_INCLUDE_DIRS} /usr/share/doc/llvm-${LLVM_VERSION_MAJOR}-dev PATH_SUFFIXES llvm/Support)
if(LLVM_LICENSE)
  file(REAL_PATH ${LLVM_LICENSE} llvm_license)
  install(FILES ${llvm_license} RENAME LICENSE.llvm TYPE DOC)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The texmigrate authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
include(CPack)
