# What an installation has beyond programs and libraries, and the Debian package.
configure_file(cmake/gangway.pc.in lib/pkgconfig/gangway.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/gangway.pc" DESTINATION lib/pkgconfig)

configure_file(cmake/modulefile.in "share/modulefiles/gangway/${PROJECT_VERSION}" @ONLY)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/modulefiles" DESTINATION share)

# What scripts/setup took from CUDA serves the installation too, but is not ours to package.
install(CODE "set(cuda [[${PROJECT_BINARY_DIR}/cuda]])")
install(CODE [[
  if(EXISTS "${cuda}/nvvm/libdevice" AND NOT CMAKE_INSTALL_PREFIX MATCHES _CPack_Packages)
    file(INSTALL "${cuda}/nvvm/libdevice" DESTINATION "${CMAKE_INSTALL_PREFIX}/cuda/nvvm")
    file(INSTALL "${cuda}/bin/ptxas" DESTINATION "${CMAKE_INSTALL_PREFIX}/cuda/bin" TYPE PROGRAM)
  endif()]])

set(manual "${PROJECT_BINARY_DIR}/share/man/man1")
foreach(program gwc++ gwfc)
  file(CONFIGURE OUTPUT "${manual}/${program}.1" CONTENT ".so man1/gwcc.1\n")
endforeach()
add_custom_command(OUTPUT "${manual}/gwcc.1" COMMAND gwcc --help=man > "${manual}/gwcc.1"
                   DEPENDS gwcc VERBATIM)
add_custom_target(manual ALL DEPENDS "${manual}/gwcc.1")
install(DIRECTORY "${manual}" DESTINATION share/man)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/gangway)
install(DIRECTORY docs examples DESTINATION share/doc/gangway)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME gangway)
set(CPACK_PACKAGE_CONTACT "The Gangway project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenACC and OpenMP offload compilers for C, C++ and Fortran")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "gwcc, gwc++ and gwfc build one program for NVIDIA GPUs and for all CPU cores.
GPU code needs libdevice from a CUDA toolkit when it is compiled, and only the
NVIDIA driver when it runs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-22, clang-tools-22, flang-22, libflang-22-dev, mlir-22-tools, libomp-22-dev, libllvm22")
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # Flang links it there
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-rt-22-dev")
endif()
include(CPack)
