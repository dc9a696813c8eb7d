// acc-recipe-materialization. A clause's copy is made where its owner starts: a gang at the start
// of the construct's body, an iteration at the start of the loop's. A sequential loop of LLVM code
// has one copy, made before it. Recipes from dialect/acc/recipes.h are simply inlined; any other
// reduction recipe goes into acc.reduction_init and acc.reduction_combine_region.
#include "passes/acc/materialize.h"

#include "dialect/acc/recipes.h"
#include "dialect/llvm/build.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/loops.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

enum { INIT_REGION, COPY_OR_COMBINER_REGION };

// Where a copy begins and ends: before these ops.
typedef struct {
  Op *start;
  Ops ends;
} Extent;

static Extent extent_around(Op *op) {
  Extent extent = {.start = op};
  vec_push(&extent.ends, op->next);
  return extent;
}

static Extent extent_inside(const Op *op) {
  return (Extent){op_body(op, 0)->first, region_exits(op_region(op, 0))};
}

static Value *bound_field(Builder *b, const Op *bounds, const char *field, const Type *type) {
  Value *value = op_value(bounds, field);
  return value ? arith_cast(b, value, type) : NULL;
}

// The arguments after the pointers are the bounds, or each one's lower bound, upper bound and step.
static Values recipe_arguments(Builder *b, const Region *region, const Op *clause,
                               Values pointers) {
  static const char *const fields[] = {"lowerbound", "upperbound", "stride"};
  Values args = {0}, params = region->first->args, bounds = op_group(clause, FIELD_bounds);
  VEC_FOR_EACH (pointer, pointers)
    vec_push(&args, pointer);
  VEC_FOR_EACH (bound, bounds) {
    if (args.count < params.count && params.items[args.count]->type == bound->type) {
      vec_push(&args, bound);
      continue;
    }
    for (int i = 0; bound->op && i < COUNT_OF(fields) && args.count < params.count; i++) {
      const Type *type = params.items[args.count]->type;
      Value *value = bound_field(b, bound->op, fields[i], type);
      vec_push(&args, value ? value : arith_int(b, type, i == 2));
    }
  }
  if (args.count < params.count)
    diag_error(clause->loc, "the clause's bounds do not match the arguments of its recipe");
  return args;
}

// `acc.get_extent` and its kin, once the recipe's argument is a known acc.bounds.
static void fold_bound_getter(Op *getter) {
  const Op *bounds = defined_by(op_operand(getter, 0), OP_ACC_BOUNDS);
  Value *value = bounds ? op_value(bounds, getter->name + sizeof "acc.get") : NULL;
  if (!value)
    return;
  Builder b = builder_before(getter);
  FOR_EACH_USE (use, op_result(getter, 0)) {
    Op *user = use->user;
    if (user->code == OP_ARITH_INDEX_CAST && op_result(user, 0)->type == value->type)
      op_replace(user, VALUES(value));
    else
      use_set(use, arith_cast(&b, value, type_index()));
  }
  op_erase(getter);
}

static void tidy_inlined(Op *op) {
  if (op->code == OP_ACC_GET_LOWERBOUND || op->code == OP_ACC_GET_UPPERBOUND ||
      op->code == OP_ACC_GET_EXTENT || op->code == OP_ACC_GET_STRIDE)
    fold_bound_getter(op);
  if (op->code == OP_GW_REDUCTION_MERGE) {
    Value *biased = op_operand(op, 0);
    op_set_operand(op, 0, address_root(biased));
    if (!biased->uses)
      op_erase(biased->op);
  }
}

