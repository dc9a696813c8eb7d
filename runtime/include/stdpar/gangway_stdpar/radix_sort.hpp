// Sorts numbers by one byte after another. On a GPU each pass reads and writes the keys once, as in
// Adinets and Merrill's Onesweep: a block looks back for how many of each digit came before its tile.
#ifndef GANGWAY_STDPAR_RADIX_SORT_HPP
#define GANGWAY_STDPAR_RADIX_SORT_HPP

#include "blocks.hpp"

namespace __gangway {

constexpr int digits = 256;
static_assert(digits == block_threads, "each thread looks after one digit");

template <int bytes>
using Unsigned = std::conditional_t<
    bytes == 1, unsigned char,
    std::conditional_t<bytes == 2, unsigned short,
                       std::conditional_t<bytes == 4, unsigned, unsigned long>>>;

// Gives keys bits that are in the order wanted.
template <class Key, bool is_descending> struct Order {
  using Bits = Unsigned<sizeof(Key)>;
  static constexpr Bits sign = Bits(1) << (8 * sizeof(Key) - 1);

  static Bits bits(Key key) {
    Bits word = __builtin_bit_cast(Bits, key);
    if constexpr (std::is_floating_point_v<Key>)
      word = word & sign ? -word : word | sign; // both zeros become `sign`
    else if constexpr (std::is_signed_v<Key>)
      word ^= sign;
    return is_descending ? ~word : word;
  }

  static unsigned digit(Key key, int pass) { return unsigned(bits(key) >> 8 * pass) % digits; }

  // Some key that has the last digit in that pass.
  static Key last(int pass) {
    for (Bits word : {Bits(0), sign, Bits(~sign)})
      if (digit(__builtin_bit_cast(Key, word), pass) == digits - 1)
        return __builtin_bit_cast(Key, word);
    return __builtin_bit_cast(Key, Bits(-1));
  }
};

// ---- On a GPU

// A post has a count, and in its top bits what it counts. A running total's mark alternates, so that
// one pass's posts look like none to the next.
constexpr int post_shift = 30;
constexpr unsigned post_count = (1u << post_shift) - 1, own_mark = 1u << post_shift;
constexpr Index most_radix_keys = post_count - (1 << 16);

inline unsigned running_mark(int pass) {
  return unsigned(2 + pass % 2) << post_shift;
}

// `posts` is this tile's for the thread's digit.
inline unsigned count_before(const unsigned *posts, int pass) {
  for (unsigned total = 0;;) {
    const unsigned seen = peek(posts - digits), mark = seen & ~post_count;
    if (mark == running_mark(pass))
      return total + (seen & post_count);
    if (mark == own_mark) {
      total += seen & post_count;
      posts -= digits;
    }
  }
}

// The sum of the earlier threads' values.
inline unsigned sum_before(unsigned value, int thread, unsigned (&of_group)[block_groups]) {
  std::plus<unsigned> plus;
  const int member = thread % group_threads, group = thread / group_threads;
  unsigned sum = scan_group<unsigned>(value, member, true, plus).value;
  if (member == group_threads - 1)
    of_group[group] = sum;
  __gw_lib_barrier();
#pragma unroll
  for (int g = 0; g < block_groups - 1; g++)
    sum += g < group ? of_group[g] : 0;
  return sum - value;
}

template <class Key, class Order> struct RadixTile {
  static constexpr int items = sizeof(Key) <= 4 ? 28 : 16, group_items = items * group_threads;
  static constexpr Index size = items * block_threads;
  static constexpr int together = 4;

  struct Shared {
    Key keys[size];
    unsigned next[block_groups][digits]; // where in `keys` a group's next key of a digit goes
    unsigned shift[digits];              // from there to its place in the output
    unsigned of_group[2][block_groups];
    typename Order::Bits zero; // keeps the compiler from saving each key's digit in a register
  };

  Shared &shared;
  int thread, pass, count;

  int member() const { return thread % group_threads; }
  int group() const { return thread / group_threads; }
  int place() const { return group() * group_items + member(); }

  // The places past the end get the last digit, and so stay at the end.
  void load(const Key *in, Key (&keys)[items]) const {
    in += place();
    if (count == size) {
#pragma unroll
      for (int k = 0; k < items; k++)
        keys[k] = in[k * group_threads];
    } else {
      const Key padding = Order::last(pass);
#pragma unroll
      for (int k = 0; k < items; k++)
        keys[k] = k * group_threads < count - place() ? in[k * group_threads] : padding;
    }
  }

  void count_keys(const Key (&keys)[items]) const {
#pragma unroll
    for (int d = 0; d < digits; d += group_threads)
      shared.next[group()][d + member()] = 0;
    if (thread == 0)
      shared.zero = 0;
    __gw_lib_group_barrier();
#pragma unroll
    for (int k = 0; k < items; k++)
      add_to(&shared.next[group()][Order::digit(keys[k], pass)], 1);
    __gw_lib_barrier();
  }

  unsigned digit_count() const {
    unsigned total = 0;
#pragma unroll
    for (int g = 0; g < block_groups; g++)
      total += shared.next[g][thread];
    return total;
  }

  void share_out(unsigned start) const {
#pragma unroll
    for (int g = 0; g < block_groups; g++)
      start += std::exchange(shared.next[g][thread], start);
    __gw_lib_barrier();
  }

  // The last of a group's keys with one digit counts them all.
  void arrange(const Key (&keys)[items]) const {
    using Bits = typename Order::Bits;
    const Bits zero = shared.zero;
#pragma unroll
    for (int k = 0; k < items; k++) {
      const Key key = __builtin_bit_cast(Key, Bits(__builtin_bit_cast(Bits, keys[k]) ^ zero));
      const unsigned own = Order::digit(key, pass), peers = __gw_lib_peers(own);
      const unsigned to =
          shared.next[group()][own] + __builtin_popcount(peers & ((1u << member()) - 1));
      __gw_lib_group_barrier();
      if (peers >> member() == 1)
        shared.next[group()][own] = to + 1;
      __gw_lib_group_barrier();
      shared.keys[to] = key;
    }
  }

  void store_key(Key *out, unsigned i) const {
    out[shared.shift[Order::digit(shared.keys[i], pass)] + i] = shared.keys[i];
  }

  void store(Key *out) const {
    if (count == size) {
#pragma unroll
      for (int k = 0; k < items; k++)
        store_key(out, thread + k * block_threads);
    } else {
#pragma unroll 1
      for (int i = thread; i < count; i += block_threads)
        store_key(out, i);
    }
  }

  void run(Index tile, const Key *in, Key *out, const unsigned *totals, unsigned *posts) const {
    Key keys[items];
    load(in + tile * size, keys);
    count_keys(keys);
    const unsigned own = digit_count();
    posts += tile * digits + thread;
    if (tile > 0)
      post(posts, own_mark | own);
    const unsigned start = sum_before(own, thread, shared.of_group[0]);
    share_out(start);
    arrange(keys);
    const unsigned before = tile > 0 ? count_before(posts, pass)
                                     : sum_before(totals[thread], thread, shared.of_group[1]);
    post(posts, running_mark(pass) | (before + own));
    shared.shift[thread] = before - start;
    __gw_lib_barrier();
    store(out);
  }
};

// For all passes at once.
template <class Order, class Key> void count_digits(const Key *keys, Index count, unsigned *totals) {
  constexpr int passes = sizeof(Key), batch = 8;
  const int blocks = resident_blocks(tiles_for(count, batch));
  __gangway::each_block(blocks, [&](Index block, int thread) {
    struct Shared {
      unsigned counts[passes][digits];
    } &shared = GANGWAY_BLOCK_MEMORY(Shared);
    for (int pass = 0; pass < passes; pass++)
      shared.counts[pass][thread] = 0;
    __gw_lib_barrier();
    for (Index first = block * batch * block_threads + thread; first < count;
         first += Index(blocks) * batch * block_threads) {
      Key some[batch];
#pragma unroll
      for (int k = 0; k < batch; k++)
        some[k] = keys[std::min(first + k * block_threads, count - 1)];
#pragma unroll
      for (int k = 0; k < batch; k++)
        if (first + k * block_threads < count)
#pragma unroll
          for (int pass = 0; pass < passes; pass++)
            add_to(&shared.counts[pass][Order::digit(some[k], pass)], 1);
    }
    __gw_lib_barrier();
    for (int pass = 0; pass < passes; pass++)
      add_to(&totals[pass * digits + thread], shared.counts[pass][thread]);
  });
}

template <class Order, class Key> void radix_sort_on_gpu(Key *keys, Index count) {
  using Tile = RadixTile<Key, Order>;
  constexpr int passes = sizeof(Key);
  const int tiles = tiles_for(count, Tile::size);
  Buffer<Key> spare(count);
  Buffer<unsigned> words(Index(passes + tiles) * digits);
  clear(words.data, Index(passes + tiles) * digits);
  __gangway::count_digits<Order>(keys, count, words.data);
  Key *in = keys, *out = spare.data;
  for (int pass = 0; pass < passes; pass++, std::swap(in, out)) {
    unsigned *totals = words.data + pass * digits, *posts = words.data + passes * digits;
    __gangway::each_block<Tile::together>(tiles, [&](Index block, int thread) {
      const Tile tile{GANGWAY_BLOCK_MEMORY(typename Tile::Shared), thread, pass,
                      int(std::min(count - block * Tile::size, +Tile::size))};
      tile.run(block, in, out, totals, posts);
    });
  }
  if constexpr (passes % 2)
    __gangway::each(count, [&](Index i) { keys[i] = in[i]; });
}

// ---- On the host's cores

// Returns false, and moves nothing, if all keys have the same digit.
template <class Order, class Key>
bool radix_pass(const Parts &parts, const Key *in, Key *out, int pass) {
  struct alignas(64) Places {
    Index of[digits];
  };
  std::vector<Places> next(parts.count);
  parts.run([&](Index part, Index from, Index to) {
    Places counts{};
    for (Index i = from; i < to; i++)
      counts.of[Order::digit(in[i], pass)]++;
    next[part] = counts;
  });
  for (Index digit = 0, start = 0; digit < digits; digit++) {
    const Index first = start;
    for (Places &places : next)
      start += std::exchange(places.of[digit], start);
    if (start - first == parts.total)
      return false;
  }
  parts.run([&next, in, out, pass](Index part, Index from, Index to) {
    Places places = next[part];
    for (Index i = from; i < to; i++)
      out[places.of[Order::digit(in[i], pass)]++] = in[i];
  });
  return true;
}

template <class Order, class Key> void radix_sort_on_cores(Key *keys, Index count) {
  const Parts parts(count);
  std::unique_ptr<Key[]> spare(new Key[count]);
  Key *in = keys, *out = spare.get();
  for (int pass = 0; pass < int(sizeof(Key)); pass++)
    if (__gangway::radix_pass<Order>(parts, in, out, pass))
      std::swap(in, out);
  if (in != keys)
    parts.run([&](Index, Index from, Index to) { std::copy(in + from, in + to, keys + from); });
}

} // namespace __gangway

#endif
