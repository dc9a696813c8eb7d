# Builds tests/unit/NAME.c (cmocka) as unit/NAME. Those named runtime* link the runtime, and the
# others the compiler's core. lit runs them.
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka is missing, so the tests are not built")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS "unit/*.c")
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  set(target "unit-${name}")
  add_executable(${target} "${source}")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME "${name}"
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unit")
  if(name MATCHES "^runtime")
    target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
    target_link_libraries(${target} PRIVATE gangway-static)
  else()
    target_link_libraries(${target} PRIVATE gangway-core)
  endif()
  target_link_libraries(${target} PRIVATE "${CMOCKA_LIBRARY}")
endforeach()
