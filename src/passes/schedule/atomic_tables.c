#include "passes/schedule/atomic_tables.h"

#include "analysis/affine.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"

enum { MAX_TABLES = 2 };

static ReductionKind kind_of_update(const Op *op) {
  if (op->code == OP_GW_ACCUMULATE)
    return reduction_of(op) < REDUCE_LOGICAL_AND ? reduction_of(op) : REDUCE_NONE;
  ReductionKind kind = op->code == OP_LLVM_ATOMICRMW ? reduction_of_atomic(op) : REDUCE_NONE;
  return kind == REDUCE_NUMBER_MAX || kind == REDUCE_NUMBER_MIN ? REDUCE_NONE : kind;
}

static int address_operand(const Op *update) {
  return update->code == OP_GW_ACCUMULATE;
}

static const Type *updated_type(const Op *update) {
  return op_operand(update, !address_operand(update))->type;
}

// Updates that follow a shared loop's index are spread out already.
static bool is_contended(const Op *update, Value *address) {
  bool is_in_shared_loop = false;
  for (const Op *op = op_parent(update); op; op = op_parent(op)) {
    if (!(shared_by(op) & LEVEL_ANY_GANG))
      continue;
    is_in_shared_loop = true;
    Value *base = NULL;
    Polynomial step, rest;
    Value *index = for_index(band_innermost(band_of((Op *)op)));
    if (polynomial_split(polynomial_of_address(address, &base), index, &step, &rest) &&
        !polynomial_is_zero(step))
      return false;
  }
  return is_in_shared_loop;
}

// Whether a later iteration of a sequential loop could see the update through the access.
static bool repeats_with(const Op *access, const Op *update) {
  Map in_bands = {0};
  Ops around = {0};
  for (Op *op = op_parent(update); op->code != OP_ACC_COMPUTE_REGION; op = op_parent(op)) {
    Band band = band_of(op);
    for (int i = 0; shared_by(op) && i < band.depth; i++)
      set_add(&in_bands, band.loops[i]);
    vec_push(&around, op);
  }
  VEC_FOR_EACH (op, around)
    if (is_loop(op) && !set_has(&in_bands, op) && op_is_inside(access, op))
      return true;
  return false;
}

// Nothing may tell that the updates come late. An update that commutes with them cannot, nor can an
// access that comes before them in its iteration, since other iterations' updates would race with
// it.
static bool collect_updates(AtomicTable *table, MemoryAccess first, MemoryAccesses all) {
  Ops earlier = {0};
  VEC_FOR_EACH (access, all) {
    bool commutes = access.address && kind_of_update(access.op) == table->kind &&
                    updated_type(access.op) == table->type;
    if (commutes && pointer_base(access.address) == table->base) {
      vec_push(&table->updates, access.op);
    } else if (!commutes && objects_may_alias(first, access)) {
      if (table->updates.count || !is_plain_load(access.op))
        return false;
      vec_push(&earlier, access.op);
    }
  }
  VEC_FOR_EACH (load, earlier)
    VEC_FOR_EACH (update, table->updates)
      if (repeats_with(load, update))
        return false;
  return table->updates.count > 0;
}

AtomicTables find_atomic_tables(Op *region) {
  AtomicTables tables = {0};
  MemoryAccesses all = accesses_in_body(region);
  Map seen = {0};
  VEC_FOR_EACH (access, all) {
    ReductionKind kind = kind_of_update(access.op);
    if (kind == REDUCE_NONE || !access.address || tables.count == MAX_TABLES ||
        !is_contended(access.op, access.address))
      continue;
    AtomicTable *table = NEW(AtomicTable);
    *table = (AtomicTable){
        .base = pointer_base(access.address), .type = updated_type(access.op), .kind = kind};
    bool is_word = (table->type->kind == TYPE_INTEGER || table->type->kind == TYPE_FLOAT) &&
                   (table->type->width == 32 || table->type->width == 64);
    if (!is_word || !compute_operand_of(table->base) || !set_add(&seen, table->base) ||
        !collect_updates(table, access, all))
      continue;
    table->is_scattered = !is_host_computable(region, access.address);
    vec_push(&tables, table);
    const char *name = pointer_name(table->base);
    diag_remark(access.op->loc, "each gang collects its updates of '%s' in a copy of its own",
                name ? name : "the array");
  }
  return tables;
}

