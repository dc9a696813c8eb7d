// What nvc++ knows without any header. It is included before each C++ file that may offload.
#ifndef GANGWAY_BUILTINS_HPP
#define GANGWAY_BUILTINS_HPP
#pragma GCC system_header

#ifndef __GANGWAY_CAPABILITY__
#define __GANGWAY_CAPABILITY__ 75
#endif

extern "C" int printf(const char *__restrict, ...);

// In a file with directives, the compiler asks acc_on_device(acc_device_not_host) instead.
extern "C" __attribute__((nothrow)) inline int __gw_lib_is_device_code() {
  return 0;
}
#define __builtin_is_device_code() (__gw_lib_is_device_code() != 0)

// The condition of `if target`. The bits are those of <nv/target>: the host's, then the GPUs' in order.
template <class Description> bool __gw_if_target(Description __description) {
  const int __gpu = __GANGWAY_CAPABILITY__;
  const int __bit = 11 + (__gpu >= 80) + (__gpu >= 86) + (__gpu >= 87) + (__gpu >= 89) +
                    (__gpu >= 90) + (__gpu >= 100);
  return __builtin_is_device_code() ? __description.targets >> __bit & 1 : __description.targets & 1;
}

// CUDA's atomic functions. A program's own functions of these names are better matches, since these
// must convert their first argument.
namespace __gangway_atomics {

template <class Number> struct __address {
  Number *__to;
  __address(Number *__pointer) : __to(__pointer) {}
};

#define __GW_FETCH(name, builtin, Number)                                                          \
  inline Number name(__address<Number> __where, Number __value) {                                  \
    return builtin(__where.__to, __value, __ATOMIC_RELAXED);                                       \
  }
#define __GW_FOR_NUMBER(Number)                                                                    \
  __GW_FETCH(atomicAdd, __atomic_fetch_add, Number)                                                \
  __GW_FETCH(atomicSub, __atomic_fetch_sub, Number)                                                \
  __GW_FETCH(atomicMin, __atomic_fetch_min, Number)                                                \
  __GW_FETCH(atomicMax, __atomic_fetch_max, Number)                                                \
  inline Number atomicExch(__address<Number> __where, Number __value) {                            \
    Number __old;                                                                                  \
    __atomic_exchange(__where.__to, &__value, &__old, __ATOMIC_RELAXED);                           \
    return __old;                                                                                  \
  }                                                                                                \
  inline Number atomicCAS(__address<Number> __where, Number __old, Number __value) {               \
    __atomic_compare_exchange(__where.__to, &__old, &__value, false, __ATOMIC_RELAXED,             \
                              __ATOMIC_RELAXED);                                                   \
    return __old;                                                                                  \
  }
#define __GW_FOR_INTEGER(Number)                                                                   \
  __GW_FOR_NUMBER(Number)                                                                          \
  __GW_FETCH(atomicAnd, __atomic_fetch_and, Number)                                                \
  __GW_FETCH(atomicOr, __atomic_fetch_or, Number)                                                  \
  __GW_FETCH(atomicXor, __atomic_fetch_xor, Number)

__GW_FOR_INTEGER(int)
__GW_FOR_INTEGER(unsigned)
__GW_FOR_INTEGER(long)
__GW_FOR_INTEGER(unsigned long)
__GW_FOR_INTEGER(long long)
__GW_FOR_INTEGER(unsigned long long)
__GW_FOR_NUMBER(float)
__GW_FOR_NUMBER(double)

#undef __GW_FETCH
#undef __GW_FOR_NUMBER
#undef __GW_FOR_INTEGER

inline unsigned atomicInc(__address<unsigned> __where, unsigned __limit) {
  unsigned __old = __atomic_load_n(__where.__to, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(__where.__to, &__old, __old >= __limit ? 0 : __old + 1, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return __old;
}

inline unsigned atomicDec(__address<unsigned> __where, unsigned __limit) {
  unsigned __old = __atomic_load_n(__where.__to, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(__where.__to, &__old,
                                      !__old || __old > __limit ? __limit : __old - 1, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return __old;
}

} // namespace __gangway_atomics

using namespace __gangway_atomics;

#endif
