# The IR as a shared library, which exports only what gangway-ir.h declares.
set_target_properties(gangway-core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
add_library(gangway-ir SHARED capi.c)
set_target_properties(gangway-ir PROPERTIES SOVERSION 1 C_VISIBILITY_PRESET hidden)
target_link_libraries(gangway-ir PRIVATE gangway-core)
configure_file(gangway-ir.h "${PROJECT_BINARY_DIR}/include/gangway-ir.h" COPYONLY)
install(TARGETS gangway-ir LIBRARY DESTINATION lib)
install(FILES gangway-ir.h DESTINATION include)
