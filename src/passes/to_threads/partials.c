#include "passes/to_threads/partials.h"

#include "dialect/gw/compute.h"
#include "passes/launch/host.h"
#include "passes/schedule/schedule.h"

// Any further gangs, and any reductions that do not fit the line, update the variable themselves.
enum { LINE_BYTES = 64, MAX_GANGS = 256, PART_BYTES = 8 };

// The accumulations that end the region, last first.
static Ops final_accumulations(const Op *region) {
  Ops finals = {0};
  for (Op *op = op_body(region, 0)->last->prev; op; op = op->prev) {
    bool fits = op->code == OP_GW_ACCUMULATE && finals.count < LINE_BYTES / PART_BYTES &&
                llvm_size_of(op_operand(op, 0)->type) <= PART_BYTES;
    if (fits && is_host_computable(region, op_value(op, FIELD_target)))
      vec_push(&finals, op);
    else if (memory_accesses(op).count)
      break;
  }
  return finals;
}

// The first line has the number of gangs.
static Value *part_address(Builder *b, Value *lines, Value *gang, int reduction) {
  Value *line = llvm_mul(b, llvm_add(b, gang, llvm_i64(b, 1)), llvm_i64(b, LINE_BYTES));
  return llvm_offset(b, llvm_element(b, I8, lines, line), (int64_t)reduction * PART_BYTES);
}

static void combine(Builder *b, const Op *accumulation, Value *target, Value *lines,
                    int reduction) {
  const Type *type = op_operand(accumulation, 0)->type;
  ReductionKind kind = reduction_of(accumulation);
  Value *zero = llvm_i64(b, 0), *one = llvm_i64(b, 1);
  Value *count = llvm_min(b, llvm_load(b, I64, lines), llvm_i64(b, MAX_GANGS));
  Value *first = llvm_load(b, type, part_address(b, lines, zero, reduction));
  Op *loop = scf_for(b, one, count, one, VALUES(first));
  op_set_attr(loop, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(loop, 0);
  Value *part = llvm_load(&body, type, part_address(&body, lines, for_index(loop), reduction));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, kind, for_carried(loop, 0), part)));
  build_accumulate(b, kind, op_result(loop, 0), target);
}

void combine_parts_on_host(Op *region, Share gangs) {
  Ops finals = final_accumulations(region);
  if (!finals.count)
    return;
  Value *lines = host_temporary(region, llvm_array_type(I8, (MAX_GANGS + 1L) * LINE_BYTES));
  op_set_attr(lines->op, FIELD_alignment, attr_int(I64, LINE_BYTES));
  Value *own_lines = compute_pass_in(region, lines);
  Builder after = builder_after(region), b = builder_before(op_body(region, 0)->last);
  Builder first =
      builder_in(scf_if(&b, llvm_icmp(&b, EQ, gangs.index, llvm_i64(&b, 0)), NO_TYPES), 0);
  llvm_store(&first, gangs.count, own_lines);
  Op *choice = scf_if(&b, llvm_icmp(&b, SLT, gangs.index, llvm_i64(&b, MAX_GANGS)), NO_TYPES);
  b = builder_in(choice, 0);
  for (int reduction = 0; finals.count; reduction++) {
    Op *op = vec_pop(&finals);
    combine(&after, op, compute_on_host(region, op_value(op, FIELD_target)), lines, reduction);
    llvm_store(&b, op_operand(op, 0), part_address(&b, own_lines, gangs.index, reduction));
    op_move_before(op, op_body(choice, 1)->last);
  }
}
