// The algorithms on sorted ranges as sets, in which the k-th of a run of equal items is matched by
// the k-th of them in the other range.
#ifndef GANGWAY_STDPAR_SETS_HPP
#define GANGWAY_STDPAR_SETS_HPP

#include "algorithms.hpp"

namespace __gangway {

template <class Iter, class Value, class Less>
Index count_below(const Iter &first, Index count, const Value &value, Less &less) {
  Index low = 0;
  while (low < count) {
    const Index middle = (low + count) / 2;
    if (less(*__gangway::at(first, middle), value))
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

// Tests whether the item at an index has a match in the other range, or with `wanted` false has none.
template <bool wanted, class In, class Other, class Less>
auto matched(const In &first, const Other &other, const Index &other_count, Less &less) {
  return [&](Index i) {
    const ValueOf<In> value = *__gangway::at(first, i);
    const Index match = __gangway::count_below(other, other_count, value, less) + i -
                        __gangway::count_below(first, i, value, less);
    return (match < other_count && !less(value, *__gangway::at(other, match))) == wanted;
  };
}

template <bool wanted, class In, class Other, class Out, class Less>
Out keep_matched(In first, In last, Other other, Other end, Out out, Less &less) {
  const Index count = __gangway::length(other, end);
  Staged staged(__gangway::reads(first, __gangway::length(first, last)),
                __gangway::reads(other, count));
  return __gangway::keep_in(first, last, out, __gangway::matched<wanted>(first, other, count, less));
}

template <class In, class Other, class Less = std::less<>>
bool includes(In first, In last, Other other, Other end, Less less = {}) {
  const Index count = __gangway::length(first, last), wanted = __gangway::length(other, end);
  return __gangway::look_for(wanted, __gangway::matched<false>(other, first, count, less),
                             __gangway::reads(first, count),
                             __gangway::reads(other, wanted)) == wanted;
}

template <class In, class Other, class Out, class Less = std::less<>>
Out set_intersection(In first, In last, Other other, Other end, Out out, Less less = {}) {
  return __gangway::keep_matched<true>(first, last, other, end, out, less);
}

template <class In, class Other, class Out, class Less = std::less<>>
Out set_difference(In first, In last, Other other, Other end, Out out, Less less = {}) {
  return __gangway::keep_matched<false>(first, last, other, end, out, less);
}

template <class In, class Other, class Out, class Less = std::less<>>
Out set_union(In first, In last, Other other, Other end, Out out, Less less = {}) {
  Buffer<ValueOf<Other>> more(__gangway::length(other, end));
  auto *more_end = __gangway::keep_matched<false>(other, end, first, last, more.data, less);
  return __gangway::merge(first, last, more.data, more_end, out, less);
}

template <class In, class Other, class Out, class Less = std::less<>>
Out set_symmetric_difference(In first, In last, Other other, Other end, Out out, Less less = {}) {
  Buffer<ValueOf<In>> left(__gangway::length(first, last)), right(__gangway::length(other, end));
  auto *left_end = __gangway::keep_matched<false>(first, last, other, end, left.data, less);
  auto *right_end = __gangway::keep_matched<false>(other, end, first, last, right.data, less);
  return __gangway::merge(left.data, left_end, right.data, right_end, out, less);
}

} // namespace __gangway

#endif
