// Dummy arguments whose declaration does not give their size. Such an array is as large as a clause
// with bounds says; otherwise it is like a pointer in C.
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/passes/usage.h"

// Whether the value follows from constants and scalars by +, - and *.
static bool is_plain_subscript(Value *value) {
  const Op *op = without_converts(value)->op;
  if (is_op(op, "fir.load"))
    return !made_by(op_operand(op, 0), "fir.array_coor");
  if (!is_op(op, "fir.no_reassoc arith.addi arith.subi arith.muli fir.slice"))
    return !op || is_op(op, "fir.undefined") || match_int(without_converts(value), NULL);
  VEC_FOR_EACH (use, op->operands)
    if (!is_plain_subscript(use.value))
      return false;
  return true;
}

static bool is_plain_element(const Op *coor) {
  Values subscripts = fir_segment(coor, COOR_INDICES);
  if (fir_segment_value(coor, SEGMENT_SLICE))
    vec_push(&subscripts, fir_segment_value(coor, SEGMENT_SLICE));
  VEC_FOR_EACH (subscript, subscripts)
    if (!is_plain_subscript(subscript))
      return false;
  FOR_EACH_USE (use, op_result(coor, 0))
    if (!is_op(use->user, "fir.load fir.store acc.atomic.update omp.atomic.update"))
      return false;
  return true;
}

// The dummy that an argument of the construct's call to one of this file's procedures becomes.
static const Value *dummy_for(const Use *use) {
  const Op *call = use->user;
  const Op *callee = is_op(call, "fir.call") && acc_enclosing_compute(call)
                         ? symbol_lookup(op_root(call), fir_callee(call))
                         : NULL;
  const Block *body = callee && !op_is_inside(call, callee) ? op_body(callee, 0) : NULL;
  return body && use_index(use) < body->args.count ? block_arg(body, use_index(use)) : NULL;
}

// Whether the construct uses only such elements. `varies` is set if one may be past the first.
static bool has_plain_elements(const Value *array, const Op *construct, bool *varies) {
  FOR_EACH_USE (use, array) {
    const Op *user = use->user;
    if (!op_is_inside(user, construct))
      continue;
    if (is_op(user, "fir.array_coor") && is_plain_element(user)) {
      Values subscripts = fir_segment(user, COOR_INDICES);
      *varies |= fir_segment_value(user, SEGMENT_SLICE) ||
                 !is_int(without_converts(vec_last(&subscripts)), 1);
    } else if (dummy_for(use)) {
      if (!has_plain_elements(dummy_for(use), dummy_for(use)->block->region->op, varies))
        return false;
    } else if (is_op(user, "fir.convert fir.declare") ||
               (is_op(user, "fir.embox") && fir_segment_value(user, SEGMENT_SLICE) &&
                is_plain_subscript(fir_segment_value(user, SEGMENT_SLICE)))) {
      if (!has_plain_elements(op_result(user, 0), construct, varies))
        return false;
    } else if (!is_op(user, "fir.box_dims")) {
      return false;
    }
  }
  return true;
}

static bool may_exceed_size_one(const Value *array, const Op *construct) {
  const FirType *type = fir_type_of(array)->target;
  bool varies = false;
  return type->extents.count && vec_last(&type->extents) == 1 &&
         has_plain_elements(array, construct, &varies) && varies;
}

static bool is_assumed_size(const Value *array) {
  const Value *shape = fir_segment_value(array->op, SEGMENT_SHAPE);
  return shape &&
         made_by(op_operand(shape->op, shape->op->operands.count - 1), "fir.assumed_size_extent");
}

static bool lacks_true_size(const Value *array, const Op *construct) {
  return fir_type_of(array)->kind == FIR_REFERENCE &&
         (is_assumed_size(array) || may_exceed_size_one(array, construct));
}

bool has_unknown_size(Value *array, const Op *construct) {
  const Op *declare = made_by(array, "fir.declare");
  return declare && !op_operand(declare, 0)->op && lacks_true_size(array, construct);
}

