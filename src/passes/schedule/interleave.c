// Because the iterations are independent, their ops may be mixed in any order that keeps each one's
// own, whatever the pointers are. Taking each op for all iterations at once puts their loads before
// their stores. And where two iterations read one address, neither may write it, so one load does.
#include "passes/schedule/interleave.h"

#include "analysis/affine.h"

enum { MAX_SHARED_LOADS = 512 };

typedef struct {
  Value *value, *base;
  Polynomial offset;
  int iteration;
} Load;

typedef struct {
  int count;
  Map *mappings; // one for each iteration
  VEC(Load) loads;
  Map identities; // the totals that iterations start from, which need no step
  bool may_split; // at a branch, between iterations that agree and those that do not
} Weaver;

static void weave_block(Weaver *w, Builder *b, const Block *block);

static bool has_same_operands(const Weaver *w, const Op *op, int first, int second) {
  VEC_FOR_EACH (use, op->operands)
    if (mapped(&w->mappings[first], use.value) != mapped(&w->mappings[second], use.value))
      return false;
  return true;
}

// An address at a constant distance from the first iteration's is written so, for LLVM to see.
static Op *clone_access(Weaver *w, Builder *b, const Op *op, int iteration) {
  Value *first = mapped(&w->mappings[0], accessed_address(op)), *base = NULL, *own_base = NULL;
  Op *clone = build_clone(b, op, &w->mappings[iteration]);
  Polynomial distance = polynomial_sub(polynomial_of_address(accessed_address(clone), &own_base),
                                       polynomial_of_address(first, &base));
  int64_t bytes = 0;
  if (base == own_base && polynomial_is_constant(distance, &bytes)) {
    Builder before = builder_before(clone);
    op_set_operand(clone, op->code == OP_LLVM_STORE, llvm_offset(&before, first, bytes));
  }
  return clone;
}

static void weave_load(Weaver *w, Builder *b, const Op *op, int iteration) {
  Map *mapping = &w->mappings[iteration];
  Load load = {.iteration = iteration};
  load.offset = polynomial_of_address(mapped(mapping, op_operand(op, 0)), &load.base);
  VEC_FOR_EACH (earlier, w->loads)
    if (earlier.iteration != iteration && earlier.base == load.base &&
        earlier.value->type == accessed_type(op) &&
        polynomial_is_zero(polynomial_sub(earlier.offset, load.offset))) {
      map_put(mapping, op_result(op, 0), earlier.value);
      return;
    }
  load.value = op_result(clone_access(w, b, op, iteration), 0);
  if (w->loads.count < MAX_SHARED_LOADS)
    vec_push(&w->loads, load);
}

static void weave_op(Weaver *w, Builder *b, const Op *op, int iteration) {
  if (is_plain_load(op)) {
    weave_load(w, b, op, iteration);
    return;
  }
  if (is_plain_store(op)) {
    clone_access(w, b, op, iteration);
    return;
  }
  if (op->code == OP_GW_COMBINE &&
      set_has(&w->identities, mapped(&w->mappings[iteration], op_operand(op, 0)))) {
    map_put(&w->mappings[iteration], op_result(op, 0),
            mapped(&w->mappings[iteration], op_operand(op, 1)));
    return;
  }
  for (int earlier = 0; earlier < iteration && !op->regions.count && is_pure(op); earlier++)
    if (has_same_operands(w, op, earlier, iteration)) {
      VEC_FOR_EACH (result, op->results)
        map_put(&w->mappings[iteration], result, mapped(&w->mappings[earlier], result));
      return;
    }
  build_clone(b, op, &w->mappings[iteration]);
}

// The operands from `first` on, for each iteration in turn.
static Values all_operands(const Weaver *w, const Op *op, int first) {
  Values values = {0};
  for (int i = 0; i < w->count; i++)
    for (int j = first; j < op->operands.count; j++)
      vec_push(&values, mapped(&w->mappings[i], op_operand(op, j)));
  return values;
}

static void map_all(Weaver *w, Values originals, Value **woven) {
  for (int i = 0; i < w->count; i++)
    VEC_FOR_EACH (original, originals)
      map_put(&w->mappings[i], original, *woven++);
}

static void weave_body(Weaver *w, Op *woven, const Op *op, int region) {
  int visible = w->loads.count;
  Builder body = builder_in(woven, region);
  weave_block(w, &body, op_body(op, region));
  scf_set_yield(woven, region, all_operands(w, op_body(op, region)->last, 0));
  w->loads.count = visible;
}