// Returns what the region yields, if anything.
static Value *inline_recipe(const Op *recipe, int index, const Op *clause, Values pointers,
                            Op *anchor) {
  if (index >= recipe->regions.count || !op_body(recipe, index))
    return NULL;
  Builder b = builder_before(anchor);
  b.loc = clause->loc;
  Values args = recipe_arguments(&b, op_region(recipe, index), clause, pointers);
  if (args.count < op_body(recipe, index)->args.count)
    return NULL;
  Op *holder = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES);
  region_clone(op_region(recipe, index), op_region(holder, 0), &(Map){0});
  Ops ops = ops_preorder(holder);
  Values yielded = inline_region(op_region(holder, 0), args, holder);
  op_erase(holder);
  VEC_FOR_EACH (op, ops) {
    op->loc = is_llvm_recipe(recipe) ? clause->loc : op->loc;
    if (op->block)
      tidy_inlined(op);
  }
  return yielded.count ? yielded.items[0] : NULL;
}

static void name_copy(const Value *copy, const Op *clause) {
  const char *name = op_text_attr(clause, FIELD_name);
  Op *storage = copy->op ? address_root(op_result(copy->op, 0))->op : NULL;
  if (storage && is_llvm_ptr(copy->type))
    op_set_attr(storage, GW_NAME, attr_string(name ? name : "private"));
  else if (storage && name && *name && !acc_is_data_entry(storage) && !name_of(copy))
    op_set_attr(storage, FIELD_acc_var_name,
                attr_opaque(format("#acc.var_name<%s>", attr_to_text(attr_string(name)))));
}

static Value *inline_clause(const Op *recipe, const Op *clause, Value *original, Extent extent) {
  Value *copy = inline_recipe(recipe, INIT_REGION, clause, VALUES(original), extent.start);
  if (!copy)
    return original;
  name_copy(copy, clause);
  Values both = VALUES(original, copy);
  if (clause->code == OP_ACC_FIRSTPRIVATE)
    inline_recipe(recipe, COPY_OR_COMBINER_REGION, clause, both, extent.start);
  VEC_FOR_EACH (end, extent.ends) {
    if (clause->code == OP_ACC_REDUCTION)
      inline_recipe(recipe, COPY_OR_COMBINER_REGION, clause, both, end);
    inline_recipe(recipe, recipe->regions.count - 1, clause, both, end);
  }
  return copy;
}

static Op *build_wrapper(Op *anchor, const Op *clause, OpCode code, Values operands,
                         Types results) {
  Builder b = builder_before(anchor);
  b.loc = clause->loc;
  Op *wrapper = build(&b, code, operands, results);
  b = builder_at_end(region_add_block(op_region(wrapper, 0)), clause->loc);
  build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  return wrapper;
}

static void mark_loops_sequential(const Op *wrapper) {
  Ops ops = ops_preorder(wrapper);
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_SCF_FOR || op->code == OP_SCF_PARALLEL || op->code == OP_SCF_WHILE)
      op_set_attr(op, ACC_PAR_DIMS_ATTR, acc_par_dims_attr(1U << ACC_DIM_SEQUENTIAL));
}

// A construct's copy belongs to a gang. A loop's dimensions are not known yet.
static const Attr *dims_of_copy(const Op *construct) {
  if (!acc_is_compute(construct))
    return NULL;
  AccParDim dim = is_serial_construct(construct) ? ACC_DIM_SEQUENTIAL : ACC_DIM_BLOCK_X;
  return acc_par_dims_attr(1U << dim);
}

static Value *wrap_reduction(const Op *recipe, const Op *clause, Extent extent, const Attr *dims) {
  Value *original = acc_var(clause);
  Op *init = build_wrapper(extent.start, clause, OP_ACC_REDUCTION_INIT, VALUES(original),
                           TYPES(original->type));
  op_set_group(init, FIELD_bounds, op_group(clause, FIELD_bounds));
  op_set_attr(init, FIELD_reductionOperator, op_attr(recipe, FIELD_reductionOperator));
  op_set_attr(init, ACC_PAR_DIMS_ATTR, dims);
  Op *yield = op_body(init, 0)->last;
  Value *storage = inline_recipe(recipe, INIT_REGION, clause, VALUES(original), yield);
  op_add_operand(yield, storage ? storage : original);
  mark_loops_sequential(init);
  name_copy(op_result(init, 0), clause);
  Values both = VALUES(original, op_result(init, 0));
  VEC_FOR_EACH (end, extent.ends) {
    Op *combine = build_wrapper(end, clause, OP_ACC_REDUCTION_COMBINE_REGION, both, NO_TYPES);
    op_set_attr(combine, ACC_PAR_DIMS_ATTR, dims);
    inline_recipe(recipe, COPY_OR_COMBINER_REGION, clause, both, op_body(combine, 0)->last);
    mark_loops_sequential(combine);
    inline_recipe(recipe, recipe->regions.count - 1, clause, both, end);
  }
  return op_result(init, 0);
}

