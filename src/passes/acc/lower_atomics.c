// gw-lower-atomics. An atomic construct becomes the first of these that can do its work: an atomic
// load or store, an atomicrmw, a compare-and-exchange loop, or plain code under a lock. The lock
// serves complex numbers and whatever is wider than 64 bits. All but the lock are relaxed.
#include "passes/acc/atomics.h"

#include "analysis/dependence.h"
#include "analysis/reduction_chain.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/rewrite.h"

enum { ORDER_ACQUIRE = 4, ORDER_RELEASE = 5, LOCK_COUNT = 1024 };
#define LOCKS "__gw_atomic_locks"

// Any atomic construct: at most one read, and at most one change.
typedef struct {
  Op *read, *change;
  bool reads_first;
  Value *address;
  const Type *type;
} Atomic;

typedef struct {
  Value *before, *after;
} Outcome;

bool is_atomic_construct(const Op *op) {
  return acc_is_op(op) && starts_with(op->name, "acc.atomic.") &&
         op_parent(op)->code != OP_ACC_ATOMIC_CAPTURE;
}

static void add_part(Atomic *atomic, Op *op) {
  if (op->code == OP_ACC_ATOMIC_READ) {
    atomic->read = op;
    atomic->reads_first = !atomic->change;
    atomic->type = atomic->type ? atomic->type : op_type_attr(op, FIELD_element_type);
  } else if (op->code == OP_ACC_ATOMIC_WRITE || op->code == OP_ACC_ATOMIC_UPDATE) {
    atomic->change = op;
    atomic->type = op->regions.count ? block_arg(op_body(op, 0), 0)->type : op_operand(op, 1)->type;
  } else {
    return;
  }
  atomic->address = op_operand(op, 0);
}

static Atomic read_atomic(Op *construct) {
  Atomic atomic = {0};
  add_part(&atomic, construct);
  if (construct->code == OP_ACC_ATOMIC_CAPTURE)
    FOR_EACH_OP (op, op_body(construct, 0))
      add_part(&atomic, op);
  return atomic;
}

static Value *new_value(Builder *b, Atomic atomic, Value *old) {
  if (atomic.change->code == OP_ACC_ATOMIC_WRITE)
    return op_operand(atomic.change, 1);
  Op *holder = build(b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES);
  region_clone(op_region(atomic.change, 0), op_region(holder, 0), &(Map){0});
  Values yielded = inline_region(op_region(holder, 0), VALUES(old), holder);
  op_erase(holder);
  return yielded.items[0];
}

static Value *load(Builder *b, const Type *type, Value *address) {
  if (is_llvm_ptr(address->type))
    return llvm_load(b, type, address);
  return op_result(build(b, OP_MEMREF_LOAD, VALUES(address), TYPES(type)), 0);
}

static Op *store(Builder *b, Value *value, Value *address) {
  return is_llvm_ptr(address->type) ? llvm_store(b, value, address)
                                    : build(b, OP_MEMREF_STORE, VALUES(value, address), NO_TYPES);
}

static void capture(Builder *b, Atomic atomic, Outcome outcome) {
  if (atomic.read)
    store(b, atomic.reads_first ? outcome.before : outcome.after, op_operand(atomic.read, 1));
}

static void run_plainly(Builder *b, Atomic atomic) {
  if (!atomic.change && !is_llvm_ptr(atomic.address->type)) {
    build(b, OP_MEMREF_COPY, VALUES(atomic.address, op_operand(atomic.read, 1)), NO_TYPES);
    return;
  }
  Outcome outcome = {0};
  if (atomic.read || atomic.change->code == OP_ACC_ATOMIC_UPDATE)
    outcome.before = load(b, atomic.type, atomic.address);
  if (atomic.change) {
    outcome.after = new_value(b, atomic, outcome.before);
    store(b, outcome.after, atomic.address);
  }
  capture(b, atomic, outcome);
}

void lower_atomic_plainly(Op *construct) {
  Builder b = builder_before(construct);
  run_plainly(&b, read_atomic(construct));
  op_erase(construct);
}

static Op *with_order(Op *access, const Type *type, int order) {
  op_set_attr(access, FIELD_ordering, attr_int(I64, order));
  op_set_attr(access, FIELD_alignment, attr_int(I64, llvm_size_of(type)));
  return access;
}

static Value *load_atomically(Builder *b, const Type *type, Value *address) {
  return op_result(with_order(llvm_load(b, type, address)->op, type, ORDER_MONOTONIC), 0);
}

// ---- atomicrmw

// Leaves in the update's body only what depends on the old value.
static void hoist_invariants(const Op *update, Op *construct) {
  FOR_EACH_OP (op, op_body(update, 0)) {
    bool is_invariant = !op_has_trait(op, TERMINATOR) && !op->regions.count &&
                        (op_has_trait(op, PURE) || op->code == OP_LLVM_LOAD);
    VEC_FOR_EACH (use, op->operands)
      is_invariant &= !value_is_inside(use.value, update);
    if (is_invariant)
      op_move_before(op, construct);
  }
}

