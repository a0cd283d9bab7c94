# LLVM is linked statically: loading its shared libraries takes longer than a
# small `check`, and the packages must run without it.
foreach(part Format ToolingInclusions ToolingInclusionsStdlib Tooling Frontend Driver Options Parse Serialization Sema
        Analysis AnalysisLifetimeSafety ASTMatchers Edit AST APINotes Support ToolingCore Rewrite Lex Basic)
  find_library(clang${part}_ARCHIVE libclang${part}.a PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
  list(APPEND clang_archives ${clang${part}_ARCHIVE})
endforeach()
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
          support supportlsp option frontendopenmp frontendhlsl frontenddriver windowsdriver plugins
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
foreach(name z zstd)
  find_library(${name}_ARCHIVE lib${name}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
endforeach()
target_link_libraries(texmigrateBase INTERFACE
  ${clang_archives} ${llvm_archives} ${z_ARCHIVE} ${zstd_ARCHIVE} Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(texmigrateBase INTERFACE -Wl,--gc-sections)
