// What is known of a region's numbers of teams and threads before it runs. A block whose size is a
// constant can have more registers, and needs no idle threads.
#include "passes/omp/lowering.h"

#include "analysis/effects.h"

enum { MAX_STEPS = 32 };

// Whether all that a use does with the variable is to read it.
static bool reads_variable(const Use *use) {
  const Op *user = use->user;
  if (user->code == OP_OMP_MAP_INFO)
    return omp_is_by_copy(user);
  return user->code == OP_LLVM_LOAD || user->code == OP_OMP_TARGET || is_annotation(user);
}

// What a local variable holds if it is assigned just once, or NULL.
static Value *only_value_of(const Value *variable) {
  Value *value = NULL;
  FOR_EACH_USE (use, variable) {
    if (reads_variable(use))
      continue;
    if (value || !is_plain_store(use->user) || use_index(use) != 1)
      return NULL;
    value = op_operand(use->user, 0);
  }
  return defined_by(variable, OP_LLVM_ALLOCA) ? value : NULL;
}

static bool is_integer_cast(const Op *op) {
  return op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT || op->code == OP_LLVM_TRUNC;
}

static bool is_arithmetic(const Op *op) {
  return op->code == OP_LLVM_ADD || op->code == OP_LLVM_SUB || op->code == OP_LLVM_MUL ||
         op->code == OP_LLVM_SDIV || op->code == OP_LLVM_UDIV || op->code == OP_LLVM_SHL;
}

// The value as a constant, or NULL.
static Value *fold(Builder *b, const Value *value, int *budget) {
  const Op *op = value && --*budget > 0 ? value->op : NULL;
  int64_t known = 0;
  if (!op || match_int(value, &known))
    return op ? llvm_int(b, value->type, known) : NULL;
  bool is_cast = is_integer_cast(op);
  if (is_plain_load(op)) {
    Value *stored = fold(b, only_value_of(op_operand(op, 0)), budget);
    return stored && stored->type == value->type ? stored : NULL;
  }
  Value *first = is_cast || is_arithmetic(op) ? fold(b, op_operand(op, 0), budget) : NULL;
  if (first && is_cast)
    return (op->code == OP_LLVM_ZEXT ? llvm_resize_unsigned : llvm_resize)(b, first, value->type);
  Value *second = first ? fold(b, op_operand(op, 1), budget) : NULL;
  Value *result = second && !is_int(second, 0) ? llvm_binary(b, op->code, first, second) : NULL;
  return result && match_int(result, NULL) ? result : NULL;
}

void fold_sizes(Op *target) {
  Values args = omp_clause_args(target, FIELD_host_eval_vars);
  int first = op_group_span(target, FIELD_host_eval_vars).start;
  Builder b = builder_before(target);
  VEC_FOR_EACH (arg, args) {
    bool is_size = arg->uses && arg->uses->user->code != OP_OMP_LOOP_NEST;
    Value *size =
        is_size ? fold(&b, op_operand(target, first + arg_index), &(int){MAX_STEPS}) : NULL;
    if (size)
      op_set_operand(target, first + arg_index, size);
  }
}

// ---- if

// What the host has for one of the target's arguments, if the region starts with the same.
static const Value *outside_value(const Op *target, const Value *value) {
  static const char *const groups[] = {FIELD_host_eval_vars, FIELD_private_vars, FIELD_map_vars};
  for (int i = 0; !value->op && i < COUNT_OF(groups); i++) {
    Values args = omp_clause_args(target, groups[i]);
    VEC_FOR_EACH (arg, args) {
      const Value *operand = op_group(target, groups[i]).items[arg_index];
      const Op *map = defined_by(operand, OP_OMP_MAP_INFO);
      if (arg == value)
        return !map ? operand : omp_is_by_copy(map) ? op_operand(map, 0) : value;
    }
  }
  return value;
}

// C's `!!` leaves two of these.
static const Value *negated(const Value *value) {
  const Op *op = value->type == I1 ? defined_by(value, OP_LLVM_XOR) : NULL;
  return op && match_int(op_operand(op, 1), NULL) && !is_int(op_operand(op, 1), 0)
             ? op_operand(op, 0)
             : NULL;
}

static bool is_same_test(const Op *target, const Value *inside, const Value *outside, int *budget) {
  inside = outside_value(target, inside);
  if (negated(outside) && negated(negated(outside)))
    outside = negated(negated(outside));
  const Op *a = inside->op, *b = outside->op;
  if (inside == outside)
    return true;
  if (!a || !b || --*budget < 0 || a->code != b->code || inside->type != outside->type ||
      !(a->code == OP_LLVM_LOAD || a->code == OP_LLVM_ICMP || a->code == OP_LLVM_CONSTANT ||
        is_integer_cast(a) || is_arithmetic(a)) ||
      op_attr(a, FIELD_predicate) != op_attr(b, FIELD_predicate) ||
      op_attr(a, FIELD_value) != op_attr(b, FIELD_value))
    return false;
  VEC_FOR_EACH (use, a->operands)
    if (!is_same_test(target, use.value, op_operand(b, use_index), budget))
      return false;
  return true;
}

void assume_offloaded(Op *target) {
  const Value *condition = op_value(target, FIELD_if_expr);
  Op *leaf = condition ? omp_captured_op(target) : target;
  for (; leaf != target; leaf = op_parent(leaf))
    if (op_has_group(leaf, FIELD_if_expr) && op_value(leaf, FIELD_if_expr) &&
        is_same_test(target, op_value(leaf, FIELD_if_expr), condition, &(int){MAX_STEPS}))
      op_set_group(leaf, FIELD_if_expr, NO_VALUES);
}
