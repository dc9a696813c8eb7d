// The overloads that take a policy. With `par` or `par_unseq` each is ours if its arguments allow,
// and otherwise the C++ library's sequential one, as it is within a kernel.
#ifndef GANGWAY_STDPAR_OVERLOADS_HPP
#define GANGWAY_STDPAR_OVERLOADS_HPP

#include "sets.hpp"

namespace __gangway {

template <class Policy>
using IfPolicy = std::enable_if_t<std::is_execution_policy_v<std::decay_t<Policy>>, int>;

template <class Policy>
constexpr bool is_parallel =
    std::is_same_v<std::decay_t<Policy>, std::execution::parallel_policy> ||
    std::is_same_v<std::decay_t<Policy>, std::execution::parallel_unsequenced_policy>;

template <class Iter> constexpr bool is_random_access() {
#if __cplusplus >= 202002L
  if (std::random_access_iterator<Iter>)
    return true;
#endif
  return std::is_convertible_v<typename std::iterator_traits<Iter>::iterator_category,
                               std::random_access_iterator_tag>;
}

template <class Iter>
using CategoryOf = std::enable_if_t<std::is_class_v<Iter>,
                                    typename std::iterator_traits<Iter>::iterator_category>;

// Neighbouring bits share a word, so threads could not write them apart.
template <class Argument, class = void> constexpr bool is_stepwise = false;
template <class Iter>
constexpr bool is_stepwise<Iter, std::void_t<CategoryOf<Iter>>> =
    !is_random_access<Iter>() || std::is_same_v<Iter, std::vector<bool>::iterator>;

// Whether the library's sequential algorithms, which go by the older categories, take it.
template <class Argument, class Least, class = void> constexpr bool is_at_least = true;
template <class Iter, class Least>
constexpr bool is_at_least<Iter, Least, std::void_t<CategoryOf<Iter>>> =
    std::is_convertible_v<CategoryOf<Iter>, Least>;

// What an algorithm needs of the values in its first range.
template <class Iter, class...> struct AnyValues {
  static constexpr bool holds = !builds_for_gpu || !std::is_same_v<ValueOf<Iter>, long double>;
};
template <class Iter, class...> struct PlainValues {
  static constexpr bool holds = is_plain<ValueOf<Iter>>;
};
// An order need not compare two items of one range, if the other range has another type.
template <class Iter, class, class Other, class...> struct LikeValues {
  static constexpr bool holds =
      is_plain<ValueOf<Iter>> && std::is_same_v<ValueOf<Iter>, ValueOf<Other>>;
};

} // namespace __gangway

#define GW_OVERLOAD(name)                                                                          \
  template <class Policy, class... Arguments, __gangway::IfPolicy<Policy> = 0>                     \
  auto name(Policy &&, Arguments &&...arguments)
#define GW_CALL(function) function(static_cast<Arguments &&>(arguments)...)
#define GW_REMARK(name, why) __gw_lib_remark("std::" #name " runs on one core of the host: " why)