static void redirect(Op *update, const AtomicTable *table) {
  Builder b = builder_before(update);
  Value *address =
      llvm_cast(&b, OP_LLVM_PTRTOINT, op_operand(update, address_operand(update)), I64);
  Value *offset =
      llvm_binary(&b, OP_LLVM_SUB, address, llvm_cast(&b, OP_LLVM_PTRTOINT, table->base, I64));
  // Within the window, and on one of its elements.
  Value *size = llvm_i64(&b, llvm_size_of(table->type));
  Value *covered = llvm_binary(&b, OP_LLVM_LSHR, llvm_i64(&b, WINDOW_BYTES), table->copy_bits);
  Value *stray = llvm_and(
      &b, offset, llvm_binary(&b, OP_LLVM_XOR, llvm_sub(&b, covered, size), llvm_i64(&b, -1)));
  Op *branch = scf_if(&b, llvm_icmp(&b, EQ, stray, llvm_i64(&b, 0)), NO_TYPES);
  Builder inside = builder_in(branch, 0);
  Value *term = op_operand(update, !address_operand(update));
  int64_t code = op_int_attr(update, FIELD_bin_op, ATOMIC_ADD);
  if (code == ATOMIC_SUB)
    term = llvm_binary(&inside, OP_LLVM_SUB, llvm_zero(&inside, term->type), term);
  else if (code == ATOMIC_FSUB)
    term = op_result(build(&inside, OP_LLVM_FNEG, VALUES(term), TYPES(term->type)), 0);
  offset = llvm_add(&inside, llvm_binary(&inside, OP_LLVM_SHL, offset, table->copy_bits),
                    llvm_mul(&inside, table->own_copy, size));
  build_accumulate(&inside, table->kind, term, llvm_element(&inside, I8, table->window, offset));
  op_move_before(update, op_body(branch, 1)->last);
}

void redirect_updates(const AtomicTable *table) {
  VEC_FOR_EACH (update, table->updates)
    redirect(update, table);
}

static Value *slot_count(Builder *b, const AtomicTable *table) {
  return llvm_i64(b, WINDOW_BYTES / llvm_size_of(table->type));
}

static Value *sum_of_copies(Builder *b, const AtomicTable *table, Value *element) {
  Value *one = llvm_i64(b, 1), *first = llvm_binary(b, OP_LLVM_SHL, element, table->copy_bits);
  first = llvm_element(b, table->type, table->window, first);
  Op *loop = scf_for(b, one, llvm_binary(b, OP_LLVM_SHL, one, table->copy_bits), one,
                     VALUES(llvm_load(b, table->type, first)));
  Builder body = builder_in(loop, 0);
  Value *part =
      llvm_load(&body, table->type, llvm_element(&body, table->type, first, for_index(loop)));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, table->kind, for_carried(loop, 0), part)));
  return op_result(loop, 0);
}

void clear_window(Builder *b, const AtomicTable *table, Share threads) {
  Op *loop = scf_for(b, threads.index, slot_count(b, table), threads.count, NO_VALUES);
  Builder body = builder_in(loop, 0);
  Value *identity = build_identity(&body, table->kind, table->type);
  llvm_store(&body, identity, llvm_element(&body, table->type, table->window, for_index(loop)));
}

void flush_window(Builder *b, const AtomicTable *table, Share threads) {
  const Type *type = table->type, *bits = type_int((int)type->width);
  Value *elements = llvm_binary(b, OP_LLVM_LSHR, slot_count(b, table), table->copy_bits);
  Op *loop = scf_for(b, threads.index, elements, threads.count, NO_VALUES);
  Builder body = builder_in(loop, 0);
  Value *sum = sum_of_copies(&body, table, for_index(loop));
  Value *identity =
      llvm_cast(&body, OP_LLVM_BITCAST, build_identity(&body, table->kind, type), bits);
  // A slot that was never updated may lie past the table's end.
  Value *is_used = llvm_icmp(&body, NE, llvm_cast(&body, OP_LLVM_BITCAST, sum, bits), identity);
  body = builder_in(scf_if(&body, is_used, NO_TYPES), 0);
  build_accumulate(&body, table->kind, sum,
                   llvm_element(&body, type, table->base, for_index(loop)));
}
