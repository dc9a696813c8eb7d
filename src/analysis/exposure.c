// A walk in program order keeps the byte ranges that are certain to have been written. A loop that
// fills an array without gaps adds the whole range; an scf.if adds what both sides write.
#include "analysis/exposure.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "analysis/ranges.h"
#include "dialect/scf/build.h"

typedef VEC(Interval) Ranges;

typedef struct {
  Op *scope;
  Value *base;
  int64_t size;
  bool is_exposed;
} Walk;

static bool covers(Prover *prover, Ranges written, Interval wanted) {
  for (int steps = 0; steps < written.count; steps++) {
    bool has_advanced = false;
    VEC_FOR_EACH (range, written) {
      if (!prove_at_most(prover, range.start, wanted.start))
        continue;
      if (prove_at_most(prover, wanted.end, range.end))
        return true;
      if (prove_at_most(prover, polynomial_add(wanted.start, polynomial_constant(1)), range.end)) {
        wanted.start = range.end;
        has_advanced = true;
      }
    }
    if (!has_advanced)
      break;
  }
  return false;
}

static bool is_fixed_in(Polynomial p, const Op *loop) {
  Polynomial factor;
  Polynomial rest;
  return polynomial_split(p, for_index(loop), &factor, &rest) && polynomial_is_zero(factor);
}

// What all iterations together write, if each one's range adjoins the next.
static bool extend_over(Prover *prover, const Op *loop, Interval *range) {
  Polynomial size = polynomial_sub(range->end, range->start);
  Polynomial count = trip_count(prover, loop);
  Polynomial stride;
  Polynomial first;
  if (!polynomial_split(range->start, for_index(loop), &stride, &first) ||
      !is_fixed_in(size, loop) || !is_analyzable(prover, count))
    return false;
  Polynomial total = polynomial_mul(size, count);
  if (polynomial_is_zero(polynomial_sub(stride, size)))
    *range = (Interval){first, polynomial_add(first, total)};
  else if (polynomial_is_zero(polynomial_add(stride, size)))
    *range =
        (Interval){polynomial_sub(polynomial_add(first, size), total), polynomial_add(first, size)};
  else
    return polynomial_is_zero(stride) && runs_at_least_once(loop);
  return true;
}

static void visit_access(Walk *walk, MemoryAccess access, Ranges *written) {
  Prover prover = {.scope = walk->scope};
  Interval range;
  bool is_known = find_range(&prover, access, access.op, &range);
  if (access.reads) {
    assume_reached(&prover, access.op);
    if (is_known && covers(&prover, *written, range))
      return;
    is_known = find_range(&prover, access, walk->scope, &range);
    walk->is_exposed |=
        !(is_known && covers(&prover, *written, range)) &&
        !covers(&prover, *written, (Interval){.end = polynomial_constant(walk->size)});
  } else if (is_known) {
    vec_push(written, range);
  }
}

// Returns `written` and what the block adds to it.
static Ranges visit_block(Walk *walk, Block *block, Ranges written) {
  Prover prover = {.scope = walk->scope};
  written.capacity = 0; // the caller's list is not ours to grow
  for (Op *op = block->first; op && !walk->is_exposed; op = op->next) {
    if (op->regions.count == 0) {
      MemoryAccesses accesses = memory_accesses(op);
      VEC_FOR_EACH (access, accesses) {
        if (access.address && pointer_base(access.address) == walk->base)
          visit_access(walk, access, &written);
      }
      continue;
    }
    Ranges first = visit_block(walk, op_body(op, 0), written);
    Ranges second = op->code == OP_SCF_WHILE ? first : written;
    if (op->regions.count > 1)
      second = visit_block(walk, op_body(op, 1), second);
    for (int i = written.count; i < first.count; i++) {
      Interval range = first.items[i];
      if (op->code == OP_SCF_FOR ? extend_over(&prover, op, &range)
                                 : op->code == OP_SCF_WHILE || covers(&prover, second, range))
        vec_push(&written, range);
    }
  }
  return written;
}

bool reads_earlier_contents(Op *scope, Value *base, int64_t size) {
  Walk walk = {scope, base, size, false};
  VEC_FOR_EACH (region, scope->regions) {
    visit_block(&walk, region->first, (Ranges){0});
  }
  return walk.is_exposed;
}
