# omp_lib.h, and the omp_lib module if LLVM has none.
if(NOT GANGWAY_FLANG)
  return()
endif()

set(header "${GANGWAY_USER_INCLUDE_DIR}/omp_lib.h")
set(modules "${GANGWAY_USER_INCLUDE_DIR}/omp_lib.mod" "${GANGWAY_USER_INCLUDE_DIR}/omp_lib_kinds.mod")
install(FILES "${header}" DESTINATION include/gangway)
if(EXISTS "${LLVM_ROOT}/include/flang/omp_lib.mod")
  # Flang has this beside its modules, where it does not look for included files.
  file(CONFIGURE OUTPUT "${header}" CONTENT "#include \"${LLVM_ROOT}/include/flang/omp_lib.h\"\n")
  file(REMOVE ${modules})
  return()
endif()

configure_file(omp_lib.inc "${header}" COPYONLY)
add_custom_command(
  OUTPUT ${modules}
  COMMAND "${GANGWAY_FLANG}" -fsyntax-only -w "-J${GANGWAY_USER_INCLUDE_DIR}"
          "${CMAKE_CURRENT_SOURCE_DIR}/omp_lib.f90"
  COMMAND ${CMAKE_COMMAND} -E touch ${modules}
  DEPENDS omp_lib.f90 omp_lib.inc
  VERBATIM)
add_custom_target(gangway-omp-lib ALL DEPENDS ${modules})
install(FILES ${modules} DESTINATION include/gangway)
