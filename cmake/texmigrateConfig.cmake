# texmigrate_add_check([NAME test] [BASELINE file] [PATHS path...])
#
# Adds a test that fails if texture references remain. Paths start at the current source folder.
find_program(TEXMIGRATE_EXECUTABLE texmigrate HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin")

function(texmigrate_add_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;BASELINE" "PATHS")
  if(NOT TEXMIGRATE_EXECUTABLE)
    message(FATAL_ERROR "texmigrate was not found; set TEXMIGRATE_EXECUTABLE")
  endif()
  if(NOT arg_NAME)
    set(arg_NAME texmigrate-check)
  endif()
  if(arg_BASELINE)
    list(APPEND arg_PATHS --baseline "${arg_BASELINE}")
  endif()
  add_test(NAME ${arg_NAME}
    COMMAND "${TEXMIGRATE_EXECUTABLE}" check "--exclude=${CMAKE_BINARY_DIR}/" ${arg_PATHS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
