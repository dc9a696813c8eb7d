// acc.loop to scf. LLVM code gets a nest of scf.for with the attributes of dialect/gw/gw.h, which
// keeps every index plain for the analysis. Other code gets upstream's forms: one scf.parallel, or
// one scf.for over all dimensions.
#include "passes/acc/loops.h"

#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/ranges.h"
#include "passes/acc/rewrite.h"

static bool is_all_one(const Op *construct, AccClause clause) {
  const AccEntry *entry = acc_find_entry(construct, clause, ACC_DEVICE_NONE);
  if (!entry)
    return false;
  VEC_FOR_EACH (size, entry->values)
    if (!is_int(defined_by(size, OP_ARITH_INDEX_CAST) ? op_operand(size->op, 0) : size, 1))
      return false;
  return true;
}

// In LLVM code there is one worker unless the source asks for more.
bool is_serial_construct(const Op *construct) {
  bool has_one_worker = is_all_one(construct, ACC_CLAUSE_NUM_WORKERS) ||
                        (is_llvm_code(construct) &&
                         !acc_find_entry(construct, ACC_CLAUSE_NUM_WORKERS, ACC_DEVICE_NONE));
  return construct->code == OP_ACC_SERIAL ||
         (has_one_worker && is_all_one(construct, ACC_CLAUSE_NUM_GANGS) &&
          is_all_one(construct, ACC_CLAUSE_VECTOR_LENGTH));
}

static bool is_in_serial_code(const Op *loop) {
  const Op *construct = acc_enclosing_compute(loop), *function = enclosing_function(loop);
  if (construct)
    return is_serial_construct(construct);
  AccSpecialized routine = function ? acc_specialized_of(function) : (AccSpecialized){0};
  return routine.routine ? routine.level == ACC_LEVEL_SEQ : !is_device_code(loop);
}

LoopMode loop_mode(const Op *loop, AccDeviceType device) {
  if (op_attr(loop, GW_THREADS))
    return LOOP_INDEPENDENT;
  if (is_in_serial_code(loop))
    return LOOP_SEQ;
  const AccDeviceType devices[] = {device, ACC_DEVICE_NONE};
  for (int i = 0; i < COUNT_OF(devices); i++) {
    if (acc_find_entry(loop, ACC_CLAUSE_SEQ, devices[i]))
      return LOOP_SEQ;
    if (acc_find_entry(loop, ACC_CLAUSE_AUTO, devices[i]))
      return LOOP_AUTO;
    if (acc_find_entry(loop, ACC_CLAUSE_INDEPENDENT, devices[i]))
      return LOOP_INDEPENDENT;
  }
  return op_enclosing(loop, OP_ACC_KERNELS) ? LOOP_AUTO : LOOP_INDEPENDENT;
}

static int levels_for(const Op *loop, AccDeviceType device) {
  int levels = (acc_find_entry(loop, ACC_CLAUSE_VECTOR, device) ? LEVEL_VECTOR : 0) |
               (acc_find_entry(loop, ACC_CLAUSE_WORKER, device) ? LEVEL_WORKER : 0);
  if (!acc_find_entry(loop, ACC_CLAUSE_GANG, device))
    return levels;
  Value *dim = acc_gang_value(loop, ACC_GANG_DIM, device);
  return levels | (dim && is_int(dim, 3)   ? LEVEL_GANG_3
                   : dim && is_int(dim, 2) ? LEVEL_GANG_2
                                           : LEVEL_GANG);
}

int loop_levels(const Op *loop, AccDeviceType device) {
  return levels_for(loop, device) ? levels_for(loop, device) : levels_for(loop, ACC_DEVICE_NONE);
}

static unsigned dims_of_levels(int levels) {
  return (levels & LEVEL_VECTOR ? 1U << ACC_DIM_THREAD_X : 0) |
         (levels & LEVEL_WORKER ? 1U << ACC_DIM_THREAD_Y : 0) |
         (unsigned)(levels & LEVEL_ANY_GANG) / LEVEL_GANG << ACC_DIM_BLOCK_X;
}

// Moves the loop's body to the builder's place, where `iterations` count each dimension.
static void move_body(Builder *b, Op *loop, Ranges ranges, Values iterations) {
  Values indices = {0};
  for (int i = 0; i < ranges.count; i++)
    vec_push(&indices, range_index(b, ranges.items[i], iterations.items[i]));
  inline_region(op_region(loop, 0), indices, b->before);
  VEC_FOR_EACH (index, indices)
    erase_if_dead(index);
}

static Op *counted_loop(Builder *b, Range range, Value *count) {
  Value *zero = range_constant(b, range, 0);
  return scf_for(b, zero, count, range_constant(b, range, 1), NO_VALUES);
}

