// Reductions. A sum of numbers is a reduction clause, and any other has kernels of its own.
#ifndef GANGWAY_STDPAR_REDUCE_HPP
#define GANGWAY_STDPAR_REDUCE_HPP

#include "blocks.hpp"

namespace __gangway {

template <class Value, class Op>
constexpr bool is_sum = std::is_arithmetic_v<Value> && is_plain<Value> &&
                        !std::is_same_v<Value, bool> &&
                        (std::is_same_v<Op, std::plus<>> || std::is_same_v<Op, std::plus<Value>>);

// The terms from `first` on, `step` apart. Small ones are fetched several at a time.
template <int batch, class Value, class Op, class Term>
Slot<Value> fold_terms(Index first, Index count, Index step, Op &op, const Term &term) {
  Slot<Value> total;
  Index i = first;
  if constexpr (batch > 1) {
    for (; i + (batch - 1) * step < count; i += batch * step) {
      Slot<Value> terms[batch];
#pragma unroll
      for (int k = 0; k < batch; k++)
        terms[k] = term(i + k * step);
      total = i == first ? terms[0].value : Value(op(total.value, terms[0].value));
#pragma unroll
      for (int k = 1; k < batch; k++)
        total = Value(op(total.value, terms[k].value));
    }
  }
#pragma unroll 1
  for (; i < count; i += step) {
    Value next = term(i);
    total = i == first ? next : Value(op(total.value, next));
  }
  return total;
}

// Each block leaves one value, and the host combines those.
template <int batch, class Value, class Op, class Term>
Value reduce_on_gpu(Index count, Value init, Op &op, const Term &term) {
  const int blocks = resident_blocks(count);
  Buffer<Slot<Value>> buffer(blocks);
  Slot<Value> *results = buffer.data;
  __gangway::each_block(blocks, [&](Index block, int thread) {
    struct Shared {
      Slot<Value> of_group[block_groups];
    } &shared = GANGWAY_BLOCK_MEMORY(Shared);
    const int member = thread % group_threads, group = thread / group_threads;
    const int busy = int(std::min(count - block * block_threads, Index(block_threads)));
    Slot<Value> own = __gangway::fold_terms<batch, Value>(block * block_threads + thread, count,
                                                          Index(blocks) * block_threads, op, term);
    own = __gangway::fold_group(own, member, std::min(busy - group * group_threads, +group_threads),
                                op);
    if (member == 0)
      shared.of_group[group] = own;
    __gw_lib_barrier();
    if (group > 0)
      return;
    own = __gangway::fold_group(shared.of_group[member % block_groups], member,
                                (busy + group_threads - 1) / group_threads, op);
    if (member == 0)
      results[block] = own;
  });
  Slot<Value> total = init;
  constexpr int most = 16384 / sizeof total;
  Slot<Value> parts[most];
  for (int done = 0; done < blocks; done += most) {
    const int some = std::min(blocks - done, +most);
    __gw_lib_download(parts, results + done, some * sizeof total);
    for (int i = 0; i < some; i++)
      total = Value(op(total.value, parts[i].value));
  }
  return total.value;
}

template <class Value, class Op, class Term>
Value fold_range(Index from, Index to, Op &op, const Term &term) {
  Value total = term(from);
  for (Index i = from + 1; i < to; i++) {
    Value next = term(i);
    total = op(total, next);
  }
  return total;
}

template <class Value, class Op, class Term>
Value reduce_on_cores(Index count, Value init, Op &op, const Term &term) {
  const Parts parts(count, 1);
  std::vector<std::optional<Value>> results(parts.count);
  parts.run([&](Index part, Index from, Index to) {
    results[part].emplace(__gangway::fold_range<Value>(from, to, op, term));
  });
  for (std::optional<Value> &result : results)
    init = op(init, *result);
  return init;
}

template <class Value> constexpr bool reduces_on_gpu = is_plain<Value> && sizeof(Value) <= 1024;

// `term` gives a Value for an index. `batch` is more than one if that takes little code.
template <int batch, class Value, class Op, class Term>
Value reduce_terms(Index count, Value init, Op &op, const Term &term, GwSpan a, GwSpan b = {}) {
  if (count <= 0)
    return init;
  if constexpr (is_sum<Value, Op>) {
    Staged staged(a, b);
    return __gangway::sum(count, init, term);
  } else {
    if constexpr (builds_for_gpu && !reduces_on_gpu<Value>) {
      __gw_lib_remark("a reduction runs on the host's cores: a GPU cannot hold its type of result");
    } else if constexpr (builds_for_gpu) {
      if (uses_gpu()) {
        Staged staged(a, b);
        return __gangway::reduce_on_gpu<(sizeof(Value) <= 32 ? batch : 1)>(count, init, op, term);
      }
    }
    return __gangway::reduce_on_cores(count, std::move(init), op, term);
  }
}

} // namespace __gangway

#endif
