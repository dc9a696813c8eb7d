// The standard's algorithms for random-access iterators, without their policy.
#ifndef GANGWAY_STDPAR_ALGORITHMS_HPP
#define GANGWAY_STDPAR_ALGORITHMS_HPP

#include "scan.hpp"
#include "sort.hpp"

// The iterator that it makes lasts to the end of the statement, since some return a part of
// themselves. The names are qualified, as users' namespaces may have the same.
#define GW_ITEM(first, i) (*::__gangway::at(first, i))
#define GW_LENGTH(first, last) ::__gangway::length(first, last)

namespace __gangway {

struct Same {
  template <class Value> Value &&operator()(Value &&value) const {
    return static_cast<Value &&>(value);
  }
};

template <class Count> Index whole(Count count) {
  return std::max(Index(count), Index(0));
}

// Calls body(index) for each item of an output.
template <class Out, class Body>
Out produce(Out out, Index count, const Body &body, GwSpan a = {}, GwSpan b = {}) {
  Staged staged(__gangway::writes(out, count), a, b);
  if (count > 0)
    __gangway::each(count, body);
  return __gangway::at(out, count);
}

// ---- One item at a time

template <class Iter, class Count, class Function>
Iter for_each_n(Iter first, Count count, Function function) {
  return __gangway::produce(first, __gangway::whole(count), [&](Index i) { function(GW_ITEM(first, i)); });
}

template <class Iter, class Function> void for_each(Iter first, Iter last, Function function) {
  __gangway::produce(first, GW_LENGTH(first, last), [&](Index i) { function(GW_ITEM(first, i)); });
}

template <class In, class Out, class Map> Out transform(In first, In last, Out out, Map map) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::produce(
      out, count, [&](Index i) { GW_ITEM(out, i) = map(GW_ITEM(first, i)); }, __gangway::reads(first, count));
}

template <class In, class Other, class Out, class Map>
Out transform(In first, In last, Other other, Out out, Map map) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::produce(
      out, count, [&](Index i) { GW_ITEM(out, i) = map(GW_ITEM(first, i), GW_ITEM(other, i)); },
      __gangway::reads(first, count), __gangway::reads(other, count));
}

template <class In, class Out> Out copy(In first, In last, Out out) {
  return __gangway::transform(first, last, out, Same());
}

template <class In, class Count, class Out> Out copy_n(In first, Count count, Out out) {
  return __gangway::copy(first, __gangway::at(first, __gangway::whole(count)), out);
}

template <class In, class Out> Out move(In first, In last, Out out) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::produce(
      out, count, [&](Index i) { GW_ITEM(out, i) = std::move(GW_ITEM(first, i)); },
      __gangway::reads(first, count));
}

template <class Out, class Count, class Value> Out fill_n(Out out, Count count, Value value) {
  return __gangway::produce(out, __gangway::whole(count), [&](Index i) { GW_ITEM(out, i) = value; });
}

template <class Out, class Value> void fill(Out first, Out last, Value value) {
  __gangway::fill_n(first, GW_LENGTH(first, last), value);
}

template <class Out, class Count, class Make> Out generate_n(Out out, Count count, Make make) {
  return __gangway::produce(out, __gangway::whole(count), [&](Index i) { GW_ITEM(out, i) = make(); });
}

template <class Out, class Make> void generate(Out first, Out last, Make make) {
  __gangway::generate_n(first, GW_LENGTH(first, last), std::move(make));
}

template <class Iter, class Test, class Value>
void replace_if(Iter first, Iter last, Test test, Value value) {
  __gangway::produce(first, GW_LENGTH(first, last), [&](Index i) {
    if (test(GW_ITEM(first, i)))
      GW_ITEM(first, i) = value;
  });
}

template <class Value> auto equals(const Value &value) {
  return [&](auto &&item) { return item == value; };
}

template <class Test> auto negated(Test &test) {
  return [&](auto &&item) { return !test(item); };
}

template <class Iter, class Value> void replace(Iter first, Iter last, Value old, Value value) {
  __gangway::replace_if(first, last, __gangway::equals(old), value);
}

