// Local identities of ops without regions. Each fold returns the value that replaces the op's
// result, or NULL.
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "dialect/gw/compute.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

enum { MAX_CHOICE_DEPTH = 16 };

static int width_of(const Value *value) {
  return value->type->kind == TYPE_INTEGER && value->type->width <= 64 ? (int)value->type->width
                                                                       : 0;
}

static uint64_t as_unsigned(int64_t value, int width) {
  return (uint64_t)value << (64 - width) >> (64 - width);
}

static int64_t as_signed(uint64_t value, int width) {
  return (int64_t)(value << (64 - width)) >> (64 - width);
}

static bool match_signed(const Value *value, int64_t *out) {
  if (!width_of(value) || !match_int(value, out))
    return false;
  *out = as_signed((uint64_t)*out, width_of(value));
  return true;
}

static Value *constant(Builder *b, const Value *like, uint64_t bits) {
  int width = width_of(like);
  return llvm_int(b, like->type, width == 1 ? (int64_t)(bits & 1) : as_signed(bits, width));
}

static bool is_undefined(const Value *value) {
  return defined_by(value, OP_LLVM_UNDEF) || defined_by(value, OP_LLVM_POISON);
}

static Value *fold_constants(Builder *b, const Op *op, int64_t x, int64_t y) {
  const Value *result = op_result(op, 0);
  int width = width_of(result);
  uint64_t u = as_unsigned(x, width);
  uint64_t v = as_unsigned(y, width);
  switch (op->code) {
  case OP_LLVM_ADD:
    return constant(b, result, u + v);
  case OP_LLVM_SUB:
    return constant(b, result, u - v);
  case OP_LLVM_MUL:
    return constant(b, result, u * v);
  case OP_LLVM_AND:
    return constant(b, result, u & v);
  case OP_LLVM_OR:
    return constant(b, result, u | v);
  case OP_LLVM_XOR:
    return constant(b, result, u ^ v);
  case OP_LLVM_SHL:
    return v < (uint64_t)width ? constant(b, result, u << v) : NULL;
  case OP_LLVM_SDIV:
    return y > 0 ? constant(b, result, (uint64_t)(x / y)) : NULL;
  case OP_LLVM_UDIV:
    return v > 0 ? constant(b, result, u / v) : NULL;
  case OP_LLVM_SREM:
    return y > 0 ? constant(b, result, (uint64_t)(x % y)) : NULL;
  default:
    if (is_intrinsic(op, "smax") || is_intrinsic(op, "smin"))
      return op_operand(op, (x > y) == is_intrinsic(op, "smax") ? 0 : 1);
    return NULL;
  }
}

static Value *negation_of(const Value *value) {
  const Op *op = defined_by(value, OP_LLVM_XOR);
  return op && value->type == I1 && is_int(op_operand(op, 1), 1) ? op_operand(op, 0) : NULL;
}

static Value *fold_not(Builder *b, Value *value) {
  const Op *compare = defined_by(value, OP_LLVM_ICMP);
  if (!compare)
    return negation_of(value);
  return llvm_icmp(b, opposite_predicate((IntPredicate)op_int_attr(compare, FIELD_predicate, 0)),
                   op_operand(compare, 0), op_operand(compare, 1));
}

static Value *fold_binary(Builder *b, Op *op) {
  Value *lhs = op_operand(op, 0);
  Value *rhs = op_operand(op, 1);
  OpCode code = op->code;
  int64_t x = 0;
  int64_t y = 0;
  bool is_bitwise = code == OP_LLVM_AND || code == OP_LLVM_OR || code == OP_LLVM_XOR;
  bool commutes = is_bitwise || code == OP_LLVM_ADD || code == OP_LLVM_MUL;
  if (match_signed(lhs, &x) && match_signed(rhs, &y))
    return fold_constants(b, op, x, y);
  if (commutes && match_signed(lhs, &y)) {
    op_splice_operands(op, 0, 2, VALUES(rhs, lhs));
    lhs = rhs;
  } else if (!match_signed(rhs, &y)) {
    return NULL;
  }
  if ((y == 0 && (code == OP_LLVM_MUL || code == OP_LLVM_AND)) || (y == -1 && code == OP_LLVM_OR))
    return op_operand(op, 1);
  if ((y == 0 && (commutes || code == OP_LLVM_SUB)) || (y == -1 && code == OP_LLVM_AND) ||
      (y == 1 && (code == OP_LLVM_MUL || code == OP_LLVM_SDIV || code == OP_LLVM_UDIV)))
    return lhs;
  return code == OP_LLVM_XOR && lhs->type == I1 ? fold_not(b, lhs) : NULL;
}

