// Where private variables live. One that a group shares is in shared memory if it fits, and else in
// the block's slab of scratch memory, as is a thread's own array that is too large for its stack.
#include "passes/to_simt/kernel.h"

#include "passes/acc/address_flow.h"
#include "passes/omp/calls.h"

enum { SHARED_BUDGET = 48 << 10, SHARED_WORKSPACE_BYTES = 12 << 10 };
enum { MAX_STACK_BYTES = 16 << 10, SLAB_WAVES = 2 };

Value *reserve_shared(Kernel *k, int64_t bytes) {
  Value *base = build_simt(&k->entry, OP_SIMT_SHARED, NO_VALUES);
  Value *address = llvm_offset(&k->entry, base, k->shared_bytes);
  k->shared_bytes += (bytes + MEMORY_ALIGNMENT - 1) & -MEMORY_ALIGNMENT;
  return address;
}

static Value *aligned(Builder *b, Value *bytes) {
  return llvm_and(b, llvm_add(b, bytes, llvm_i64(b, MEMORY_ALIGNMENT - 1)),
                  llvm_i64(b, -MEMORY_ALIGNMENT));
}

Value *reserve_slab(Kernel *k, Value *bytes) {
  int64_t known = 0;
  Value *offset = match_int(k->slab_bytes, &known) ? llvm_i64(&k->entry, known)
                                                   : compute_pass_in(k->region, k->slab_bytes);
  k->slab_bytes = llvm_add(&k->host, k->slab_bytes, aligned(&k->host, bytes));
  return offset;
}

// Which of the block's copies is this thread's.
static Value *copy_index(Kernel *k, Group owner) {
  return owner == WHOLE_BLOCK
             ? llvm_i64(&k->entry, 0)
             : llvm_resize_unsigned(&k->entry, owner == ONE_ROW ? k->row : k->thread, I64);
}

Value *array_bytes(Builder *b, const Op *alloca, Value *count) {
  count = llvm_max(b, llvm_resize(b, count, I64), llvm_i64(b, 0));
  Value *element = llvm_i64(b, llvm_size_of(op_type_attr(alloca, FIELD_elem_type)));
  return aligned(b, llvm_binary(b, OP_LLVM_MUL, count, element));
}

// Adds the loads and stores through the address to `accesses`. Fails if it has any other use, or
// if they are not all of one aligned size.
static bool collect_uniform_accesses(Value *address, Ops *accesses) {
  FOR_EACH_USE (use, address) {
    Op *user = use->user;
    if (user->code == OP_LLVM_GETELEMENTPTR && use_index(use) == 0) {
      if (!collect_uniform_accesses(op_result(user, 0), accesses))
        return false;
      continue;
    }
    if (!(is_plain_load(user) || (is_plain_store(user) && use_index(use) == 1)))
      return false;
    vec_push(accesses, user);
    int64_t bytes = llvm_size_of(accessed_type(user));
    if (bytes != llvm_size_of(accessed_type(accesses->items[0])) || bytes > MEMORY_ALIGNMENT ||
        op_int_attr(user, FIELD_alignment, llvm_align_of(accessed_type(user))) < bytes)
      return false;
  }
  return true;
}

// Puts the threads' copies of each element side by side, so that a warp's accesses coalesce.
static Value *interleave_copies(Kernel *k, Value *start, Ops accesses) {
  Builder *entry = &k->entry;
  const Type *type = accessed_type(accesses.items[0]);
  Value *own = llvm_element(entry, type, start, copy_index(k, ONE_THREAD));
  Value *origin = llvm_cast(entry, OP_LLVM_PTRTOINT, own, I64);
  Value *threads = llvm_resize_unsigned(entry, group_size(k, entry, WHOLE_BLOCK), I64);
  VEC_FOR_EACH (op, accesses) {
    Builder b = builder_before(op);
    Value *place = llvm_cast(&b, OP_LLVM_PTRTOINT, accessed_address(op), I64);
    Value *offset = llvm_mul(&b, llvm_sub(&b, place, origin), threads);
    op_set_operand(op, op->code == OP_LLVM_STORE, llvm_element(&b, I8, own, offset));
    op_set_attr(op, FIELD_alignment, attr_int(I64, llvm_size_of(type)));
  }
  return own;
}

static Value *host_bytes(Kernel *k, const Op *alloca) {
  return array_bytes(&k->host, alloca, compute_on_host(k->region, op_operand(alloca, 0)));
}

static Value *own_copy(Kernel *k, Value *start, Group owner, Value *bytes) {
  Builder *b = &k->entry;
  return llvm_element(b, I8, start,
                      llvm_mul(b, copy_index(k, owner), compute_pass_in(k->region, bytes)));
}

static Value *for_each_thread(Kernel *k, Op *alloca) {
  Builder *host = &k->host;
  Value *bytes = host_bytes(k, alloca), *threads = llvm_mul(host, k->rows, k->lanes);
  Value *start =
      slab_address(k, &k->entry, k->blocks.index, reserve_slab(k, llvm_mul(host, bytes, threads)));
  k->waves = k->waves && k->waves < SLAB_WAVES ? k->waves : SLAB_WAVES;
  Ops accesses = {0};
  if (collect_uniform_accesses(op_result(alloca, 0), &accesses) && accesses.count)
    return interleave_copies(k, start, accesses);
  return own_copy(k, start, ONE_THREAD, bytes);
}

