// The chain grows forwards from its start, one use at a time. Afterwards each step must take the
// total exactly once, and each merge must take it on every side.
#include "analysis/reduction_chain.h"

#include "analysis/effects.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

typedef struct {
  Chain *chain;
  Values values;
  bool is_resized;
} Search;

bool is_logical(ReductionKind kind) {
  return kind >= REDUCE_LOGICAL_AND && kind <= REDUCE_NEQV;
}

bool survives_truncation(ReductionKind kind) {
  return kind == REDUCE_ADD || kind == REDUCE_MUL || kind == REDUCE_AND || kind == REDUCE_OR ||
         kind == REDUCE_XOR;
}

bool is_identity(const Value *value, ReductionKind kind) {
  if (!defined_by(value, OP_LLVM_CONSTANT) ||
      (value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_FLOAT))
    return false;
  Builder scratch = builder_at_end(block_create(), NO_LOC);
  const Op *identity = build_identity(&scratch, kind, value->type)->op;
  return op_attr(identity, FIELD_value) == op_attr(value->op, FIELD_value);
}

static bool is_multiply_add(const Op *op) {
  return is_intrinsic(op, "fmuladd") || is_intrinsic(op, "fma");
}

static ReductionKind kind_of_intrinsic(const Op *op) {
  static const struct {
    const char *name;
    ReductionKind kind;
  } intrinsics[] = {{"maxnum", REDUCE_NUMBER_MAX}, {"smax", REDUCE_MAX},
                    {"minnum", REDUCE_NUMBER_MIN}, {"smin", REDUCE_MIN},
                    {"umax", REDUCE_UNSIGNED_MAX}, {"umin", REDUCE_UNSIGNED_MIN}};
  for (int i = 0; i < COUNT_OF(intrinsics); i++) {
    if (is_intrinsic(op, intrinsics[i].name))
      return intrinsics[i].kind;
  }
  return REDUCE_NONE;
}

ReductionKind kind_of_select(const Op *select) {
  const Op *compare = op_operand(select, 0)->op;
  if (!compare || (compare->code != OP_LLVM_ICMP && compare->code != OP_LLVM_FCMP) ||
      is_llvm_ptr(op_result(select, 0)->type))
    return REDUCE_NONE;
  bool is_swapped = op_operand(compare, 0) != op_operand(select, 1);
  if (op_operand(compare, is_swapped) != op_operand(select, 1) ||
      op_operand(compare, !is_swapped) != op_operand(select, 2))
    return REDUCE_NONE;
  int64_t p = op_int_attr(compare, FIELD_predicate, 0);
  bool is_float = compare->code == OP_LLVM_FCMP;
  bool is_greater = is_float ? p == FCMP_OGT || p == FCMP_OGE || p == FCMP_UGT || p == FCMP_UGE
                             : p == SGT || p == SGE || p == UGT || p == UGE;
  bool is_less = is_float ? p == FCMP_OLT || p == FCMP_OLE || p == FCMP_ULT || p == FCMP_ULE
                          : p == SLT || p == SLE || p == ULT || p == ULE;
  if (!is_greater && !is_less)
    return REDUCE_NONE;
  if (!is_float && p >= ULT)
    return is_greater != is_swapped ? REDUCE_UNSIGNED_MAX : REDUCE_UNSIGNED_MIN;
  return is_greater != is_swapped ? REDUCE_MAX : REDUCE_MIN;
}

static bool is_real_choice(const Op *step) {
  return step->code == OP_LLVM_SELECT && defined_by(op_operand(step, 0), OP_LLVM_FCMP);
}

// The operands that such a select takes when it compares with a NaN, and with an equal.
static int chosen_for_nan(const Op *select) {
  return op_int_attr(op_operand(select, 0)->op, FIELD_predicate, 0) >= FCMP_UEQ ? 1 : 2;
}

static int chosen_for_tie(const Op *select) {
  int64_t p = op_int_attr(op_operand(select, 0)->op, FIELD_predicate, 0);
  return p == FCMP_OGE || p == FCMP_OLE || p == FCMP_UGE || p == FCMP_ULE ? 1 : 2;
}

static ReductionKind kind_of_choice(const Op *select, int operand) {
  ReductionKind kind = kind_of_select(select);
  if (kind == REDUCE_NONE || !is_real_choice(select) || chosen_for_tie(select) == operand)
    return kind;
  return kind == REDUCE_MAX ? REDUCE_LAST_MAX : REDUCE_LAST_MIN;
}

