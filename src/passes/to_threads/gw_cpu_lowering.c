// Turns each compute region for the cpu into a function that one gang runs. A gang takes one
// contiguous part of a band's iterations, and walks it row by row, so that the innermost loop stays
// a plain counted loop that LLVM can vectorise.
#include "dialect/gw/compute.h"
#include "dialect/gw/function_marks.h"
#include "passes/pass.h"
#include "passes/schedule/atomic_tables.h"
#include "passes/schedule/interleave.h"
#include "passes/schedule/outline.h"
#include "passes/schedule/reduction_copy.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/schedule.h"
#include "passes/to_threads/fork.h"
#include "passes/to_threads/partials.h"
#include "passes/to_threads/subscripts.h"
#include "passes/to_threads/vectorize.h"

typedef struct {
  Value *first, *end;
} Range;

// The first `total % count` gangs take one more than the others.
static Range part_of(Builder *b, Value *total, Share share) {
  Value *each = llvm_binary(b, OP_LLVM_UDIV, total, share.count);
  Value *extra = llvm_binary(b, OP_LLVM_UREM, total, share.count);
  Value *next = llvm_add(b, share.index, llvm_i64(b, 1));
  Value *first = llvm_add(b, llvm_mul(b, each, share.index), llvm_min(b, share.index, extra));
  return (Range){first, llvm_add(b, llvm_mul(b, each, next), llvm_min(b, next, extra))};
}

static Op *thread_loop(Builder *b, Range range, Values inits) {
  Op *loop = scf_for(b, range.first, range.end, llvm_i64(b, 1), inits);
  op_set_attr(loop, GW_THREAD_LOOP, attr_unit());
  return loop;
}

// Runs most of the loop's iterations `count` at a time, side by side, for LLVM to pack into
// vectors.
static void interleave_most(Op *loop, int count) {
  Builder b = builder_before(loop);
  Value *first = op_operand(loop, FOR_LOWER), *step = llvm_i64(&b, count);
  Value *trips = llvm_sub(&b, op_operand(loop, FOR_UPPER), first);
  Value *end = llvm_add(&b, first, llvm_and(&b, trips, llvm_i64(&b, -count)));
  Op *groups = scf_for(&b, first, end, step, op_group(loop, FIELD_initArgs));
  Builder body = builder_in(groups, 0);
  Iterations iterations = {0};
  for (int i = 0; i < count; i++) {
    vec_push(&iterations, NEW(Iteration));
    vec_push(&vec_last(&iterations)->indices,
             llvm_add(&body, for_index(groups), llvm_i64(&body, i)));
  }
  Band band = {.loops = {loop}, .depth = 1};
  scf_set_yield(groups, 0, interleave_and_sum(&body, band, iterations, for_all_carried(groups)));
  op_set_group(loop, FIELD_initArgs, groups->results);
  op_set_operand(loop, FOR_LOWER, end);
}

// The loop over rows carries the outer loops' indices, so that only its first row divides. Returns
// the values that it yields for them.
static Values count_rows(Op *rows, Band band, Value **extents) {
  Builder before = builder_before(rows), b = builder_in(rows, 0);
  Value *rest = op_operand(rows, FOR_LOWER), *carry = llvm_i64(&b, 1), *zero = llvm_i64(&b, 0);
  Values next = {0};
  for (int i = band.depth - 2; i >= 0; i--) {
    Value *extent = llvm_max(&before, extents[i], llvm_i64(&before, 1));
    Value *first = llvm_binary(&before, OP_LLVM_UREM, rest, extent);
    rest = llvm_binary(&before, OP_LLVM_UDIV, rest, extent);
    Value *index = for_carried(rows, for_add_carried(rows, first));
    value_replace(for_index(band.loops[i]), index);
    index = llvm_add(&b, index, carry);
    Value *wraps = llvm_icmp(&b, EQ, index, extent);
    vec_push(&next, i ? llvm_select(&b, wraps, zero, index) : index);
    carry = llvm_resize_unsigned(&b, wraps, I64);
  }
  return next;
}

