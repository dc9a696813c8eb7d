// The constants and the argument lists of modules.txt agree with CUDA's headers.
// REQUIRES: cudalib
// RUN: gwc++ -cuda -std=c++20 -w -fsyntax-only -I%build/runtime/fortran/cuda %s
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusparse.h>
#include <nccl.h>
#include <nvtx3/nvToolsExt.h>
#include <string_view>
#include <type_traits>

// As generate.awk has them.
template <class T> constexpr char class_of() {
  if (std::is_pointer_v<T> || std::is_class_v<T>)
    return std::is_pointer_v<T> ? 'p' : 's';
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? 'f' : 'd';
  return sizeof(T) == 1 ? 'c' : sizeof(T) == 4 ? 'i' : 'l';
}

template <class Result, class... Parameters>
constexpr bool takes(Result (&)(Parameters...), std::string_view classes) {
  const char own[] = {class_of<Parameters>()..., 0};
  return classes == own;
}

#include "check.cpp"
