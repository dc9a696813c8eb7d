// gw-mem2reg: turns allocas into SSA values. One walk in program order keeps each variable's
// current value; an scf.if yields, and a loop carries, the variables that are written inside it.
// The name of such a variable goes on the ops that compute it, for -Minfo.
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

typedef struct {
  Op *alloca;
  const Type *type;
  Value *current;
} Variable;
typedef VEC(Variable *) Variables;

typedef struct {
  Map variable_at; // by address
  Map written_in;  // by op: a Variables list
} Promotion;

static void promote_block(Promotion *p, Block *block);

static bool is_number(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_VECTOR;
}

static bool can_reinterpret(const Type *from, const Type *to) {
  if (from == to || (is_llvm_ptr(from) && to == I64) || (from == I64 && is_llvm_ptr(to)))
    return true;
  bool has_padding = from == I1 || to == I1 || from->width == 80 || to->width == 80;
  return is_number(from) && is_number(to) && !has_padding && llvm_size_of(from) == llvm_size_of(to);
}

static Value *reinterpret(Builder *b, Value *value, const Type *type) {
  if (value->type == type)
    return value;
  OpCode code = is_llvm_ptr(type)          ? OP_LLVM_INTTOPTR
                : is_llvm_ptr(value->type) ? OP_LLVM_PTRTOINT
                                           : OP_LLVM_BITCAST;
  return llvm_cast(b, code, value, type);
}

// A variable that a finished parallel loop writes is shared by its iterations on purpose.
static bool can_carry(const Op *alloca, const Op *access) {
  for (const Op *op = access; op->block != alloca->block;) {
    op = op_parent(op);
    if ((!is_loop(op) && op->code != OP_SCF_IF) ||
        (access->code != OP_LLVM_LOAD && op_attr(op, GW_PARALLEL)))
      return false;
  }
  return true;
}

// Threads see each other's stores. Only what they accumulate, and never look at, can be carried.
static bool is_shared_by_threads(const Op *alloca) {
  bool is_read = false;
  bool is_accumulated = false;
  FOR_EACH_USE (use, op_result(alloca, 0)) {
    if (!is_across_threads(use->user, alloca))
      continue;
    if (use->user->code == OP_LLVM_STORE)
      return true;
    is_read |= use->user->code == OP_LLVM_LOAD;
    is_accumulated |= use->user->code == OP_GW_ACCUMULATE;
  }
  return is_read && is_accumulated;
}

static bool is_promotable(Op *alloca) {
  FOR_EACH_USE (use, op_result(alloca, 0)) {
    Op *op = use->user;
    bool is_write = (is_plain_store(op) || op->code == OP_GW_ACCUMULATE) && use_index(use) == 1;
    if (!(is_write || is_plain_load(op)) || !can_carry(alloca, op) ||
        !can_reinterpret(accessed_type(op), op_type_attr(alloca, FIELD_elem_type)))
      return false;
  }
  return !is_shared_by_threads(alloca);
}

static void note_writes(Promotion *p, Variable *variable) {
  FOR_EACH_USE (use, op_result(variable->alloca, 0)) {
    for (Op *op = use->user;
         use->user->code != OP_LLVM_LOAD && op->block != variable->alloca->block;) {
      op = op_parent(op);
      Variables *list = map_get(&p->written_in, op);
      if (!list)
        map_put(&p->written_in, op, list = NEW(Variables));
      if (list->count > 0 && vec_last(list) == variable)
        break;
      vec_push(list, variable);
    }
  }
}

static void pass_current(Variables variables, Op *op) {
  VEC_FOR_EACH (variable, variables) {
    op_add_operand(op, variable->current);
  }
}

// Promotes one region of a loop, whose block takes the variables and passes them on.
static void promote_loop_body(Promotion *p, Block *body, Variables variables) {
  VEC_FOR_EACH (variable, variables) {
    variable->current = block_add_arg(body, variable->type);
  }
  promote_block(p, body);
  pass_current(variables, body->last);
}

