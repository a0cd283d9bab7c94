# The tool builds without any of this. `check` says what is missing.
find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
find_package(GTest QUIET)
if(NOT LIT OR NOT NVCC OR NOT GTest_FOUND)
  add_custom_target(check
    COMMAND ${CMAKE_COMMAND} -E echo "The tests need lit, nvcc and GoogleTest: run tools/dev test"
    COMMAND ${CMAKE_COMMAND} -E false)
  return()
endif()

# Toolkits lay their folders out in several ways, so ask nvcc.
execute_process(COMMAND ${NVCC} --dryrun -c -x cu /dev/null ERROR_VARIABLE nvcc_steps)
string(REGEX MATCH "INCLUDES=\"-I([^\"]+)\"" _ "${nvcc_steps}")
set(cuda_include ${CMAKE_MATCH_1})

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
add_executable(tool-tests EXCLUDE_FROM_ALL Unit/EditTest.cpp Unit/ProjectTest.cpp Unit/ScanTest.cpp)
target_link_libraries(tool-tests PRIVATE texmigrateLib GTest::gtest_main)

add_executable(shim-tests EXCLUDE_FROM_ALL Unit/FakeCuda.cpp Unit/ShimTest.cpp)
target_include_directories(shim-tests SYSTEM PRIVATE ${cuda_include})
target_link_libraries(shim-tests PRIVATE texshim GTest::gtest_main)
set(shim_sanitizer -fsanitize=$<IF:$<BOOL:${TEXMIGRATE_SANITIZE}>,address$<COMMA>undefined,thread>)
target_compile_options(shim-tests PRIVATE -Wall -Wextra -O1 ${shim_sanitizer})
target_link_options(shim-tests PRIVATE ${shim_sanitizer})
set(test_programs texmigrate tool-tests shim-tests)

if(TEXMIGRATE_SANITIZE)
  add_executable(fuzz-parsers EXCLUDE_FROM_ALL Fuzz/Parsers.cpp)
  target_link_libraries(fuzz-parsers PRIVATE texmigrateLib -fsanitize=fuzzer)
  list(APPEND test_programs fuzz-parsers)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check
  COMMAND ${LIT} --verbose --succinct --no-progress-bar --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${test_programs}
  USES_TERMINAL)
