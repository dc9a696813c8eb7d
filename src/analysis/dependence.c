// Looks at each pair of accesses in the loop of which one writes.
#include "analysis/dependence.h"

#include "analysis/alias.h"
#include "analysis/likeness.h"
#include "analysis/loops.h"
#include "analysis/subscripts.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

// Bounds the time and memory that one loop can take.
enum { MAX_PROOFS = 20000 };

typedef struct {
  MemoryAccess access;
  Likeness likeness;
  const char *own_subscript;
  bool is_studied;
} SharedAccess;
typedef VEC(SharedAccess *) SharedAccesses;

typedef struct {
  Op *loop;
  Conditions *conditions;
  Map settled; // the likenesses of pairs
  Map fixed_bases;
  int proofs;
} Search;

const char *quoted_name(const char *name, const char *fallback) {
  return name ? format("'%s'", name) : fallback;
}

static const char *name_of(MemoryAccess access) {
  return quoted_name(pointer_name(access.address), "an array");
}

static bool is_private(MemoryAccess access, const Op *loop) {
  const Value *base = access.address ? pointer_base(access.address) : NULL;
  return base && (defined_by(base, OP_LLVM_ALLOCA) || defined_by(base, OP_GW_REDUCTION_COPY)) &&
         value_is_inside(base, loop);
}

static ReductionKind atomic_kind(const Op *op) {
  return op->code == OP_LLVM_ATOMICRMW ? reduction_of_atomic(op)
                                       : reduction_from_attr(op_attr(op, GW_ATOMIC_STEP));
}

// Updates by one operator, whose outcomes nobody sees.
static bool are_commuting_atomics(MemoryAccess a, MemoryAccess b) {
  return atomic_kind(a.op) != REDUCE_NONE && atomic_kind(a.op) == atomic_kind(b.op) &&
         a.size == b.size;
}

// An atomic or volatile load counts as a write, which keeps it in its place.
static bool only_reads(const Op *op) {
  return op->code == OP_LLVM_LOAD && !op_attr(op, FIELD_volatile_);
}

static ReductionKind accumulated_kind(const Op *op) {
  if (op->code == OP_GW_REDUCTION_MERGE && op_operand(op, 0)->op)
    return reduction_of(op_operand(op, 0)->op);
  return op->code == OP_GW_ACCUMULATE ? reduction_of(op) : REDUCE_NONE;
}

// Whether the order of the two does not matter, wherever they fall.
static bool commute(MemoryAccess x, MemoryAccess y, Op *loop) {
  const Op *a = x.op;
  const Op *b = y.op;
  if ((a == b && op_attr(a, GW_LAST_VALUE)) || (only_reads(a) && only_reads(b)))
    return true;
  if (a->code == OP_LLVM_STORE && b->code == OP_LLVM_STORE && !op_attr(a, FIELD_volatile_))
    return op_operand(a, 0) == op_operand(b, 0) && !is_llvm_aggregate(accessed_type(a)) &&
           is_loop_invariant(op_operand(a, 0), loop);
  return are_commuting_atomics(x, y) ||
         (accumulated_kind(a) != REDUCE_NONE && accumulated_kind(a) == accumulated_kind(b));
}

// How many iterations after `write` the other reaches the same address; 0 if that is not constant.
static int64_t distance_between(const Op *loop, MemoryAccess write, MemoryAccess other) {
  Value *base = NULL;
  Polynomial written = polynomial_of_address(write.address, &base);
  Polynomial gap = polynomial_sub(written, polynomial_of_address(other.address, &base));
  Polynomial stride;
  Polynomial rest;
  if (!polynomial_split(written, for_index(loop), &stride, &rest) || stride.terms.count != 1)
    return 0;
  VEC_FOR_EACH (term, gap.terms) {
    int64_t distance = term.coefficient / stride.terms.items[0].coefficient;
    if (polynomial_is_zero(
            polynomial_sub(gap, polynomial_mul(stride, polynomial_constant(distance)))))
      return distance;
  }
  return 0;
}

static const char *describe(Op *loop, MemoryAccess write, MemoryAccess other) {
  const char *name = name_of(write);
  if (is_loop_invariant(write.address, loop) && is_loop_invariant(other.address, loop))
    return format("every iteration may write the same place in %s", name);
  int64_t distance = distance_between(loop, write, other);
  if (distance == 0 || other.writes)
    return format(other.writes ? "two iterations may write the same element of %s"
                               : "one iteration may write an element of %s that another reads",
                  name);
  return format("dependence on %s: an iteration reads what %s one writes (distance %lld)", name,
                distance > 0 ? "an earlier" : "a later",
                (long long)(distance > 0 ? distance : -distance));
}

ArrayArgument array_argument_of(MemoryAccess access) {
  Value *base = access.address ? pointer_base(access.address) : NULL;
  bool is_table = base && base->op && is_plain_load(base->op);
  if (is_table)
    base = pointer_base(accessed_address(base->op));
  return (ArrayArgument){base && compute_operand_of(base) ? base : NULL, is_table};
}

// Fails if there are no conditions to add to, or the host cannot find the array.
static bool add_separate(Conditions *conditions, ArrayArgument array) {
  if (!conditions || !array.arg)
    return false;
  VEC_FOR_EACH (known, conditions->separate) {
    if (known.arg == array.arg && known.is_table == array.is_table)
      return true;
  }
  vec_push(&conditions->separate, array);
  return true;
}

