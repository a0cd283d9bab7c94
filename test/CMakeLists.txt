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
file(GLOB unit_tests CONFIGURE_DEPENDS Unit/*.cpp)
add_executable(tool-tests EXCLUDE_FROM_ALL ${unit_tests})
target_link_libraries(tool-tests PRIVATE texmigrateOutput GTest::gtest_main)

add_subdirectory(Shim)
set(test_programs texmigrate tool-tests shim-tests)
if(TEXMIGRATE_STATIC)
  list(APPEND test_programs texmigrate-static)
endif()

if(TEXMIGRATE_SANITIZE)
  add_executable(fuzz-parsers EXCLUDE_FROM_ALL Fuzz/Parsers.cpp)
  target_link_libraries(fuzz-parsers PRIVATE texmigrateOutput -fsanitize=fuzzer)
  list(APPEND test_programs fuzz-parsers)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check
  COMMAND ${LIT} --verbose --succinct --no-progress-bar --show-unsupported ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${test_programs}
  USES_TERMINAL)