template <class In, class Out, class Test, class Value>
Out replace_copy_if(In first, In last, Out out, Test test, Value value) {
  const Index count = GW_LENGTH(first, last);
  auto body = [&](Index i) {
    if (test(GW_ITEM(first, i)))
      GW_ITEM(out, i) = value;
    else
      GW_ITEM(out, i) = GW_ITEM(first, i);
  };
  return __gangway::produce(out, count, body, __gangway::reads(first, count));
}

template <class In, class Out, class Value>
Out replace_copy(In first, In last, Out out, Value old, Value value) {
  return __gangway::replace_copy_if(first, last, out, __gangway::equals(old), value);
}

template <class Iter, class Other> Other swap_ranges(Iter first, Iter last, Other other) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::produce(
      other, count, [&](Index i) { std::iter_swap(__gangway::at(first, i), __gangway::at(other, i)); },
      __gangway::writes(first, count));
}

template <class Iter> void reverse(Iter first, Iter last) {
  __gangway::swap_ranges(first, __gangway::at(first, GW_LENGTH(first, last) / 2), std::make_reverse_iterator(last));
}

template <class In, class Out> Out reverse_copy(In first, In last, Out out) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::produce(
      out, count, [&](Index i) { GW_ITEM(out, i) = GW_ITEM(first, count - 1 - i); },
      __gangway::reads(first, count));
}

template <class In, class Out> Out rotate_copy(In first, In middle, In last, Out out) {
  return __gangway::copy(first, middle, __gangway::copy(middle, last, out));
}

template <class Iter> Iter rotate(Iter first, Iter middle, Iter last) {
  __gangway::reverse(first, middle);
  __gangway::reverse(middle, last);
  __gangway::reverse(first, last);
  return __gangway::at(first, GW_LENGTH(middle, last));
}

template <class In, class Out, class Op = std::minus<>>
Out adjacent_difference(In first, In last, Out out, Op op = {}) {
  const Index count = GW_LENGTH(first, last);
  auto body = [&](Index i) {
    if (i == 0)
      GW_ITEM(out, i) = GW_ITEM(first, i);
    else
      GW_ITEM(out, i) = op(GW_ITEM(first, i), GW_ITEM(first, i - 1));
  };
  return __gangway::produce(out, count, body, __gangway::reads(first, count));
}

// ---- Reductions and scans

template <class In, class Value, class Op, class Map>
Value transform_reduce(In first, In last, Value init, Op op, Map map) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::reduce_terms<std::is_same_v<Map, Same> ? 8 : 1>(
      count, std::move(init), op, [&](Index i) { return Value(map(GW_ITEM(first, i))); },
      __gangway::writes(first, count));
}

template <class In, class Other, class Value, class Op, class Map>
Value transform_reduce(In first, In last, Other other, Value init, Op op, Map map) {
  const Index count = GW_LENGTH(first, last);
  return __gangway::reduce_terms<1>(
      count, std::move(init), op,
      [&](Index i) { return Value(map(GW_ITEM(first, i), GW_ITEM(other, i))); }, __gangway::reads(first, count),
      __gangway::reads(other, count));
}

template <class In, class Other, class Value>
Value transform_reduce(In first, In last, Other other, Value init) {
  return __gangway::transform_reduce(first, last, other, std::move(init), std::plus<>(),
                              std::multiplies<>());
}

template <class In, class Value = ValueOf<In>, class Op = std::plus<>>
Value reduce(In first, In last, Value init = {}, Op op = {}) {
  return __gangway::transform_reduce(first, last, std::move(init), std::move(op), Same());
}

template <class In, class Test>
DistanceOf<In> count_if(In first, In last, Test test) {
  std::plus<> plus;
  const Index count = GW_LENGTH(first, last);
  return __gangway::reduce_terms<1>(
      count, Index(0), plus, [&](Index i) { return Index(bool(test(GW_ITEM(first, i)))); },
      __gangway::reads(first, count));
}

