# The shim opens the driver by its file name. That is in a folder of its own, where no other program finds it.
add_library(fake-cuda SHARED EXCLUDE_FROM_ALL FakeCuda.cpp)
set_target_properties(fake-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default)
target_include_directories(fake-cuda SYSTEM PUBLIC ${cuda_include})

# The shim calls the driver through pointers of its own types, as C allows.
set(shim_sanitizer
  -fsanitize=$<IF:$<BOOL:${TEXMIGRATE_SANITIZE}>,address,thread>,undefined -fno-sanitize-recover=all
  $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
target_compile_options(fake-cuda PUBLIC -Wall -Wextra -O1 ${shim_sanitizer})

add_executable(shim-tests EXCLUDE_FROM_ALL DriverTest.cpp LifetimeTest.cpp ReferenceTest.cpp)
target_link_libraries(shim-tests PRIVATE texshim fake-cuda GTest::gtest_main)
target_link_options(shim-tests PRIVATE ${shim_sanitizer})
