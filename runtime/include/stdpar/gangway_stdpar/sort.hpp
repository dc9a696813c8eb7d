// Sorting. Numbers in their own order go by radix, and anything else by merging. Both are stable.
#ifndef GANGWAY_STDPAR_SORT_HPP
#define GANGWAY_STDPAR_SORT_HPP

#include "radix_sort.hpp"

namespace __gangway {

// How many of the first `taken` items of the merge come from the left.
template <class Count, class Left, class Right, class Less>
Count split_merge(const Left &left, Count left_count, const Right &right, Count right_count,
                  Count taken, Less &less) {
  Count low = std::max(taken - right_count, Count(0)), high = std::min(taken, left_count);
  while (low < high) {
    const Count middle = (low + high) / 2;
    if (less(*__gangway::at(right, taken - 1 - middle), *__gangway::at(left, middle)))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// The two neighbouring runs of `width` items whose merge fills `place`.
template <class Count> struct Runs {
  Count start, left, right;

  Runs(Count place, Count width, Count count)
      : start(place / (2 * width) * (2 * width)), left(std::min(width, count - start)),
        right(std::min(width, count - start - left)) {}

  template <class Iter, class Less> Count split(const Iter &items, Count place, Less &less) const {
    return __gangway::split_merge(__gangway::at(items, start), left,
                                  __gangway::at(items, start + left), right, place - start, less);
  }
};

// ---- On a GPU

template <class Value> void put(Value *to, const Value &from) {
  ::new ((void *)to) Value(from);
}

template <class Value> struct MergeTile {
  static constexpr int items = items_in<Value>(64), size = items * block_threads;

  struct Shared {
    alignas(Value) char bytes[2][size * sizeof(Value)];
  };

  Value *from, *to;
  int thread, count;

  MergeTile(Shared &shared, int thread, Index left)
      : from((Value *)shared.bytes[0]), to((Value *)shared.bytes[1]), thread(thread),
        count(int(std::min(left, Index(size)))) {}

  template <class Source> void load(const Source &source) const {
    Slot<Value> loaded[items];
#pragma unroll
    for (int k = 0; k < items; k++)
      loaded[k] = *source(std::min(thread + k * block_threads, count - 1));
#pragma unroll
    for (int k = 0; k < items; k++)
      __gangway::put(&from[thread + k * block_threads], loaded[k].value);
    __gw_lib_barrier();
  }

  void store(Value *out) const {
#pragma unroll 4
    for (int i = thread; i < count; i += block_threads)
      __gangway::put(&out[i], from[i]);
  }

  template <class Less> void sort_own(Less &less) const {
    const int first = thread * items, end = std::min(first + items, count);
#pragma unroll 1
    for (int next = first + 1; next < end; next++) {
      Value value = from[next];
      int i = next;
      for (; i > first && less(value, from[i - 1]); i--)
        __gangway::put(&from[i], from[i - 1]);
      __gangway::put(&from[i], value);
    }
    __gw_lib_barrier();
  }

  // The thread's items of the merge of the runs from `start` to `middle` and from there to `end`.
  template <class Less> void merge(int start, int middle, int end, Less &less) {
    const int first = thread * items;
    if (first < count) {
      int left = start + __gangway::split_merge(from + start, middle - start, from + middle,
                                                end - middle, first - start, less);
      int right = middle + first - left;
#pragma unroll 1
      for (int i = first; i < std::min(first + items, count); i++) {
        const bool takes_right = right < end && (left == middle || less(from[right], from[left]));
        __gangway::put(&to[i], from[takes_right ? right : left]);
        right += takes_right;
        left += !takes_right;
      }
    }
    std::swap(from, to);
    __gw_lib_barrier();
  }
};

template <class Value, class Less>
void sort_tiles(const Value *in, Value *out, Index count, Less &less) {
  using Tile = MergeTile<Value>;
  __gangway::each_block(tiles_for(count, Tile::size), [&](Index block, int thread) {
    Tile tile(GANGWAY_BLOCK_MEMORY(typename Tile::Shared), thread, count - block * Tile::size);
    tile.load([&](int i) { return in + block * Tile::size + i; });
    tile.sort_own(less);
    for (int threads = 1; threads * Tile::items < tile.count; threads *= 2) {
      const int width = threads * Tile::items, start = (thread & -2 * threads) * Tile::items;
      tile.merge(start, std::min(start + width, tile.count),
                 std::min(start + 2 * width, tile.count), less);
    }
    tile.store(out + block * Tile::size);
  });
}

template <class Value, class Less>
void merge_tiles(Value *in, Value *out, Index count, Index width, Index *splits, Less &less) {
  using Tile = MergeTile<Value>;
  const int tiles = tiles_for(count, Tile::size);
  __gangway::each(tiles, [&](Index tile) {
    splits[tile] = Runs<Index>(tile * Tile::size, width, count).split(in, tile * Tile::size, less);
  });
  __gangway::each_block(tiles, [&](Index block, int thread) {
    const Index first = block * Tile::size;
    Tile tile(GANGWAY_BLOCK_MEMORY(typename Tile::Shared), thread, count - first);
    const Runs<Index> runs(first, width, count);
    const bool ends_runs = first + tile.count == runs.start + runs.left + runs.right;
    const int from_left = int((ends_runs ? runs.left : splits[block + 1]) - splits[block]);
    const Value *left = in + runs.start + splits[block];
    const Value *right = in + first + runs.left - splits[block];
    tile.load([&](int i) { return i < from_left ? left + i : right + (i - from_left); });
    tile.merge(0, from_left, tile.count, less);
    tile.store(out + first);
  });
}

// The tiles are sorted into whichever array lets the last merge end in the caller's.
template <class Value, class Less> void merge_sort_on_gpu(Value *values, Index count, Less &less) {
  constexpr Index size = MergeTile<Value>::size;
  Buffer<Value> spare(count);
  Buffer<Index> splits(tiles_for(count, size));
  Value *in = values, *out = spare.data;
  for (Index width = size; width < count; width *= 2)
    std::swap(in, out);
  __gangway::sort_tiles(values, in, count, less);
  for (Index width = size; width < count; width *= 2, std::swap(in, out))
    __gangway::merge_tiles(in, out, count, width, splits.data, less);
}

// ---- On the host's cores

// Each part of the output lies within one merge, since `width` is a multiple of `size`.
template <class In, class Out, class Less>
void merge_parts(const Parts &parts, Index size, In in, Out out, Index width, Less &less) {
  const Index count = parts.total;
  std::vector<Index> splits;
  for (Index place = 0; place < count; place += size)
    splits.push_back(Runs<Index>(place, width, count).split(in, place, less));
  parts.run([&](Index part, Index, Index) {
    const Index from = part * size, to = std::min(from + size, count);
    if (from >= count)
      return;
    const Runs<Index> runs(from, width, count);
    const Index end = to == runs.start + runs.left + runs.right ? runs.left : splits[part + 1];
    In left = __gangway::at(in, runs.start + splits[part]);
    In right = __gangway::at(in, from + runs.left - splits[part]);
    const In left_end = __gangway::at(in, runs.start + end);
    const In right_end = __gangway::at(in, to + runs.left - end);
    Out next = __gangway::at(out, from);
    for (; left != left_end && right != right_end; ++next)
      *next = std::move(less(*right, *left) ? *right++ : *left++);
    std::move(right, right_end, std::move(left, left_end, next));
  });
}

template <bool is_stable, class Iter, class Less>
void merge_sort_on_cores(Iter first, Index count, Less &less) {
  const Parts parts(count);
  const Index size = (count + parts.count - 1) / parts.count;
  parts.run([&](Index part, Index, Index) {
    const Iter from = __gangway::at(first, std::min(part * size, count));
    const Iter to = __gangway::at(first, std::min((part + 1) * size, count));
    if constexpr (is_stable)
      std::stable_sort(from, to, std::ref(less));
    else
      std::sort(from, to, std::ref(less));
  });
  if (parts.count == 1)
    return;
  std::vector<ValueOf<Iter>> spare(std::make_move_iterator(first),
                                   std::make_move_iterator(__gangway::at(first, count)));
  bool is_in_spare = true;
  for (Index width = size; width < count; width *= 2, is_in_spare = !is_in_spare) {
    if (is_in_spare)
      __gangway::merge_parts(parts, size, spare.begin(), first, width, less);
    else
      __gangway::merge_parts(parts, size, first, spare.begin(), width, less);
  }
  if (is_in_spare)
    parts.run([&](Index, Index from, Index to) {
      std::move(spare.begin() + from, spare.begin() + to, __gangway::at(first, from));
    });
}

// ---- The choice

template <class Value, class Less, template <class> class Standard>
constexpr bool is_order =
    std::is_same_v<Less, Standard<Value>> || std::is_same_v<Less, Standard<void>>;

template <class Value, class Less>
constexpr bool sorts_by_radix =
    std::is_arithmetic_v<Value> && sizeof(Value) <= 8 && !std::is_same_v<Value, bool> &&
    (is_order<Value, Less, std::less> || is_order<Value, Less, std::greater>);

template <class Value, class Less>
using OrderOf = Order<Value, is_order<Value, Less, std::greater>>;

template <class Value, class Less> void sort_on_gpu(Value *values, Index count, Less &less) {
  if constexpr (sorts_by_radix<Value, Less>)
    if (count <= most_radix_keys)
      return __gangway::radix_sort_on_gpu<OrderOf<Value, Less>>(values, count);
  __gangway::merge_sort_on_gpu(values, count, less);
}

template <class Iter, class Less> void sort_range_on_gpu(Iter first, Index count, Less &less) {
  Staged staged(__gangway::writes(first, count));
  if constexpr (is_contiguous<Iter>) {
    __gangway::sort_on_gpu(std::addressof(*first), count, less);
  } else {
    Buffer<ValueOf<Iter>> buffer(count);
    ValueOf<Iter> *values = buffer.data;
    __gangway::each(
        count, [&](Index i) { __gangway::put<ValueOf<Iter>>(values + i, *__gangway::at(first, i)); });
    __gangway::sort_on_gpu(values, count, less);
    __gangway::each(count, [&](Index i) { *__gangway::at(first, i) = values[i]; });
  }
}

template <bool is_stable, class Iter, class Less> void sort_range(Iter first, Iter last, Less &less) {
  using Value = ValueOf<Iter>;
  constexpr Index least_for_radix = 2048;
  const Index count = __gangway::length(first, last);
  if (count <= 1)
    return;
  if constexpr (builds_for_gpu && !fits_group<Value>)
    __gw_lib_remark("a sort runs on the host's cores: its values are large, or not plain bytes");
  else if constexpr (builds_for_gpu)
    if (uses_gpu())
      return __gangway::sort_range_on_gpu(first, count, less);
  if constexpr (sorts_by_radix<Value, Less> && is_contiguous<Iter>)
    if (count >= least_for_radix)
      return __gangway::radix_sort_on_cores<OrderOf<Value, Less>>(std::addressof(*first), count);
  __gangway::merge_sort_on_cores<is_stable>(first, count, less);
}

} // namespace __gangway

#endif