#define GW_PARALLEL_FROM(name, Needs, least)                                                       \
  GW_OVERLOAD(name) {                                                                              \
    if constexpr (!__gangway::is_parallel<Policy>) {                                               \
      return GW_CALL(std::name);                                                                   \
    } else if constexpr ((__gangway::is_stepwise<decay_t<Arguments>> || ...)) {                    \
      GW_REMARK(name, "an iterator does not give random access to whole values");                  \
      return GW_CALL(std::name);                                                                   \
    } else if constexpr (!__gangway::Needs<decay_t<Arguments>...>::holds) {                        \
      GW_REMARK(name, "a device cannot copy or compute with its values");                          \
      return GW_CALL(std::name);                                                                   \
    } else {                                                                                       \
      if constexpr ((__gangway::is_at_least<decay_t<Arguments>, least> && ...))                    \
        if (__builtin_is_device_code())                                                            \
          return (decltype(GW_CALL(__gangway::name)))GW_CALL(std::name);                           \
      __gw_lib_remark("std::" #name " is parallel");                                               \
      return GW_CALL(__gangway::name);                                                             \
    }                                                                                              \
  }

#define GW_PARALLEL(name, Needs) GW_PARALLEL_FROM(name, Needs, forward_iterator_tag)

#define GW_SEQUENTIAL(name)                                                                        \
  GW_OVERLOAD(name) {                                                                              \
    if constexpr (__gangway::is_parallel<Policy>)                                                  \
      GW_REMARK(name, "it has no parallel version");                                               \
    return GW_CALL(std::name);                                                                     \
  }

namespace std {

GW_PARALLEL_FROM(for_each, AnyValues, input_iterator_tag)
GW_PARALLEL_FROM(for_each_n, AnyValues, input_iterator_tag)
GW_PARALLEL_FROM(transform, AnyValues, input_iterator_tag)
GW_PARALLEL_FROM(reduce, AnyValues, input_iterator_tag)
GW_PARALLEL_FROM(transform_reduce, AnyValues, input_iterator_tag)
GW_PARALLEL(count, AnyValues)
GW_PARALLEL(count_if, AnyValues)
GW_PARALLEL(min_element, AnyValues)
GW_PARALLEL(max_element, AnyValues)
GW_PARALLEL(minmax_element, AnyValues)
GW_PARALLEL(find, AnyValues)
GW_PARALLEL(find_if, AnyValues)
GW_PARALLEL(find_if_not, AnyValues)
GW_PARALLEL(any_of, AnyValues)
GW_PARALLEL(all_of, AnyValues)
GW_PARALLEL(none_of, AnyValues)
GW_PARALLEL(is_partitioned, AnyValues)
GW_PARALLEL(adjacent_find, AnyValues)
GW_PARALLEL(is_sorted, AnyValues)
GW_PARALLEL(is_sorted_until, AnyValues)
GW_PARALLEL(is_heap, AnyValues)
GW_PARALLEL(is_heap_until, AnyValues)
GW_PARALLEL(mismatch, AnyValues)
GW_PARALLEL(equal, AnyValues)
GW_PARALLEL(lexicographical_compare, AnyValues)
GW_PARALLEL(search, AnyValues)
GW_PARALLEL(search_n, AnyValues)
GW_PARALLEL(find_end, AnyValues)
GW_PARALLEL(find_first_of, AnyValues)
GW_PARALLEL(inclusive_scan, AnyValues)
GW_PARALLEL(exclusive_scan, AnyValues)
GW_PARALLEL(transform_inclusive_scan, AnyValues)
GW_PARALLEL(transform_exclusive_scan, AnyValues)
GW_PARALLEL(sort, AnyValues)
GW_PARALLEL(stable_sort, AnyValues)

GW_PARALLEL(copy, PlainValues)
GW_PARALLEL(copy_n, PlainValues)
GW_PARALLEL(move, PlainValues)
GW_PARALLEL(fill, PlainValues)
GW_PARALLEL(fill_n, PlainValues)
GW_PARALLEL(generate, PlainValues)
GW_PARALLEL(generate_n, PlainValues)
GW_PARALLEL(replace, PlainValues)
GW_PARALLEL(replace_if, PlainValues)
GW_PARALLEL(replace_copy, PlainValues)
GW_PARALLEL(replace_copy_if, PlainValues)
GW_PARALLEL(swap_ranges, PlainValues)
GW_PARALLEL(reverse, PlainValues)
GW_PARALLEL(reverse_copy, PlainValues)
GW_PARALLEL(rotate, PlainValues)
GW_PARALLEL(rotate_copy, PlainValues)
GW_PARALLEL(adjacent_difference, PlainValues)
GW_PARALLEL(copy_if, PlainValues)
GW_PARALLEL(remove, PlainValues)
GW_PARALLEL(remove_if, PlainValues)
GW_PARALLEL(remove_copy, PlainValues)
GW_PARALLEL(remove_copy_if, PlainValues)
GW_PARALLEL(unique, PlainValues)
GW_PARALLEL(unique_copy, PlainValues)
GW_PARALLEL(partition, PlainValues)
GW_PARALLEL(stable_partition, PlainValues)
GW_PARALLEL(partition_copy, PlainValues)
GW_PARALLEL(partial_sort, PlainValues)
GW_PARALLEL(nth_element, PlainValues)
GW_PARALLEL(merge, PlainValues)
GW_PARALLEL(inplace_merge, PlainValues)
GW_PARALLEL(uninitialized_copy, PlainValues)
GW_PARALLEL(uninitialized_copy_n, PlainValues)
GW_PARALLEL(uninitialized_fill, PlainValues)
GW_PARALLEL(uninitialized_fill_n, PlainValues)
GW_PARALLEL(uninitialized_value_construct, PlainValues)
GW_PARALLEL(uninitialized_value_construct_n, PlainValues)

GW_PARALLEL(includes, LikeValues)
GW_PARALLEL(set_union, LikeValues)
GW_PARALLEL(set_intersection, LikeValues)
GW_PARALLEL(set_difference, LikeValues)
GW_PARALLEL(set_symmetric_difference, LikeValues)

GW_SEQUENTIAL(partial_sort_copy)
GW_SEQUENTIAL(uninitialized_move)
GW_SEQUENTIAL(uninitialized_move_n)
GW_SEQUENTIAL(uninitialized_default_construct)
GW_SEQUENTIAL(uninitialized_default_construct_n)
GW_SEQUENTIAL(destroy)
GW_SEQUENTIAL(destroy_n)
#if __cplusplus >= 202002L
GW_SEQUENTIAL(shift_left)
GW_SEQUENTIAL(shift_right)
#endif

} // namespace std

#undef GW_OVERLOAD
#undef GW_CALL
#undef GW_REMARK
#undef GW_PARALLEL
#undef GW_PARALLEL_FROM
#undef GW_SEQUENTIAL

#endif
