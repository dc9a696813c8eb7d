# What kernels call, as bitcode that the compiler links into device code. common/ is compiled for the
# host, so that its functions have the signatures that the front ends give their calls, and every
# target uses it. Each target has a folder for the rest. host/ has the checks that flags add to host code.
set(output "${PROJECT_BINARY_DIR}/lib/gangway")
file(MAKE_DIRECTORY "${output}")
set(common_flags -std=c17 -O2 ${warning_flags} -D_GNU_SOURCE -fno-builtin -fno-math-errno
    -fno-vectorize -fno-slp-vectorize -ffp-contract=off
    "-I${PROJECT_SOURCE_DIR}/runtime/include" -emit-llvm -c)

function(add_device_library name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.c")
  set(parts "")
  foreach(source IN LISTS sources)
    get_filename_component(stem "${source}" NAME_WE)
    set(part "${CMAKE_CURRENT_BINARY_DIR}/${name}-${stem}.bc")
    add_custom_command(
      OUTPUT "${part}"
      COMMAND "${LLVM_ROOT}/bin/clang" ${common_flags} ${ARGN} -MD -MF "${part}.d" "${source}"
              -o "${part}"
      DEPENDS "${source}" DEPFILE "${part}.d" VERBATIM)
    list(APPEND parts "${part}")
  endforeach()
  add_custom_command(
    OUTPUT "${output}/${name}.bc"
    COMMAND "${LLVM_ROOT}/bin/llvm-link" ${parts} -o "${output}/${name}.bc"
    DEPENDS ${parts} VERBATIM)
  add_custom_target(devlib-${name} ALL DEPENDS "${output}/${name}.bc")
  install(FILES "${output}/${name}.bc" DESTINATION lib/gangway)
endfunction()

add_device_library(common -fPIC)
add_device_library(host -fPIC)
add_device_library(sim -fPIC)
add_device_library(nvptx --target=nvptx64-nvidia-cuda -march=sm_70 -ffreestanding
                   -fconvergent-functions -Xclang -target-feature -Xclang +ptx78)