template <class In, class Value> auto count(In first, In last, Value value) {
  return __gangway::count_if(first, last, __gangway::equals(value));
}

// `beats(later, earlier)` says which of two wins. Small values travel with their index.
template <class Iter, class Beats> Iter best_element(Iter first, Iter last, const Beats &beats) {
  using Value = ValueOf<Iter>;
  constexpr bool carries = is_plain<Value> && sizeof(Value) <= 16;
  struct Entry {
    Index index;
    std::conditional_t<carries, Slot<Value>, Slot<char>> slot;
  };
  auto entry = [&](Index i) {
    if constexpr (carries)
      return Entry{i, Value(GW_ITEM(first, i))};
    else
      return Entry{i, {}};
  };
  auto better = [&](Entry a, Entry b) {
    if (a.index < 0 || b.index < 0)
      return a.index < 0 ? b : a;
    Entry earlier = a.index < b.index ? a : b, later = a.index < b.index ? b : a;
    if constexpr (carries)
      return beats(later.slot.value, earlier.slot.value) ? later : earlier;
    else
      return beats(GW_ITEM(first, later.index), GW_ITEM(first, earlier.index)) ? later : earlier;
  };
  const Index count = GW_LENGTH(first, last);
  const Entry best = __gangway::reduce_terms<4>(count, Entry{-1, {}}, better, entry, __gangway::reads(first, count));
  return best.index < 0 ? last : __gangway::at(first, best.index);
}

template <class Iter, class Less = std::less<>>
Iter min_element(Iter first, Iter last, Less less = {}) {
  return __gangway::best_element(first, last, [&](auto &&a, auto &&b) { return bool(less(a, b)); });
}

template <class Iter, class Less = std::less<>>
Iter max_element(Iter first, Iter last, Less less = {}) {
  return __gangway::best_element(first, last, [&](auto &&a, auto &&b) { return bool(less(b, a)); });
}

template <class Iter, class Less = std::less<>>
std::pair<Iter, Iter> minmax_element(Iter first, Iter last, Less less = {}) {
  return {__gangway::min_element(first, last, less),
          __gangway::best_element(first, last, [&](auto &&a, auto &&b) { return !less(a, b); })};
}

template <class In, class Out, class Op, class Map>
Out transform_inclusive_scan(In first, In last, Out out, Op op, Map map) {
  using Value = std::conditional_t<std::is_same_v<Map, Same>, ValueOf<In>,
                                   std::decay_t<decltype(map(*first))>>;
  return __gangway::scan<false>(first, last, out, std::optional<Value>(), op, map);
}

template <class In, class Out, class Op, class Map, class Value>
Out transform_inclusive_scan(In first, In last, Out out, Op op, Map map, Value init) {
  return __gangway::scan<false>(first, last, out, std::optional<Value>(init), op, map);
}

template <class In, class Out, class Value, class Op, class Map>
Out transform_exclusive_scan(In first, In last, Out out, Value init, Op op, Map map) {
  return __gangway::scan<true>(first, last, out, std::optional<Value>(init), op, map);
}

template <class In, class Out, class Op = std::plus<>, class... Init>
Out inclusive_scan(In first, In last, Out out, Op op = {}, Init... init) {
  return __gangway::transform_inclusive_scan(first, last, out, std::move(op), Same(), init...);
}

template <class In, class Out, class Value, class Op = std::plus<>>
Out exclusive_scan(In first, In last, Out out, Value init, Op op = {}) {
  return __gangway::transform_exclusive_scan(first, last, out, init, std::move(op), Same());
}

// ---- Searches

template <class Test> Index look_for(Index count, const Test &test, GwSpan a, GwSpan b = {}) {
  Staged staged(a, b);
  return __gangway::first_where(count, test);
}

template <class Iter, class Test> Iter find_if(Iter first, Iter last, Test test) {
  const Index count = GW_LENGTH(first, last);
  auto passes = [&](Index i) { return bool(test(GW_ITEM(first, i))); };
  return __gangway::at(first, __gangway::look_for(count, passes, __gangway::reads(first, count)));
}

