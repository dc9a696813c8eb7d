// Scans, and the compactions that they give. On a GPU a scan reads and writes its data once: each
// block scans a tile, posts its total, and looks back over the posts of the blocks before it, as in
// Merrill and Garland's decoupled look-back.
#ifndef GANGWAY_STDPAR_SCAN_HPP
#define GANGWAY_STDPAR_SCAN_HPP

#include "reduce.hpp"

namespace __gangway {

enum PostKind : unsigned { not_posted, own_total, running_total };

// Each word has half of the value and half says what it is, so that no fence is needed.
template <class Value> struct Post {
  static constexpr int count = sizeof(Slot<Value>::words) / sizeof(unsigned);
  unsigned long words[count];

  // A value's padding has no value.
  static unsigned long pack(PostKind kind, unsigned half __attribute__((maybe_undef))) {
    return (unsigned long)kind << 32 | half;
  }

  void set(PostKind kind, const Slot<Value> &slot) {
#pragma unroll
    for (int i = 0; i < count; i++)
      __gangway::post(&words[i], pack(kind, slot.words[i]));
  }

  PostKind await(Slot<Value> &slot) const {
    for (;;) {
      unsigned all = ~0u, any = 0;
#pragma unroll
      for (int i = 0; i < count; i++) {
        unsigned long word = __gangway::peek(&words[i]);
        slot.words[i] = unsigned(word);
        all &= unsigned(word >> 32);
        any |= unsigned(word >> 32);
      }
      if (all && all == any)
        return PostKind(all);
    }
  }
};

// Member 0 of the calling group gets the total of the tiles before `tile`.
template <class Value, class Op>
Slot<Value> look_back(const Post<Value> *posts, Index tile, int member, Op &op) {
  Slot<Value> total;
  for (Index nearest = tile - 1;; nearest -= group_threads) {
    Slot<Value> own;
    const bool is_running = nearest < member || posts[nearest - member].await(own) == running_total;
    const unsigned running = __gw_lib_ballot(is_running);
    own = __gangway::fold_group(own, member, running ? __builtin_ctz(running) + 1 : group_threads,
                                op);
    if (member == 0)
      total = nearest == tile - 1 ? own.value : Value(op(own.value, total.value));
    if (running)
      return total;
  }
}

// What comes before a value, if anything does.
template <class Value> struct Prefix {
  Slot<Value> slot;
  bool exists = false;

  template <class Op> void add(Value next, Op &op) {
    slot = exists ? Value(op(slot.value, next)) : next;
    exists = true;
  }
};

// One thread's work on a tile. A group's part of the tile passes through shared memory, so that each
// thread can have neighbouring items.
template <class Value> struct ScanTile {
  static constexpr int items = items_in<Value>(188), group_items = items * group_threads;
  static constexpr Index size = items * block_threads;

  struct Shared {
    Slot<Value> values[size], of_group[block_groups], before;
  };

  Shared &shared;
  Index tile;
  int member, group, count; // of the tile's items

  Index start() const { return tile * size + group * group_items; }
  int group_count() const { return count - group * group_items; }
  Slot<Value> *group_values() const { return shared.values + group * group_items; }

  template <class Term> void load(const Term &term) const {
    if (count == size) {
      Slot<Value> loaded[items];
#pragma unroll
      for (int k = 0; k < items; k++)
        loaded[k] = term(start() + member + k * group_threads);
#pragma unroll
      for (int k = 0; k < items; k++)
        group_values()[member + k * group_threads] = loaded[k];
    } else {
#pragma unroll 1
      for (int i = member; i < std::min(group_count(), +group_items); i += group_threads)
        group_values()[i] = term(start() + i);
    }
    __gw_lib_group_barrier();
  }

  // Calls visit(k) for the first `most` of `items`, with no tests in a whole tile.
  template <class Visit> void visit(int first, int most, const Visit &visit) const {
    if (count == size) {
#pragma unroll
      for (int k = first; k < items; k++)
        visit(k);
    } else {
#pragma unroll 1
      for (int k = first; k < std::min(most, +items); k++)
        visit(k);
    }
  }

  template <class Op> Prefix<Value> groups_before(int end, Prefix<Value> prefix, Op &op) const {
#pragma unroll 1
    for (int g = 0; g < end && g * group_items < count; g++)
      prefix.add(shared.of_group[g].value, op);
    return prefix;
  }

  // For the first group.
  template <class Op> void exchange(Post<Value> *posts, Prefix<Value> before, Op &op) const {
    const Slot<Value> total = groups_before(block_groups, {}, op).slot;
    if (tile > 0) {
      if (member == 0)
        posts[tile].set(own_total, total);
      before = {__gangway::look_back(posts, tile, member, op), true};
    }
    if (member > 0)
      return;
    shared.before = before.slot;
    before.add(total.value, op);
    posts[tile].set(running_total, before.slot);
  }

  template <bool is_exclusive, class Op>
  void scan(Post<Value> *posts, const Prefix<Value> &init, Op &op) const {
    Slot<Value> *own = group_values() + member * items, total = own[0];
    const int own_count = group_count() - member * items;
    visit(1, own_count, [&](int k) { total = Value(op(total.value, own[k].value)); });
    total = __gangway::scan_group(total, member, own_count > 0, op);
    if (own_count > 0 && (own_count <= items || member == group_threads - 1))
      shared.of_group[group] = total;
    const Slot<Value> of_earlier_members = __gangway::shuffle(total, member - 1);
    __gw_lib_barrier();
    if (group == 0)
      exchange(posts, init, op);
    __gw_lib_barrier();
    if (own_count > 0) {
      Prefix<Value> prefix = groups_before(group, {shared.before, tile > 0 || init.exists}, op);
      if (member > 0)
        prefix.add(of_earlier_members.value, op);
      visit(0, own_count, [&](int k) {
        const Slot<Value> earlier = prefix.slot;
        prefix.add(own[k].value, op);
        own[k] = is_exclusive ? earlier : prefix.slot;
      });
    }
    __gw_lib_group_barrier();
  }

  template <class Emit> void store(const Emit &emit) const {
    visit(0, (group_count() - member + group_threads - 1) / group_threads, [&](int k) {
      emit(start() + member + k * group_threads, group_values()[member + k * group_threads].value);
    });
  }
};

// Calls emit(index, value) with each result, after term(index). `total` may be null.
template <bool is_exclusive, class Value, class Op, class Term, class Emit>
void scan_on_gpu(Index count, const Prefix<Value> &init, Op &op, const Term &term, const Emit &emit,
                 Slot<Value> *total = nullptr) {
  using Tile = ScanTile<Value>;
  const int tiles = tiles_for(count, Tile::size);
  Buffer<Post<Value>> buffer(tiles);
  Post<Value> *posts = buffer.data;
  clear((unsigned *)posts, tiles * (sizeof *posts / sizeof(unsigned)));
  __gangway::each_block<4>(tiles, [&](Index block, int thread) {
    const Tile tile{GANGWAY_BLOCK_MEMORY(typename Tile::Shared), block, thread % group_threads,
                    thread / group_threads, int(std::min(count - block * Tile::size, +Tile::size))};
    tile.load(term);
    tile.template scan<is_exclusive>(posts, init, op);
    tile.store(emit);
  });
  if (total)
    __gangway::fetch(posts + tiles - 1).await(*total);
}

template <bool is_exclusive, class Value, class Op, class Term, class Emit>
void scan_range(Index from, Index to, std::optional<Value> before, Op &op, const Term &term,
                const Emit &emit) {
  if (!before) {
    before.emplace(term(from));
    emit(from++, *before);
  }
  Value total = std::move(*before);
  for (Index i = from; i < to; i++) {
    Value next = term(i);
    if (is_exclusive)
      emit(i, total);
    total = op(total, next);
    if (!is_exclusive)
      emit(i, total);
  }
}

template <bool is_exclusive, class Value, class Op, class Term, class Emit>
void scan_on_cores(Index count, const std::optional<Value> &init, Op &op, const Term &term,
                   const Emit &emit) {
  const Parts parts(count);
  std::vector<std::optional<Value>> before(parts.count, init);
  parts.run([&](Index part, Index from, Index to) {
    if (part + 1 < parts.count)
      before[part + 1].emplace(__gangway::fold_range<Value>(from, to, op, term));
  });
  for (Index part = 1; part < parts.count; part++)
    if (before[part - 1])
      before[part].emplace(Value(op(*before[part - 1], *before[part])));
  parts.run([&](Index part, Index from, Index to) {
    __gangway::scan_range<is_exclusive>(from, to, before[part], op, term, emit);
  });
}

template <bool is_exclusive, class Value, class In, class Out, class Op, class Map>
Out scan(In first, In last, Out out, const std::optional<Value> &init, Op &op, Map &map) {
  const Index count = __gangway::length(first, last);
  if (count <= 0)
    return out;
  auto term = [&](Index i) -> Value { return map(*__gangway::at(first, i)); };
  auto emit = [&](Index i, const Value &value) { *__gangway::at(out, i) = value; };
  if constexpr (builds_for_gpu && !fits_group<Value>) {
    __gw_lib_remark("a scan runs on the host's cores: its values are large, or not plain bytes");
  } else if constexpr (builds_for_gpu) {
    if (uses_gpu()) {
      Staged staged(__gangway::reads(first, count), __gangway::writes(out, count));
      __gangway::scan_on_gpu<is_exclusive>(
          count, init ? Prefix<Value>{*init, true} : Prefix<Value>{}, op, term, emit);
      return __gangway::at(out, count);
    }
  }
  __gangway::scan_on_cores<is_exclusive>(count, init, op, term, emit);
  return __gangway::at(out, count);
}

// ---- Compaction

// A scanned word is twice the number that passed so far, and one more if this one did.
template <class Test, class Place>
Index select_on_gpu(Index count, const Test &test, const Place &place) {
  constexpr Index most = 1 << 30;
  auto op = [](unsigned earlier, unsigned later) { return (earlier & ~1u) + later; };
  Index passed = 0;
  for (Index from = 0; from < count; from += most) {
    Slot<unsigned> total;
    __gangway::scan_on_gpu<false>(
        std::min(count - from, +most), Prefix<unsigned>{}, op,
        [&](Index i) { return test(from + i) ? 3u : 0u; },
        [&](Index i, unsigned word) { place(from + i, word & 1, passed + word / 2 - (word & 1)); },
        &total);
    passed += total.value / 2;
  }
  return passed;
}

// The two kinds are listed apart, which takes no branch that the processor could mistake.
template <class Place>
void place_range(const bool *passes, Index from, Index to, Index before, const Place &place) {
  constexpr int most = 256;
  for (; from < to; from += most) {
    unsigned char kept[most], others[most];
    const int count = int(std::min(to - from, Index(most)));
    int passed = 0;
    for (int i = 0; i < count; passed += passes[from + i++])
      kept[passed] = others[i - passed] = i;
    for (int k = 0; k < passed; k++)
      place(from + kept[k], true, before + k);
    for (int k = 0; k < count - passed; k++)
      place(from + others[k], false, before + others[k] - k);
    before += passed;
  }
}

template <class Test, class Place>
Index select_on_cores(Index count, const Test &test, const Place &place) {
  const Parts parts(count);
  std::unique_ptr<bool[]> passes(new bool[count]);
  std::vector<Index> before(parts.count + 1);
  parts.run([&](Index part, Index from, Index to) {
    Index passed = 0;
    for (Index i = from; i < to; i++)
      passed += passes[i] = test(i);
    before[part + 1] = passed;
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  parts.run([&](Index part, Index from, Index to) {
    __gangway::place_range(passes.get(), from, to, before[part], place);
  });
  return before.back();
}

// Calls place(index, passes, how many before it passed) for each index. Returns how many passed.
template <class Test, class Place> Index select(Index count, const Test &test, const Place &place) {
  if (count <= 0)
    return 0;
  if constexpr (builds_for_gpu)
    if (uses_gpu())
      return __gangway::select_on_gpu(count, test, place);
  return __gangway::select_on_cores(count, test, place);
}

} // namespace __gangway

#endif
