# The openacc module and openacc_lib.h, and the part of the runtime library that they call.
find_program(GANGWAY_FLANG flang PATHS "${LLVM_ROOT}/bin" NO_DEFAULT_PATH)
if(NOT GANGWAY_FLANG)
  message(STATUS "No flang in ${LLVM_ROOT}: building without the Fortran modules")
  return()
endif()

target_sources(gangway-runtime-objects PRIVATE routines.c)
target_include_directories(gangway-runtime-objects SYSTEM PRIVATE "${LLVM_ROOT}/include/flang")

add_subdirectory(cuda)

set(header "${GANGWAY_USER_INCLUDE_DIR}/openacc_lib.h")
set(module "${GANGWAY_USER_INCLUDE_DIR}/openacc.mod")
set(c_header "${PROJECT_SOURCE_DIR}/runtime/include/openacc.h")
add_custom_command(
  OUTPUT "${header}" "${module}"
  COMMAND ${CMAKE_COMMAND} "-DHEADER=${c_header}" "-DOUTPUT=${header}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/Interfaces.cmake"
  COMMAND "${GANGWAY_FLANG}" -fsyntax-only -w "-I${GANGWAY_USER_INCLUDE_DIR}"
          "-J${GANGWAY_USER_INCLUDE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/openacc.f90"
  COMMAND ${CMAKE_COMMAND} -E touch "${module}"
  DEPENDS Interfaces.cmake openacc.f90 "${c_header}" gangway-cuda
  VERBATIM)
set(markers "${GANGWAY_USER_INCLUDE_DIR}/gangway_markers.mod")
add_custom_command(
  OUTPUT "${markers}"
  COMMAND "${GANGWAY_FLANG}" -fsyntax-only -w "-J${GANGWAY_USER_INCLUDE_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/gangway_markers.f90"
  COMMAND ${CMAKE_COMMAND} -E touch "${markers}"
  DEPENDS gangway_markers.f90
  VERBATIM)
add_custom_target(gangway-fortran-modules ALL DEPENDS "${header}" "${module}" "${markers}")
install(FILES "${header}" "${module}" "${markers}" DESTINATION include/gangway)

# What every Fortran program links ahead of Flang's library.
set(kinds "${CMAKE_CURRENT_BINARY_DIR}/real_kinds.o")
add_custom_command(
  OUTPUT "${kinds}"
  COMMAND "${GANGWAY_FLANG}" -O2 -fPIC -c "${CMAKE_CURRENT_SOURCE_DIR}/real_kinds.f90" -o "${kinds}"
  DEPENDS real_kinds.f90
  VERBATIM)
add_library(gangway-fortran STATIC "${kinds}")
set_target_properties(gangway-fortran PROPERTIES LINKER_LANGUAGE C)
install(TARGETS gangway-fortran DESTINATION lib)
