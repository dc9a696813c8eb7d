# The library that compiled programs use. It needs only the C library; the NVIDIA driver is opened
# at run time. The build tree mirrors the installed one.
find_package(Threads REQUIRED)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS core/*.c api/*.c device/*.c tools/*.c)

add_library(gangway-runtime-objects OBJECT ${runtime_sources})
set_target_properties(gangway-runtime-objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gangway-runtime-objects PUBLIC . include)
target_compile_options(gangway-runtime-objects PRIVATE -O2 -fno-semantic-interposition)
target_link_libraries(gangway-runtime-objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(gangway SHARED)
add_library(gangway-static STATIC)
foreach(library gangway gangway-static)
  target_link_libraries(${library} PUBLIC gangway-runtime-objects)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gangway
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
                        ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endforeach()
set_target_properties(gangway PROPERTIES SOVERSION 1
                      LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# The library's threads outlive a dlclose, so its code must too.
target_link_options(gangway PRIVATE "LINKER:-z,nodelete"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS gangway gangway-static DESTINATION lib)

file(GLOB runtime_headers CONFIGURE_DEPENDS include/*.h)
foreach(header ${runtime_headers})
  get_filename_component(name "${header}" NAME)
  configure_file("${header}" "${GANGWAY_USER_INCLUDE_DIR}/${name}" COPYONLY)
endforeach()
install(FILES ${runtime_headers} DESTINATION lib/gangway/include)