// Of two rows that are either the same or apart, it is enough that the rows or the offsets differ.
static bool are_apart_in_table(Op *loop, MemoryAccess a, MemoryAccess b, Conditions *conditions) {
  Polynomials *assumed = conditions ? &conditions->nonnegative : NULL;
  MemoryAccess row_a = memory_accesses(pointer_base(a.address)->op).items[0];
  MemoryAccess row_b = memory_accesses(pointer_base(b.address)->op).items[0];
  return separation_of(loop, row_a, row_b, assumed) || separation_of(loop, a, b, assumed);
}

static const char *dependence_across_bases(Op *loop, MemoryAccess write, MemoryAccess other,
                                           Conditions *conditions) {
  ArrayArgument a = array_argument_of(write);
  ArrayArgument b = array_argument_of(other);
  bool is_one_table = a.arg && a.arg == b.arg && a.is_table && b.is_table;
  if (is_one_table && (is_in_disjoint_row(write) || add_separate(conditions, a)))
    return op_attr(loop, GW_SUBSCRIPTS_TESTED) || are_apart_in_table(loop, write, other, conditions)
               ? NULL
               : format("one iteration may write an element of %s that another uses",
                        name_of(write));
  if (is_one_table || pointer_base(write.address) == pointer_base(other.address))
    return format("the pointers that it takes from %s may overlap", name_of(write));
  return add_separate(conditions, a) && add_separate(conditions, b)
             ? NULL
             : format("%s may overlap %s", name_of(write), name_of(other));
}

static const char *dependence_in_array(Search *s, const SharedAccess *x, const SharedAccess *y) {
  MemoryAccess write = x->access;
  MemoryAccess other = y->access;
  const char *in_loops = likeness_of_pair(x->likeness, y->likeness, x->likeness.innermost_loop,
                                          y->likeness.innermost_loop);
  if (set_has(&s->settled, in_loops) ||
      !set_add(&s->settled,
               likeness_of_pair(x->likeness, y->likeness, write.op->block, other.op->block)))
    return NULL;
  bool is_one_place =
      is_loop_invariant(write.address, s->loop) && is_same_address(write.address, other.address);
  if (is_one_place ? s->conditions != NULL : op_attr(s->loop, GW_SUBSCRIPTS_TESTED) != NULL) {
    set_add(&s->settled, in_loops);
    return NULL;
  }
  if (++s->proofs > MAX_PROOFS)
    return format("it has too many different accesses to %s to analyse", name_of(write));
  Separation separation =
      separation_of(s->loop, write, other, s->conditions ? &s->conditions->nonnegative : NULL);
  if (separation == APART_BY_OFFSETS)
    set_add(&s->settled, in_loops);
  return separation ? NULL : describe(s->loop, write, other);
}

static void study(Op *loop, SharedAccess *shared) {
  if (shared->is_studied)
    return;
  shared->likeness = likeness_of(loop, shared->access);
  shared->own_subscript = own_subscript(loop, shared->access);
  shared->is_studied = true;
}

static bool is_fixed_base(Search *s, const Value *base) {
  return set_has(&s->fixed_bases, base) ||
         (is_loop_invariant(base, s->loop) && set_add(&s->fixed_bases, base));
}

static const char *dependence_between(Search *s, SharedAccess *x, SharedAccess *y) {
  MemoryAccess write = x->access;
  MemoryAccess other = y->access;
  if (!write.address || !other.address) {
    const Op *op = write.address ? other.op : write.op;
    return op->code == OP_LLVM_CALL
               ? format("it calls %s", quoted_name(llvm_callee(op), "through a pointer"))
               : format("it holds %s", op->name);
  }
  study(s->loop, x);
  study(s->loop, y);
  if (x->own_subscript && x->own_subscript == y->own_subscript)
    return NULL;
  Value *base = pointer_base(write.address);
  if (base == pointer_base(other.address) && is_fixed_base(s, base))
    return dependence_in_array(s, x, y);
  bool is_row = array_argument_of(write).is_table;
  if (is_row && !set_add(&s->settled, likeness_of_pair(x->likeness, y->likeness, write.op->block,
                                                       other.op->block)))
    return NULL;
  return dependence_across_bases(s->loop, write, other, s->conditions);
}

const char *find_dependence(Op *loop, const Map *excused, Conditions *conditions) {
  MemoryAccesses all = memory_accesses(loop);
  SharedAccesses shared = {0};
  Search search = {.loop = loop, .conditions = conditions};
  VEC_FOR_EACH (access, all) {
    if (!is_private(access, loop) && !(excused && set_has(excused, access.op)))
      vec_push(&shared, arena_copy(&(SharedAccess){.access = access}, sizeof(SharedAccess)));
  }
  VEC_FOR_EACH (write, shared) {
    for (int i = 0; write->access.writes && i < shared.count; i++) {
      SharedAccess *other = shared.items[i];
      if ((other->access.writes && i < write_index) ||
          commute(write->access, other->access, loop) ||
          !objects_may_alias(write->access, other->access))
        continue;
      const char *reason = dependence_between(&search, write, other);
      if (reason)
        return reason;
    }
  }
  return NULL;
}
