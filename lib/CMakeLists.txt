file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  Runtime/*.h Runtime/*.cpp Runtime/*.py Runtime/*.in Parse/*.cuh ${PROJECT_SOURCE_DIR}/docs/diagnostics/*.md)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT Embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/Embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding the shim, the prelude and the diagnostics' pages"
  VERBATIM)

# What every part of the program is compiled with.
add_library(texmigrateBase INTERFACE)
target_include_directories(texmigrateBase INTERFACE .)
target_include_directories(texmigrateBase SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(texmigrateBase INTERFACE TEXMIGRATE_VERSION="${PROJECT_VERSION}")
target_compile_options(texmigrateBase INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations -fno-exceptions -ffunction-sections)

include(${PROJECT_SOURCE_DIR}/cmake/LinkLLVM.cmake)

if(TEXMIGRATE_SANITIZE)
  # LLVM's own archives are not instrumented, so its allocators must not poison memory.
  target_compile_options(texmigrateBase INTERFACE
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_link_options(texmigrateBase INTERFACE -fsanitize=address,undefined)
else()
  target_link_options(texmigrateBase INTERFACE -no-pie -static-libstdc++ -static-libgcc)
endif()

# One library for each folder, which links only with the folders that it may use.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(texmigrate${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND texmigrate)
  target_link_libraries(texmigrate${name} PUBLIC ${ARGN})
  target_compile_options(texmigrate${name} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Xclang -fno-pch-timestamp>)
  if(NOT name STREQUAL Support)
    target_precompile_headers(texmigrate${name} REUSE_FROM texmigrateSupport)
  endif()
endfunction()

add_layer(Support Base)
add_layer(Project Support)
add_layer(Syntax Project)
add_layer(Scan Syntax)
add_layer(Parse Project)
add_layer(Plan Scan Parse)
add_layer(Rewrite Plan)
add_layer(Validate Plan)
add_layer(Fixups Scan)
add_layer(Strings Scan)
add_layer(Macros Scan)
add_layer(Style Syntax)
add_layer(Engine Rewrite Validate Fixups Strings Macros Style)
add_layer(Output Engine)
add_layer(Verify Engine)
add_layer(Server Output)

target_sources(texmigrateSupport PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Embedded.cpp)
# Parsing LLVM's headers again for each file would triple the time of a build.
target_precompile_headers(texmigrateSupport PRIVATE
  <deque> <map> <mutex> <set> <variant> <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringSet.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h> <llvm/Support/GlobPattern.h>
  <llvm/Support/JSON.h> <llvm/Support/ThreadPool.h>)
