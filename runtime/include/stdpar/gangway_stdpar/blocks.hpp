// Kernels whose threads work together. A construct that asks which thread it is gets exactly the
// gangs and lanes that it names.
#ifndef GANGWAY_STDPAR_BLOCKS_HPP
#define GANGWAY_STDPAR_BLOCKS_HPP

#include "loops.hpp"

// The device library's. A group is 32 neighbouring threads of a block, which make the same calls.
extern "C" {
int __gw_lib_lane() noexcept;
int __gw_lib_block() noexcept;
// Shared memory. Each call in the code has its own, of a constant size.
void *__gw_lib_block_memory(size_t bytes) noexcept;
[[clang::convergent]] void __gw_lib_barrier() noexcept;
[[clang::convergent]] void __gw_lib_group_barrier() noexcept;
[[clang::convergent]] unsigned __gw_lib_shuffle([[clang::maybe_undef]] unsigned value,
                                                int from) noexcept;
// These give a bit for each member of the group: that votes yes, and that has the same byte.
[[clang::convergent]] unsigned __gw_lib_ballot(int vote) noexcept;
[[clang::convergent]] unsigned __gw_lib_peers(unsigned byte) noexcept;
}

namespace __gangway {

constexpr int block_threads = 256, group_threads = 32, block_groups = block_threads / group_threads;

// It stays a call until the construct has become a kernel.
template <int together, class Body>
__attribute__((noinline, annotate("__gw_inline_late", together))) void run_thread(const Body &body) {
  int thread = __gw_lib_lane();
  __builtin_assume(thread >= 0 && thread < block_threads);
  body(Index(__gw_lib_block()), thread);
}

// Calls body(block, thread) in every thread of every block, on a GPU. Registers are rationed so that
// a multiprocessor can run `together` blocks, unless that is 0.
template <int together = 0, class Body>
void each_block(Index blocks, const Body &__gw_callable) {
#pragma acc parallel loop gang num_gangs(blocks) vector_length(256)
  for (Index block = 0; block < blocks; block++) {
#pragma acc loop vector
    for (int thread = 0; thread < 256; thread++)
      if (__builtin_is_device_code())
        __gangway::run_thread<together>(__gw_callable);
  }
}

#define GANGWAY_BLOCK_MEMORY(Type) (*(Type *)__gw_lib_block_memory(sizeof(Type)))

inline int tiles_for(Index count, Index tile) {
  return int((count + tile - 1) / tile);
}

// As many as the device runs at once, unless there is less to do.
inline int resident_blocks(Index count) {
  return tiles_for(std::min(count, __gw_lib_resident_threads()), block_threads);
}

// An odd number, so that threads which each take that many neighbours use different banks.
template <class Value> constexpr int items_in(int bytes) {
  return (std::max(bytes / int(sizeof(Slot<Value>)), 1) - 1) | 1;
}

template <class Value> Slot<Value> shuffle(Slot<Value> slot, int from) {
#pragma unroll
  for (unsigned i = 0; i < sizeof slot.words / sizeof(unsigned); i++)
    slot.words[i] = __gw_lib_shuffle(slot.words[i], from);
  return slot;
}

template <class Word> Word peek(const Word *word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

template <class Word> void post(Word *word, Word value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

inline unsigned add_to(unsigned *word, unsigned value) {
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

// Each member's value combined with all before it. Those that have none come last.
template <class Value, class Op>
Slot<Value> scan_group(Slot<Value> own, int member, bool has_value, Op &op) {
#pragma unroll
  for (int step = 1; step < group_threads; step *= 2) {
    Slot<Value> earlier = __gangway::shuffle(own, member - step);
    if (has_value && member >= step)
      own = Value(op(earlier.value, own.value));
  }
  return own;
}

// Member 0 gets the values of the first `count` members combined, the last one leftmost.
template <class Value, class Op>
Slot<Value> fold_group(Slot<Value> own, int member, int count, Op &op) {
#pragma unroll 1
  for (int step = 1; step < count; step *= 2) {
    Slot<Value> later = __gangway::shuffle(own, member + step);
    if (member + step < count)
      own = Value(op(later.value, own.value));
  }
  return own;
}

inline void clear(unsigned *words, Index count) {
  __gangway::each(count, [&](Index i) { words[i] = 0; });
}

} // namespace __gangway

#endif