// The operator that `op` applies to a total in that operand.
static ReductionKind kind_of_step(const Op *op, int operand) {
  switch (op->code) {
  case OP_GW_COMBINE:
    return reduction_of(op);
  case OP_LLVM_ADD:
  case OP_LLVM_FADD:
    return REDUCE_ADD;
  case OP_LLVM_SUB:
  case OP_LLVM_FSUB:
    return operand == 0 ? REDUCE_ADD : REDUCE_NONE;
  case OP_LLVM_MUL:
  case OP_LLVM_FMUL:
    return REDUCE_MUL;
  case OP_LLVM_AND:
    return REDUCE_AND;
  case OP_LLVM_OR:
    return REDUCE_OR;
  case OP_LLVM_XOR:
    return REDUCE_XOR;
  case OP_LLVM_SELECT:
    return kind_of_choice(op, operand);
  default:
    return is_multiply_add(op) && operand == 2 ? REDUCE_ADD : kind_of_intrinsic(op);
  }
}

static void add_member(Search *s, Value *value) {
  if (set_add(&s->chain->members, value))
    vec_push(&s->values, value);
}

static bool is_member(const Search *s, const Value *value) {
  return set_has(&s->chain->members, value);
}

// The values that an operand of a loop or terminator becomes.
static bool follow_control_flow(Search *s, Op *op, int index) {
  Op *owner = op_has_trait(op, TERMINATOR) ? op_parent(op) : op;
  if (owner->code == OP_SCF_IF && op != owner) {
    add_member(s, op_result(owner, index));
  } else if (owner->code == OP_SCF_FOR && (op != owner || index >= FOR_INITS)) {
    index -= op == owner ? FOR_INITS : 0;
    add_member(s, for_carried(owner, index));
    add_member(s, op_result(owner, index));
  } else if (op->code == OP_SCF_CONDITION && index > 0) {
    add_member(s, block_arg(op_body(owner, 1), index - 1));
    add_member(s, op_result(owner, index - 1));
  } else if (owner->code == OP_SCF_WHILE && op->code != OP_SCF_CONDITION) {
    add_member(s, block_arg(op_body(owner, 0), index));
  } else {
    return false;
  }
  return true;
}

static bool is_resize(const Op *op, const Type *narrowest) {
  bool widens = op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT || op->code == OP_LLVM_FPEXT;
  bool narrows = op->code == OP_LLVM_TRUNC || op->code == OP_LLVM_FPTRUNC;
  return widens || (narrows && op_result(op, 0)->type == narrowest);
}

static bool add_step(Chain *chain, const Use *total, ReductionKind kind) {
  Op *step = total->user;
  if (chain->steps.count > 0 && chain->kind != reduction_operator(kind))
    return false;
  chain->kind = reduction_operator(kind);
  chain->exact_kind = chain->steps.count == 0 || chain->exact_kind == kind ? kind : chain->kind;
  chain->restarts_after_nan |= is_real_choice(step) && chosen_for_nan(step) != use_index(total);
  vec_push(&chain->steps, step);
  return true;
}

static bool follow_use(Search *s, const Use *use) {
  Op *op = use->user;
  int index = use_index(use);
  ReductionKind kind = kind_of_step(op, index);
  if (op->code == OP_LLVM_ICMP || op->code == OP_LLVM_FCMP) {
    const Use *choice = op_result(op, 0)->uses;
    return choice && !choice->next && choice->user->code == OP_LLVM_SELECT &&
           use_index(choice) == 0 && kind_of_select(choice->user) != REDUCE_NONE;
  }
  if (kind != REDUCE_NONE) {
    if (!add_step(s->chain, use, kind))
      return false;
  } else if (is_resize(op, s->values.items[0]->type)) {
    s->is_resized |= use->value->type->kind == TYPE_INTEGER;
  } else if (op->code != OP_LLVM_SELECT || index == 0) {
    return follow_control_flow(s, op, index);
  }
  add_member(s, op_result(op, 0));
  return true;
}

