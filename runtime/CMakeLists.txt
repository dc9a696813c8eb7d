# The library that compiled programs use. It needs only the C library; the NVIDIA driver is opened
# at run time. The build tree mirrors the installed one.
find_package(Threads REQUIRED)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS core/*.c api/*.c device/*.c tools/*.c)

add_library(gangway-runtime-objects OBJECT ${runtime_sources})
set_target_properties(gangway-runtime-objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
target_include_directories(gangway-runtime-objects PRIVATE . include)
target_compile_definitions(gangway-runtime-objects PRIVATE "GANGWAY_VERSION=\"${PROJECT_VERSION}\"")
target_compile_options(gangway-runtime-objects PRIVATE -O2 -fno-semantic-interposition
                       -ftls-model=initial-exec)

# One object whose internal names are local, so that they cannot clash with a program's.
set(runtime_object "${CMAKE_CURRENT_BINARY_DIR}/gangway.o")
add_custom_command(
  OUTPUT "${runtime_object}"
  COMMAND ${CMAKE_LINKER} -r -o "${runtime_object}" "$<TARGET_OBJECTS:gangway-runtime-objects>"
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden "${runtime_object}"
  DEPENDS gangway-runtime-objects "$<TARGET_OBJECTS:gangway-runtime-objects>"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(gangway SHARED $<TARGET_OBJECTS:gangway-runtime-objects>)
add_library(gangway-static STATIC "${runtime_object}")
foreach(library gangway gangway-static)
  target_include_directories(${library} INTERFACE . include)
  target_link_libraries(${library} PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gangway LINKER_LANGUAGE C)
endforeach()
set_target_properties(gangway PROPERTIES SOVERSION 2)
# The library's threads outlive a dlclose, so its code must too.
target_link_options(gangway PRIVATE "LINKER:-z,nodelete"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/gangway.map")
install(TARGETS gangway gangway-static DESTINATION lib)

foreach(kind managed pinned)
  string(TOUPPER "${kind}_HEAP" enumerator)
  add_library(gangway-${kind} STATIC heap/interpose.c)
  set_target_properties(gangway-${kind} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(gangway-${kind} PRIVATE . include)
  target_compile_definitions(gangway-${kind} PRIVATE GANGWAY_HEAP_KIND=${enumerator})
  target_compile_options(gangway-${kind} PRIVATE -O2)
  install(TARGETS gangway-${kind} DESTINATION lib)
endforeach()

# Goes into each shared library, whose program may not have been linked with the runtime.
add_library(gangway-exit STATIC device/nvidia/exit.c)
set_target_properties(gangway-exit PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gangway-exit PRIVATE . include)
target_compile_options(gangway-exit PRIVATE -O2)
install(TARGETS gangway-exit DESTINATION lib)

file(GLOB_RECURSE runtime_headers CONFIGURE_DEPENDS
     RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/include" include/*)
list(FILTER runtime_headers EXCLUDE REGEX "^gangway/")
foreach(header ${runtime_headers})
  get_filename_component(folder "${header}" DIRECTORY)
  configure_file("include/${header}" "${GANGWAY_USER_INCLUDE_DIR}/${header}" COPYONLY)
  install(FILES "include/${header}" DESTINATION "include/gangway/${folder}")
endforeach()
