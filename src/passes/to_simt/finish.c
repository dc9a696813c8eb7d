// Finishes a region's reductions in the same launch. Each block leaves its part in its slab and
// takes a ticket; the block with the last ticket combines the parts in a fixed order. So any type
// and operator works without atomics on it, and a run repeats its result bit for bit. These steps
// run once a block, so they are functions that the module's kernels share.
#include "dialect/acc/acc.h"
#include "ir/print.h"
#include "passes/to_simt/kernel.h"
#include "support/uniquer.h"

#include <inttypes.h>
#include <string.h>

// More blocks leave more parts to combine, but keep the device's accesses closer together, which
// matters when reads and writes alternate.
enum { READING_WAVES = 4, WRITING_WAVES = 16 };

Ops detach_final_accumulations(Kernel *k) {
  Ops finals = {0};
  bool is_followed = false, only_reads = true;
  FOR_EACH_OP_REVERSE (op, op_body(k->region, 0)) {
    if (op->code == OP_GW_ACCUMULATE && !is_followed &&
        is_host_computable(k->region, op_value(op, FIELD_target))) {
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

typedef struct {
  ReductionKind kind;
  const Type *type;
} Reduction;
// Builds a shared function's body at `k->entry`, and returns its result.
typedef Value *StepBuilder(Kernel *k, Reduction reduction, Values parameters);

static Value *call_step(Kernel *caller, Builder *b, const char *step, StepBuilder *build_step,
                        Reduction reduction, Values arguments) {
  const char *type = type_to_text(reduction.type);
  const char *name = intern(
      format("__gw_%s_%d_%" PRIx64, step, (int)reduction.kind, hash_bytes(0, type, strlen(type))));
  Op *module = op_root(caller->region);
  if (!symbol_lookup(module, name)) {
    Op *function = llvm_define(module, NO_LOC, name,
                               llvm_function_type(reduction.type, value_types(arguments)), true);
    op_set_attr(function, FIELD_no_inline, attr_unit());
    Kernel k = {.entry = builder_at_end(op_body(function, 0), NO_LOC),
                .max_threads = MAX_BLOCK_THREADS};
    locate_thread(&k);
    Value *result = build_step(&k, reduction, op_body(function, 0)->args);
    build(&k.entry, OP_LLVM_RETURN, VALUES(result), NO_TYPES);
  }
  caller->synchronizes |= caller->max_threads > 1;
  return llvm_call(b, name, reduction.type, arguments);
}

static Value *build_block_total(Kernel *k, Reduction reduction, Values parameters) {
  return reduce_group(k, &k->entry, WHOLE_BLOCK, reduction.kind, parameters.items[0]);
}

Value *block_total(Kernel *k, Builder *b, ReductionKind kind, Value *value) {
  return k->max_threads == 1 ? value
                             : call_step(k, b, "block_total", build_block_total,
                                         (Reduction){kind, value->type}, VALUES(value));
}

// The thread's share of the parts, given the first one's address and the distance between them.
static Value *build_combine_parts(Kernel *k, Reduction reduction, Values parameters) {
  Builder *b = &k->entry;
  Value *threads = llvm_resize_unsigned(b, group_size(k, b, WHOLE_BLOCK), I64);
  Op *loop = scf_for(b, llvm_resize_unsigned(b, k->thread, I64), k->blocks.count, threads,
                     VALUES(build_identity(b, reduction.kind, reduction.type)));
  op_set_attr(loop, FIELD_loop_annotation,
              attr_opaque("#llvm.loop_annotation<unroll = <count = 8 : i32>>"));
  Builder body = builder_in(loop, 0);
  Value *offset = llvm_mul(&body, for_index(loop), parameters.items[1]);
  Value *part =
      llvm_load(&body, reduction.type, llvm_element(&body, I8, parameters.items[0], offset));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, reduction.kind, for_carried(loop, 0), part)));
  return op_result(loop, 0);
}

static Value *combine_parts(Kernel *k, Builder *b, const Op *accumulation, Value *offset) {
  Reduction reduction = {reduction_of(accumulation), op_operand(accumulation, 0)->type};
  Value *first = slab_address(k, b, llvm_i64(b, 0), offset);
  return block_total(k, b, reduction.kind,
                     call_step(k, b, "combine_parts", build_combine_parts, reduction,
                               VALUES(first, k->slab_stride)));
}

static Builder in_leader(Kernel *k, Builder *b) {
  return builder_in(scf_if(b, is_leader(k, b, WHOLE_BLOCK), NO_TYPES), 0);
}

// Takes a ticket from the counter at the parameter, which the last block sets back to zero.
static Value *build_is_last_block(Kernel *k, Reduction unused, Values parameters) {
  (void)unused;
  Builder *b = &k->entry;
  Op *guard = scf_if(b, is_leader(k, b, WHOLE_BLOCK), TYPES(I32));
  Builder leader = builder_in(guard, 0), others = builder_in(guard, 1);
  build_simt(&leader, OP_SIMT_FENCE, NO_VALUES);
  Value *one = llvm_i32(&leader, 1), *counter = parameters.items[0];
  Value *taken = llvm_add(&leader, llvm_atomic(&leader, ATOMIC_ADD, counter, one), one);
  Value *is_last = llvm_icmp(&leader, EQ, taken, llvm_resize(&leader, k->blocks.count, I32));
  scf_set_yield(guard, 0, VALUES(llvm_resize_unsigned(&leader, is_last, I32)));
  scf_set_yield(guard, 1, VALUES(llvm_i32(&others, 0)));
  Value *vote = build_simt(b, OP_SIMT_BARRIER_ANY, guard->results);
  is_last = llvm_icmp(b, NE, vote, llvm_i32(b, 0));
  Builder last = builder_in(scf_if(b, is_last, NO_TYPES), 0);
  build_simt(&last, OP_SIMT_FENCE, NO_VALUES);
  leader = in_leader(k, &last);
  llvm_store(&leader, llvm_i32(&leader, 0), counter);
  return is_last;
}

static Value *is_last_block(Kernel *k, Builder *b, Ops accumulations, Values offsets) {
  Builder leader = in_leader(k, b);
  VEC_FOR_EACH (op, accumulations)
    llvm_store(&leader, op_operand(op, 0),
               slab_address(k, &leader, k->blocks.index, offsets.items[op_index]));
  return call_step(k, b, "is_last_block", build_is_last_block, (Reduction){REDUCE_NONE, I1},
                   VALUES(k->scratch));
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
    VEC_FOR_EACH (op, accumulations)
      op_set_operand(op, 0, combine_parts(k, &b, op, offsets.items[op_index]));
  } else {
    build_barrier(k, &b, WHOLE_BLOCK);
  }
  b = in_leader(k, &b);

  while (accumulations.count) {
    Op *op = vec_pop(&accumulations);
    op_insert(op, b.block, b.before);
    op_set_attr(op, GW_EXCLUSIVE, is_alone ? attr_unit() : NULL);
  }
}