// The host places these bytes at each launch: in shared memory if the block then has no more than
// `limit` of such, and else in the slab.
static Value *reserve_at_launch(Kernel *k, Value *bytes, int64_t limit) {
  Builder *host = &k->host, *b = &k->entry;
  Value *zero = llvm_i64(host, 0), *before = k->late_shared_bytes;
  Value *fits = llvm_icmp(host, SLE, llvm_add(host, before, bytes), llvm_i64(host, limit));
  Value *in_slab = llvm_select(host, fits, zero, bytes);
  k->late_shared_bytes = llvm_add(host, before, llvm_select(host, fits, bytes, zero));
  k->late_slab_bytes = llvm_add(host, k->late_slab_bytes, in_slab);
  if (!k->shared_end)
    k->shared_end = region_placeholder(k->region, I64);
  Value *offset = llvm_add(b, k->shared_end, compute_pass_in(k->region, before));
  Value *shared = llvm_element(b, I8, build_simt(b, OP_SIMT_SHARED, NO_VALUES), offset);
  Value *slab = slab_address(k, b, k->blocks.index, reserve_slab(k, in_slab));
  return llvm_select(b, compute_pass_in(k->region, fits), shared, slab);
}

static Value *for_each_group(Kernel *k, Op *alloca, Group owner) {
  Value *bytes = host_bytes(k, alloca);
  Value *all = owner == ONE_ROW ? llvm_mul(&k->host, bytes, k->rows) : bytes;
  return own_copy(k, reserve_at_launch(k, all, SHARED_BUDGET - k->shared_bytes), owner, bytes);
}

// A variable that no shared loop can name is used by the group's leader alone, and is its own.
Group owner_of(const Kernel *k, const Op *alloca) {
  return k->max_threads > 1 && !op_attr(alloca, GW_EXCLUSIVE) ? group_of(alloca) : ONE_THREAD;
}

// Another file's function, or one behind a pointer, may store its argument anywhere.
static bool is_handed_to_unknown(const Use *use) {
  const char *name = use->user->code == OP_LLVM_CALL ? llvm_callee(use->user) : NULL;
  return use->user->code == OP_LLVM_CALL && !parameter_for(use) &&
         !(name && is_library_function(name));
}

static bool is_stored_outside(const Value *address, const Op *team, Map *parameters) {
  FOR_EACH_USE (use, address) {
    const Op *user = use->user;
    if (user->code == OP_LLVM_STORE && use_index(use) == 0) {
      const Op *holder = defined_by(pointer_base(op_operand(user, 1)), OP_LLVM_ALLOCA);
      if (!holder || (!op_is_inside(holder, team) && op_is_inside(user, team)))
        return true;
    } else if (user->code == OP_LLVM_GETELEMENTPTR || user->code == OP_LLVM_SELECT) {
      if (is_stored_outside(op_result(user, 0), team, parameters))
        return true;
    } else if (is_handed_to_unknown(use) ||
               (parameter_for(use) && set_add(parameters, parameter_for(use)) &&
                is_stored_outside(parameter_for(use), team, parameters))) {
      return true;
    }
  }
  return false;
}

// No other thread of a team could reach the variable on its owner's stack.
static bool is_shown_to_team(const Op *alloca) {
  const Op *team = op_enclosing(alloca, OP_SCF_FOR);
  while (team && !is_threads_loop(team))
    team = op_enclosing(team, OP_SCF_FOR);
  return team && is_stored_outside(op_result(alloca, 0), team, &(Map){0}) &&
         threads_may_meet(op_parent(team));
}

static bool fixed_bytes(const Op *alloca, int64_t *bytes) {
  int64_t count = 0;
  bool is_fixed = match_int(op_operand(alloca, 0), &count);
  *bytes = (count * llvm_size_of(op_type_attr(alloca, FIELD_elem_type)) + MEMORY_ALIGNMENT - 1) &
           -MEMORY_ALIGNMENT;
  return is_fixed;
}

static void place_in_shared_memory(Kernel *k, Op *alloca) {
  Group owner = owner_of(k, alloca);
  int64_t bytes = 0;
  if (owner == ONE_THREAD || !fixed_bytes(alloca, &bytes))
    return;
  int64_t all = bytes * (owner == ONE_ROW ? k->max_rows : 1);
  if (k->shared_bytes + all > SHARED_BUDGET)
    return;
  Builder *b = &k->entry;
  Value *start = reserve_shared(k, all);
  op_replace(alloca, VALUES(llvm_element(b, I8, start,
                                         llvm_mul(b, copy_index(k, owner), llvm_i64(b, bytes)))));
}

static void place_elsewhere(Kernel *k, Op *alloca) {
  Group owner = owner_of(k, alloca);
  int64_t bytes = 0;
  if (owner != ONE_THREAD)
    op_replace(alloca, VALUES(for_each_group(k, alloca, owner)));
  else if (fixed_bytes(alloca, &bytes) ? bytes > MAX_STACK_BYTES || is_shown_to_team(alloca)
                                       : is_host_computable(k->region, op_operand(alloca, 0)))
    op_replace(alloca, VALUES(for_each_thread(k, alloca)));
}

static void place_workspace(Kernel *k) {
  Value *top = region_placeholder(k->region, PTR), *room = region_placeholder(k->region, I64);
  hand_out_workspace(k, top, room);
  Value *bytes = aligned(&k->host, llvm_min(&k->host, needs_of_block(k), scratch_budget(k)));
  op_replace(top->op, VALUES(reserve_at_launch(k, bytes, SHARED_WORKSPACE_BYTES)));
  op_replace(room->op, VALUES(compute_pass_in(k->region, bytes)));
}

void place_private_memory(Kernel *k) {
  if (needs_workspace(k))
    place_workspace(k);
  Ops allocas = ops_with_code(k->region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    place_in_shared_memory(k, alloca);
  allocas = ops_with_code(k->region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    place_elsewhere(k, alloca);
}
