cmake_minimum_required(VERSION 3.21)
project(texmigrate VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Converts CUDA texture references to texture objects")

include(GNUInstallDirs)
add_subdirectory(lib/Runtime)

# A project that fetches this one wants texshim, and has no LLVM.
option(TEXMIGRATE_BUILD_TOOL "Build the texmigrate program" ${PROJECT_IS_TOP_LEVEL})
if(NOT TEXMIGRATE_BUILD_TOOL)
  return()
endif()
option(TEXMIGRATE_SANITIZE "Build with ASan and UBSan, and build the fuzzers" OFF)
include(CMakeDependentOption)
cmake_dependent_option(TEXMIGRATE_STATIC "Install a program that needs no library, not even the C library"
  ON "NOT TEXMIGRATE_SANITIZE" OFF)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(lib)
add_subdirectory(tools)
include(cmake/Packaging.cmake)

enable_testing()
add_subdirectory(test)