Value *tested_for_truth(const Value *truth) {
  const Op *op = truth->op;
  bool is_test = defined_by(truth, OP_LLVM_ICMP) && op_int_attr(op, FIELD_predicate, 0) == NE &&
                 is_int(op_operand(op, 1), 0);
  // Clang reads a bool so, and narrows nothing else from a byte to a bit.
  bool is_bool = defined_by(truth, OP_LLVM_TRUNC) && op_operand(op, 0)->type == I8;
  return is_test || is_bool ? op_operand(op, 0) : NULL;
}

// The integer of that type behind `x != 0`, if a loop hands it on.
static Value *tested_total(const Value *truth, const Type *type) {
  Value *x = tested_for_truth(truth);
  bool is_handed_on = x && (!x->op || x->op->regions.count > 0 || x->op->code == OP_GW_COMBINE);
  return is_handed_on && x->type == type && !compute_operand_of(x) && !loop_of_index(x) ? x : NULL;
}

// `r && x` and `r || x` are steps of a reduction, as gw.combine has them.
static Value *fold_logical_step(Builder *b, const Value *truth, const Type *type) {
  const Op *op = truth->op;
  bool is_select = defined_by(truth, OP_LLVM_SELECT);
  bool is_or = defined_by(truth, OP_LLVM_OR) || (is_select && is_int(op_operand(op, 1), 1));
  if (!is_or && !defined_by(truth, OP_LLVM_AND) && !(is_select && is_int(op_operand(op, 2), 0)))
    return NULL;
  Value *sides[] = {op_operand(op, 0), op_operand(op, is_select && is_or ? 2 : 1)};
  for (int i = 0; i < 2; i++) {
    Value *total = tested_total(sides[i], type);
    if (!total)
      continue;
    Value *other = sides[1 - i];
    if (is_select)
      other = op_result(build(b, OP_LLVM_FREEZE, VALUES(other), TYPES(I1)), 0);
    return build_combine(b, is_or ? REDUCE_LOGICAL_OR : REDUCE_LOGICAL_AND, total,
                         llvm_cast(b, OP_LLVM_ZEXT, other, type));
  }
  return NULL;
}

static Value *fold_extension(Builder *b, const Op *op) {
  Value *operand = op_operand(op, 0);
  Value *result = op_result(op, 0);
  bool is_signed = op->code == OP_LLVM_SEXT;
  int64_t x = 0;
  if (width_of(result) && match_signed(operand, &x))
    return constant(b, result, is_signed ? (uint64_t)x : as_unsigned(x, width_of(operand)));
  if (!is_signed && operand->type == I1)
    return fold_logical_step(b, operand, result->type);
  const Op *narrowing = defined_by(operand, OP_LLVM_TRUNC);
  int exact = is_signed ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP;
  bool undoes = narrowing && (op_int_attr(narrowing, FIELD_overflowFlags, 0) & exact) &&
                op_operand(narrowing, 0)->type == result->type;
  return undoes ? op_operand(narrowing, 0) : NULL;
}

static Value *widened_from(const Value *value, const Type *type) {
  const Op *op = value->op;
  bool widens =
      op && (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT || op->code == OP_LLVM_FPEXT);
  return widens && op_operand(op, 0)->type == type ? op_operand(op, 0) : NULL;
}

static Value *fold_narrowing(Builder *b, const Op *op) {
  Value *operand = op_operand(op, 0);
  const Type *type = op_result(op, 0)->type;
  int64_t x = 0;
  if (match_signed(operand, &x))
    return constant(b, op_result(op, 0), (uint64_t)x);
  // A step of a reduction that C's promotions have widened.
  const Op *step = defined_by(operand, OP_GW_COMBINE);
  Value *total = step ? widened_from(op_operand(step, 0), type) : NULL;
  if (total && (op->code == OP_LLVM_FPTRUNC || survives_truncation(reduction_of(step))))
    return build_combine(b, reduction_of(step), total,
                         llvm_cast(b, op->code, op_operand(step, 1), type));
  return widened_from(operand, type);
}

static bool compare_constants(IntPredicate predicate, int64_t x, int64_t y) {
  int order = predicate >= ULT ? ((uint64_t)x > (uint64_t)y) - ((uint64_t)x < (uint64_t)y)
                               : (x > y) - (x < y);
  const bool holds[] = {order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0};
  return holds[predicate >= ULT ? predicate - ULT + SLT : predicate];
}

