#include "passes/fuse/fuse.h"

#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/sizes.h"
#include "passes/schedule/tile.h"

enum { MAX_FUSED_WEIGHT = 500 };

bool is_fusible(Op *region) {
  if (region->code != OP_ACC_COMPUTE_REGION || op_attr(region, GW_FALLBACK) ||
      is_serial_region(region) || has_one_gang(region) || holds_team(region) ||
      has_private_memory(region) || routine_calls_in(region).count ||
      weight_of(region) > MAX_FUSED_WEIGHT || !is_one_nest(region))
    return false;
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops)
    if (!is_parallel_loop(loop) || has_ordered_sum(loop) ||
        op_parent(loop) != (loop_index ? loops.items[loop_index - 1] : region))
      return false;
  for (Op *op = loops.items[0]->next; op; op = op->next)
    if (op->code != OP_GW_ACCUMULATE && memory_accesses(op).count)
      return false;
  return true;
}

// ---- Operands

bool share_an_array(const Op *first, const Op *second) {
  VEC_FOR_EACH (a, first->operands)
    VEC_FOR_EACH (b, second->operands)
      if (is_llvm_ptr(a.value->type) && look_alike(a.value, b.value))
        return true;
  return false;
}

typedef struct {
  Op *region;
  Builder host;
  Value *holds;
  Map *stand_ins;
  Values originals; // the operands that the region has taken
} Merger;

static Value *argument_for(Merger *m, Value *operand) {
  Value *own = mapped(m->stand_ins, operand);
  bool can_compare = is_llvm_ptr(own->type) || own->type->kind == TYPE_INTEGER;
  VEC_FOR_EACH (original, m->originals) {
    if (!can_compare || original->type != operand->type || !look_alike(original, operand))
      continue;
    Value *known = mapped(m->stand_ins, original);
    if (known != own)
      m->holds = llvm_and(&m->host, m->holds, llvm_icmp(&m->host, EQ, known, own));
    return compute_pass_in(m->region, known);
  }
  vec_push(&m->originals, operand);
  return compute_pass_in(m->region, own);
}

// In separate kernels a stored product is rounded, so it must not become part of a fused
// multiply-add. It passes through a zero that no compiler of the device's code can know.
static void keep_rounding(Merger *m) {
  Ops stores = ops_with_code(m->region, OP_LLVM_STORE);
  Value *zero = NULL;
  VEC_FOR_EACH (store, stores) {
    Value *value = op_operand(store, 0);
    if (!defined_by(value, OP_LLVM_FMUL) || value->type->kind != TYPE_FLOAT)
      continue;
    if (!zero)
      zero = llvm_min(&m->host, resident_threads(&m->host), llvm_i64(&m->host, 0));
    Builder b = builder_before(store);
    const Type *bits = type_int((int)value->type->width);
    Value *same = llvm_binary(&b, OP_LLVM_XOR, llvm_cast(&b, OP_LLVM_BITCAST, value, bits),
                              llvm_resize(&b, compute_pass_in(m->region, zero), bits));
    op_set_operand(store, 0, llvm_cast(&b, OP_LLVM_BITCAST, same, value->type));
  }
}

static void append_body(Merger *m, const Op *source) {
  Map mapping = {0};
  Block *body = op_body(source, 0);
  VEC_FOR_EACH (arg, body->args)
    if (arg->uses)
      map_put(&mapping, arg, argument_for(m, compute_operand_of(arg)));
  Builder b = builder_before(op_body(m->region, 0)->last);
  for (Op *op = body->first; op->next; op = op->next)
    build_clone(&b, op, &mapping);
}

// A region like the first, with nothing in it.
static Op *empty_copy(Builder *b, const Op *first, const Map *stand_ins) {
  Map mapping = {0};
  VEC_FOR_EACH (use, first->operands)
    map_put(&mapping, use.value, mapped(stand_ins, use.value));
  Op *region = build_clone(b, first, &mapping);
  Block *body = op_body(region, 0);
  while (body->last->prev)
    op_erase(body->last->prev);
  op_set_attr(region, GW_UNREPORTED, attr_unit());
  return region;
}

// ---- Nests

static bool make_band(Op *nest, Band *band) {
  Ops inner = loops_in(nest);
  *band = band_of(nest);
  VEC_FOR_EACH (loop, inner)
    if (!band_extend(band, loop))
      return false;
  return true;
}

static bool have_same_iterations(Band a, Band b) {
  for (int i = 0; a.depth == b.depth && i < a.depth; i++)
    if (!polynomial_is_zero(polynomial_sub(polynomial_of(op_operand(a.loops[i], FOR_UPPER)),
                                           polynomial_of(op_operand(b.loops[i], FOR_UPPER)))))
      return false;
  return a.depth == b.depth;
}