static void distribute(Op *head, Share share) {
  Band band = band_of(head);
  const Attr *unroll = op_attr(head, GW_UNROLL);
  Builder b = builder_before(head);
  Value *extents[MAX_BAND_DEPTH], *zero = llvm_i64(&b, 0), *total = llvm_i64(&b, 1);
  for (int i = 0; i < band.depth; i++) {
    extents[i] = llvm_max(&b, op_operand(band.loops[i], FOR_UPPER), zero);
    total = llvm_mul(&b, total, extents[i]);
  }
  Range range = part_of(&b, total, share);
  Op *innermost = band_innermost(band), *rows = NULL;
  if (band.depth > 1) {
    Value *width = llvm_max(&b, extents[band.depth - 1], llvm_i64(&b, 1));
    Range row_range = {llvm_binary(&b, OP_LLVM_UDIV, range.first, width),
                       llvm_ceil_div(&b, range.end, width)};
    Values operands = op_operands(head);
    rows = thread_loop(&b, row_range, (Values){operands.items + FOR_INITS, head->results.count, 0});
    b = builder_in(rows, 0);
    Value *start = llvm_mul(&b, for_index(rows), width);
    Values totals = for_all_carried(rows);
    op_splice_operands(innermost, FOR_INITS, totals.count, totals);
    Values next = {innermost->results.items, totals.count, 0};
    Values indices = count_rows(rows, band, extents);
    VEC_FOR_EACH (index, indices)
      vec_push(&next, index);
    range.first = llvm_max(&b, llvm_sub(&b, range.first, start), zero);
    range.end = llvm_min(&b, llvm_sub(&b, range.end, start), width);
    op_insert(innermost, b.block, b.before);
    scf_set_yield(rows, 0, next);
    op_set_attr(innermost, GW_SHARED_BY, op_attr(head, GW_SHARED_BY));
    op_replace(head, (Values){rows->results.items, totals.count, 0});
  }
  op_set_operand(innermost, FOR_LOWER, range.first);
  op_set_operand(innermost, FOR_UPPER, range.end);
  op_set_attr(innermost, GW_THREAD_LOOP, attr_unit());
  if (unroll)
    interleave_most(innermost, (int)vec_last(&unroll->elements)->integer);
}

// A large or run-time-sized private array comes from the heap, once.
static void move_to_heap(Op *region, Op *alloca) {
  Value *count = op_operand(alloca, 0);
  int64_t size = llvm_size_of(op_type_attr(alloca, FIELD_elem_type));
  if (fits_thread_stack(alloca) || !is_host_computable(region, count))
    return;
  Block *body = op_body(region, 0);
  Builder host = builder_before(region), start = builder_at_start(body, alloca->loc);
  Builder end = builder_before(body->last);
  Value *elements = llvm_resize(&host, compute_on_host(region, count), I64);
  Value *bytes =
      llvm_mul(&host, llvm_max(&host, elements, llvm_i64(&host, 1)), llvm_i64(&host, size));
  Value *memory = llvm_call(&start, "malloc", PTR, VALUES(compute_pass_in(region, bytes)));
  llvm_call(&end, "free", NULL, VALUES(memory));
  op_replace(alloca, VALUES(memory));
}

static void lower_private_memory(Op *region) {
  Ops copies = ops_with_code(region, OP_GW_REDUCTION_COPY);
  VEC_FOR_EACH (copy, copies) {
    if (is_thread_private(op_value(copy, FIELD_target)) && bypass_reduction_copy(copy))
      continue;
    hoist_reduction_copy(copy);
    expand_reduction_copy(copy);
  }
  Ops accumulations = ops_with_code(region, OP_GW_ACCUMULATE);
  VEC_FOR_EACH (op, accumulations)
    if (is_thread_private(op_value(op, FIELD_target)))
      op_set_attr(op, GW_EXCLUSIVE, attr_unit());
}