template <class Iter, class Test> Iter find_if_not(Iter first, Iter last, Test test) {
  return __gangway::find_if(first, last, __gangway::negated(test));
}

template <class Iter, class Value> Iter find(Iter first, Iter last, Value value) {
  return __gangway::find_if(first, last, __gangway::equals(value));
}

template <class Iter, class Test> bool any_of(Iter first, Iter last, Test test) {
  return __gangway::find_if(first, last, std::move(test)) != last;
}

template <class Iter, class Test> bool none_of(Iter first, Iter last, Test test) {
  return !__gangway::any_of(first, last, std::move(test));
}

template <class Iter, class Test> bool all_of(Iter first, Iter last, Test test) {
  return !__gangway::any_of(first, last, __gangway::negated(test));
}

template <class Iter, class Test> bool is_partitioned(Iter first, Iter last, Test test) {
  return __gangway::none_of(__gangway::find_if_not(first, last, test), last, test);
}

template <class Iter, class Equal = std::equal_to<>>
Iter adjacent_find(Iter first, Iter last, Equal equal = {}) {
  const Index count = GW_LENGTH(first, last);
  auto passes = [&](Index i) { return bool(equal(GW_ITEM(first, i), GW_ITEM(first, i + 1))); };
  const Index found = __gangway::look_for(count - 1, passes, __gangway::reads(first, count));
  return found >= count - 1 ? last : __gangway::at(first, found);
}

template <class Iter, class Less = std::less<>>
Iter is_sorted_until(Iter first, Iter last, Less less = {}) {
  Iter found = __gangway::adjacent_find(first, last, [&](auto &&a, auto &&b) { return less(b, a); });
  return found == last ? last : __gangway::at(found, 1);
}

template <class Iter, class Less = std::less<>> bool is_sorted(Iter first, Iter last, Less less = {}) {
  return __gangway::is_sorted_until(first, last, std::move(less)) == last;
}

template <class Iter, class Less = std::less<>>
Iter is_heap_until(Iter first, Iter last, Less less = {}) {
  const Index count = GW_LENGTH(first, last);
  auto passes = [&](Index i) { return i > 0 && less(GW_ITEM(first, (i - 1) / 2), GW_ITEM(first, i)); };
  return __gangway::at(first, __gangway::look_for(count, passes, __gangway::reads(first, count)));
}

template <class Iter, class Less = std::less<>> bool is_heap(Iter first, Iter last, Less less = {}) {
  return __gangway::is_heap_until(first, last, std::move(less)) == last;
}

template <class Iter, class Other, class Equal = std::equal_to<>>
std::pair<Iter, Other> mismatch(Iter first, Iter last, Other other, Other end, Equal equal = {}) {
  const Index count = std::min(GW_LENGTH(first, last), GW_LENGTH(other, end));
  auto differs = [&](Index i) { return !equal(GW_ITEM(first, i), GW_ITEM(other, i)); };
  const Index found = __gangway::look_for(count, differs, __gangway::reads(first, count), __gangway::reads(other, count));
  return {__gangway::at(first, found), __gangway::at(other, found)};
}

template <class Iter, class Other, class Equal = std::equal_to<>,
          class = std::enable_if_t<!std::is_same_v<Other, Equal>>>
std::pair<Iter, Other> mismatch(Iter first, Iter last, Other other, Equal equal = {}) {
  return __gangway::mismatch(first, last, other, __gangway::at(other, GW_LENGTH(first, last)), std::move(equal));
}

template <class Iter, class Other, class Equal = std::equal_to<>>
bool equal(Iter first, Iter last, Other other, Other end, Equal equal = {}) {
  return GW_LENGTH(first, last) == GW_LENGTH(other, end) &&
         __gangway::mismatch(first, last, other, end, std::move(equal)).first == last;
}

template <class Iter, class Other, class Equal = std::equal_to<>,
          class = std::enable_if_t<!std::is_same_v<Other, Equal>>>
bool equal(Iter first, Iter last, Other other, Equal equal = {}) {
  return __gangway::mismatch(first, last, other, std::move(equal)).first == last;
}

