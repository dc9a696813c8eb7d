// A nest that was tiled by hand for a cache hides from the schedule which iterations are
// neighbours. If a loop over tiles and the loop within each only ever matter as `tile * size +
// place`, and their iterations are independent, one loop takes their place.
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/versions.h"

typedef struct {
  Value *value;
  Polynomial joined; // what it is once the outer index counts elements
} Subscript;

typedef struct {
  Op *tiles, *places;
  Polynomial size, limit; // the limit of `tile * size + place`
  bool has_limit;
  Map verdicts;
  VEC(Subscript) subscripts;
} Pair;

static bool match_minimum(const Value *value, Value *arms[2]) {
  const Op *op = value->op;
  bool is_select = op && op->code == OP_LLVM_SELECT && kind_of_select(op) == REDUCE_MIN;
  if (!op || !(is_select || is_intrinsic(op, "smin")))
    return false;
  for (int i = 0; i < 2; i++)
    arms[i] = op_operand(op, i + is_select);
  return true;
}

// The inner loop's trips are `min(size, limit - tile * size)`.
static bool match_edge(Pair *pair, Polynomial trips, const Value *minimum, Value *arms[2]) {
  Polynomial factor, rest;
  if (!polynomial_split(trips, minimum, &factor, &rest) ||
      !polynomial_is_zero(polynomial_sub(factor, polynomial_constant(1))))
    return false;
  for (int i = 0; i < 2; i++) {
    pair->size = polynomial_add(rest, polynomial_of(arms[i]));
    pair->limit = polynomial_add(polynomial_add(rest, polynomial_of(arms[!i])),
                                 polynomial_mul(pair->size, polynomial_of(for_index(pair->tiles))));
    if (is_fixed_in(pair->size, pair->tiles) && is_fixed_in(pair->limit, pair->tiles))
      return pair->has_limit = true;
  }
  return false;
}

// Whole tiles that are directly nested are in order already.
static bool match_trips(Pair *pair) {
  Polynomial trips = pair->size = polynomial_of(op_operand(pair->places, FOR_UPPER));
  if (is_fixed_in(trips, pair->tiles))
    return op_parent(pair->places) != pair->tiles;
  VEC_FOR_EACH (term, trips.terms) {
    Value *arms[2];
    if (term.atoms.count == 1 && match_minimum(term.atoms.items[0], arms) &&
        match_edge(pair, trips, term.atoms.items[0], arms))
      return true;
  }
  return false;
}

static bool sees_only_sum(Pair *pair, Value *value);

static bool is_subscript(Pair *pair, Value *value) {
  Value *tile = for_index(pair->tiles), *place = for_index(pair->places);
  Polynomial p = polynomial_of(value), zero = polynomial_constant(0);
  Polynomial first_tile = polynomial_substitute(p, tile, zero);
  Polynomial sum =
      polynomial_add(polynomial_mul(pair->size, polynomial_of(tile)), polynomial_of(place));
  if (!polynomial_is_zero(polynomial_sub(p, polynomial_substitute(first_tile, place, sum))))
    return false;
  VEC_FOR_EACH (term, p.terms)
    VEC_FOR_EACH (atom, term.atoms)
      if (atom == value || (atom != tile && atom != place && !sees_only_sum(pair, atom)))
        return false;
  vec_push(&pair->subscripts,
           (Subscript){value, polynomial_substitute(first_tile, place, polynomial_of(tile))});
  return true;
}

static bool operands_see_only_sum(Pair *pair, const Op *op) {
  VEC_FOR_EACH (use, op->operands)
    if (!sees_only_sum(pair, use.value))
      return false;
  return true;
}

static bool sees_only_sum(Pair *pair, Value *value) {
  if (!value->op || !value_is_inside(value, pair->tiles))
    return value != for_index(pair->tiles) && value != for_index(pair->places);
  bool *verdict = map_get(&pair->verdicts, value);
  if (!verdict) {
    verdict = NEW(bool);
    *verdict = operands_see_only_sum(pair, value->op) ||
               (value->type->kind == TYPE_INTEGER && is_subscript(pair, value));
    map_put(&pair->verdicts, value, verdict);
  }
  return *verdict;
}