static Value *yielded(const Value *result, int side) {
  return op_operand(op_body(result->op, side)->last, result->index);
}

// Whether selects and branches only choose among constants for the value.
static bool is_choice_of_constants(const Value *value, int *budget) {
  if (--*budget < 0)
    return false;
  if (defined_by(value, OP_LLVM_SELECT))
    return is_choice_of_constants(op_operand(value->op, 1), budget) &&
           is_choice_of_constants(op_operand(value->op, 2), budget);
  if (defined_by(value, OP_SCF_IF))
    return is_choice_of_constants(yielded(value, 0), budget) &&
           is_choice_of_constants(yielded(value, 1), budget);
  return match_int(value, NULL) || is_undefined(value);
}

// Makes the same choice among the comparisons' outcomes.
static Value *compare_choice(Builder *b, IntPredicate predicate, Value *choice, int64_t y) {
  Op *op = choice->op;
  if (op->code == OP_LLVM_SELECT) {
    Value *if_true = compare_choice(b, predicate, op_operand(op, 1), y);
    return llvm_select(b, op_operand(op, 0), if_true,
                       compare_choice(b, predicate, op_operand(op, 2), y));
  }
  if (op->code == OP_SCF_IF) {
    for (int side = 0; side < 2; side++) {
      Builder inner = builder_in(op, side);
      Value *outcome = compare_choice(&inner, predicate, yielded(choice, side), y);
      op_add_operand(op_body(op, side)->last, outcome);
    }
    return op_add_result(op, I1);
  }
  int64_t x = 0;
  match_signed(choice, &x);
  return llvm_int(b, I1, compare_constants(predicate, x, y));
}

// The i1 of which the value is the extension, also through `&` and `|`; or NULL.
static Value *as_flag(Builder *b, const Value *value) {
  const Op *op = value->op;
  if (!defined_by(value, OP_LLVM_AND) && !defined_by(value, OP_LLVM_OR))
    return widened_from(value, I1);
  Value *lhs = widened_from(op_operand(op, 0), I1);
  Value *rhs = widened_from(op_operand(op, 1), I1);
  return lhs && rhs ? llvm_binary(b, op->code, lhs, rhs) : NULL;
}

static Value *fold_compare(Builder *b, const Op *op) {
  IntPredicate predicate = (IntPredicate)op_int_attr(op, FIELD_predicate, 0);
  Value *lhs = op_operand(op, 0);
  int64_t y = 0;
  int budget = MAX_CHOICE_DEPTH;
  if (!match_signed(op_operand(op, 1), &y))
    return NULL;
  if (is_choice_of_constants(lhs, &budget))
    return compare_choice(b, predicate, lhs, y);
  Value *flag = y == 0 && predicate <= NE ? as_flag(b, lhs) : NULL;
  if (!flag)
    return NULL;
  return predicate == NE ? flag : llvm_not(b, flag);
}

static Value *fold_select(Builder *b, const Op *op) {
  Value *condition = op_operand(op, 0);
  Value *if_true = op_operand(op, 1);
  Value *if_false = op_operand(op, 2);
  if (is_int(condition, 1) || if_true == if_false || is_undefined(if_false))
    return if_true;
  if (is_int(condition, 0) || is_undefined(if_true))
    return if_false;
  if (negation_of(condition))
    return llvm_select(b, negation_of(condition), if_false, if_true);
  int64_t x = 0;
  int64_t y = 0;
  if (!match_signed(if_true, &x) || !match_signed(if_false, &y) || (x != y && if_true->type != I1))
    return NULL;
  if (x == y)
    return if_true;
  return x ? condition : llvm_not(b, condition);
}

static Value *fold_address(const Op *op) {
  Attrs indices = op_attr(op, FIELD_rawConstantIndices)->elements;
  VEC_FOR_EACH (index, indices) {
    if (index->integer != 0 && index->integer != GEP_DYNAMIC)
      return NULL;
  }
  for (int i = 1; i < op->operands.count; i++) {
    if (!is_int(op_operand(op, i), 0))
      return NULL;
  }
  return op_operand(op, 0);
}

// What an earlier load of the block has read at that address, if nothing has been written since.
static Value *loaded_before(const Op *load, const Value *address) {
  for (Op *op = load->prev; op && (is_pure(op) || is_plain_load(op)); op = op->prev)
    if (op->code == OP_LLVM_LOAD && accessed_address(op) == address &&
        accessed_type(op) == accessed_type(load))
      return op_result(op, 0);
  return NULL;
}