static bool agree_on(const Weaver *w, Value *value) {
  for (int i = 1; i < w->count; i++)
    if (mapped(&w->mappings[i], value) != mapped(&w->mappings[0], value))
      return false;
  return true;
}

static void weave_loop(Weaver *w, Builder *b, const Op *loop) {
  const Map *first = &w->mappings[0];
  Op *woven = scf_for(b, mapped(first, op_operand(loop, FOR_LOWER)),
                      mapped(first, op_operand(loop, FOR_UPPER)),
                      mapped(first, op_operand(loop, FOR_STEP)), all_operands(w, loop, FOR_INITS));
  for (int i = 0; i < w->count; i++)
    map_put(&w->mappings[i], for_index(loop), for_index(woven));
  map_all(w, for_all_carried(loop), for_all_carried(woven).items);
  weave_body(w, woven, loop, 0);
  map_all(w, loop->results, woven->results.items);
}

// If all iterations take the first branch, as they do inside a boundary test, they stay together.
static void weave_branch(Weaver *w, Builder *b, const Op *branch) {
  Value *condition = op_operand(branch, 0), *all = mapped(&w->mappings[0], condition);
  bool is_uniform = agree_on(w, condition), could_split = w->may_split;
  Types types = {0};
  for (int i = 0; i < w->count; i++) {
    all = is_uniform ? all : llvm_and(b, all, mapped(&w->mappings[i], condition));
    VEC_FOR_EACH (result, branch->results)
      vec_push(&types, result->type);
  }
  Op *woven = scf_if(b, all, types);
  w->may_split &= is_uniform;
  weave_body(w, woven, branch, 0);
  if (!is_uniform) {
    Builder apart = builder_in(woven, 1);
    Values results = {0};
    for (int i = 0; i < w->count; i++) {
      const Op *clone = build_clone(&apart, branch, &w->mappings[i]);
      VEC_FOR_EACH (result, clone->results)
        vec_push(&results, result);
    }
    scf_set_yield(woven, 1, results);
  } else if (op_body(branch, 1)) {
    weave_body(w, woven, branch, 1);
  }
  w->may_split = could_split;
  map_all(w, branch->results, woven->results.items);
}

static void weave_block(Weaver *w, Builder *b, const Block *block) {
  for (Op *op = block->first; op->next; op = op->next) {
    b->loc = op->loc;
    if (op->code == OP_SCF_FOR && agree_on(w, op_operand(op, FOR_UPPER)))
      weave_loop(w, b, op);
    else if (op->code == OP_SCF_IF && ops_with_code(op, OP_LLVM_LOAD).count &&
             (w->may_split || agree_on(w, op_operand(op, 0))))
      weave_branch(w, b, op);
    else
      for (int i = 0; i < w->count; i++)
        weave_op(w, b, op, i);
  }
}

void interleave(Builder *b, Band band, Iterations iterations, Values totals) {
  Op *innermost = band_innermost(band);
  Weaver w = {
      .count = iterations.count, .mappings = NEW_ARRAY(Map, iterations.count), .may_split = true};
  Values identities = loop_identities(b, innermost);
  VEC_FOR_EACH (identity, identities)
    set_add(&w.identities, identity);
  VEC_FOR_EACH (iteration, iterations) {
    Map *mapping = &w.mappings[iteration_index];
    VEC_FOR_EACH (index, iteration->indices)
      map_put(mapping, for_index(band.loops[index_index]), index);
    VEC_FOR_EACH (identity, identities)
      map_put(mapping, for_carried(innermost, identity_index),
              iteration_index ? identity : totals.items[identity_index]);
  }
  weave_block(&w, b, op_body(innermost, 0));
  VEC_FOR_EACH (iteration, iterations)
    for (int i = 0; i < totals.count; i++)
      vec_push(&iteration->terms, mapped(&w.mappings[iteration_index], for_yielded(innermost, i)));
}

Values interleave_and_sum(Builder *b, Band band, Iterations iterations, Values totals) {
  interleave(b, band, iterations, totals);
  Values sums = iterations.items[0]->terms;
  for (int i = 1; i < iterations.count; i++)
    VEC_FOR_EACH (term, iterations.items[i]->terms)
      sums.items[term_index] =
          build_combine(b, loop_reduction(band.loops[0], term_index), sums.items[term_index], term);
  return sums;
}
