set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
file(GLOB op_tables CONFIGURE_DEPENDS dialect/*/ops.def)
add_custom_command(
  OUTPUT "${generated}/op_codes.stamp"
  BYPRODUCTS "${generated}/op_codes.h"
  COMMAND ${CMAKE_COMMAND} "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${generated}/op_codes.h"
          -P "${PROJECT_SOURCE_DIR}/cmake/OpCodes.cmake"
  COMMAND ${CMAKE_COMMAND} -E touch "${generated}/op_codes.stamp"
  DEPENDS ${op_tables} "${PROJECT_SOURCE_DIR}/cmake/OpCodes.cmake"
  VERBATIM)

# The IR, its dialects and the passes. They need no LLVM library.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
     support/*.c ir/*.c dialect/*.c analysis/*.c passes/*.c)
add_library(gangway-core STATIC ${core_sources} "${generated}/op_codes.stamp")
target_include_directories(gangway-core PUBLIC . "${generated}"
                           "${PROJECT_SOURCE_DIR}/runtime/include")
target_link_libraries(gangway-core PUBLIC m)
