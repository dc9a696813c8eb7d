// Because the iterations are independent, their ops may be mixed in any order that keeps each one's
// own, whatever the pointers are. Taking each op for all iterations at once puts their loads before
// their stores. And where two iterations read one address, neither may write it, so one load does.
#include "passes/schedule/interleave.h"

#include "analysis/affine.h"

#include <stdlib.h>

enum { MAX_REMEMBERED = 128 };

typedef struct {
  Value *address, *base, *loaded;
  Polynomial offset;
  int iteration;
} Access;

typedef struct {
  int count;
  Map *mappings; // one for each iteration
  VEC(Access) accesses;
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

// What it costs to step from one address to another; INT64_MAX if the step is not worth taking.
static int64_t cost_of_step(Polynomial distance) {
  int64_t cost = distance.is_unknown || distance.terms.count > 2 ? INT64_MAX : 0;
  VEC_FOR_EACH (term, distance.terms)
    VEC_FOR_EACH (atom, term.atoms) {
      const Op *owner = atom->op ? op_parent(atom->op) : atom->block->region->op;
      if (owner->code != OP_ACC_COMPUTE_REGION || cost == INT64_MAX ||
          llabs(term.coefficient) > INT32_MAX)
        return INT64_MAX;
      cost += llabs(term.coefficient) + (distance.terms.count - 1) * (int64_t)INT32_MAX;
    }
  return cost;
}

// Reaches the address from the nearest earlier one, by a constant or by a row's length. That saves
// the multiplications, and shows LLVM which accesses are adjacent.
static Value *step_to(const Weaver *w, Builder *b, Access access) {
  int64_t least = INT64_MAX;
  Access nearest = access;
  VEC_FOR_EACH (earlier, w->accesses) {
    int64_t cost = earlier.base == access.base
                       ? cost_of_step(polynomial_sub(access.offset, earlier.offset))
                       : INT64_MAX;
    if (cost < least)
      least = cost, nearest = earlier;
    if (!least)
      break;
  }
  return llvm_element(b, I8, nearest.address,
                      build_polynomial(b, polynomial_sub(access.offset, nearest.offset), NULL));
}

static void weave_access(Weaver *w, Builder *b, const Op *op, int iteration) {
  Map *mapping = &w->mappings[iteration];
  Access access = {.iteration = iteration, .address = mapped(mapping, accessed_address(op))};
  access.offset = polynomial_of_address(access.address, &access.base);
  bool is_load = op->code == OP_LLVM_LOAD;
  VEC_FOR_EACH (earlier, w->accesses)
    if (is_load && earlier.loaded && earlier.iteration != iteration &&
        earlier.base == access.base && earlier.loaded->type == accessed_type(op) &&
        polynomial_is_zero(polynomial_sub(earlier.offset, access.offset))) {
      map_put(mapping, op_result(op, 0), earlier.loaded);
      return;
    }
  if (!access.offset.is_unknown)
    access.address = step_to(w, b, access);
  Op *clone = build_clone(b, op, mapping);
  op_set_operand(clone, !is_load, access.address);
  access.loaded = is_load ? op_result(clone, 0) : NULL;
  if (w->accesses.count < MAX_REMEMBERED)
    vec_push(&w->accesses, access);
}

static void weave_op(Weaver *w, Builder *b, const Op *op, int iteration) {
  if (is_plain_load(op) || is_plain_store(op)) {
    weave_access(w, b, op, iteration);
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
  int visible = w->accesses.count;
  Builder body = builder_in(woven, region);
  weave_block(w, &body, op_body(op, region));
  scf_set_yield(woven, region, all_operands(w, op_body(op, region)->last, 0));
  w->accesses.count = visible;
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
