#include "passes/to_simt/thread_loops.h"

#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "passes/schedule/tile.h"
#include "passes/to_simt/kernel.h"

// ---- Private arrays

enum { MAX_ARRAY_BYTES = 1024, MAX_TRIPS = 64, MAX_UNROLLED_OPS = 12000 };

static bool is_in_band(const Op *loop) {
  int depth = 0;
  for (; !shared_by(loop); loop = op_parent(loop))
    depth++;
  return depth < op_int_attr(loop, GW_BAND, 1);
}

// Fails unless the value is a constant once the loops are unrolled. A bound may follow from the
// indices of other such loops, as a triangle's does.
static bool collect_loops(const Value *value, Ops *loops, Map *seen) {
  if (!set_add(seen, value))
    return true;
  if (value->op) {
    VEC_FOR_EACH (use, value->op->operands)
      if (!collect_loops(use.value, loops, seen))
        return false;
    return is_pure(value->op) && !value->op->regions.count && !is_simt_op(value->op);
  }
  Op *loop = loop_of_index(value);
  int64_t trips = 0;
  if (!loop || group_of(loop) != ONE_THREAD || is_in_band(loop))
    return false;
  vec_push(loops, loop);
  Value *bound = op_operand(loop, FOR_UPPER);
  return match_int(bound, &trips) ? trips <= MAX_TRIPS : collect_loops(bound, loops, seen);
}

static bool collect_indexing_loops(const Op *alloca, Ops *loops) {
  int64_t count = 0;
  Ops users = {0};
  if (group_of(alloca) != ONE_THREAD || !match_int(op_operand(alloca, 0), &count) ||
      count * llvm_size_of(op_type_attr(alloca, FIELD_elem_type)) > MAX_ARRAY_BYTES ||
      !find_all_pointer_users(op_result(alloca, 0), &users))
    return false;
  Map seen = {0};
  VEC_FOR_EACH (user, users)
    for (int i = 1; user->code == OP_LLVM_GETELEMENTPTR && i < user->operands.count; i++)
      if (!collect_loops(op_operand(user, i), loops, &seen))
        return false;
  return true;
}

static double unrolled_size(const Op *op, const Map *unrolled) {
  double size = 0;
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        size += unrolled_size(nested, unrolled);
  int64_t trips = MAX_TRIPS / 8;
  if (set_has(unrolled, op))
    match_int(op_operand(op, FOR_UPPER), &trips);
  return 1 + size * (set_has(unrolled, op) ? (double)trips : 1);
}

void unroll_for_registers(Op *region) {
  enum { MAX_ARRAYS = 64 };
  Ops allocas = ops_with_code(region, OP_LLVM_ALLOCA), chosen = {0};
  for (int i = 0; i < allocas.count && i < MAX_ARRAYS; i++) {
    Ops loops = {chosen.items, chosen.count, 0};
    if (!collect_indexing_loops(allocas.items[i], &loops) || loops.count == chosen.count)
      continue;
    Map unrolled = {0};
    Ops distinct = {0};
    VEC_FOR_EACH (loop, loops)
      if (set_add(&unrolled, loop))
        vec_push(&distinct, loop);
    if (unrolled_size(region, &unrolled) <= MAX_UNROLLED_OPS)
      chosen = distinct;
  }
  VEC_FOR_EACH (loop, chosen)
    op_set_attr(loop, FIELD_loop_annotation, attr_opaque(FULL_UNROLLING));
}

// ---- Strides

typedef struct {
  double least, most;
} Range;

static Range range_of_type(const Type *type) {
  double half = (double)(1ULL << (type->width - 1));
  return (Range){-half, half - 1};
}

