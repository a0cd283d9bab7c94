add_custom_command(OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS}
          ${CMAKE_CURRENT_SOURCE_DIR}/texmigrate/Options.td -o Options.inc
  DEPENDS texmigrate/Options.td)

file(GLOB sources CONFIGURE_DEPENDS texmigrate/*.cpp)
add_executable(texmigrate ${sources} Options.inc)
target_include_directories(texmigrate SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(texmigrate PRIVATE texmigrateServer texmigrateVerify)
install(TARGETS texmigrate)

add_custom_command(TARGET texmigrate POST_BUILD
  COMMAND texmigrate completion bash > texmigrate.bash
  COMMAND texmigrate completion fish > texmigrate.fish)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texmigrate.bash RENAME texmigrate
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texmigrate.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# Not part of the default build, because it needs Node.js and npm's packages.
set(vsix ${PROJECT_BINARY_DIR}/texmigrate-${PROJECT_VERSION}.vsix)
add_custom_target(vsix
  COMMAND npm ci --silent
  COMMAND npm run --silent package -- --out ${vsix}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/vscode
  USES_TERMINAL)
