// gw-convert-to-llvm. Afterwards LLVM code computes only with llvm ops on LLVM types. scf keeps its
// structure. Launch widths are the exception: acc.par_width takes a cast to `index`.
#include "passes/convert/convert.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/scf/build.h"
#include "passes/pass.h"

static Value *inline_reduction(Builder *b, const Block *combiner, Value *total, Value *part) {
  Map mapping = {0};
  map_put(&mapping, block_arg(combiner, 0), total);
  map_put(&mapping, block_arg(combiner, 1), part);
  for (const Op *op = combiner->first; op != combiner->last; op = op->next)
    build_clone(b, op, &mapping);
  return mapped(&mapping, op_operand(combiner->last, 0));
}

Ops expand_parallel_loop(Op *loop) {
  Values lower = op_group(loop, FIELD_lowerBound), upper = op_group(loop, FIELD_upperBound);
  Values steps = op_group(loop, FIELD_step), carried = op_group(loop, FIELD_initVals);
  Builder b = builder_before(loop);
  Block *body = op_body(loop, 0);
  Ops nest = {0};
  for (int i = 0; i < steps.count; i++) {
    Op *level = scf_for(&b, lower.items[i], upper.items[i], steps.items[i], carried);
    if (nest.count)
      scf_set_yield(vec_last(&nest), 0, level->results);
    vec_push(&nest, level);
    value_replace(block_arg(body, i), for_index(level));
    for (int k = 0; k < carried.count; k++)
      carried.items[k] = for_carried(level, k);
    b = builder_in(level, 0);
  }
  const Op *reduce = body->last;
  if (body->first != reduce)
    ops_move(body->first, body->last, b.block, b.before);
  for (int k = 0; k < carried.count; k++)
    carried.items[k] =
        inline_reduction(&b, op_body(reduce, k), carried.items[k], op_operand(reduce, k));
  scf_set_yield(vec_last(&nest), 0, carried);
  op_replace(loop, nest.items[0]->results);
  return nest;
}

static int levels_of(const Op *loop) {
  unsigned dims = acc_par_dims_of(op_attr(loop, ACC_PAR_DIMS_ATTR));
  return (dims & 1U << ACC_DIM_THREAD_X ? LEVEL_VECTOR : 0) |
         (dims & 1U << ACC_DIM_THREAD_Y ? LEVEL_WORKER : 0) |
         (int)(dims >> ACC_DIM_BLOCK_X) * LEVEL_GANG;
}

// A loop with reductions is left for the analysis to recognise.
static void convert_parallel_loop(Op *loop) {
  int levels = (int)op_int_attr(loop, GW_LEVELS, levels_of(loop));
  bool is_parallel = !loop->results.count && (op_enclosing(loop, OP_ACC_COMPUTE_REGION) != NULL);
  Ops nest = expand_parallel_loop(loop);
  for (int i = 0; is_parallel && i < nest.count; i++) {
    op_set_attr(nest.items[i], GW_PARALLEL, attr_unit());
    op_set_attr(nest.items[i], GW_LEVELS, levels ? attr_int(I32, levels) : NULL);
    op_set_attr(nest.items[i], GW_COLLAPSED, i ? attr_unit() : NULL);
  }
}

static bool is_cast(const Op *op) {
  return op && op->code == OP_BUILTIN_UNREALIZED_CONVERSION_CAST && op->operands.count == 1 &&
         op->results.count == 1;
}

static void retype(Value *value) {
  if (value->type->kind == TYPE_INDEX)
    value->type = I64;
}

// These ops' definitions say `index`.
static bool keeps_index(const Op *op) {
  return op->code == OP_ACC_PAR_WIDTH || (acc_is_op(op) && starts_with(op->name, "acc.get_"));
}

static void retype_op(Op *op) {
  if (!keeps_index(op))
    VEC_FOR_EACH (result, op->results)
      retype(result);
  int launch_args =
      op->code == OP_ACC_COMPUTE_REGION ? op_group_span(op, FIELD_launchArgs).count : 0;
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      for (int i = launch_args; i < block->args.count; i++)
        retype(block_arg(block, i));
}

static Value *build_cast(Op *user, Value *value, const Type *type) {
  Builder b = builder_before(user);
  return op_result(build(&b, OP_BUILTIN_UNREALIZED_CONVERSION_CAST, VALUES(value), TYPES(type)), 0);
}

static void cast_operands(Op *op) {
  int widths = op->code == OP_ACC_COMPUTE_REGION ? op_group_span(op, FIELD_launchArgs).count : 0;
  for (int i = widths; i < op->operands.count && !is_cast(op); i++) {
    Value *operand = op_operand(op, i);
    bool takes_index = op->code == OP_ACC_PAR_WIDTH || op->code == OP_SCF_INDEX_SWITCH;
    if (takes_index && operand->type != type_index())
      op_set_operand(op, i, build_cast(op, operand, type_index()));
    else if (!takes_index && operand->type == type_index())
      op_set_operand(op, i, build_cast(op, operand, I64));
  }
}

static void fold_cast(Op *cast) {
  const Type *type = op_result(cast, 0)->type;
  Value *source = op_operand(cast, 0);
  while (source->type != type && is_cast(source->op))
    source = op_operand(source->op, 0);
  if (source->type == type)
    value_replace(op_result(cast, 0), source);
}

static void convert_function(const Op *function) {
  Ops loops = ops_with_code(function, OP_SCF_PARALLEL);
  VEC_FOR_EACH (loop, loops)
    convert_parallel_loop(loop);
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops)
    retype_op(op);
  VEC_FOR_EACH (op, ops) {
    cast_operands(op);
    if (starts_with(op->name, "arith.") || starts_with(op->name, "math."))
      convert_arithmetic(op);
  }
  Ops casts = ops_with_code(function, OP_BUILTIN_UNREALIZED_CONVERSION_CAST);
  VEC_FOR_EACH (cast, casts)
    if (is_cast(cast))
      fold_cast(cast);
  while (casts.count) {
    Op *cast = vec_pop(&casts);
    if (is_cast(cast) && !op_result(cast, 0)->uses)
      op_erase(cast);
  }
}

void convert_to_llvm(Op *root) {
  if (root->code == OP_LLVM_FUNC) {
    convert_function(root);
    return;
  }
  FOR_EACH_OP (op, op_body(root, 0))
    if (op->code == OP_LLVM_FUNC || op->code == OP_ACC_GLOBAL_CTOR ||
        op->code == OP_ACC_GLOBAL_DTOR)
      convert_function(op);
}

void pass_gw_convert_to_llvm(Op *root, const PassOptions *options) {
  (void)options;
  convert_to_llvm(root);
}
