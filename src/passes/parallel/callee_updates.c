#include "passes/parallel/callee_updates.h"

#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/results.h"
#include "dialect/llvm/build.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"
#include "passes/parallel/environment.h"

// The plain loads and stores of one scalar at a fixed place in a global.
typedef struct {
  const char *name;
  Ops loads, stores;
} GlobalUse;

typedef struct {
  VEC(GlobalUse *) all;
  Map by_place, functions;
} GlobalUses;

static void note_access(GlobalUses *uses, Op *access) {
  int64_t offset = 0;
  Value *address = strip_constant_offsets(accessed_address(access), &offset);
  const Op *global = defined_by(address, OP_LLVM_ADDRESSOF) ? addressed_symbol(address->op) : NULL;
  if (!global || is_llvm_aggregate(accessed_type(access)))
    return;
  const char *place = intern(format("%p+%ld", (const void *)global, offset));
  GlobalUse *use = map_get(&uses->by_place, place);
  if (!use) {
    use = NEW(GlobalUse);
    use->name = name_of(address);
    map_put(&uses->by_place, place, use);
    vec_push(&uses->all, use);
  }
  Ops *list = access->code == OP_LLVM_LOAD ? &use->loads : &use->stores;
  vec_push(list, access);
}

static void study_callees(GlobalUses *uses, const Op *code) {
  Ops ops = ops_preorder(code);
  VEC_FOR_EACH (op, ops) {
    const Op *callee = is_direct_call(op) ? callee_of(op) : NULL;
    if (callee && set_add(&uses->functions, callee))
      study_callees(uses, callee);
    else if (is_function(code) && (is_plain_load(op) || is_plain_store(op)))
      note_access(uses, op);
  }
}

// The store of `g += x` for its load, if nothing else sees either value; or NULL.
static Op *counting_store(const Op *load) {
  const Value *old = op_result(load, 0);
  const Op *step = value_has_one_use(old) ? old->uses->user : NULL;
  if (!step || old->type->width > 64 ||
      !(step->code == OP_LLVM_ADD || step->code == OP_LLVM_FADD ||
        (step->code == OP_LLVM_SUB && op_operand(step, 0) == old)) ||
      !value_has_one_use(op_result(step, 0)))
    return NULL;
  Op *store = op_result(step, 0)->uses->user;
  return is_plain_store(store) && store->block == load->block &&
                 is_same_expression(accessed_address(store), accessed_address(load))
             ? store
             : NULL;
}

static bool is_counter(const GlobalUse *use) {
  VEC_FOR_EACH (load, use->loads)
    if (!counting_store(load))
      return false;
  return use->loads.count == use->stores.count;
}

static void count_atomically(Op *load) {
  Op *store = counting_store(load), *step = op_operand(store, 0)->op;
  AtomicOp kind = step->code == OP_LLVM_ADD   ? ATOMIC_ADD
                  : step->code == OP_LLVM_SUB ? ATOMIC_SUB
                                              : ATOMIC_FADD;
  Builder b = builder_before(store);
  llvm_atomic(&b, kind, accessed_address(store),
              op_operand(step, op_operand(step, 0) == op_result(load, 0)));
  op_erase(store);
  op_erase(step);
  op_erase(load);
}

// Iterations that store the same constant cannot disagree.
static bool is_flag(const GlobalUse *use) {
  VEC_FOR_EACH (store, use->stores) {
    const Value *value = op_operand(store, 0);
    if (!value->op || !op_has_trait(value->op, CONSTANT_LIKE))
      return false;
  }
  return true;
}

static void protect_in(Op *loop, Op *region) {
  GlobalUses uses = {0};
  study_callees(&uses, loop);
  VEC_FOR_EACH (use, uses.all) {
    if (!use->loads.count || is_flag(use))
      continue;
    if (is_counter(use)) {
      VEC_FOR_EACH (load, use->loads)
        count_atomically(load);
      continue;
    }
    keep_in_order(loop,
                  format("a routine that it calls updates %s", quoted_name(use->name, "a global")));
    if (!is_kernels_region(region))
      op_set_attr(region, GW_ONE_GANG, attr_unit());
  }
}

void protect_callee_updates(Op *region) {
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops)
    if (is_independent(loop) && (has_origin(region, "acc.parallel") || is_kernels_region(region)))
      protect_in(loop, region);
}