static Range range_of(const Value *value, int depth) {
  int64_t constant = 0;
  if (match_int(value, &constant))
    return (Range){(double)constant, (double)constant};
  const Op *op = value->op;
  Range any = range_of_type(value->type), range = any;
  if (op && op->code == OP_SIMT_LANE)
    return (Range){0, MAX_BLOCK_THREADS};
  if (!op || !depth || !op->operands.count || op_operand(op, 0)->type->kind != TYPE_INTEGER ||
      op_operand(op, 0)->type->width > 64)
    return any;
  bool is_select = op->code == OP_LLVM_SELECT;
  Range a = range_of(op_operand(op, is_select), depth - 1);
  if (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_TRUNC)
    range = a;
  else if (op->code == OP_LLVM_ZEXT)
    range = a.least >= 0 ? a : (Range){0, 2 * range_of_type(op_operand(op, 0)->type).most + 1};
  else if (op->code == OP_LLVM_ADD || op->code == OP_LLVM_SUB || is_select) {
    Range b = range_of(op_operand(op, 1 + is_select), depth - 1);
    if (is_select)
      range = (Range){a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
    else
      range = op->code == OP_LLVM_ADD ? (Range){a.least + b.least, a.most + b.most}
                                      : (Range){a.least - b.most, a.most - b.least};
  }
  return range.least >= any.least && range.most <= any.most ? range : any;
}

static bool fits_unsigned_word(const Value *value) {
  enum { MAX_DEPTH = 8 };
  return range_of(value, MAX_DEPTH).most <= UINT32_MAX;
}

// Whether it is a positive constant, or the larger of something and 1.
static bool is_stride(Value *value) {
  int64_t constant = 0;
  const Op *choice = defined_by(value, OP_LLVM_SELECT);
  if (match_int(value, &constant))
    return constant > 0;
  return choice && kind_of_select(choice) == REDUCE_MAX &&
         (is_int(op_operand(choice, 1), 1) || is_int(op_operand(choice, 2), 1));
}

// The trip count is `(distance + stride - 1) / stride`.
static bool match_distance(const Op *loop, Value **distance, Value **stride) {
  const Op *division = defined_by(op_operand(loop, FOR_UPPER), OP_LLVM_SDIV);
  const Op *sum = division ? defined_by(op_operand(division, 0), OP_LLVM_ADD) : NULL;
  if (!sum || !is_int(op_operand(loop, FOR_LOWER), 0) || !is_int(op_operand(loop, FOR_STEP), 1))
    return false;
  *distance = op_operand(sum, 0);
  *stride = op_operand(division, 1);
  Polynomial padding = polynomial_add(polynomial_of(op_operand(sum, 1)), polynomial_constant(1));
  return is_stride(*stride) && polynomial_is_zero(polynomial_sub(padding, polynomial_of(*stride)));
}

static Value *has_strides_left(Builder *b, Value *left, Value *stride, int strides) {
  if (strides == 1)
    return llvm_icmp(b, NE, left, llvm_int(b, left->type, 0));
  return llvm_icmp(b, UGE, llvm_binary(b, OP_LLVM_UDIV, left, llvm_int(b, left->type, strides)),
                   stride);
}

// Runs `copies` iterations at a time while the distance allows. The state is the index, what the
// loop carries, and the distance that is left.
static Values count_down_by(Builder *outer, Op *loop, Values state, Value *stride, int copies) {
  Op *guard =
      scf_if(outer, has_strides_left(outer, vec_last(&state), stride, copies), value_types(state));
  scf_set_yield(guard, 1, state);
  Builder b = builder_in(guard, 0);
  Op *counted = scf_do_while(&b, state);
  op_set_attr(counted, FIELD_loop_annotation, op_attr(loop, FIELD_loop_annotation));
  scf_set_yield(guard, 0, counted->results);
  Values args = op_body(counted, 0)->args, carried = {args.items + 1, loop->results.count, 0};
  b = builder_at_end(op_body(counted, 0), loop->loc);
  Value *index = args.items[0], *left = vec_last(&args);
  for (int i = 0; i < copies; i++) {
    carried = band_clone_body(&b, (Band){.loops = {loop}, .depth = 1}, VALUES(index), carried);
    index = llvm_add(&b, index, llvm_i64(&b, 1));
  }
  Value *step = llvm_binary(&b, OP_LLVM_MUL, stride, llvm_int(&b, stride->type, copies));
  Value *rest = llvm_binary(&b, OP_LLVM_SUB, left, step);
  Values next = {0};
  vec_push(&next, index);
  VEC_FOR_EACH (value, carried)
    vec_push(&next, value);
  vec_push(&next, rest);
  scf_repeat_while(counted,
                   copies == 1 ? llvm_icmp(&b, UGT, left, stride)
                               : has_strides_left(&b, rest, stride, copies),
                   next);
  return guard->results;
}

// LLVM unrolls only if the stride is a constant.
static bool should_overlap_loads(Op *loop, const Value *stride) {
  enum { MAX_WEIGHT = 40 };
  bool reads_array = false;
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads)
    reads_array |= op_attr(load, FIELD_invariant) || !writes_memory(loop);
  return reads_array && !match_int(stride, NULL) && !loops_in(loop).count &&
         !has_private_memory(loop) && weight_of(loop) <= MAX_WEIGHT;
}

static void count_down(Op *loop, Value *distance, Value *stride) {
  enum { COPIES = 4 };
  const Type *type = fits_unsigned_word(distance) && fits_unsigned_word(stride) ? I32 : I64;
  Builder b = builder_before(loop);
  Values inits = op_group(loop, FIELD_initArgs), state = {0};
  vec_push(&state, llvm_i64(&b, 0));
  VEC_FOR_EACH (init, inits)
    vec_push(&state, init);
  vec_push(&state, llvm_resize(&b, llvm_max(&b, distance, llvm_i64(&b, 0)), type));
  stride = llvm_resize(&b, stride, type);
  if (should_overlap_loads(loop, stride))
    state = count_down_by(&b, loop, state, stride, COPIES);
  state = count_down_by(&b, loop, state, stride, 1);
  op_replace(loop, (Values){state.items + 1, inits.count, 0});
}

void count_down_distances(Op *region) {
  // Innermost first, since a body is copied.
  Ops loops = ops_with_code(region, OP_SCF_FOR);
  while (loops.count) {
    Op *loop = vec_pop(&loops);
    Value *distance = NULL, *stride = NULL;
    if (match_distance(loop, &distance, &stride))
      count_down(loop, distance, stride);
  }
}