// What ends the first nest moves after the second, and what begins the second before the first.
static bool make_adjacent(Op *first, Op *second) {
  Map late = {0};
  MemoryAccesses passed = memory_accesses(first), awaited = memory_accesses(second);
  Op *end = second->next;
  VEC_FOR_EACH (result, first->results)
    set_add(&late, result);
  for (Op *op = first->next, *next = NULL; op != second; op = next) {
    next = op->next;
    MemoryAccesses own = memory_accesses(op);
    bool is_late = op->code == OP_GW_ACCUMULATE || has_input_in(op, &late);
    if (may_conflict(own, is_late ? awaited : passed))
      return false;
    op_move_before(op, is_late ? end : first);
    for (int i = 0; is_late && i < op->results.count; i++)
      set_add(&late, op_result(op, i));
    for (int i = 0; is_late && i < own.count; i++)
      vec_push(&passed, own.items[i]);
  }
  return !has_input_in(second, &late);
}

// Has the first band carry one of the second's reductions.
static void take_reduction(Band first, Band second, int index) {
  Value *total = for_init(second.loops[0], index);
  int place = first.loops[0]->results.count;
  for (int i = 0; i < first.depth; i++) {
    Op *loop = first.loops[i];
    const Attr *known = op_attr(loop, GW_REDUCTIONS);
    Attrs kinds = known ? (Attrs){known->elements.items, known->elements.count, 0} : (Attrs){0};
    vec_push(&kinds, reduction_attr(loop_reduction(second.loops[0], index)));
    op_set_attr(loop, GW_REDUCTIONS, attr_array(kinds));
    total = for_carried(loop, for_add_carried(loop, total));
    if (i)
      op_set_operand(loop->block->last, place, op_result(loop, place));
  }
  Op *from = band_innermost(second);
  value_replace(for_carried(from, index), total);
  op_set_operand(op_body(band_innermost(first), 0)->last, place, for_yielded(from, index));
  value_replace(op_result(second.loops[0], index), op_result(first.loops[0], place));
}

static void join_bands(Band first, Band second) {
  for (int i = 0; i < first.depth; i++)
    value_replace(for_index(second.loops[i]), for_index(first.loops[i]));
  for (int i = 0; i < second.loops[0]->results.count; i++)
    take_reduction(first, second, i);
  Block *to = op_body(band_innermost(first), 0), *from = op_body(band_innermost(second), 0);
  ops_move(from->first, from->last, to, to->last);
  op_erase(second.loops[0]);
}

static bool join_nests(Op *region) {
  Ops nests = outermost_parallel_loops(region);
  Band first, second;
  if (!nests.count || !make_band(nests.items[0], &first))
    return false;
  for (int i = 1; i < nests.count; i++) {
    if (!make_band(nests.items[i], &second) || !have_same_iterations(first, second) ||
        !make_adjacent(nests.items[0], nests.items[i]))
      return false;
    join_bands(first, second);
  }
  return true;
}

// A type tells what memory holds only within one construct.
static void forget_types(const Op *region) {
  Ops ops = ops_preorder(region);
  VEC_FOR_EACH (op, ops)
    op_set_attr(op, FIELD_tbaa, NULL);
}

// If the iterations of the joined nest are independent, their order is no matter.
Fusion fuse_regions(Builder *b, Ops regions, Map *stand_ins) {
  Merger m = {.region = empty_copy(b, regions.items[0], stand_ins), .stand_ins = stand_ins};
  m.host = builder_before(m.region);
  m.holds = llvm_int(&m.host, I1, 1);
  VEC_FOR_EACH (region, regions) {
    keep_rounding(&m);
    append_body(&m, region);
  }
  if (stand_ins)
    forget_types(m.region);
  simplify_region(m.region);
  Value *are_apart = weight_of(m.region) <= MAX_FUSED_WEIGHT ? assume_arrays_apart(m.region) : NULL;
  Value *are_independent =
      are_apart && join_nests(m.region) ? assume_independent(m.region, loops_in(m.region)) : NULL;
  if (!are_independent)
    return (Fusion){0};
  simplify_region(m.region);
  return (Fusion){m.region,
                  llvm_and(&m.host, m.holds, llvm_and(&m.host, are_apart, are_independent))};
}

void report_fusion(Ops regions) {
  Loc first = outermost_parallel_loops(regions.items[0]).items[0]->loc;
  for (int i = 1; i < regions.count; i++)
    diag_remark(
        outermost_parallel_loops(regions.items[i]).items[0]->loc,
        "gpu: the loop is fused with the one at line %u, if the arrays are present and apart",
        first.line);
}
