// Moves invariant pure ops and loads out of loops, innermost first.
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "passes/scalar/scalar.h"

static bool always_runs(const Op *op, const Op *loop) {
  return op->block == op_body(loop, 0) && (loop->code == OP_SCF_WHILE || runs_at_least_once(loop));
}

// In an independent loop, only the load's own iteration can have stored what it reads.
static bool is_written_meanwhile(Op *load, const Op *loop, MemoryAccesses accesses) {
  MemoryAccess own = memory_accesses(load).items[0];
  bool only_earlier = is_independent(loop) && !is_threads_loop(loop) && op_parent(load) == loop;
  bool is_later = false;
  VEC_FOR_EACH (other, accesses) {
    is_later |= other.op == load;
    bool is_excused = only_earlier && is_later && is_plain_store(other.op) &&
                      pointer_base(other.address) != pointer_base(own.address);
    if (other.writes && !is_excused && accesses_may_alias(own, other))
      return true;
  }
  return false;
}

static bool can_hoist(Op *op, const Op *loop, MemoryAccesses accesses) {
  if (op->regions.count > 0 || has_operand_inside(op, loop))
    return false;
  bool is_unconditional = op_parent(op) == loop;
  if (is_plain_load(op)) {
    Readability needed = is_unconditional ? MAPPED_UNLESS_ABSENT : ALWAYS_MAPPED;
    return (always_runs(op, loop) || readability_of(op) >= needed) &&
           !is_written_meanwhile(op, loop, accesses);
  }
  if (!is_speculatable(op))
    return is_pure(op) && always_runs(op, loop);
  // Analysis needs subscripts and bounds outside; other work may be rarely reached.
  return is_unconditional || op_result(op, 0)->type->kind != TYPE_FLOAT;
}

static bool hoist_from(Op *parent, Op *loop, MemoryAccesses accesses) {
  bool changed = false;
  VEC_FOR_EACH (region, parent->regions) {
    FOR_EACH_OP (op, region->first) {
      if (op->code == OP_SCF_IF) {
        changed |= hoist_from(op, loop, accesses);
      } else if (can_hoist(op, loop, accesses)) {
        op_move_before(op, loop);
        changed = true;
      }
    }
  }
  return changed;
}

bool hoist_invariants(Op *region) {
  bool changed = false;
  Ops loops = loops_in(region);
  while (loops.count > 0) {
    Op *loop = vec_pop(&loops);
    changed |= hoist_from(loop, loop, memory_accesses(loop));
  }
  return changed;
}