static bool effects_see_only_sum(Pair *pair) {
  Ops ops = ops_preorder(pair->tiles);
  VEC_FOR_EACH (op, ops)
    if (op != pair->places && (op->regions.count || !op->results.count || !is_pure(op)) &&
        !operands_see_only_sum(pair, op))
      return false;
  return true;
}

static void join(Pair *pair) {
  VEC_FOR_EACH (subscript, pair->subscripts) {
    Builder b = builder_after(subscript.value->op);
    value_replace(subscript.value, llvm_resize(&b, build_polynomial(&b, subscript.joined, NULL),
                                               subscript.value->type));
  }
  Builder b = builder_before(pair->tiles);
  Value *zero = llvm_i64(&b, 0), *size = llvm_max(&b, build_polynomial(&b, pair->size, NULL), zero);
  Value *trips = llvm_mul(&b, size, llvm_max(&b, op_operand(pair->tiles, FOR_UPPER), zero));
  op_set_operand(pair->tiles, FOR_UPPER,
                 pair->has_limit ? llvm_min(&b, trips, build_polynomial(&b, pair->limit, NULL))
                                 : trips);
  replace_with_body(pair->places, 0, VALUES(zero));
}

// The loop that is all that the loop's body does, or NULL.
static Op *perfectly_nested(const Op *loop) {
  Op *inner = NULL;
  for (Op *op = op_body(loop, 0)->first; op->next; op = op->next) {
    if (!inner && op->code == OP_SCF_FOR && !op->results.count)
      inner = op;
    else if (op->regions.count || !is_pure(op))
      return NULL;
  }
  return inner;
}

// The inner loop moves out past those between the two, which must be parallel.
static bool find_pair(Op *nest, Pair *pair) {
  for (Op *tiles = nest; tiles && is_parallel_loop(tiles); tiles = perfectly_nested(tiles))
    for (Op *places = perfectly_nested(tiles); places;
         places = is_parallel_loop(places) ? perfectly_nested(places) : NULL) {
      *pair = (Pair){.tiles = tiles, .places = places};
      if (match_trips(pair) && effects_see_only_sum(pair) && pair->subscripts.count)
        return true;
    }
  return false;
}

// A loop within a tile is often proved parallel only once it has its plain bounds.
static void untile(Op *region) {
  Op *last_kept = region->prev, *version = copy_region(region);
  Value *are_alike = assume_alike_inputs(version);
  Op *nest = outermost_parallel_loops(version).items[0];
  Map doubted = {0};
  VEC(Loc) places = {0};
  for (Pair pair; find_pair(nest, &pair); remove_dead_code(version)) {
    if (!is_parallel_loop(pair.places) || set_has(&doubted, pair.places))
      set_add(&doubted, pair.tiles);
    vec_push(&places, pair.places->loc);
    join(&pair);
  }
  Ops loops = loops_in(version), unproved = {0};
  VEC_FOR_EACH (loop, loops)
    if (set_has(&doubted, loop))
      vec_push(&unproved, loop);
  Value *holds = places.count ? assume_independent(version, unproved) : NULL;
  if (!holds) {
    erase_between(last_kept, region);
    return;
  }
  VEC_FOR_EACH (loc, places)
    diag_remark(loc, "gpu: loop is parallel, as one with the loop over its tiles");
  simplify_region(version);
  Builder b = builder_before(region);
  choose_usual_version(llvm_and(&b, are_alike, holds), version, region);
}

static bool may_be_tiled(const Op *nest) {
  int depth = 1;
  for (const Op *loop = perfectly_nested(nest); loop; loop = perfectly_nested(loop))
    if (++depth > 2 || value_is_inside(op_operand(loop, FOR_UPPER), nest))
      return true;
  return false;
}

void pass_gw_untile(Op *root, const PassOptions *options) {
  Ops regions = option_bool(options, "enable") ? usual_gpu_regions(root) : (Ops){0};
  VEC_FOR_EACH (region, regions) {
    if (holds_team(region) || has_one_gang(region) || !is_one_nest(region))
      continue;
    Op *nest = outermost_parallel_loops(region).items[0];
    if (!nest->results.count && may_be_tiled(nest))
      untile(region);
  }
}
