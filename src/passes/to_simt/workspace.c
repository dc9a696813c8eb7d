// The memory of parallel routines, and of shared arrays whose size only the device knows. It is a
// stack for each group, handed down as an address and the room that is left. The host guesses its
// size for each launch, and an array that does not fit after all comes from the device's heap.
#include "passes/schedule/routine_calls.h"
#include "passes/to_simt/kernel.h"

typedef struct {
  Value *top, *room;
} Workspace;

static bool is_in_workspace(const Kernel *k, const Op *op) {
  return op->code == OP_LLVM_ALLOCA && owner_of(k, op) != ONE_THREAD &&
         (k->is_routine || !is_host_computable(k->region, op_operand(op, 0)));
}

static bool uses_workspace(const Kernel *k, const Op *op) {
  if (is_in_workspace(k, op) || callee_levels(op))
    return true;
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        if (uses_workspace(k, nested))
          return true;
  return false;
}

static int64_t alignment_of(const Op *alloca) {
  int64_t asked = op_int_attr(alloca, FIELD_alignment, 1);
  return asked > MEMORY_ALIGNMENT ? asked : MEMORY_ALIGNMENT;
}

static Value *padded_bytes(Builder *b, const Op *alloca, Value *count) {
  return llvm_add(b, array_bytes(b, alloca, count),
                  llvm_i64(b, alignment_of(alloca) - MEMORY_ALIGNMENT));
}

static Value *align_address(Builder *b, Value *address, int64_t alignment) {
  if (alignment == MEMORY_ALIGNMENT)
    return address;
  Value *bits = llvm_cast(b, OP_LLVM_PTRTOINT, address, I64);
  Value *below = llvm_binary(b, OP_LLVM_SUB, llvm_i64(b, 0), bits);
  return llvm_element(b, I8, address, llvm_and(b, below, llvm_i64(b, alignment - 1)));
}

static Value *take_from_heap(Kernel *k, Builder *b, Group group, Value *bytes) {
  Op *guard = scf_if(b, is_leader(k, b, group), TYPES(PTR));
  Builder leader = builder_in(guard, 0), others = builder_in(guard, 1);
  scf_set_yield(guard, 0, VALUES(llvm_call(&leader, "__gw_heap_wait", PTR, VALUES(bytes))));
  scf_set_yield(guard, 1, VALUES(llvm_zero(&others, PTR)));
  return broadcast(k, b, group, op_result(guard, 0));
}

// `end` stands after the barrier that ends the variable's scope.
static void allocate(Kernel *k, Op *alloca, Group group, Workspace *space, Builder *end) {
  Builder b = builder_before(alloca);
  Value *count = op_operand(alloca, 0);
  add_need(k, group, padded_bytes(k->estimator.host, alloca, estimate(&k->estimator, count)));
  Value *bytes = padded_bytes(&b, alloca, count);
  Value *fits = llvm_icmp(&b, ULE, bytes, space->room);
  Op *choice = scf_if(&b, fits, TYPES(PTR));
  Builder spilled = builder_in(choice, 1);
  scf_set_yield(choice, 0, VALUES(space->top));
  scf_set_yield(choice, 1, VALUES(take_from_heap(k, &spilled, group, bytes)));
  Value *taken = llvm_select(&b, fits, bytes, llvm_i64(&b, 0));
  *space = (Workspace){llvm_element(&b, I8, space->top, taken), llvm_sub(&b, space->room, taken)};
  vec_push(&k->moved,
           (Moved){alloca, align_address(&b, op_result(choice, 0), alignment_of(alloca))});

  Value *must_free = llvm_and(end, llvm_not(end, fits), is_leader(k, end, group));
  Builder leader = builder_in(scf_if(end, must_free, NO_TYPES), 0);
  llvm_call(&leader, "free", NULL, choice->results);
}

// Each of the smaller groups gets an equal part.
static Workspace divide(Kernel *k, Builder *b, Workspace space, Group outer, Group inner) {
  Share part = thread_share(k, b, outer & ~inner);
  Value *room = llvm_and(b, llvm_binary(b, OP_LLVM_UDIV, space.room, part.count),
                         llvm_i64(b, -MEMORY_ALIGNMENT));
  return (Workspace){llvm_element(b, I8, space.top, llvm_mul(b, part.index, room)), room};
}

static void provide(Kernel *k, Op *first, Group group, Workspace space, bool is_together);

static void provide_nested(Kernel *k, Op *op, Group group, Workspace space, bool is_together) {
  Group inner = (Group)(group & ~shared_by(op));
  Builder b = builder_before(op);
  if (inner != group)
    space = divide(k, &b, space, group, inner);
  VEC_FOR_EACH (region, band_innermost(band_of(op))->regions)
    if (region->first)
      provide(k, region->first->first, inner, space, is_together && is_spread(op));
}

// Barriers part the uses of the same bytes. Code that the leader runs alone is not `is_together`.
static void provide(Kernel *k, Op *first, Group group, Workspace space, bool is_together) {
  Op *terminator = first->block->last;
  Ops users = {0};
  bool allocates = false;
  for (Op *op = first; op != terminator; op = op->next)
    if (uses_workspace(k, op)) {
      vec_push(&users, op);
      allocates |= op->code == OP_LLVM_ALLOCA;
    }
  Builder end = builder_before(terminator);
  if (allocates)
    build_barrier(k, &end, group);
  VEC_FOR_EACH (op, users) {
    if (op->code == OP_LLVM_ALLOCA) {
      allocate(k, op, group, &space, &end);
      continue;
    }
    if (op->code == OP_LLVM_CALL) {
      add_callee_needs(k, op, group);
      complete_routine_call(op, k, space.top, space.room);
    } else {
      provide_nested(k, op, group, space, is_together);
    }
    Builder after = builder_after(op);
    bool is_last_use = op == vec_last(&users) && op_parent(op) == k->region && !k->is_routine;
    if (is_together && op->code != OP_LLVM_CALL && !is_last_use)
      build_barrier(k, &after, group);
  }
}

void hand_out_workspace(Kernel *k, Value *top, Value *room) {
  provide(k, k->entry.before->next, WHOLE_BLOCK, (Workspace){top, room}, true);
  // Only now, since the guesses read the variables' stores.
  VEC_FOR_EACH (moved, k->moved)
    op_replace(moved.alloca, VALUES(moved.address));
}

bool needs_workspace(const Kernel *k) {
  return uses_workspace(k, k->region);
}