static void promote_branch(Promotion *p, Block *body, Variables variables) {
  Values before = {0};
  VEC_FOR_EACH (variable, variables) {
    vec_push(&before, variable->current);
  }
  promote_block(p, body);
  pass_current(variables, body->last);
  VEC_FOR_EACH (variable, variables) {
    variable->current = before.items[variable_index];
  }
}

static void promote_regions(Promotion *p, Op *op) {
  Variables *written = map_get(&p->written_in, op);
  Variables variables = written ? *written : (Variables){0};
  if (is_loop(op))
    pass_current(variables, op);
  VEC_FOR_EACH (region, op->regions) {
    FOR_EACH_BLOCK (block, region) {
      if (is_loop(op))
        promote_loop_body(p, block, variables);
      else
        promote_branch(p, block, variables);
    }
  }
  VEC_FOR_EACH (variable, variables) {
    variable->current = op_add_result(op, variable->type);
  }
}

static void promote_access(Op *op, Variable *variable) {
  Builder b = builder_before(op);
  if (op->code == OP_LLVM_LOAD) {
    op_replace(op, VALUES(reinterpret(&b, variable->current, accessed_type(op))));
    return;
  }
  Value *value = op_operand(op, 0);
  if (op->code == OP_GW_ACCUMULATE)
    value =
        build_combine(&b, reduction_of(op), reinterpret(&b, variable->current, value->type), value);
  if (value->op && value->op->block == op->block && op->block != variable->alloca->block &&
      value->op->code != OP_LLVM_LOAD && !op_has_trait(value->op, CONSTANT_LIKE) &&
      !op_attr(value->op, GW_NAME))
    op_set_attr(value->op, GW_NAME, op_attr(variable->alloca, GW_NAME));
  variable->current = reinterpret(&b, value, variable->type);
  op_erase(op);
}

static void promote_block(Promotion *p, Block *block) {
  FOR_EACH_OP (op, block) {
    if (op->code == OP_LLVM_ALLOCA) {
      Variable *variable = map_get(&p->variable_at, op_result(op, 0));
      Builder b = builder_before(op);
      if (variable)
        variable->current = llvm_undef(&b, variable->type);
    } else if (op->code == OP_LLVM_LOAD || op->code == OP_LLVM_STORE ||
               op->code == OP_GW_ACCUMULATE) {
      Variable *variable = map_get(&p->variable_at, accessed_address(op));
      if (variable)
        promote_access(op, variable);
    } else {
      promote_regions(p, op);
    }
  }
}

static bool promote_once(Op *region) {
  Promotion p = {0};
  Ops allocas = ops_with_code(region, OP_LLVM_ALLOCA);
  Ops promoted = {0};
  VEC_FOR_EACH (alloca, allocas) {
    if (!is_promotable(alloca))
      continue;
    Variable *variable = NEW(Variable);
    *variable = (Variable){alloca, op_type_attr(alloca, FIELD_elem_type), NULL};
    map_put(&p.variable_at, op_result(alloca, 0), variable);
    note_writes(&p, variable);
    vec_push(&promoted, alloca);
  }
  if (promoted.count > 0)
    promote_block(&p, op_body(region, 0));
  VEC_FOR_EACH (alloca, promoted) {
    op_erase(alloca);
  }
  return promoted.count > 0;
}

// Promoting a pointer can reveal that what it pointed to is promotable too.
void promote_allocas(Op *region) {
  do
    split_allocas(region);
  while (promote_once(region));
}

void clean_region(Op *region) {
  promote_allocas(region);
  for (;;) {
    simplify_region(region);
    split_allocas(region);
    if (!promote_once(region))
      return;
  }
}

// Only the start of a lifetime says something that later passes use.
static void drop_annotations(Op *region) {
  Ops ops = ops_preorder(region);
  VEC_FOR_EACH (op, ops) {
    if (is_annotation(op) && !is_intrinsic(op, "lifetime.start"))
      op_erase(op);
  }
}

void pass_gw_mem2reg(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, drop_annotations);
  for_each_compute_region(root, promote_allocas);
}