static void privatize_atomics(Op *region) {
  AtomicTables tables = find_atomic_tables(region);
  VEC_FOR_EACH (table, tables) {
    Builder start = builder_at_start(op_body(region, 0), region->loc),
            end = builder_before(op_body(region, 0)->last);
    Share alone = {llvm_i64(&start, 0), llvm_i64(&start, 1)};
    table->window = llvm_alloca(&start, table->type,
                                llvm_i64(&start, WINDOW_BYTES / llvm_size_of(table->type)));
    table->copy_bits = table->own_copy = llvm_i64(&start, 0);
    clear_window(&start, table, alone);
    redirect_updates(table);
    flush_window(&end, table, alone);
  }
}

static bool distribute_gang_loops(Op *region, Share gangs) {
  Ops loops = ops_with_code(region, OP_SCF_FOR);
  bool has_gang_loop = false;
  VEC_FOR_EACH (loop, loops) {
    if (!loop->block || !op_attr(loop, GW_BAND) || !(shared_by(loop) & LEVEL_ANY_GANG) ||
        op_attr(loop, GW_THREAD_LOOP))
      continue;
    Builder b = builder_before(loop);
    distribute(loop, gang_share(&b, region, gangs, shared_by(loop)));
    has_gang_loop = true;
  }
  Ops calls = routine_calls_in(region);
  VEC_FOR_EACH (call, calls) {
    append_arguments(call, gang_arguments(call, region, gangs));
    has_gang_loop |= (shared_by(call) & LEVEL_ANY_GANG) != 0;
  }
  return has_gang_loop;
}

static void launch(Op *region, Share gangs, bool has_gang_loop) {
  Builder host = builder_before(region);
  Value *count = requested_gangs(region);
  Values args = {0};
  vec_push(&args, count ? count : llvm_i64(&host, !has_gang_loop));
  Op *function = outline_region(region, "cpu", VALUES(gangs.index, gangs.count), &args);
  inherit_host_attributes(function, region);
  add_string_attribute(function, REGION_MARK, "");
  Op *run = build(&host, OP_LAUNCH_GANGS, args, NO_TYPES);
  op_set_attr(run, FIELD_function, attr_symbol(op_text_attr(function, FIELD_sym_name)));
  erase_region(region);
}

// A routine's last two parameters, or those that a region will get.
static Share gangs_of(Op *region) {
  if (!is_routine_region(region))
    return (Share){region_placeholder(region, I64), region_placeholder(region, I64)};
  Values parameters = op_body(op_enclosing(region, OP_LLVM_FUNC), 0)->args;
  return (Share){compute_pass_in(region, parameters.items[parameters.count - 2]),
                 compute_pass_in(region, vec_last(&parameters))};
}

static void extend_routines(const Op *module) {
  Ops routines = routine_versions(module, "cpu"), calls = routine_calls_in(module);
  VEC_FOR_EACH (routine, routines)
    append_parameters(routine, TYPES(I64, I64));
  VEC_FOR_EACH (call, calls)
    if (is_for_target(call, "cpu") && !op_enclosing(call, OP_ACC_COMPUTE_REGION))
      append_arguments(call, gang_arguments(call, NULL, (Share){0}));
}

void pass_gw_cpu_lowering(Op *root, const PassOptions *options) {
  extend_routines(root);
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  int simd_loops = 0;
  VEC_FOR_EACH (region, regions) {
    if (is_for_target(region, "gpu"))
      continue;
    bool is_routine = is_routine_region(region);
    Share gangs = gangs_of(region);
    if (!is_routine && option_bool(options, "private-atomics"))
      privatize_atomics(region);
    widen_subscripts(region);
    bool has_gang_loop = distribute_gang_loops(region, gangs);
    lower_private_memory(region);
    Ops loops = ops_with_code(region, OP_SCF_FOR), allocas = ops_with_code(region, OP_LLVM_ALLOCA);
    VEC_FOR_EACH (loop, loops)
      if ((shared_by(loop) & LEVEL_VECTOR) && option_bool(options, "vectorize"))
        allow_vectorizing(loop, simd_loops++);
    if (is_routine) {
      dissolve_region(region);
      continue;
    }
    VEC_FOR_EACH (alloca, allocas)
      move_to_heap(region, alloca);
    if (has_gang_loop)
      combine_parts_on_host(region, gangs);
    launch(region, gangs, has_gang_loop);
  }
}
