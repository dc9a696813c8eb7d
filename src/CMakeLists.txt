set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(GLOB op_tables CONFIGURE_DEPENDS dialect/*/ops.def)
add_custom_command(
  OUTPUT "${generated}/op_codes.stamp"
  BYPRODUCTS "${generated}/op_codes.h" "${generated}/field_names.h"
  COMMAND ${CMAKE_COMMAND} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DC_COMPILER=${CMAKE_C_COMPILER}"
          "-DOUTPUT=${generated}/field_names.h" -P "${PROJECT_SOURCE_DIR}/cmake/FieldNames.cmake"
  COMMAND ${CMAKE_COMMAND} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${generated}/op_codes.h"
          -P "${PROJECT_SOURCE_DIR}/cmake/OpCodes.cmake"
  COMMAND ${CMAKE_COMMAND} -E touch "${generated}/op_codes.stamp"
  DEPENDS ${op_tables} "${PROJECT_SOURCE_DIR}/cmake/OpCodes.cmake"
          "${PROJECT_SOURCE_DIR}/cmake/FieldNames.cmake"
  VERBATIM)

option(GANGWAY_SANITIZE "Build the compiler with AddressSanitizer and UBSan" OFF)

# The IR, its dialects and the passes. They need no LLVM library.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     support/*.c ir/*.c dialect/*.c analysis/*.c passes/*.c
     frontend/fortran/fir/*.c frontend/fortran/passes/*.c frontend/fortran/cuda/passes/*.c)
add_library(gangway-core STATIC ${core_sources} "${generated}/op_codes.stamp")
target_include_directories(gangway-core PUBLIC . "${generated}"
                           "${PROJECT_SOURCE_DIR}/runtime/include")
target_link_libraries(gangway-core PUBLIC m)

if(GANGWAY_SANITIZE)
  target_compile_options(gangway-core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(gangway-core PUBLIC -fsanitize=address,undefined)
endif()

# The rest of the compiler, which calls LLVM's C API.
find_library(LLVM_LIBRARY LLVM-22 PATHS "${LLVM_ROOT}/lib" "${LLVM_ROOT}/lib64" NO_DEFAULT_PATH
             NO_CACHE REQUIRED)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS llvm/*.c frontend/*.c target/*.c link/*.c
     driver/*.c)
list(REMOVE_ITEM compiler_sources ${core_sources})
add_library(gangway-compiler STATIC ${compiler_sources})
target_include_directories(gangway-compiler SYSTEM PUBLIC "${LLVM_ROOT}/include")
target_compile_definitions(gangway-compiler PRIVATE "GANGWAY_LLVM_ROOT=\"${LLVM_ROOT}\"")
target_compile_definitions(gangway-core PUBLIC "GANGWAY_VERSION=\"${PROJECT_VERSION}\"")
# libstdc++ demangles names for messages.
target_link_libraries(gangway-compiler PUBLIC gangway-core "${LLVM_LIBRARY}" -l:libstdc++.so.6
                      ${CMAKE_DL_LIBS})

# Each file of tools/ is a program. Those named gangway-* stay free of LLVM, to start at once.
file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.c)
foreach(source IN LISTS tool_sources)
  get_filename_component(tool "${source}" NAME_WE)
  add_executable(${tool} "${source}")
  if(tool MATCHES "^gangway-")
    target_link_libraries(${tool} PRIVATE gangway-core)
  else()
    target_link_libraries(${tool} PRIVATE gangway-compiler)
    cmake_path(GET LLVM_LIBRARY PARENT_PATH folder)
    set_target_properties(${tool} PROPERTIES INSTALL_RPATH "${folder}")
  endif()
  install(TARGETS ${tool})
endforeach()

add_subdirectory(capi)