template <class Iter, class Other, class Less = std::less<>>
bool lexicographical_compare(Iter first, Iter last, Other other, Other end, Less less = {}) {
  const Index count = std::min(GW_LENGTH(first, last), GW_LENGTH(other, end));
  auto decides = [&](Index place) {
    const Index i = place / 2;
    return place % 2 ? bool(less(GW_ITEM(other, i), GW_ITEM(first, i)))
                     : bool(less(GW_ITEM(first, i), GW_ITEM(other, i)));
  };
  const Index found =
      __gangway::look_for(2 * count, decides, __gangway::reads(first, count), __gangway::reads(other, count));
  return found < 2 * count ? found % 2 == 0 : count < GW_LENGTH(other, end);
}

// The first or last place from which `width` items pass matches(item, offset).
template <bool is_last, class Iter, class Matches>
Iter find_run(Iter first, Iter last, Index width, const Matches &matches, GwSpan pattern) {
  const Index count = GW_LENGTH(first, last), places = count - width + 1;
  auto passes = [&](Index i) {
    const Index place = is_last ? places - 1 - i : i;
    Index k = 0;
    while (k < width && matches(GW_ITEM(first, place + k), k))
      k++;
    return k == width;
  };
  const Index found = __gangway::look_for(places, passes, __gangway::reads(first, count), pattern);
  return found >= places ? last : __gangway::at(first, is_last ? places - 1 - found : found);
}

template <class Iter, class Other, class Equal = std::equal_to<>>
Iter search(Iter first, Iter last, Other other, Other end, Equal equal = {}) {
  auto matches = [&](auto &&item, Index k) { return equal(item, GW_ITEM(other, k)); };
  return __gangway::find_run<false>(first, last, GW_LENGTH(other, end), matches,
                             __gangway::reads(other, GW_LENGTH(other, end)));
}

template <class Iter, class Other, class Equal = std::equal_to<>>
Iter find_end(Iter first, Iter last, Other other, Other end, Equal equal = {}) {
  auto matches = [&](auto &&item, Index k) { return equal(item, GW_ITEM(other, k)); };
  return __gangway::find_run<true>(first, last, GW_LENGTH(other, end), matches,
                            __gangway::reads(other, GW_LENGTH(other, end)));
}

template <class Iter, class Count, class Value, class Equal = std::equal_to<>>
Iter search_n(Iter first, Iter last, Count count, Value value, Equal equal = {}) {
  auto matches = [&](auto &&item, Index) { return equal(item, value); };
  return __gangway::find_run<false>(first, last, __gangway::whole(count), matches, {});
}

template <class Iter, class Other, class Equal = std::equal_to<>>
Iter find_first_of(Iter first, Iter last, Other other, Other end, Equal equal = {}) {
  const Index choices = GW_LENGTH(other, end);
  auto matches = [&](auto &&item, Index) {
    Index k = 0;
    while (k < choices && !equal(item, GW_ITEM(other, k)))
      k++;
    return k < choices;
  };
  return __gangway::find_run<false>(first, last, 1, matches, __gangway::reads(other, choices));
}

// ---- Compactions

// Those that pass go to the start of `values`, and the others backwards from its end.
template <bool keeps_others, class In, class Test>
Index select_into(In first, Index count, const Test &test, ValueOf<In> *values) {
  return __gangway::select(count, test, [&](Index i, bool passes, Index before) {
    if (passes || keeps_others)
      __gangway::put<ValueOf<In>>(values + (passes ? before : count - 1 - (i - before)), GW_ITEM(first, i));
  });
}

template <class In, class Out, class Test>
Index select_to(In first, Index count, Out out, const Test &test) {
  return __gangway::select(count, test, [&](Index i, bool passes, Index before) {
    if (passes)
      GW_ITEM(out, before) = GW_ITEM(first, i);
  });
}

