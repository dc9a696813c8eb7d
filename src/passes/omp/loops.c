// What the two ways of lowering a loop construct share.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

Chain chain_of(Op *construct) {
  Chain chain = {0};
  Op *captured = omp_captured_op(construct);
  if (captured->code != OP_OMP_LOOP_NEST)
    return chain;
  chain.nest = captured;
  for (Op *op = construct; op != captured;
       op = omp_is_wrapper(op) ? omp_wrapped(op) : omp_eligible_children(op).items[0])
    vec_push(&chain.leaves, op);
  return chain;
}

Op *leaf_of(Chain chain, OpCode code) {
  VEC_FOR_EACH (leaf, chain.leaves)
    if (leaf->code == code)
      return leaf;
  return NULL;
}

static Op *empty_loop(Builder *b, Types indices, AccClause mode) {
  Op *loop = build(b, OP_ACC_LOOP, NO_VALUES, NO_TYPES);
  acc_add_clause(loop, mode, ACC_DEVICE_NONE, NO_VALUES);
  Builder inside = builder_at_end(region_add_block(op_region(loop, 0)), b->loc);
  VEC_FOR_EACH (type, indices)
    block_add_arg(inside.block, type);
  build(&inside, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  return loop;
}

Op *build_counted_loop(Builder *b, Value *first, Value *end, Value *step, AccClause mode) {
  Op *loop = empty_loop(b, TYPES(I64), mode);
  op_set_group(loop, FIELD_lowerbound, VALUES(first));
  op_set_group(loop, FIELD_upperbound, VALUES(end));
  op_set_group(loop, FIELD_step, VALUES(step));
  return loop;
}

Op *build_loop_like(Builder *b, const Op *nest, AccClause mode) {
  Values lower = op_group(nest, FIELD_loop_lower_bounds);
  Op *loop = empty_loop(b, value_types(lower), mode);
  op_set_group(loop, FIELD_lowerbound, lower);
  op_set_group(loop, FIELD_upperbound, op_group(nest, FIELD_loop_upper_bounds));
  op_set_group(loop, FIELD_step, op_group(nest, FIELD_loop_steps));
  op_set_attr(loop, GW_UNSIGNED, op_attr(nest, GW_UNSIGNED));
  Attrs inclusive = {0};
  for (int i = 0; i < lower.count; i++)
    vec_push(&inclusive, attr_bool(op_attr(nest, FIELD_loop_inclusive) != NULL));
  op_set_attr(loop, FIELD_inclusiveUpperbound,
              attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = inclusive}));
  if (lower.count > 1)
    acc_add_entry(loop, ACC_CLAUSE_COLLAPSE, (AccEntry){.constant = attr_int(I64, lower.count)});
  return loop;
}

void check_wrapper(const Op *op) {
  if (op->code == OP_OMP_WORKSHARE_LOOP_WRAPPER)
    diag_error(op->loc, "'%s' is not supported in a target region", op->name + sizeof "omp");
}

void dissolve_chain(Chain chain) {
  op_erase(chain.nest);
  for (int i = chain.leaves.count - 1; i >= 0; i--)
    dissolve_construct(chain.leaves.items[i]);
}

// `loop` binds to the construct just around it, unless it says otherwise.
OmpBinding binding_of(const Op *wrapper) {
  OpCode around = op_parent(wrapper)->code;
  if (wrapper->code != OP_OMP_LOOP)
    return wrapper->code == OP_OMP_DISTRIBUTE ? OMP_BIND_TEAMS
           : wrapper->code == OP_OMP_WSLOOP   ? OMP_BIND_PARALLEL
                                              : OMP_BIND_THREAD;
  OmpBinding usual = around == OP_OMP_TEAMS      ? OMP_BIND_TEAMS
                     : around == OP_OMP_PARALLEL ? OMP_BIND_PARALLEL
                                                 : OMP_BIND_THREAD;
  return (OmpBinding)enum_value(&omp_bindings, op_attr(wrapper, FIELD_bind_kind), usual);
}

bool binds_to(Chain chain, OmpBinding binding) {
  VEC_FOR_EACH (leaf, chain.leaves)
    if (omp_is_wrapper(leaf) && binding_of(leaf) == binding)
      return true;
  return false;
}

bool is_one_shared_loop(Op *parallel) {
  return binds_to(chain_of(parallel), OMP_BIND_PARALLEL);
}

Ranges ranges_of_nest(Builder *b, const Op *nest, Value **trips) {
  Op *model = build_loop_like(b, nest, ACC_CLAUSE_SEQ);
  Ranges ranges = build_ranges(b, model);
  op_erase(model);
  *trips = llvm_i64(b, 1);
  VEC_FOR_EACH (range, ranges)
    *trips = llvm_mul(b, *trips, llvm_max(b, range.count, llvm_i64(b, 0)));
  return ranges;
}

Value *iteration_number(Builder *b, Ranges ranges, Values indices) {
  Value *number = llvm_i64(b, 0);
  VEC_FOR_EACH (range, ranges) {
    Value *index = (range.is_unsigned ? llvm_resize_unsigned
                                      : llvm_resize)(b, indices.items[range_index], I64);
    Value *distance = llvm_binary(b, OP_LLVM_SUB, index, range.first);
    number = llvm_add(b, llvm_mul(b, number, range.count),
                      llvm_binary(b, OP_LLVM_SDIV, distance, range.step));
  }
  return number;
}