static const struct {
  const char *name;
  AtomicOp op;
  bool commutes;
} exchanges[] = {
    {"llvm.add", ATOMIC_ADD, true},          {"llvm.sub", ATOMIC_SUB, false},
    {"llvm.and", ATOMIC_AND, true},          {"llvm.or", ATOMIC_OR, true},
    {"llvm.xor", ATOMIC_XOR, true},          {"llvm.fadd", ATOMIC_FADD, true},
    {"llvm.fsub", ATOMIC_FSUB, false},       {"llvm.intr.smax", ATOMIC_MAX, true},
    {"llvm.intr.smin", ATOMIC_MIN, true},    {"llvm.intr.umax", ATOMIC_UMAX, true},
    {"llvm.intr.umin", ATOMIC_UMIN, true},   {"llvm.intr.maxnum", ATOMIC_FMAX, true},
    {"llvm.intr.minnum", ATOMIC_FMIN, true},
};

// `a < b ? b : a` and its kin.
static bool match_extremum(const Op *select, AtomicOp *op) {
  const Op *compare = defined_by(op_operand(select, 0), OP_LLVM_ICMP);
  int64_t predicate = compare ? op_int_attr(compare, FIELD_predicate, EQ) : EQ;
  if (predicate == EQ || predicate == NE || op_result(select, 0)->type->kind != TYPE_INTEGER)
    return false;
  Value *a = op_operand(compare, 0), *b = op_operand(compare, 1);
  bool is_straight = op_operand(select, 1) == a && op_operand(select, 2) == b;
  if (!is_straight && (op_operand(select, 1) != b || op_operand(select, 2) != a))
    return false;
  bool is_greater = predicate == SGT || predicate == SGE || predicate == UGT || predicate == UGE;
  bool is_max = is_greater == is_straight;
  *op =
      predicate >= ULT ? (is_max ? ATOMIC_UMAX : ATOMIC_UMIN) : (is_max ? ATOMIC_MAX : ATOMIC_MIN);
  return true;
}

// The operand that `step` combines with the old value, or NULL.
static Value *other_operand(const Op *update, const Op *step, int first, bool commutes) {
  Value *old = block_arg(op_body(update, 0), 0);
  Value *lhs = op_operand(step, first), *rhs = op_operand(step, first + 1);
  Value *other = lhs == old ? rhs : commutes && rhs == old ? lhs : NULL;
  return other && !value_is_inside(other, update) ? other : NULL;
}

static Value *match_exchange(Builder *b, const Op *update, AtomicOp *op) {
  const Block *body = op_body(update, 0);
  const Op *step = op_operand(body->last, 0)->op;
  FOR_EACH_OP (inner, body)
    if (inner != body->last && inner != step && !op_has_trait(inner, PURE))
      return NULL;
  if (!step || step->block != body)
    return NULL;
  if (step->code == OP_LLVM_SELECT)
    return match_extremum(step, op) ? other_operand(update, step, 1, true) : NULL;
  // Clang contracts `x += a * b`.
  if (equals(step->name, "llvm.intr.fmuladd") && op_operand(step, 2) == block_arg(body, 0) &&
      !value_is_inside(op_operand(step, 0), update) &&
      !value_is_inside(op_operand(step, 1), update)) {
    *op = ATOMIC_FADD;
    return llvm_binary(b, OP_LLVM_FMUL, op_operand(step, 0), op_operand(step, 1));
  }
  for (int i = 0; i < COUNT_OF(exchanges); i++)
    if (equals(step->name, exchanges[i].name)) {
      *op = exchanges[i].op;
      return other_operand(update, step, 0, exchanges[i].commutes);
    }
  return NULL;
}

static Value *try_exchange(Builder *b, Atomic atomic) {
  if (atomic.change->code == OP_ACC_ATOMIC_WRITE)
    return llvm_atomic(b, ATOMIC_XCHG, atomic.address, op_operand(atomic.change, 1));
  AtomicOp op = ATOMIC_XCHG;
  Value *operand = match_exchange(b, atomic.change, &op);
  // GPUs add floating-point numbers atomically, but do not subtract them.
  if (operand && op == ATOMIC_FSUB) {
    op = ATOMIC_FADD;
    operand = op_result(build(b, OP_LLVM_FNEG, VALUES(operand), TYPES(operand->type)), 0);
  }
  return operand ? llvm_atomic(b, op, atomic.address, operand) : NULL;
}

// ---- Loops

static Value *reinterpret(Builder *b, Value *value, const Type *type) {
  return value->type == type ? value : llvm_cast(b, OP_LLVM_BITCAST, value, type);
}