// What the loops touch is copied, which is what a clause without bounds asks for.
void drop_clauses_without_size(Lowering *lowering, Op *construct) {
  Values operands = op_group(construct, FIELD_dataClauseOperands), kept = {0};
  VEC_FOR_EACH (operand, operands) {
    Op *clause = operand->op;
    const Op *declare = variable_of(lowering, acc_var(clause))->declaration;
    if (!is_op(clause, "acc.copyin acc.create") || op_value(clause, FIELD_bounds) ||
        !is_op(declare, "fir.declare") || !has_unknown_size(op_result(declare, 0), construct) ||
        (construct->code == OP_ACC_DATA && is_assumed_size(op_result(declare, 0))))
      vec_push(&kept, operand);
  }
  op_set_group(construct, FIELD_dataClauseOperands, kept);
  // Flang's verifier wants a data construct to have a clause.
  if (construct->code == OP_ACC_DATA && operands.count && !kept.count) {
    Builder b = builder_before(construct);
    AccData nothing = clause_data(fir_temporary(&b, I8), NULL);
    op_add_to_group(construct, FIELD_dataClauseOperands,
                    op_result(acc_build_entry(&b, OP_ACC_DEVICEPTR, nothing), 0));
  }
  VEC_FOR_EACH (operand, operands)
    if (value_has_one_use(operand) && acc_exit_of(operand->op)) {
      op_erase(acc_exit_of(operand->op));
      op_erase(operand->op);
    }
}

static Value *as_integer(Builder *b, Value *address) {
  return llvm_cast(b, OP_LLVM_PTRTOINT, address, I64);
}

// The array's address as an integer; 0 if the device has what follows its declared elements.
static Value *address_if_cut_short(Builder *b, Value *array) {
  View view = view_of_variable(&(Views){0}, b, array, false);
  Value *end = llvm_element(b, I8, view.base, view_stride_bytes(b, &view, view.rank - 1));
  Value *copy = fir_call(b, "acc_deviceptr", PTR, VALUES(end));
  return llvm_select(b, fir_is_null(b, copy), as_integer(b, view.base), llvm_i64(b, 0));
}

static bool is_declared_with_size_one(const FirType *type) {
  return type->kind == FIR_REFERENCE && type->target->extents.count &&
         vec_last(&type->target->extents) == 1;
}

static Value *last_subscript(const Op *coor) {
  return op_operand(coor, coor->operands.count - 1);
}

// The elements that the construct takes of an `x(1)`, other than by the subscript 1.
static Ops elements_past_size_one(Value *array, const Op *construct) {
  Ops elements = {0};
  if (!is_declared_with_size_one(fir_type_of(array)))
    return elements;
  FOR_EACH_USE (use, array) {
    Op *coor = use->user;
    if (is_op(coor, "fir.array_coor") && op_is_inside(coor, construct) &&
        !fir_segment_value(coor, SEGMENT_SLICE) &&
        made_by(fir_segment_value(coor, SEGMENT_SHAPE), "fir.shape") &&
        !is_int(without_converts(last_subscript(coor)), 1))
      vec_push(&elements, coor);
  }
  return elements;
}

// Where the loops do not show what they touch, the one element that is declared goes to the device.
// Any other is out of reach, unless the array was there already or the construct runs on the host.
// Ends the program at an element that the device lacks, given that address.
static void check_subscripts(Ops elements, Value *host_address) {
  VEC_FOR_EACH (coor, elements) {
    Builder b = builder_before(coor);
    Value *array = op_operand(coor, 0);
    Value *address = as_integer(&b, fir_build(&b, "fir.convert", VALUES(array), PTR));
    Value *is_short = llvm_and(&b, llvm_icmp(&b, NE, host_address, llvm_i64(&b, 0)),
                               llvm_icmp(&b, NE, host_address, address));
    Value *last = fir_convert(&b, last_subscript(coor), I64);
    b = fir_when(&b, llvm_and(&b, is_short, llvm_icmp(&b, NE, last, llvm_i64(&b, 1))));
    fir_fail(&b, format("this subscript is past the size of one that '%s' is declared with; give "
                        "its bounds in a data clause",
                        place_name(place_of(array))));
  }
}

// Lowering gives every clause on an array of run-time shape bounds.
static bool has_given_bounds(const Op *clause) {
  const char *name = op_text_attr(clause, FIELD_name);
  return name && ends_with(name, ")");
}

static bool needs_check(Lowering *lowering, const Op *construct, Value *value) {
  if (!made_by(value, "fir.declare") || op_operand(value->op, 0)->op)
    return false;
  const Op *clause = clause_on(lowering, construct, variable_of(lowering, value));
  clause = clause ? clause : visible_clause(lowering, construct, variable_of(lowering, value));
  if (!clause)
    return !has_unknown_size(value, construct);
  return is_op(clause, "acc.copyin acc.create") && !has_given_bounds(clause);
}

void handle_unknown_sizes(Lowering *lowering, Op *construct) {
  drop_clauses_without_size(lowering, construct);
  Values outside = op_live_ins(construct);
  VEC_FOR_EACH (value, outside) {
    Ops elements = elements_past_size_one(value, construct);
    Builder b = builder_before(construct);
    if (elements.count && needs_check(lowering, construct, value))
      check_subscripts(elements, address_if_cut_short(&b, value));
  }
}