static Ops build_nest(Builder b, Op *loop, Ranges ranges) {
  Ops nest = {0};
  Values iterations = {0};
  Value *zero = range_constant(&b, ranges.items[0], 0);
  Value *one = range_constant(&b, ranges.items[0], 1);
  const Attr *lines = op_attr(loop, GW_LINES);
  VEC_FOR_EACH (range, ranges) {
    if (lines && lines->elements.count == ranges.count)
      b.loc = (Loc){b.loc.file, (uint32_t)lines->elements.items[range_index]->integer, 1, NULL};
    vec_push(&nest, scf_for(&b, zero, range.count, one, NO_VALUES));
    vec_push(&iterations, for_index(vec_last(&nest)));
    b = builder_in(vec_last(&nest), 0);
  }
  move_body(&b, loop, ranges, iterations);
  return nest;
}

static Op *build_fused(Builder b, Op *loop, Ranges ranges) {
  Range first = ranges.items[0];
  Value *total = range_constant(&b, first, 1);
  for (int i = 0; i < ranges.count; i++) {
    Value **count = &ranges.items[i].count;
    // Two empty dimensions must not make a positive product.
    if (ranges.count > 1)
      *count = arith_binary(&b, OP_ARITH_MAXSI, *count, range_constant(&b, first, 0));
    total = arith_binary(&b, OP_ARITH_MULI, total, *count);
  }
  Op *fused = counted_loop(&b, first, total);
  b = builder_in(fused, 0);
  Values iterations = {.items = NEW_ARRAY(Value *, ranges.count), .count = ranges.count};
  Value *rest = for_index(fused);
  for (int i = ranges.count - 1; i > 0; i--) {
    iterations.items[i] = arith_binary(&b, OP_ARITH_REMSI, rest, ranges.items[i].count);
    rest = arith_binary(&b, OP_ARITH_DIVSI, rest, ranges.items[i].count);
  }
  iterations.items[0] = rest;
  move_body(&b, loop, ranges, iterations);
  return fused;
}

static Op *build_parallel(Builder b, Op *loop, Ranges ranges) {
  Value *zero = range_constant(&b, ranges.items[0], 0);
  Value *one = range_constant(&b, ranges.items[0], 1);
  Op *parallel = build(&b, OP_SCF_PARALLEL, NO_VALUES, NO_TYPES);
  Block *body = region_add_block(op_region(parallel, 0));
  VEC_FOR_EACH (range, ranges) {
    op_add_to_group(parallel, FIELD_lowerBound, zero);
    op_add_to_group(parallel, FIELD_upperBound, range.count);
    op_add_to_group(parallel, FIELD_step, one);
    block_add_arg(body, type_index());
  }
  b = builder_at_end(body, loop->loc);
  b = builder_before(build(&b, OP_SCF_REDUCE, NO_VALUES, NO_TYPES));
  move_body(&b, loop, ranges, body->args);
  return parallel;
}

// scf.for takes such a loop's bounds as they are.
static bool has_positive_steps(const Op *loop) {
  Values steps = op_group(loop, FIELD_step);
  int64_t constant;
  VEC_FOR_EACH (step, steps)
    if (!match_int(step, &constant) || constant <= 0)
      return false;
  return true;
}

static Op *build_plain_nest(Builder outside, Op *loop) {
  Builder inside = outside;
  Op *outermost = NULL;
  Values indices = {0}, args = op_body(loop, 0)->args;
  for (int i = 0; i < args.count; i++) {
    Value *lower = arith_cast(&outside, op_group(loop, FIELD_lowerbound).items[i], type_index());
    Value *upper = arith_cast(&outside, op_group(loop, FIELD_upperbound).items[i], type_index());
    if (is_inclusive(loop, i))
      upper = arith_exact(&outside, OP_ARITH_ADDI, upper, arith_int(&outside, type_index(), 1));
    Value *step = arith_cast(&outside, op_group(loop, FIELD_step).items[i], type_index());
    Op *level = scf_for(&inside, lower, upper, step, NO_VALUES);
    outermost = outermost ? outermost : level;
    outside = builder_before(outermost);
    inside = builder_in(level, 0);
    vec_push(&indices, for_index(level));
  }
  for (int i = 0; i < args.count; i++)
    indices.items[i] = arith_cast(&inside, indices.items[i], args.items[i]->type);
  inline_region(op_region(loop, 0), indices, inside.before);
  return outermost;
}

// The helpers above leave constants and bounds that folding made unnecessary.
static void finish(Op *loop, Op *replacement, const Op *before_all) {
  static const char *const kept[] = {"llvm.loop_annotation", "loop_annotation"};
  for (int i = 0; i < COUNT_OF(kept); i++)
    op_set_attr(replacement, kept[i], op_attr(loop, kept[i]));
  Ops built = {0};
  for (Op *op = replacement->prev; op != before_all; op = op->prev)
    vec_push(&built, op);
  erase_with_operands(loop);
  VEC_FOR_EACH (op, built)
    erase_if_dead(op_result(op, 0));
}

