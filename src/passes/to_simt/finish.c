// Finishes a region's reductions in the same launch. Each block leaves its part in its slab and
// takes a ticket; the block with the last ticket combines the parts in a fixed order. So any type
// and operator works without atomics on it, and a run repeats its result bit for bit.
#include "dialect/acc/acc.h"
#include "passes/to_simt/kernel.h"

// More blocks leave more parts to combine, but keep the device's accesses closer together, which
// matters when reads and writes alternate.
enum { READING_WAVES = 4, WRITING_WAVES = 16 };

Ops detach_final_accumulations(Kernel *k) {
  Ops finals = {0};
  bool is_followed = false, only_reads = true;
  FOR_EACH_OP_REVERSE (op, op_body(k->region, 0)) {
    if (op->code == OP_GW_ACCUMULATE && !is_followed &&
        is_host_computable(k->region, op_value(op, "target"))) {
      vec_push(&finals, op);
      op_detach(op);
    } else {
      is_followed |= op->next && memory_accesses(op).count;
      only_reads &= !writes_memory(op);
    }
  }
  if (finals.count && !k->waves)
    k->waves = only_reads ? READING_WAVES : WRITING_WAVES;
  return finals;
}

static Value *combine_parts(Kernel *k, Builder *b, const Op *accumulation, Value *offset) {
  ReductionKind kind = reduction_of(accumulation);
  const Type *type = op_operand(accumulation, 0)->type;
  Share threads = thread_share(k, b, THREAD_LEVELS);
  Op *loop = scf_for(b, threads.index, k->blocks.count, threads.count,
                     VALUES(build_identity(b, kind, type)));
  op_set_attr(loop, "loop_annotation",
              attr_opaque("#llvm.loop_annotation<unroll = <count = 8 : i32>>"));
  Builder body = builder_in(loop, 0);
  Value *part = llvm_load(&body, type, slab_address(k, &body, for_index(loop), offset));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, kind, for_carried(loop, 0), part)));
  return reduce_group(k, b, WHOLE_BLOCK, kind, op_result(loop, 0));
}

static Builder in_leader(Kernel *k, Builder *b) {
  return builder_in(scf_if(b, is_leader(k, b, WHOLE_BLOCK), NO_TYPES), 0);
}

static Value *is_last_block(Kernel *k, Builder *b, Ops accumulations, Values offsets) {
  Op *guard = scf_if(b, is_leader(k, b, WHOLE_BLOCK), TYPES(I32));
  Builder leader = builder_in(guard, 0);
  VEC_FOR_EACH (op, accumulations)
    llvm_store(&leader, op_operand(op, 0),
               slab_address(k, &leader, k->blocks.index, offsets.items[op_index]));
  build_simt(&leader, OP_SIMT_FENCE, NO_VALUES);
  scf_set_yield(guard, 0,
                VALUES(llvm_atomic(&leader, ATOMIC_ADD, k->scratch, llvm_i32(&leader, 1))));
  Builder others = builder_in(guard, 1);
  scf_set_yield(guard, 1, VALUES(llvm_i32(&others, 0)));
  Value *ticket =
      k->max_threads == 1 ? op_result(guard, 0) : broadcast(k, b, WHOLE_BLOCK, op_result(guard, 0));
  return llvm_icmp(b, EQ, llvm_add(b, llvm_resize_unsigned(b, ticket, I64), llvm_i64(b, 1)),
                   k->blocks.count);
}

// The accumulations are still detached, so a use with no block is theirs.
static void mark_results(const Op *region, bool is_alone) {
  VEC_FOR_EACH (arg, op_body(region, 0)->args) {
    Op *clause = compute_operand_of(arg)->op;
    if (!acc_is_data_entry(clause) || !arg->uses)
      continue;
    bool is_result = is_alone && value_has_one_use(arg) && !arg->uses->user->block;
    op_set_attr(clause, GW_ONLY_RESULT,
                attr_bool(is_result && op_int_attr(clause, GW_ONLY_RESULT, true)));
  }
}

void finish_reductions(Kernel *k, Ops accumulations) {
  bool is_alone = !ops_with_code(k->region, OP_GW_ACCUMULATE).count;
  mark_results(k->region, is_alone);
  if (!accumulations.count)
    return;
  Builder b = builder_before(op_body(k->region, 0)->last);
  b.loc = k->region->loc;
  if (!is_int(k->wanted_blocks, 1) || requested_gangs(k->region)) {
    Values offsets = {0};
    VEC_FOR_EACH (op, accumulations)
      vec_push(&offsets,
               reserve_slab(k, llvm_i64(&k->host, llvm_size_of(op_operand(op, 0)->type))));
    b = builder_in(scf_if(&b, is_last_block(k, &b, accumulations, offsets), NO_TYPES), 0);
    build_simt(&b, OP_SIMT_FENCE, NO_VALUES);
    VEC_FOR_EACH (op, accumulations)
      op_set_operand(op, 0, combine_parts(k, &b, op, offsets.items[op_index]));
    b = in_leader(k, &b);
    llvm_store(&b, llvm_i32(&b, 0), k->scratch);
  } else {
    build_barrier(k, &b, WHOLE_BLOCK);
    b = in_leader(k, &b);
  }

  while (accumulations.count) {
    Op *op = vec_pop(&accumulations);
    op_insert(op, b.block, b.before);
    op_set_attr(op, GW_EXCLUSIVE, is_alone ? attr_unit() : NULL);
  }
}
