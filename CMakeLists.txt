cmake_minimum_required(VERSION 3.22)
project(Gangway VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Assertions stay on: a stopped compile is better than a wrong program.
set(CMAKE_C_FLAGS_RELEASE -O2)
set(LLVM_ROOT "/usr/lib/llvm-22" CACHE PATH "Where LLVM 22 is installed")
# For the scripts and the tests.
file(CREATE_LINK "${LLVM_ROOT}" "${PROJECT_BINARY_DIR}/llvm" SYMBOLIC)

# The build folder is laid out like an installation, so the compiler runs from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# The headers and Fortran modules that users' programs see.
set(GANGWAY_USER_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include/gangway")

# Other compilers and versions warn of other things, so only CI turns this on.
option(GANGWAY_WERROR "Add -Wextra, and make errors of warnings" OFF)
set(warning_flags -Wall)
if(GANGWAY_WERROR)
  list(APPEND warning_flags -Wextra -Werror)
endif()
add_compile_options(${warning_flags})
add_compile_definitions(_GNU_SOURCE)

add_subdirectory(src)
file(GLOB parts CONFIGURE_DEPENDS runtime/CMakeLists.txt runtime/*/CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder "${part}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
add_subdirectory(tests)
include(cmake/Package.cmake)
