add_custom_command(OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS}
          ${CMAKE_CURRENT_SOURCE_DIR}/texmigrate/Options.td -o Options.inc
  DEPENDS texmigrate/Options.td)

file(GLOB sources CONFIGURE_DEPENDS texmigrate/*.cpp)
add_executable(texmigrate ${sources} Options.inc)
target_include_directories(texmigrate SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(texmigrate PRIVATE texmigrateLib)
install(TARGETS texmigrate)