static bool can_lower(const Op *loop) {
  if (loop->results.count)
    diag_error(loop->loc, "acc.loop with results not yet supported");
  return !loop->results.count;
}

static bool has_no_control(const Op *loop) {
  return !op_body(loop, 0)->args.count;
}

static Op *build_counted_nest(Builder b, Op *loop) {
  const Op *before_all = loop->prev;
  Ranges ranges = build_ranges(&b, loop);
  Op *outermost = build_nest(b, loop, ranges).items[0];
  if (is_llvm_code(loop))
    return outermost;
  // Upstream makes the 0 and the 1 before the counts.
  Op *first = before_all ? before_all->next : loop->block->first;
  op_insert(op_value(outermost, FIELD_lowerBound)->op, loop->block, first);
  op_insert(op_value(outermost, FIELD_step)->op, loop->block, first);
  return outermost;
}

void lower_host_loop(Op *loop) {
  if (!can_lower(loop))
    return;
  Builder b = builder_before(loop);
  const Op *before_all = loop->prev;
  Op *outermost = has_no_control(loop) ? wrap_region(op_region(loop, 0), loop)
                  : !is_llvm_code(loop) && has_positive_steps(loop) ? build_plain_nest(b, loop)
                                                                    : build_counted_nest(b, loop);
  finish(loop, outermost, before_all);
}

static void mark_for_analysis(Op *op, const Op *loop, LoopMode mode, int levels) {
  if (mode == LOOP_SEQ) {
    const char *reason = is_in_serial_code(loop) ? "the region runs on one thread" : "it is seq";
    const Attr *given = op_attr(loop, GW_SEQUENTIAL);
    op_set_attr(op, GW_SEQUENTIAL, given ? given : attr_string(reason));
    return;
  }
  op_set_attr(op, mode == LOOP_AUTO ? GW_AUTO : GW_PARALLEL, attr_unit());
  op_set_attr(op, GW_THREADS, op_attr(loop, GW_THREADS));
  if (levels)
    op_set_attr(op, GW_LEVELS, attr_int(I32, levels));
}

static void mark_chunk_size(Op *op, const Op *loop, AccDeviceType device) {
  Value *size = acc_gang_value(loop, ACC_GANG_STATIC, levels_for(loop, device) ? device : 0);
  int64_t constant;
  if (size && is_llvm_code(loop))
    op_set_attr(op, GW_STATIC, attr_unit());
  if (size && match_int(size, &constant))
    op_set_attr(op, FIELD_acc_chunk_size,
                attr_opaque(format("#acc.chunk_size<%lld>", (long long)constant)));
}

void lower_device_loop(Op *loop, AccDeviceType device) {
  if (!can_lower(loop))
    return;
  LoopMode mode = loop_mode(loop, device);
  int levels = loop_levels(loop, device);
  Builder b = builder_before(loop);
  const Op *before_all = loop->prev;
  Ranges ranges = build_ranges(&b, loop);
  Ops nest = {0};
  if (has_no_control(loop))
    vec_push(&nest, wrap_region(op_region(loop, 0), loop));
  else if (is_llvm_code(loop))
    nest = build_nest(b, loop, ranges);
  else if (mode == LOOP_INDEPENDENT)
    vec_push(&nest, build_parallel(b, loop, ranges));
  else
    vec_push(&nest, build_fused(b, loop, ranges));

  Op *outermost = nest.items[0];
  unsigned dims = mode == LOOP_SEQ ? 1U << ACC_DIM_SEQUENTIAL : dims_of_levels(levels);
  VEC_FOR_EACH (op, nest) {
    if (dims && !has_no_control(op))
      op_set_attr(op, ACC_PAR_DIMS_ATTR, acc_par_dims_attr(dims));
    if (is_llvm_code(loop))
      mark_for_analysis(op, loop, mode, levels);
    if (op != outermost)
      op_set_attr(op, GW_COLLAPSED, attr_unit());
  }
  if (ranges.count > nest.count)
    op_set_attr(outermost, ACC_COLLAPSE_COUNT_ATTR, attr_int(I64, ranges.count));
  // Upstream's sign that a loop has lost its parallelism.
  if (!ranges.count && mode == LOOP_INDEPENDENT && !is_llvm_code(loop))
    op_set_attr(outermost, FIELD_acc_unstructured_independent_loop, attr_unit());
  mark_chunk_size(outermost, loop, device);
  finish(loop, outermost, before_all);
}
