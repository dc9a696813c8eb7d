// Many threads updating a small table queue up at its few addresses. If the kernel does nothing
// else with the table, each block collects its updates in shared memory and adds them at the end.
// The copy is a window on the table's start: an update outside it goes to the table itself, so the
// table's size need not be known.
#include "analysis/affine.h"
#include "passes/gpu/kernel.h"

enum { WINDOW_BYTES = 16 << 10, MAX_TABLES = 2 };

typedef struct AtomicTable {
  Value *base;
  const Type *type;
  ReductionKind kind;
  Ops updates;
  Value *window;
} AtomicTable;

static ReductionKind kind_of_update(const Op *op) {
  static const ReductionKind kinds[] = {
      [ATOMIC_XCHG] = REDUCE_NONE,         [ATOMIC_ADD] = REDUCE_ADD,
      [ATOMIC_SUB] = REDUCE_ADD,           [ATOMIC_AND] = REDUCE_AND,
      [ATOMIC_NAND] = REDUCE_NONE,         [ATOMIC_OR] = REDUCE_OR,
      [ATOMIC_XOR] = REDUCE_XOR,           [ATOMIC_MAX] = REDUCE_MAX,
      [ATOMIC_MIN] = REDUCE_MIN,           [ATOMIC_UMAX] = REDUCE_UNSIGNED_MAX,
      [ATOMIC_UMIN] = REDUCE_UNSIGNED_MIN, [ATOMIC_FADD] = REDUCE_ADD,
      [ATOMIC_FSUB] = REDUCE_ADD};
  if (op->code == OP_GW_ACCUMULATE)
    return reduction_of(op) < REDUCE_LOGICAL_AND ? reduction_of(op) : REDUCE_NONE;
  int64_t code = op_int_attr(op, "bin_op", ATOMIC_XCHG);
  return op->code == OP_LLVM_ATOMICRMW && !op_result(op, 0)->uses && code < COUNT_OF(kinds)
             ? kinds[code]
             : REDUCE_NONE;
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

// Two tables that overlap still get all their updates, if those commute.
static bool collect_updates(AtomicTable *table, MemoryAccess first, MemoryAccesses all) {
  VEC_FOR_EACH (access, all) {
    bool commutes =
        kind_of_update(access.op) == table->kind && updated_type(access.op) == table->type;
    if (commutes && pointer_base(access.address) == table->base)
      vec_push(&table->updates, access.op);
    else if (!commutes && objects_may_alias(first, access))
      return false;
  }
  return true;
}

AtomicTables find_atomic_tables(Op *region) {
  AtomicTables tables = {0};
  MemoryAccesses all = accesses_in_body(region);
  Map seen = {0};
  VEC_FOR_EACH (access, all) {
    ReductionKind kind = kind_of_update(access.op);
    if (kind == REDUCE_NONE || tables.count == MAX_TABLES ||
        !is_contended(access.op, access.address))
      continue;
    AtomicTable *table = NEW(AtomicTable);
    *table = (AtomicTable){pointer_base(access.address), updated_type(access.op), kind, {0}, NULL};
    bool is_word = (table->type->kind == TYPE_INTEGER || table->type->kind == TYPE_FLOAT) &&
                   (table->type->width == 32 || table->type->width == 64);
    if (!is_word || !compute_operand_of(table->base) || !set_add(&seen, table->base) ||
        !collect_updates(table, access, all))
      continue;
    vec_push(&tables, table);
    const char *name = pointer_name(table->base);
    diag_remark(access.op->loc, "gpu: each block collects its updates of '%s' in shared memory",
                name ? name : "the array");
  }
  return tables;
}

static void redirect(Op *update, const AtomicTable *table, Value *window) {
  Builder b = builder_before(update);
  Value *address =
      llvm_cast(&b, OP_LLVM_PTRTOINT, op_operand(update, address_operand(update)), I64);
  Value *offset =
      llvm_binary(&b, OP_LLVM_SUB, address, llvm_cast(&b, OP_LLVM_PTRTOINT, table->base, I64));
  // Within the window, and on one of its elements.
  Value *stray = llvm_and(&b, offset, llvm_i64(&b, ~(WINDOW_BYTES - llvm_size_of(table->type))));
  Op *branch = scf_if(&b, llvm_icmp(&b, EQ, stray, llvm_i64(&b, 0)), NO_TYPES);
  Builder inside = builder_in(branch, 0);
  Value *slot = llvm_element(&inside, I8, window, offset);
  op_set_operand(build_clone(&inside, update, NULL), address_operand(update), slot);
  op_move_before(update, op_body(branch, 1)->last);
}

static Builder each_slot(Kernel *k, Builder *b, const AtomicTable *table, Value **index) {
  Share threads = thread_share(k, b, THREAD_LEVELS);
  Op *loop = scf_for(b, threads.index, llvm_i64(b, WINDOW_BYTES / llvm_size_of(table->type)),
                     threads.count, NO_VALUES);
  *index = for_index(loop);
  return builder_in(loop, 0);
}

static void clear_and_flush(Kernel *k, const AtomicTable *table) {
  const Type *type = table->type, *bits = type_int((int)type->width);
  Value *window = table->window, *index = NULL;
  Value *identity = build_identity(&k->entry, table->kind, type);
  Builder body = each_slot(k, &k->entry, table, &index);
  llvm_store(&body, identity, llvm_element(&body, type, window, index));
  build_barrier(k, &k->entry, WHOLE_BLOCK);

  Builder end = builder_before(op_body(k->region, 0)->last);
  build_barrier(k, &end, WHOLE_BLOCK);
  body = each_slot(k, &end, table, &index);
  Value *sum = llvm_load(&body, type, llvm_element(&body, type, window, index));
  // A slot that was never updated may lie past the table's end.
  Value *is_used = llvm_icmp(&body, NE, llvm_cast(&body, OP_LLVM_BITCAST, sum, bits),
                             llvm_cast(&body, OP_LLVM_BITCAST, identity, bits));
  body = builder_in(scf_if(&body, is_used, NO_TYPES), 0);
  build_accumulate(&body, table->kind, sum, llvm_element(&body, type, table->base, index));
}

void redirect_atomics(Kernel *k, AtomicTables tables) {
  VEC_FOR_EACH (table, tables) {
    table->window = reserve_shared(k, WINDOW_BYTES);
    VEC_FOR_EACH (update, table->updates)
      redirect(update, table, table->window);
  }
}

void flush_atomics(Kernel *k, AtomicTables tables) {
  VEC_FOR_EACH (table, tables)
    clear_and_flush(k, table);
}
