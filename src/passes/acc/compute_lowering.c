// acc-compute-lowering. A compute construct becomes an acc.kernel_environment, which keeps the data
// and queue clauses, around an acc.compute_region, which takes the launch sizes and every outer
// value. Loops go first, while their construct can still be seen.
#include "passes/acc/compute_region.h"

#include "dialect/llvm/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/loops.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/targets.h"
#include "passes/acc/variables.h"

enum { DIM_COUNT = ACC_DIM_BLOCK_Z + 1 };

// A launch size for each AccParDim, or NULL.
typedef struct {
  Value *sizes[DIM_COUNT];
} Launch;

Value *build_par_width(Builder *b, AccParDim dim, Value *size) {
  Values operands = {0};
  if (size)
    vec_push(&operands, arith_cast(b, size, type_index()));
  Op *width = build(b, OP_ACC_PAR_WIDTH, operands, TYPES(type_index()));
  op_set_attr(width, FIELD_par_dim, enum_attr(&acc_par_dims, dim));
  return op_result(width, 0);
}

// The address of a mapped global is not the same on the device.
static bool is_constant(const Value *value) {
  const Op *symbol = addressed_symbol(value->op);
  return op_has_trait(value->op, CONSTANT_LIKE) && (!symbol || has_device_address(symbol));
}

