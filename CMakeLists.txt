cmake_minimum_required(VERSION 3.22)
project(Gangway VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(LLVM_ROOT "/usr/lib/llvm-22" CACHE PATH "Where LLVM 22 is installed")

add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE)

add_subdirectory(src)
