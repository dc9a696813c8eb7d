// Questions about scheduled loops and their regions.
#include "passes/schedule/schedule.h"

#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "dialect/gw/compute.h"

bool holds_shared_loop(const Op *op) {
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        if (shared_by(nested) || holds_shared_loop(nested))
          return true;
  return false;
}

bool is_parallel_loop(const Op *op) {
  return op->code == OP_SCF_FOR && op_attr(op, GW_PARALLEL);
}

bool holds_team(const Op *op) {
  Ops loops = loops_in(op);
  VEC_FOR_EACH (loop, loops)
    if (is_threads_loop(loop))
      return true;
  return false;
}

static void collect_parallel_loops(const Op *op, Ops *loops) {
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block) {
        if (is_parallel_loop(nested))
          vec_push(loops, nested);
        else
          collect_parallel_loops(nested, loops);
      }
}

Ops outermost_parallel_loops(const Op *op) {
  Ops loops = {0};
  collect_parallel_loops(op, &loops);
  return loops;
}

ReductionKind loop_reduction(const Op *loop, int index) {
  return reduction_from_attr(op_attr(loop, GW_REDUCTIONS)->elements.items[index]);
}

Values loop_identities(Builder *b, const Op *loop) {
  Values identities = {0};
  VEC_FOR_EACH (result, loop->results)
    vec_push(&identities, build_identity(b, loop_reduction(loop, result_index), result->type));
  return identities;
}

MemoryAccesses accesses_in_body(const Op *region) {
  MemoryAccesses all = {0};
  FOR_EACH_OP (op, op_body(region, 0)) {
    MemoryAccesses own = memory_accesses(op);
    VEC_FOR_EACH (access, own)
      vec_push(&all, access);
  }
  return all;
}

static Op *width_of(const Op *region, AccParDim dim) {
  Values widths = op_group(region, FIELD_launchArgs);
  VEC_FOR_EACH (width, widths)
    if (enum_value(&acc_par_dims, op_attr(width->op, FIELD_par_dim), ENUM_INVALID) == dim)
      return width->op;
  return NULL;
}

// The operand of the level's width, or NULL.
static Value *size_operand(const Op *region, Level level) {
  static const AccParDim dims[] = {ACC_DIM_THREAD_X, ACC_DIM_THREAD_Y, ACC_DIM_BLOCK_X,
                                   ACC_DIM_BLOCK_Y, ACC_DIM_BLOCK_Z};
  Op *width = width_of(region, dims[__builtin_ctz(level)]);
  if (!width || !width->operands.count)
    return NULL;
  Value *size = op_operand(width, 0);
  return defined_by(size, OP_BUILTIN_UNREALIZED_CONVERSION_CAST) ? op_operand(size->op, 0) : size;
}

bool has_requested_size(const Op *region, Level level) {
  return size_operand(region, level) != NULL;
}

bool has_one_gang(const Op *region) {
  const Value *gangs = size_operand(region, LEVEL_GANG);
  return gangs && is_int(gangs, 1) && !has_requested_size(region, LEVEL_GANG_2);
}

bool has_gang_for_each_iteration(const Op *loop) {
  const Op *region = op_parent(loop);
  if (region->code != OP_ACC_COMPUTE_REGION || shared_by(loop) != LEVEL_GANG ||
      op_int_attr(loop, GW_BAND, 1) != 1 || has_requested_size(region, LEVEL_GANG_2))
    return false;
  const Value *gangs = size_operand(region, LEVEL_GANG), *trips = op_operand(loop, FOR_UPPER);
  int64_t count = 0;
  return gangs &&
         (match_int(gangs, &count) ? is_int(trips, count) : compute_operand_of(trips) == gangs);
}

Value *requested_size(Op *region, Level level) {
  Value *size = size_operand(region, level);
  if (!size)
    return NULL;
  Builder b = builder_before(region);
  int64_t constant = 0;
  if (match_int(size, &constant))
    size = llvm_i64(&b, constant);
  return llvm_max(&b, llvm_resize(&b, size, I64), llvm_i64(&b, 1));
}

bool is_serial_region(const Op *region) {
  return width_of(region, ACC_DIM_SEQUENTIAL) != NULL;
}

bool is_routine_region(const Op *region) {
  return has_origin(region, "acc.routine");
}

bool has_ordered_sum(const Op *loop) {
  VEC_FOR_EACH (result, loop->results) {
    ReductionKind kind = loop_reduction(loop, result_index);
    if (op_attr(loop, GW_PROVED) && result->type->kind != TYPE_INTEGER && !is_extremum(kind))
      return true;
  }
  return false;
}

bool has_private_memory(const Op *op) {
  return ops_with_code(op, OP_LLVM_ALLOCA).count || ops_with_code(op, OP_GW_REDUCTION_COPY).count;
}

bool is_asserted_loop(const Op *op) {
  return is_parallel_loop(op) && !op_attr(op, GW_PROVED);
}

Ops lane_sharers(const Op *region) {
  Ops ops = ops_preorder(region), sharers = {0};
  VEC_FOR_EACH (op, ops)
    if (is_loop(op) ? shared_by(op) == LEVEL_VECTOR : shared_by(op) & LEVEL_VECTOR)
      vec_push(&sharers, op);
  return sharers;
}

bool is_fixed_in(Polynomial p, const Op *loop) {
  VEC_FOR_EACH (term, p.terms)
    VEC_FOR_EACH (atom, term.atoms)
      if (value_is_inside(atom, loop))
        return false;
  return !p.is_unknown;
}

bool match_walk(const Op *access, const Op *loop, Walk *walk) {
  if (!is_plain_load(access) && !is_plain_store(access))
    return false;
  Polynomial offset = polynomial_of_address(accessed_address(access), &walk->base);
  return !value_is_inside(walk->base, loop) &&
         polynomial_split(offset, for_index(loop), &walk->step, &walk->rest) &&
         !polynomial_is_zero(walk->step) && is_fixed_in(walk->step, loop) &&
         is_fixed_in(walk->rest, loop);
}

Values inputs_of(const Op *op) {
  Values inputs = op->regions.count ? op_live_ins(op) : (Values){0};
  VEC_FOR_EACH (use, op->operands)
    vec_push(&inputs, use.value);
  return inputs;
}

Value *recompute(Builder *b, Value *value, const Op *scope, Map *mapping) {
  if (!map_get(mapping, value) && value_is_inside(value, scope)) {
    Values inputs = inputs_of(value->op);
    VEC_FOR_EACH (input, inputs)
      recompute(b, input, scope, mapping);
    build_clone(b, value->op, mapping);
  }
  return mapped(mapping, value);
}

bool has_input_in(const Op *op, const Map *set) {
  Values inputs = inputs_of(op);
  VEC_FOR_EACH (input, inputs)
    if (set_has(set, input))
      return true;
  return false;
}

bool may_conflict(MemoryAccesses first, MemoryAccesses second) {
  enum { MAX_ALIAS_QUERIES = 1 << 12 };
  if ((int64_t)first.count * second.count > MAX_ALIAS_QUERIES)
    return true;
  VEC_FOR_EACH (a, first)
    VEC_FOR_EACH (b, second)
      if ((a.writes || b.writes) && objects_may_alias(a, b))
        return true;
  return false;
}