static bool has_all_sources(const Search *s, const Value *value) {
  const Op *op = value->op ? value->op : value->block->region->op;
  int index = value->index;
  if (op->code == OP_SCF_IF)
    return is_member(s, op_operand(op_body(op, 0)->last, index)) &&
           is_member(s, op_operand(op_body(op, 1)->last, index));
  if (op->code == OP_SCF_FOR)
    return value->op ||
           (is_member(s, for_init(op, index - 1)) && is_member(s, for_yielded(op, index - 1)));
  if (op->code == OP_SCF_WHILE)
    return value->op || value->block == op_body(op, 1) ||
           (is_member(s, op_operand(op, index)) &&
            is_member(s, op_operand(op_body(op, 1)->last, index)));
  int count = 0;
  VEC_FOR_EACH (use, op->operands) {
    count += is_member(s, use.value);
  }
  bool is_merge = op->code == OP_LLVM_SELECT && kind_of_select(op) == REDUCE_NONE;
  return count == 1 + is_merge;
}

bool match_chain(Value *start, const Use *end, Chain *chain) {
  *chain = (Chain){.kind = REDUCE_NONE, .exact_kind = REDUCE_NONE};
  Search s = {.chain = chain};
  add_member(&s, start);
  VEC_FOR_EACH (value, s.values) {
    FOR_EACH_USE (use, value) {
      if (use != end && (!value_is_inside(value, op_parent(end->user)) || !follow_use(&s, use)))
        return false;
    }
  }
  VEC_FOR_EACH (value, s.values) {
    if (value != start &&
        (!value_is_inside(value, op_parent(end->user)) || !has_all_sources(&s, value)))
      return false;
  }
  return is_member(&s, end->value) && (!s.is_resized || survives_truncation(chain->kind));
}

bool match_carried_chain(const Op *loop, int index, Chain *chain) {
  return match_chain(for_carried(loop, index), &op_body(loop, 0)->last->operands.items[index],
                     chain);
}

bool is_only_handed_on(const Op *loop, int index, Map *members) {
  Chain chain = {0};
  Search s = {.chain = &chain};
  bool is_unread = true;
  add_member(&s, for_carried(loop, index));
  VEC_FOR_EACH (value, s.values) {
    FOR_EACH_USE (use, value) {
      if (use->user == op_body(loop, 0)->last)
        is_unread &= use_index(use) == index;
      else if (use->user->code == OP_LLVM_SELECT && use_index(use) > 0)
        add_member(&s, op_result(use->user, 0));
      else
        is_unread &= follow_control_flow(&s, use->user, use_index(use));
    }
  }
  *members = chain.members;
  return is_unread;
}

bool is_combined_already(Chain chain) {
  VEC_FOR_EACH (step, chain.steps) {
    if (step->code != OP_GW_COMBINE || reduction_of(step) != chain.exact_kind)
      return false;
  }
  return true;
}

// What the step adds to, or otherwise combines with, the total.
static Value *build_contribution(Builder *b, const Op *step, Value *other) {
  if (is_multiply_add(step)) {
    Value *product = llvm_binary(b, OP_LLVM_FMUL, op_operand(step, 0), op_operand(step, 1));
    op_set_attr(product->op, FIELD_fastmathFlags, attr_opaque("#llvm.fastmath<contract>"));
    return product;
  }
  if (step->code == OP_LLVM_FSUB)
    return op_result(build(b, OP_LLVM_FNEG, VALUES(other), TYPES(other->type)), 0);
  if (step->code == OP_LLVM_SUB)
    return llvm_binary(b, OP_LLVM_SUB, llvm_int(b, other->type, 0), other);
  return other;
}

static bool skips_nan(const Op *step, int total) {
  return is_real_choice(step) ? chosen_for_nan(step) == total
                              : ignores_nan(kind_of_step(step, total));
}

void combine_steps(Chain chain) {
  VEC_FOR_EACH (step, chain.steps) {
    int last = step->operands.count - 1;
    int total = set_has(&chain.members, op_operand(step, last - 1)) ? last - 1 : last;
    Builder b = builder_before(step);
    Value *term = build_contribution(&b, step, op_operand(step, total == last ? last - 1 : last));
    if (skips_nan(step, total) && !ignores_nan(chain.exact_kind))
      term = build_without_nan(&b, chain.kind, term);
    Value *combined = build_combine(&b, chain.exact_kind, op_operand(step, total), term);
    set_add(&chain.members, combined);
    op_replace(step, VALUES(combined));
  }
}
