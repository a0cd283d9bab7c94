file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  Runtime/texshim/* Parse/Prelude.cuh ${PROJECT_SOURCE_DIR}/docs/diagnostics/*.md)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT Embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/Embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding the shim, the prelude and the diagnostics' pages"
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS
  Support/*.cpp Project/*.cpp Scan/*.cpp Parse/*.cpp Plan/*.cpp Rewrite/*.cpp
  Output/*.cpp Engine/*.cpp Verify/*.cpp Server/*.cpp)
add_library(texmigrateLib STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/Embedded.cpp)
target_include_directories(texmigrateLib PUBLIC .)
target_include_directories(texmigrateLib SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(texmigrateLib PUBLIC TEXMIGRATE_VERSION="${PROJECT_VERSION}")
target_compile_options(texmigrateLib PUBLIC
  -Wall -Wextra -Wno-missing-field-initializers -Wno-deprecated-declarations -fno-exceptions -ffunction-sections)

# Parsing LLVM's headers again for each file would triple the time of a build.
target_precompile_headers(texmigrateLib PRIVATE
  <deque> <map> <mutex> <set> <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringSet.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h> <llvm/Support/GlobPattern.h>
  <llvm/Support/JSON.h> <llvm/Support/ThreadPool.h>)
target_compile_options(texmigrateLib PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Xclang -fno-pch-timestamp>)

# LLVM is linked statically: loading its shared libraries takes longer than a
# small `check`, and the packages must run without it.
foreach(part Tooling Frontend Driver Options Parse Serialization Sema Analysis AnalysisLifetimeSafety
        ASTMatchers Edit AST APINotes Support ToolingCore Rewrite Lex Basic)
  find_library(clang${part}_ARCHIVE libclang${part}.a PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  list(APPEND clang_archives ${clang${part}_ARCHIVE})
endforeach()
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
          support supportlsp option frontendopenmp frontendhlsl frontenddriver windowsdriver plugins
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
target_link_libraries(texmigrateLib PUBLIC ${clang_archives} ${llvm_archives} libz.a libzstd.a Threads::Threads)
target_link_options(texmigrateLib PUBLIC -Wl,--gc-sections)

if(TEXMIGRATE_SANITIZE)
  # LLVM's own archives are not instrumented, so its allocators must not poison memory.
  target_compile_options(texmigrateLib PUBLIC
    -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr -fno-sanitize-recover=all)
  target_link_options(texmigrateLib PUBLIC -fsanitize=address,undefined)
else()
  target_link_options(texmigrateLib PUBLIC -no-pie -static-libstdc++ -static-libgcc)
endif()