// Only the result tells how much there is of an output that the device cannot reach.
template <class In, class Out, class Test>
Out keep_in(In first, In last, Out out, const Test &test) {
  const Index count = GW_LENGTH(first, last);
  Staged staged(__gangway::reads(first, count));
  if constexpr (builds_for_gpu && is_contiguous<Out> && is_plain<ValueOf<Out>>) {
    ValueOf<Out> *start = __gangway::address_of(out);
    std::optional<Buffer<ValueOf<Out>>> buffer;
    if (__gw_lib_is_out_of_reach(start))
      buffer.emplace(count);
    const Index kept = __gangway::select_to(first, count, buffer ? buffer->data : start, test);
    if (buffer)
      __gw_lib_download(start, buffer->data, kept * sizeof *start);
    return __gangway::at(out, kept);
  } else {
    return __gangway::at(out, __gangway::select_to(first, count, out, test));
  }
}

template <class Iter, class Test> Iter keep_in_place(Iter first, Iter last, const Test &test) {
  const Index count = GW_LENGTH(first, last);
  Staged staged(__gangway::writes(first, count));
  Buffer<ValueOf<Iter>> buffer(count);
  const Index kept = __gangway::select_into<false>(first, count, test, buffer.data);
  return __gangway::copy(buffer.data, buffer.data + kept, first);
}

template <class In, class Out, class Test> Out copy_if(In first, In last, Out out, Test test) {
  return __gangway::keep_in(first, last, out, [&](Index i) { return bool(test(GW_ITEM(first, i))); });
}

template <class In, class Out, class Test> Out remove_copy_if(In first, In last, Out out, Test test) {
  return __gangway::copy_if(first, last, out, __gangway::negated(test));
}

template <class In, class Out, class Value> Out remove_copy(In first, In last, Out out, Value value) {
  return __gangway::remove_copy_if(first, last, out, __gangway::equals(value));
}

template <class Iter, class Test> Iter remove_if(Iter first, Iter last, Test test) {
  return __gangway::keep_in_place(first, last, [&](Index i) { return !test(GW_ITEM(first, i)); });
}

template <class Iter, class Value> Iter remove(Iter first, Iter last, Value value) {
  return __gangway::remove_if(first, last, __gangway::equals(value));
}

template <class Iter, class Equal> auto starts_run(const Iter &first, Equal &equal) {
  return [&](Index i) { return i == 0 || !equal(GW_ITEM(first, i - 1), GW_ITEM(first, i)); };
}

template <class In, class Out, class Equal = std::equal_to<>>
Out unique_copy(In first, In last, Out out, Equal equal = {}) {
  return __gangway::keep_in(first, last, out, __gangway::starts_run(first, equal));
}

template <class Iter, class Equal = std::equal_to<>>
Iter unique(Iter first, Iter last, Equal equal = {}) {
  return __gangway::keep_in_place(first, last, __gangway::starts_run(first, equal));
}

// `others` gives the second output, from how many went to the first.
template <class In, class Out, class Others, class Test>
auto separate(In first, In last, Out out, const Others &others, Test &test) {
  const Index count = GW_LENGTH(first, last);
  Buffer<ValueOf<In>> buffer(count);
  ValueOf<In> *values = buffer.data;
  Index passed = 0;
  {
    Staged staged(__gangway::reads(first, count));
    passed = __gangway::select_into<true>(
        first, count, [&](Index i) { return bool(test(GW_ITEM(first, i))); }, values);
  }
  return std::pair(__gangway::copy(values, values + passed, out),
                   __gangway::reverse_copy(values + passed, values + count, others(passed)));
}

template <class In, class Out, class Rest, class Test>
std::pair<Out, Rest> partition_copy(In first, In last, Out out, Rest rest, Test test) {
  return __gangway::separate(first, last, out, [&](Index) { return rest; }, test);
}

template <class Iter, class Test> Iter stable_partition(Iter first, Iter last, Test test) {
  auto rest = [&](Index passed) { return __gangway::at(first, passed); };
  return __gangway::separate(first, last, first, rest, test).first;
}

template <class Iter, class Test> Iter partition(Iter first, Iter last, Test test) {
  return __gangway::stable_partition(first, last, std::move(test));
}