// std::max and std::min choose between addresses.
static Value *chosen_content(Builder *b, const Op *load, Value *address, int budget) {
  const Op *choice = defined_by(address, OP_LLVM_SELECT);
  Value *known = loaded_before(load, address);
  if (!known && defined_by(address, OP_LLVM_ALLOCA) &&
      op_type_attr(address->op, FIELD_elem_type) == accessed_type(load) &&
      is_int(op_operand(address->op, 0), 1))
    return llvm_load(b, accessed_type(load), address);
  if (known || !choice || budget == 0)
    return known;
  Value *if_true = chosen_content(b, load, op_operand(choice, 1), budget / 2);
  Value *if_false = chosen_content(b, load, op_operand(choice, 2), budget / 2);
  return if_true && if_false ? llvm_select(b, op_operand(choice, 0), if_true, if_false) : NULL;
}

static Value *fold_load(Builder *b, const Op *load) {
  Value *address = accessed_address(load);
  return is_plain_load(load) && defined_by(address, OP_LLVM_SELECT)
             ? chosen_content(b, load, address, MAX_CHOICE_DEPTH)
             : NULL;
}

static Value *fold_extract(const Op *op) {
  const Attr *wanted = op_attr(op, FIELD_position);
  const Op *insert = defined_by(op_operand(op, 0), OP_LLVM_INSERTVALUE);
  for (; insert; insert = defined_by(op_operand(insert, 0), OP_LLVM_INSERTVALUE)) {
    const Attr *position = op_attr(insert, FIELD_position);
    if (position == wanted)
      return op_operand(insert, 1);
    if (position->elements.items[0] == wanted->elements.items[0])
      break;
  }
  return NULL;
}

// A loop that reduces from the identity may as well start from what its result is combined with.
static Value *start_loop_from(Value *result, Value *start, ReductionKind kind) {
  Op *loop = defined_by(result, OP_SCF_FOR);
  Chain chain;
  if (!loop || !value_has_one_use(result) || !is_visible_at(start, loop) ||
      !is_identity(for_init(loop, result->index), kind) ||
      !match_carried_chain(loop, result->index, &chain) || chain.exact_kind != kind ||
      !is_combined_already(chain))
    return NULL;
  op_set_operand(loop, FOR_INITS + result->index, start);
  return result;
}

static Value *fold_combine(Builder *b, const Op *op) {
  ReductionKind kind = reduction_of(op);
  Value *total = op_operand(op, 0);
  Value *part = op_operand(op, 1);
  // A logical step also turns any true value into 1.
  if (is_identity(part, kind) && !is_logical(kind))
    return total;
  if (is_identity(total, kind) && (!is_logical(kind) || widened_from(part, I1)))
    return part;
  // Moves the total to where the part's own steps began.
  const Op *inner = defined_by(part, OP_GW_COMBINE);
  if (inner && reduction_of(inner) == kind && value_has_one_use(part))
    return build_combine(b, kind, build_combine(b, kind, total, op_operand(inner, 0)),
                         op_operand(inner, 1));
  return start_loop_from(part, total, kind);
}

static Value *fold(Builder *b, Op *op) {
  switch (op->code) {
  case OP_LLVM_SEXT:
  case OP_LLVM_ZEXT:
    return fold_extension(b, op);
  case OP_LLVM_TRUNC:
  case OP_LLVM_FPTRUNC:
    return fold_narrowing(b, op);
  case OP_LLVM_ICMP:
    return fold_compare(b, op);
  case OP_LLVM_SELECT:
    return fold_select(b, op);
  case OP_LLVM_GETELEMENTPTR:
    return fold_address(op);
  case OP_LLVM_LOAD:
    return fold_load(b, op);
  case OP_LLVM_EXTRACTVALUE:
    return fold_extract(op);
  case OP_GW_COMBINE:
    return fold_combine(b, op);
  case OP_LLVM_INTTOPTR: {
    const Op *cast = defined_by(op_operand(op, 0), OP_LLVM_PTRTOINT);
    bool undoes = cast && op_result(cast, 0)->type == I64 &&
                  op_operand(cast, 0)->type == op_result(op, 0)->type;
    return undoes ? op_operand(cast, 0) : NULL;
  }
  default:
    return op->operands.count == 2 && width_of(op_result(op, 0)) ? fold_binary(b, op) : NULL;
  }
}

bool fold_op(Op *op) {
  if (op->results.count != 1 || !op_result(op, 0)->uses)
    return false;
  Builder b = builder_before(op);
  Value *replacement = fold(&b, op);
  if (replacement)
    op_replace(op, VALUES(replacement));
  return replacement;
}