// The device reads a firstprivate variable's first value from a copy of its own.
static Value *map_first_value(Op *clause) {
  AccData data = acc_read_data(clause);
  data.recipe = NULL;
  Builder b = builder_before(clause);
  return op_result(acc_build_entry(&b, OP_ACC_FIRSTPRIVATE_MAP, data), 0);
}

static bool is_shared_by_threads(const Op *loop, Value *variable) {
  const Op *owner = op_parent(loop);
  while (!is_offload_region(owner) && !is_function(owner) &&
         !(owner->code == OP_ACC_LOOP && loop_mode(owner, ACC_DEVICE_NONE) == LOOP_INDEPENDENT))
    owner = op_parent(owner);
  const Op *storage = address_root(variable)->op;
  bool is_own = storage && op_is_inside(storage, owner) &&
                (storage->code == OP_LLVM_ALLOCA || storage->code == OP_GW_REDUCTION_COPY);
  return !is_own && !(acc_is_compute(owner) && is_serial_construct(owner));
}

static Value *materialize(Op *construct, Op *clause, bool on_host) {
  const Op *recipe =
      op_attr(clause, FIELD_recipe) ? symbol_resolve(clause, op_attr(clause, FIELD_recipe)) : NULL;
  Value *original = acc_var(clause);
  bool is_loop = construct->code == OP_ACC_LOOP, is_reduction = clause->code == OP_ACC_REDUCTION;
  if (!acc_is_recipe(recipe))
    return original;
  bool is_ours = is_llvm_recipe(recipe);
  on_host |= is_ours && is_loop && !is_device_code(construct);
  bool is_sequential = is_ours && is_loop && loop_mode(construct, ACC_DEVICE_NONE) == LOOP_SEQ;
  if (is_reduction && (on_host || (is_sequential && !is_shared_by_threads(construct, original))))
    return original;
  Extent extent = extent_inside(construct);
  if (is_sequential || (is_loop && is_reduction && !is_ours))
    extent = extent_around(construct);
  if (is_reduction && !is_ours)
    return wrap_reduction(recipe, clause, extent, dims_of_copy(construct));
  if (clause->code == OP_ACC_FIRSTPRIVATE && !on_host && !(is_ours && is_loop))
    original = map_first_value(clause);
  return inline_clause(recipe, clause, original, extent);
}

static void materialize_all(Op *construct, bool on_host) {
  Ops clauses = private_clauses(construct);
  clear_private_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    value_replace_inside(op_result(clause, 0), materialize(construct, clause, on_host), construct);
    // Another construct may share the clause's op.
    if (clause->block && !op_result(clause, 0)->uses)
      erase_with_operands(clause);
  }
}

void materialize_on_host(Op *construct) {
  materialize_all(construct, true);
}

static bool takes_recipes(const Op *op) {
  return acc_is_compute(op) || op->code == OP_ACC_LOOP;
}

void pass_acc_recipe_materialization(Op *root, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_where(root, takes_recipes);
  VEC_FOR_EACH (construct, constructs)
    materialize_all(construct, false);
  Map used = {0};
  Ops clauses = ops_where(root, acc_is_data_entry), recipes = ops_where(root, acc_is_recipe);
  VEC_FOR_EACH (clause, clauses)
    if (op_attr(clause, FIELD_recipe))
      set_add(&used, op_text_attr(clause, FIELD_recipe));
  VEC_FOR_EACH (recipe, recipes)
    if (!set_has(&used, op_text_attr(recipe, FIELD_sym_name)))
      op_erase(recipe);
}