Op *build_compute_region(Builder *b, Values widths, Region *code, Types results,
                         const char *origin) {
  Op *region = build(b, OP_ACC_COMPUTE_REGION, NO_VALUES, results);
  op_set_attr(region, FIELD_origin, attr_string(origin));
  Block *body = region_add_block(op_region(region, 0));
  Builder inside = builder_at_end(body, b->loc);
  Op *yield = build(&inside, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  Values yielded = inline_region(code, NO_VALUES, yield);
  // Code that never returns yields nothing.
  inside = builder_before(yield);
  for (int i = 0; i < results.count; i++)
    op_add_operand(yield,
                   i < yielded.count ? yielded.items[i] : llvm_undef(&inside, results.items[i]));
  sink_live_ins(region, is_constant);

  Values ins = op_live_ins(region);
  Map args = {0};
  for (int i = 0; i < widths.count; i++)
    block_add_arg(body, type_index());
  VEC_FOR_EACH (value, ins)
    map_put(&args, value, block_add_arg(body, value->type));
  remap_inside(region, &args);
  op_set_group(region, FIELD_launchArgs, widths);
  op_set_group(region, FIELD_inputArgs, ins);
  return region;
}

// Upstream takes the three size clauses as a group.
static Launch construct_sizes(const Op *construct, AccDeviceType device) {
  if (!acc_find_entry(construct, ACC_CLAUSE_NUM_GANGS, device) &&
      !acc_find_entry(construct, ACC_CLAUSE_NUM_WORKERS, device) &&
      !acc_find_entry(construct, ACC_CLAUSE_VECTOR_LENGTH, device))
    device = ACC_DEVICE_NONE;
  Launch launch = {0};
  const AccEntry *gangs = acc_find_entry(construct, ACC_CLAUSE_NUM_GANGS, device);
  for (int i = 0; gangs && i < gangs->values.count && ACC_DIM_BLOCK_X + i < DIM_COUNT; i++)
    launch.sizes[ACC_DIM_BLOCK_X + i] = gangs->values.items[i];
  launch.sizes[ACC_DIM_THREAD_Y] = acc_clause_value(construct, ACC_CLAUSE_NUM_WORKERS, device);
  launch.sizes[ACC_DIM_THREAD_X] = acc_clause_value(construct, ACC_CLAUSE_VECTOR_LENGTH, device);
  return launch;
}

static void take_loop_size(Launch *launch, AccParDim dim, Value *size, Op *kernels,
                           const Op *loop) {
  int64_t constant;
  if (!size || launch->sizes[dim])
    return;
  Builder b = builder_before(kernels);
  if (match_int(size, &constant))
    launch->sizes[dim] = arith_int(&b, type_index(), constant);
  else if (is_llvm_code(loop))
    diag_remark(loop->loc,
                "the size on the loop's clause is a variable, so the trip counts decide");
  else
    diag_error(loop->loc, "not yet implemented: non-constant sized parallelism clause");
}

// Under `kernels`, a loop may give a size that the construct does not.
static void take_loop_sizes(Launch *launch, Op *kernels, AccDeviceType device) {
  Ops loops = ops_with_code(kernels, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops) {
    bool is_specific = acc_find_entry(loop, ACC_CLAUSE_GANG, device) ||
                       acc_find_entry(loop, ACC_CLAUSE_WORKER, device) ||
                       acc_find_entry(loop, ACC_CLAUSE_VECTOR, device);
    AccDeviceType key = is_specific ? device : ACC_DEVICE_NONE;
    take_loop_size(launch, ACC_DIM_BLOCK_X, acc_gang_value(loop, ACC_GANG_NUM, key), kernels, loop);
    take_loop_size(launch, ACC_DIM_THREAD_Y, acc_clause_value(loop, ACC_CLAUSE_WORKER, key),
                   kernels, loop);
    take_loop_size(launch, ACC_DIM_THREAD_X, acc_clause_value(loop, ACC_CLAUSE_VECTOR, key),
                   kernels, loop);
  }
}

static Values build_widths(Builder *b, const Op *construct, const Launch *launch) {
  static const AccParDim order[] = {ACC_DIM_BLOCK_X, ACC_DIM_BLOCK_Y, ACC_DIM_BLOCK_Z,
                                    ACC_DIM_THREAD_Y, ACC_DIM_THREAD_X};
  Values widths = {0};
  if (is_serial_construct(construct)) {
    vec_push(&widths, build_par_width(b, ACC_DIM_SEQUENTIAL, NULL));
    return widths;
  }
  for (int i = 0; i < COUNT_OF(order); i++)
    if (launch->sizes[order[i]])
      vec_push(&widths, build_par_width(b, order[i], launch->sizes[order[i]]));
  return widths;
}

// Several wait clauses for one device make one list of queues; a bare one waits for all.
static void take_queue_clause(Op *environment, const Op *construct, AccClause clause,
                              AccDeviceType device) {
  const AccEntry *first = acc_entry_or_default(construct, clause, device);
  if (!first)
    return;
  AccEntry merged = {.has_devnum = first->has_devnum};
  AccEntries entries = acc_entries(construct, clause);
  bool takes_first_only = clause == ACC_CLAUSE_ASYNC || first->has_devnum || !first->values.count;
  VEC_FOR_EACH (entry, entries) {
    if (entry.device != first->device || entry.has_devnum != first->has_devnum)
      continue;
    VEC_FOR_EACH (value, entry.values)
      vec_push(&merged.values, value);
    if (takes_first_only)
      break;
  }
  acc_add_entry(environment, clause, merged);
}

static void lower_construct(Op *construct, const Launch *launch, AccDeviceType device) {
  Builder b = builder_before(construct);
  Op *environment = build(&b, OP_ACC_KERNEL_ENVIRONMENT, NO_VALUES, NO_TYPES);
  op_set_group(environment, FIELD_dataClauseOperands,
               op_group(construct, FIELD_dataClauseOperands));
  take_queue_clause(environment, construct, ACC_CLAUSE_ASYNC, device);
  take_queue_clause(environment, construct, ACC_CLAUSE_WAIT, device);
  b = builder_at_end(region_add_block(op_region(environment, 0)), construct->loc);
  Values widths = build_widths(&b, construct, launch);
  Op *region = build_compute_region(&b, widths, op_region(construct, 0), NO_TYPES, construct->name);
  VEC_FOR_EACH (attr, construct->attrs)
    if (starts_with(attr.name, "gw.")) {
      op_set_attr(environment, attr.name, attr.value);
      op_set_attr(region, attr.name, attr.value);
    }
  erase_with_operands(construct);
  for (int dim = 0; dim < DIM_COUNT; dim++)
    if (launch->sizes[dim])
      erase_if_dead(launch->sizes[dim]);
}

void pass_acc_compute_lowering(Op *root, const PassOptions *options) {
  AccDeviceType device = device_type_option(options);
  Ops constructs = ops_where(root, acc_is_compute);
  Launch *launches = NEW_ARRAY(Launch, constructs.count);
  for (int i = 0; i < constructs.count; i++) {
    launches[i] = construct_sizes(constructs.items[i], device);
    if (constructs.items[i]->code == OP_ACC_KERNELS)
      take_loop_sizes(&launches[i], constructs.items[i], device);
  }
  Ops loops = ops_with_code(root, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops) {
    if (is_device_code(loop))
      lower_device_loop(loop, device);
    else
      lower_host_loop(loop);
  }
  for (int i = constructs.count - 1; i >= 0; i--)
    lower_construct(constructs.items[i], &launches[i], device);
  merge_constants(root);
}