// ---- Order

template <class Iter, class Less = std::less<>> void sort(Iter first, Iter last, Less less = {}) {
  __gangway::sort_range<false>(first, last, less);
}

template <class Iter, class Less = std::less<>>
void stable_sort(Iter first, Iter last, Less less = {}) {
  __gangway::sort_range<true>(first, last, less);
}

// On a GPU, sorting all is sooner done than fetching the data.
template <class Iter, class Less = std::less<>>
void partial_sort(Iter first, Iter middle, Iter last, Less less = {}) {
  if (uses_gpu())
    return __gangway::sort_range<false>(first, last, less);
  std::nth_element(first, middle, last, std::ref(less));
  __gangway::sort_range<false>(first, middle, less);
}

template <class Iter, class Less = std::less<>>
void nth_element(Iter first, Iter nth, Iter last, Less less = {}) {
  if (uses_gpu())
    return __gangway::sort_range<false>(first, last, less);
  std::nth_element(first, nth, last, std::ref(less));
}

template <class In, class Other, class Out, class Less = std::less<>>
Out merge(In first, In last, Other other, Other end, Out out, Less less = {}) {
  const Index lefts = GW_LENGTH(first, last), rights = GW_LENGTH(other, end), count = lefts + rights;
  const Index stretch = uses_gpu() ? 8 : 4096;
  Staged staged(__gangway::reads(first, lefts), __gangway::reads(other, rights), __gangway::writes(out, count));
  __gangway::each((count + stretch - 1) / stretch, [&](Index part) {
    Index left = __gangway::split_merge(first, lefts, other, rights, part * stretch, less);
    for (Index i = part * stretch; i < std::min((part + 1) * stretch, count); i++) {
      if (i - left < rights && (left == lefts || less(GW_ITEM(other, i - left), GW_ITEM(first, left))))
        GW_ITEM(out, i) = GW_ITEM(other, i - left);
      else
        GW_ITEM(out, i) = GW_ITEM(first, left++);
    }
  });
  return __gangway::at(out, count);
}

template <class In, class Out> Out uninitialized_copy(In first, In last, Out out) {
  const Index count = GW_LENGTH(first, last);
  auto body = [&](Index i) {
    ::new ((void *)std::addressof(GW_ITEM(out, i))) ValueOf<Out>(GW_ITEM(first, i));
  };
  return __gangway::produce(out, count, body, __gangway::reads(first, count));
}

template <class Iter, class Less = std::less<>>
void inplace_merge(Iter first, Iter middle, Iter last, Less less = {}) {
  Buffer<ValueOf<Iter>> buffer(GW_LENGTH(first, last));
  ValueOf<Iter> *end = __gangway::uninitialized_copy(first, last, buffer.data);
  ValueOf<Iter> *second = buffer.data + GW_LENGTH(first, middle);
  __gangway::merge(buffer.data, second, second, end, first, std::move(less));
}

// ---- Raw memory

template <class In, class Count, class Out> Out uninitialized_copy_n(In first, Count count, Out out) {
  return __gangway::uninitialized_copy(first, __gangway::at(first, __gangway::whole(count)), out);
}

template <class Out, class Count, class... Value>
Out uninitialized_fill_n(Out out, Count count, Value... value) {
  return __gangway::produce(out, __gangway::whole(count), [&](Index i) {
    ::new ((void *)std::addressof(GW_ITEM(out, i))) ValueOf<Out>(value...);
  });
}

template <class Out, class Value> void uninitialized_fill(Out first, Out last, Value value) {
  __gangway::uninitialized_fill_n(first, GW_LENGTH(first, last), value);
}

template <class Out, class Count> Out uninitialized_value_construct_n(Out out, Count count) {
  return __gangway::uninitialized_fill_n(out, count);
}

template <class Out> void uninitialized_value_construct(Out first, Out last) {
  __gangway::uninitialized_fill_n(first, GW_LENGTH(first, last));
}

} // namespace __gangway

#undef GW_ITEM
#undef GW_LENGTH

#endif