static const Attr *step_of(Atomic atomic) {
  Chain chain;
  Block *body = atomic.change->regions.count ? op_body(atomic.change, 0) : NULL;
  bool is_step = body && !atomic.read && !body->next &&
                 match_chain(block_arg(body, 0), &body->last->operands.items[0], &chain) &&
                 chain.kind != REDUCE_NONE;
  return is_step ? reduction_attr(chain.kind) : NULL;
}

static Value *exchange_in_loop(Builder *b, Atomic atomic) {
  const Type *bits =
      atomic.type->kind == TYPE_FLOAT ? type_int((int)atomic.type->width) : atomic.type;
  Op *loop = scf_do_while(b, VALUES(load_atomically(b, bits, atomic.address)));
  Builder body = builder_in(loop, 0);
  Value *expected = block_arg(op_body(loop, 0), 0);
  Value *desired = new_value(&body, atomic, reinterpret(&body, expected, atomic.type));
  desired = reinterpret(&body, desired, bits);
  Value *found = llvm_compare_exchange(&body, atomic.address, expected, desired);
  Ops attempts = ops_with_code(loop, OP_LLVM_CMPXCHG);
  op_set_attr(vec_last(&attempts), GW_ATOMIC_STEP, step_of(atomic));
  op_set_attr(op_operand(loop, 0)->op, GW_ATOMIC_STEP, step_of(atomic));
  scf_repeat_while(loop, llvm_icmp(&body, NE, found, expected), VALUES(found));
  return reinterpret(b, op_result(loop, 0), atomic.type);
}

static Value *lock_for(Builder *b, Value *address) {
  Op *module = module_of(b->block->region->op);
  if (!symbol_lookup(module, intern(LOCKS)))
    llvm_define_locks(module, LOCKS, LOCK_COUNT);
  Value *number = llvm_cast(b, OP_LLVM_PTRTOINT, address, I64);
  number = llvm_binary(b, OP_LLVM_LSHR, number, llvm_i64(b, 4));
  number = llvm_and(b, number, llvm_i64(b, LOCK_COUNT - 1));
  return llvm_element(b, I32, llvm_address_of(b, LOCKS), number);
}

// The holder unlocks within the same turn of the loop, so the rest of its warp cannot starve it.
static void run_locked(Builder *b, Atomic atomic) {
  Value *lock = lock_for(b, atomic.address);
  Op *loop = scf_do_while(b, NO_VALUES);
  Builder body = builder_in(loop, 0);
  Value *was_held = llvm_atomic(&body, ATOMIC_XCHG, lock, llvm_i32(&body, 1));
  with_order(was_held->op, I32, ORDER_ACQUIRE);
  Value *must_retry = llvm_icmp(&body, NE, was_held, llvm_i32(&body, 0));
  Builder held = builder_in(scf_if(&body, must_retry, NO_TYPES), 1);
  run_plainly(&held, atomic);
  with_order(llvm_store(&held, llvm_i32(&held, 0), lock), I32, ORDER_RELEASE);
  scf_repeat_while(loop, must_retry, NO_VALUES);
}

static bool has_hardware_atomics(const Type *type) {
  bool is_number = type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
  return is_llvm_ptr(type) ||
         (is_number && type->width <= 64 && type->width == 8 * llvm_size_of(type));
}

static void run_atomically(Builder *b, Atomic atomic) {
  if (!has_hardware_atomics(atomic.type)) {
    run_locked(b, atomic);
  } else if (!atomic.change) {
    capture(b, atomic, (Outcome){.before = load_atomically(b, atomic.type, atomic.address)});
  } else if (!atomic.read && atomic.change->code == OP_ACC_ATOMIC_WRITE) {
    with_order(store(b, op_operand(atomic.change, 1), atomic.address), atomic.type,
               ORDER_MONOTONIC);
  } else {
    Outcome outcome = {.before = try_exchange(b, atomic)};
    if (!outcome.before)
      outcome.before = exchange_in_loop(b, atomic);
    if (atomic.read && !atomic.reads_first)
      outcome.after = new_value(b, atomic, outcome.before);
    capture(b, atomic, outcome);
  }
}

static void lower(Op *construct) {
  Atomic atomic = read_atomic(construct);
  if (!is_llvm_ptr(atomic.address->type))
    return;
  if (atomic.change && atomic.change->regions.count)
    hoist_invariants(atomic.change, construct);
  Builder b = builder_before(construct);
  if (op_value(construct, FIELD_ifCond)) {
    Op *branch = scf_if(&b, op_value(construct, FIELD_ifCond), NO_TYPES);
    b = builder_in(branch, 1);
    run_plainly(&b, atomic);
    b = builder_in(branch, 0);
  }
  run_atomically(&b, atomic);
  op_erase(construct);
}

void pass_gw_lower_atomics(Op *root, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_where(root, is_atomic_construct);
  VEC_FOR_EACH (construct, constructs)
    lower(construct);
}
