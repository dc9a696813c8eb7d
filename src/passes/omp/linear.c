// `linear` on a loop that threads or teams share. Each iteration has a copy that starts from the
// iteration's number, and the last hands its value back.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

typedef struct {
  Op *outermost, *nest; // the first wrapper, and its loop
  Value *variable, *step;
  const Type *type;
} Linear;

// Flang may list the loop's own index, which the body does not step.
static bool is_loop_index(Linear linear) {
  FOR_EACH_USE (use, linear.variable)
    if (use->user->code == OP_LLVM_STORE && use_index(use) == 1 &&
        op_operand(use->user, 0) == block_arg(op_body(linear.nest, 0), 0))
      return true;
  return false;
}

static void expand(Linear linear) {
  bool is_index = is_loop_index(linear);
  Builder outside = builder_before(linear.outermost);
  Builder b = builder_at_start(op_body(linear.nest, 0), linear.nest->loc);
  Value *copy = llvm_alloca(&b, linear.type, NULL), *trips = NULL;
  value_replace_inside(linear.variable, copy, linear.nest);
  Ranges ranges = ranges_of_nest(&outside, linear.nest, &trips);
  Value *start = llvm_load(&outside, linear.type, linear.variable);
  Value *number = iteration_number(&b, ranges, op_body(linear.nest, 0)->args);
  Value *step = llvm_resize(&b, linear.step, linear.type);
  Value *distance = llvm_binary(&b, OP_LLVM_MUL, llvm_resize(&b, number, linear.type), step);
  llvm_store(&b, llvm_binary(&b, OP_LLVM_ADD, start, distance), copy);
  Value *is_last = llvm_icmp(&b, EQ, llvm_add(&b, number, llvm_i64(&b, 1)), trips);
  Ops exits = region_exits(op_region(linear.nest, 0));
  VEC_FOR_EACH (exit, exits) {
    b = builder_before(exit);
    b = builder_in(scf_if(&b, is_last, NO_TYPES), 0);
    Value *last = llvm_load(&b, linear.type, copy);
    llvm_store(&b, is_index ? llvm_binary(&b, OP_LLVM_ADD, last, step) : last, linear.variable);
  }
}

static void expand_clause(Chain chain, Op *wrapper) {
  Values variables = op_group(wrapper, FIELD_linear_vars),
         steps = op_group(wrapper, FIELD_linear_step_vars);
  const Attr *types = op_attr(wrapper, FIELD_linear_var_types);
  VEC_FOR_EACH (variable, variables) {
    const Type *type = types ? types->elements.items[variable_index]->type : NULL;
    if (type && type->kind == TYPE_INTEGER)
      expand(
          (Linear){chain.leaves.items[0], chain.nest, variable, steps.items[variable_index], type});
    else
      diag_error(wrapper->loc, "a 'linear' variable must be an integer in a target region");
  }
  op_set_group(wrapper, FIELD_linear_vars, NO_VALUES);
  op_set_group(wrapper, FIELD_linear_step_vars, NO_VALUES);
  if (leaf_of(chain, OP_OMP_WSLOOP) && !leaf_of(chain, OP_OMP_DISTRIBUTE))
    op_set_attr(leaf_of(chain, OP_OMP_WSLOOP), FIELD_private_needs_barrier, attr_unit());
}

static bool is_loaded(const Value *address) {
  FOR_EACH_USE (use, address)
    if (use->user->code == OP_LLVM_LOAD)
      return true;
  return false;
}

// A `loop` construct's index is lastprivate. Flang makes it a `simd` loop's private variable.
static void hand_back_index(Op *simd) {
  Op *nest = omp_wrapped(simd);
  SharedList privates = privates_of(simd);
  VEC_FOR_EACH (variable, privates) {
    if (omp_is_wrapper(op_parent(simd)) || op_body(nest, 0)->args.count != 1 ||
        !is_loop_index((Linear){.nest = nest, .variable = variable.copy}) ||
        !is_loaded(variable.original) || is_written_in(variable.original, nest))
      continue;
    Builder b = builder_after(simd);
    Value *trips = NULL;
    Range range = ranges_of_nest(&b, nest, &trips).items[0];
    llvm_store(&b, range_index(&b, range, trips), variable.original);
  }
}

static bool is_outermost_shared_loop(const Op *op) {
  return (op->code == OP_OMP_WSLOOP || op->code == OP_OMP_DISTRIBUTE) &&
         !omp_is_wrapper(op_parent(op));
}

void expand_linear_clauses(Op *scope) {
  Ops loops = ops_where(scope, is_outermost_shared_loop), simds = ops_with_code(scope, OP_OMP_SIMD);
  VEC_FOR_EACH (simd, simds)
    hand_back_index(simd);
  VEC_FOR_EACH (loop, loops) {
    Chain chain = chain_of(loop);
    VEC_FOR_EACH (leaf, chain.leaves)
      if (op_has_group(leaf, FIELD_linear_vars) && op_value(leaf, FIELD_linear_vars))
        expand_clause(chain, leaf);
  }
}
