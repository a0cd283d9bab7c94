add_custom_command(OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs -I ${LLVM_INCLUDE_DIRS}
          ${CMAKE_CURRENT_SOURCE_DIR}/texmigrate/Options.td -o Options.inc
  DEPENDS texmigrate/Options.td)

file(GLOB sources CONFIGURE_DEPENDS texmigrate/*.cpp)
add_library(texmigrateCommands OBJECT ${sources} Options.inc)
target_include_directories(texmigrateCommands SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(texmigrateCommands PUBLIC texmigrateServer texmigrateVerify)
add_executable(texmigrate)
target_link_libraries(texmigrate PRIVATE texmigrateCommands)

# What is installed must start on systems with an older C library than this one. The program
# in the build folder stays dynamic, so that tests and profilers can preload into it.
if(TEXMIGRATE_STATIC)
  add_executable(texmigrate-static)
  target_link_libraries(texmigrate-static PRIVATE texmigrateCommands -static -Wno-unused-command-line-argument)
  set_target_properties(texmigrate-static PROPERTIES
    OUTPUT_NAME texmigrate RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/static)
  install(TARGETS texmigrate-static)
else()
  install(TARGETS texmigrate)
  # conda-forge's compiler adds its own folder to the places where libraries are sought.
  install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/texmigrate\")")
endif()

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
