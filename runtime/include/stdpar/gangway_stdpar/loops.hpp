// What the algorithms are built from: loops that are compute constructs, and the memory that they
// need. A construct's `__gw_callable` is taken apart by the compiler, so that what it captures
// travels as the kernel's arguments. What this library's own lambdas capture by reference is copied.
#ifndef GANGWAY_STDPAR_LOOPS_HPP
#define GANGWAY_STDPAR_LOOPS_HPP

#include "runtime.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace __gangway {

using Index = long;

// ---- Types

// The older traits take some views' iterators for mere outputs.
#if __cplusplus >= 202002L
template <class Iter> using ValueOf = std::iter_value_t<Iter>;
template <class Iter> using DistanceOf = std::iter_difference_t<Iter>;
#else
template <class Iter> using ValueOf = typename std::iterator_traits<Iter>::value_type;
template <class Iter> using DistanceOf = typename std::iterator_traits<Iter>::difference_type;
#endif

template <class Iter> Iter at(const Iter &first, Index i) {
  return first + static_cast<DistanceOf<Iter>>(i);
}

template <class Iter> Index length(const Iter &first, const Iter &last) {
  return static_cast<Index>(last - first);
}

#if __cplusplus >= 202002L
template <class Iter> constexpr bool is_contiguous = std::contiguous_iterator<Iter>;
#else
template <class Iter> constexpr bool is_contiguous = std::is_pointer_v<Iter>;
#ifdef __GLIBCXX__
template <class Value, class Owner>
constexpr bool is_contiguous<__gnu_cxx::__normal_iterator<Value *, Owner>> = true;
#endif
#endif

// Of a contiguous iterator, which may be an end.
template <class Iter> auto address_of(const Iter &iter) {
  if constexpr (std::is_pointer_v<Iter>)
    return iter;
  else
#if __cplusplus >= 202002L
    return std::to_address(iter);
#else
    return iter.base();
#endif
}

// Its bytes are a copy of it, and a GPU can compute with it.
template <class Value>
constexpr bool is_plain = std::is_trivially_copy_constructible_v<Value> &&
                          std::is_trivially_destructible_v<Value> &&
                          !std::is_same_v<Value, long double>;

// Threads of a GPU can pass it to each other.
template <class Value> constexpr bool fits_group = is_plain<Value> && sizeof(Value) <= 64;

// ---- Where code runs

#ifdef __GANGWAY_STDPAR_GPU__
constexpr bool builds_for_gpu = true;
#else
constexpr bool builds_for_gpu = false;
#endif

inline bool uses_gpu() {
  return builds_for_gpu && __gw_lib_uses_gpu();
}

template <class Body> void each(Index count, const Body &__gw_callable) {
#pragma acc parallel loop
  for (Index i = 0; i < count; i++)
    __gw_callable(i);
}

template <class Value, class Term>
Value sum(Index count, Value result, const Term &__gw_callable) {
#pragma acc parallel loop reduction(+ : result)
  for (Index i = 0; i < count; i++)
    result += __gw_callable(i);
  return result;
}

template <class Test> Index least_where(Index from, Index to, const Test &__gw_callable) {
  Index result = to;
#pragma acc parallel loop reduction(min : result)
  for (Index i = from; i < to; i++) {
    Index found = __gw_callable(i) ? i : to;
    result = found < result ? found : result;
  }
  return result;
}

// The first index that passes, or `count`. It looks at ever longer stretches, so that an early
// match is cheap.
template <class Test> Index first_where(Index count, const Test &test) {
  const bool is_gpu = uses_gpu();
  for (Index from = 0, to = is_gpu ? 1 << 22 : 1 << 14; from < count; to *= is_gpu ? 8 : 2) {
    to = std::min(to, count);
    from = __gangway::least_where(from, to, test);
    if (from < to)
      return from;
  }
  return std::max(count, Index(0));
}

// A range in consecutive parts, one for each of the host's cores, whatever the device.
struct Parts {
  Index total, count;

  explicit Parts(Index total, Index least = 4096)
      : total(total), count(std::clamp(total / least, Index(1), Index(__gw_lib_cores()))) {}

  Index start(Index part) const { return total / count * part + std::min(part, total % count); }

  // Calls body(part, from, to).
  template <class Body> void run(const Body &body) const {
    auto work = [&](Index part) noexcept { body(part, start(part), start(part + 1)); };
    if (count == 1)
      return work(0);
    __gw_lib_run_parts([](long part, long, void *all) { (*(decltype(work) *)all)(part); }, count,
                       &work);
  }
};

// ---- Memory

// Of the current device, and not initialised.
template <class Value> class Buffer {
public:
  explicit Buffer(Index count)
      : memory(__gw_lib_allocate(count * sizeof(Value) + alignof(Value))),
        data((Value *)(((unsigned long)memory + alignof(Value) - 1) & -alignof(Value))) {
    if (!memory)
#ifdef __cpp_exceptions
      throw std::bad_alloc();
#else
      __builtin_abort();
#endif
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() { __gw_lib_free(memory); }

  void *const memory;
  Value *const data;
};

// Room for a value that has no default constructor.
template <class Value> union Slot {
  Value value;
  unsigned words[(sizeof(Value) + 3) / 4];

  Slot() {}
  Slot(const Value &from) : value(from) {}
  Slot(const Slot &) = default;
  Slot &operator=(const Slot &other) {
    __builtin_memcpy(this, &other, sizeof other);
    return *this;
  }
};

template <class Value> Value fetch(const Value *device) {
  Slot<Value> slot;
  __gw_lib_download(&slot, device, sizeof(Value));
  return slot.value;
}

template <class Iter> GwSpan reads(const Iter &first, Index count) {
  if constexpr (is_contiguous<Iter>)
    if (count > 0)
      return {(void *)__gangway::address_of(first), count * sizeof(ValueOf<Iter>), 0};
  return {};
}

template <class Iter> GwSpan reads(const std::move_iterator<Iter> &first, Index count) {
  return __gangway::reads(first.base(), count);
}

template <class Iter> GwSpan reads(const std::reverse_iterator<Iter> &first, Index count) {
  return __gangway::reads(__gangway::at(first.base(), -count), count);
}

template <class Iter> GwSpan writes(const Iter &first, Index count) {
  GwSpan span = __gangway::reads(first, count);
  span.is_written = !std::is_const_v<std::remove_reference_t<decltype(*first)>>;
  return span;
}

// While it lasts, the device has the ranges that it could not otherwise reach, such as arrays on the
// stack.
class Staged {
public:
  explicit Staged(GwSpan a, GwSpan b = {}, GwSpan c = {})
      : spans{a, b, c}, count(builds_for_gpu ? __gw_lib_stage(spans, 3) : 0) {}
  Staged(const Staged &) = delete;
  ~Staged() {
    if (count)
      __gw_lib_unstage(spans, count);
  }

private:
  GwSpan spans[3];
  int count;
};

} // namespace __gangway

#endif
