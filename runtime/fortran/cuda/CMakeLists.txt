# CUDA Fortran's part of the runtime; the modules of modules.txt; and libgangway-cuda, which has what
# each program needs its own copy of, or needs only with one of CUDA's libraries.
file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
target_sources(gangway-runtime-objects PRIVATE ${core_sources})

set(here "${CMAKE_CURRENT_BINARY_DIR}")
# Each comes after those that it uses.
set(modules gangway_cuda gangway_cuda_types cudadevice curand_device openacc_curand cudafor
    gangway_cublas cublas cublas_v2 cufft curand cusparse cusolverdn nccl nvtx)
list(TRANSFORM modules APPEND .f90 OUTPUT_VARIABLE sources)
list(TRANSFORM modules REPLACE ".+" "${here}/\\0.o" OUTPUT_VARIABLE objects)
list(TRANSFORM modules REPLACE ".+" "${GANGWAY_USER_INCLUDE_DIR}/\\0.mod" OUTPUT_VARIABLE files)
set(wrappers "${here}/cublas_wrappers.c" "${here}/cusparse_wrappers.c")
find_program(GANGWAY_AWK awk REQUIRED)
add_custom_command(
  OUTPUT ${objects} ${wrappers}
  BYPRODUCTS ${files} "${here}/check.cpp"
  COMMAND "${GANGWAY_AWK}" -v "output=${here}" -f "${CMAKE_CURRENT_SOURCE_DIR}/generate.awk"
          "${CMAKE_CURRENT_SOURCE_DIR}/modules.txt"
  COMMAND "${GANGWAY_FLANG}" -c -fPIC -w "-J${GANGWAY_USER_INCLUDE_DIR}" ${sources}
  DEPENDS generate.awk modules.txt
  VERBATIM)
install(FILES ${files} DESTINATION include/gangway)

# The host's copies of device procedures call these too.
foreach(name cuda curand)
  set(source "${PROJECT_SOURCE_DIR}/runtime/devlib/common/${name}.c")
  add_custom_command(
    OUTPUT "${here}/host_${name}.o"
    COMMAND "${LLVM_ROOT}/bin/clang" -O2 -fPIC -ffp-contract=off
            "-I${PROJECT_SOURCE_DIR}/runtime/include" -c "${source}" -o "${here}/host_${name}.o"
    DEPENDS "${source}" "${PROJECT_SOURCE_DIR}/runtime/include/openacc_curand.h"
    VERBATIM)
  list(APPEND objects "${here}/host_${name}.o")
endforeach()

add_library(gangway-cuda STATIC library/allocatables.c library/blas.c ${wrappers} ${objects})
set_target_properties(gangway-cuda PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(gangway-cuda PRIVATE ../.. ../../include)
target_include_directories(gangway-cuda SYSTEM PRIVATE "${LLVM_ROOT}/include/flang")
set_source_files_properties(${wrappers} PROPERTIES COMPILE_OPTIONS -w)
install(TARGETS gangway-cuda DESTINATION lib)
