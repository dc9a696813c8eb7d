// Barriers among threads that take turns. All of a team's threads meet the same barriers in the
// same order, so the code from one barrier to the next, a phase, is a loop over the threads, and
// the team branches from phase to phase. What a thread keeps over a barrier goes into the team's
// arrays.
#include "passes/to_threads/phases.h"

#include "dialect/branch.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "ir/dominance.h"
#include "passes/acc/rewrite.h"

#include <assert.h>

// On the branch that stands for a barrier: the number of the phase that it leads to (i64).
#define NEXT_PHASE "gw.next_phase"
enum { FINISHED = -1, MAX_RECOMPUTED_OPS = 12 };

// Returns the block that now starts with `first`, which its old block branches to.
static Block *split_before(Op *first) {
  Builder b = builder_at_end(first->block, first->loc);
  Block *rest = block_split(first);
  build_br(&b, OP_LLVM_BR, rest, NO_VALUES);
  return rest;
}

// Puts the blocks of an scf.execute_region among those around it.
static void flatten(Op *wrapper) {
  Block *before = wrapper->block, *after = split_before(wrapper);
  Ops exits = region_exits(op_region(wrapper, 0));
  before->last->successors.items[0] = op_body(wrapper, 0);
  region_move_blocks(op_region(wrapper, 0), after->region, after);
  VEC_FOR_EACH (result, wrapper->results)
    value_replace(result, block_add_arg(after, result->type));
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    build_br(&b, OP_LLVM_BR, after, op_operands(exit));
    op_erase(exit);
  }
  op_erase(wrapper);
}

typedef struct {
  Op *loop;
  int64_t capacity;
  Blocks starts; // of the phases
  Map is_start;
  Map predecessors;           // a block -> Blocks
  Value *next, *has_finished; // the team's next phase, and a flag for each thread
  bool may_lose_threads;
} Phases;

// ---- What threads keep

static void find_predecessors(Phases *phases) {
  FOR_EACH_BLOCK (block, op_region(phases->loop, 0))
    map_put(&phases->predecessors, block, NEW(Blocks));
  FOR_EACH_BLOCK (block, op_region(phases->loop, 0))
    VEC_FOR_EACH (next, block->last->successors) {
      Blocks *list = map_get(&phases->predecessors, next);
      vec_push(list, block);
    }
}

static Block *top_block(const Phases *phases, const Op *op) {
  while (op_parent(op) != phases->loop)
    op = op_parent(op);
  return op->block;
}

// Whether some way from the value's block to one of its uses passes a barrier.
static bool crosses_barrier(const Phases *phases, const Value *value, const Block *home) {
  Map seen = {0};
  Blocks pending = {0};
  set_add(&seen, home);
  FOR_EACH_USE (use, value)
    if (set_add(&seen, top_block(phases, use->user)))
      vec_push(&pending, top_block(phases, use->user));
  while (pending.count) {
    Block *block = vec_pop(&pending);
    if (set_has(&phases->is_start, block))
      return true;
    Blocks *before = map_get(&phases->predecessors, block);
    VEC_FOR_EACH (other, *before)
      if (set_add(&seen, other))
        vec_push(&pending, other);
  }
  return false;
}

// Whether the address may be used by way of some other value.
static bool escapes(const Value *address) {
  FOR_EACH_USE (use, address) {
    const Op *user = use->user;
    bool is_access = user->code == OP_LLVM_LOAD ||
                     (user->code == OP_LLVM_STORE && use_index(use) == 1) ||
                     starts_with(user->name, "llvm.intr.");
    if (!is_access)
      return true;
  }
  return false;
}

static Value *team_array(const Phases *phases, const Type *element) {
  Builder b = builder_before(phases->loop);
  return llvm_alloca(&b, llvm_array_type(element, phases->capacity), NULL);
}

static Value *own_element(const Phases *phases, Op *user, Value *array, const Type *element) {
  Builder b = builder_before(user);
  return llvm_element(&b, element, array, for_index(phases->loop));
}

// An atomic capture holds nothing but its two parts, which must name one address.
static Op *whole_user(const Use *use) {
  Op *parent = op_parent(use->user);
  return parent->code == OP_ACC_ATOMIC_CAPTURE ? parent : use->user;
}

static void replace_use(Use *use, Value *replacement) {
  if (whole_user(use) == use->user)
    use_set(use, replacement);
  else
    value_replace_inside(use->value, replacement, whole_user(use));
}

static void keep_variable(const Phases *phases, Op *alloca) {
  int64_t count = 0, alignment = op_int_attr(alloca, FIELD_alignment, 1);
  bool is_fixed = match_int(op_operand(alloca, 0), &count);
  assert(is_fixed);
  const Type *type = op_type_attr(alloca, FIELD_elem_type);
  // Every thread's copy is aligned as the accesses to the variable assume.
  int64_t size = llvm_size_of(type), padded = (count * size + alignment - 1) & -alignment;
  if (padded != size && size)
    type = padded % size ? llvm_array_type(I8, padded) : llvm_array_type(type, padded / size);
  Value *array = team_array(phases, type);
  op_set_attr(array->op, FIELD_alignment, op_attr(alloca, FIELD_alignment));
  while (op_result(alloca, 0)->uses) {
    Use *use = op_result(alloca, 0)->uses;
    if (starts_with(use->user->name, "llvm.intr.lifetime"))
      op_erase(use->user);
    else
      replace_use(use, own_element(phases, whole_user(use), array, type));
  }
  op_erase(alloca);
}

// Whether a few ops make the value from the thread's number and the team's values.
static bool is_cheap(const Phases *phases, const Value *value, int *budget) {
  if (value == for_index(phases->loop) || !value_is_inside(value, phases->loop))
    return true;
  const Op *op = value->op;
  if (!op || !op_has_trait(op, PURE) || op_has_trait(op, MAY_TRAP) || op->code == OP_LLVM_FREEZE ||
      op->results.count != 1 || op->regions.count || (op->operands.count && --*budget < 0))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_cheap(phases, use.value, budget))
      return false;
  return true;
}

static Value *recompute(const Phases *phases, Builder *b, Value *value) {
  if (!value->op || !value_is_inside(value, phases->loop))
    return value;
  Map operands = {0};
  VEC_FOR_EACH (use, value->op->operands)
    map_put(&operands, use.value, recompute(phases, b, use.value));
  return op_result(build_clone(b, value->op, &operands), 0);
}

// Subscripts that are worked out again stay plain to the vectoriser.
static void keep_value(const Phases *phases, Value *value) {
  if (is_cheap(phases, value, &(int){MAX_RECOMPUTED_OPS})) {
    while (value->uses) {
      Builder b = builder_before(whole_user(value->uses));
      replace_use(value->uses, recompute(phases, &b, value));
    }
    return;
  }
  Value *array = team_array(phases, value->type);
  while (value->uses) {
    Op *user = whole_user(value->uses);
    Builder b = builder_before(user);
    replace_use(value->uses,
                llvm_load(&b, value->type, own_element(phases, user, array, value->type)));
  }
  // Any loads for that op have come before it.
  Op *anchor = value->op ? value->op->next : value->block->first;
  Builder b = builder_before(anchor);
  llvm_store(&b, value, own_element(phases, anchor, array, value->type));
}

// A clause's bounds are no value that memory can hold, so each user gets its own.
static void repeat_bounds(Op *bounds) {
  FOR_EACH_USE (use, op_result(bounds, 0)) {
    Builder b = builder_before(use->user);
    use_set(use, op_result(build_clone(&b, bounds, &(Map){0}), 0));
  }
  op_erase(bounds);
}

static void keep_state(Phases *phases) {
  find_predecessors(phases);
  Ops bounds = ops_with_code(phases->loop, OP_ACC_BOUNDS), ops = {0};
  VEC_FOR_EACH (op, bounds)
    repeat_bounds(op);
  FOR_EACH_BLOCK (block, op_region(phases->loop, 0))
    FOR_EACH_OP (op, block)
      vec_push(&ops, op);
  for (Block *block = phases->starts.items[0]; block; block = block->next)
    VEC_FOR_EACH (arg, block->args)
      if (crosses_barrier(phases, arg, block))
        keep_value(phases, arg);
  VEC_FOR_EACH (op, ops)
    VEC_FOR_EACH (result, op->results) {
      bool crosses = op->block && crosses_barrier(phases, result, op->block);
      if (op->code == OP_LLVM_ALLOCA && (crosses || escapes(result)))
        keep_variable(phases, op);
      else if (crosses)
        keep_value(phases, result);
    }
}

// ---- The phases' loops

typedef VEC(int64_t) Numbers;

static Ops exits_of_phase(Op *loop) {
  Blocks reached = reverse_postorder(op_region(loop, 0));
  Map is_reached = {0};
  Ops exits = {0};
  VEC_FOR_EACH (block, reached) {
    set_add(&is_reached, block);
    if (block->last->code == OP_ACC_YIELD)
      vec_push(&exits, block->last);
  }
  FOR_EACH_BLOCK (block, op_region(loop, 0))
    if (!set_has(&is_reached, block))
      block_erase(block);
  return exits;
}

static Numbers successors_of(Ops exits) {
  Numbers numbers = {0};
  Map seen = {0};
  VEC_FOR_EACH (exit, exits)
    if (set_add(&seen, attr_int(I64, op_int_attr(exit, NEXT_PHASE, FINISHED))))
      vec_push(&numbers, op_int_attr(exit, NEXT_PHASE, FINISHED));
  return numbers;
}

static bool may_finish_or_go_on(Numbers successors) {
  VEC_FOR_EACH (successor, successors)
    if (successor == FINISHED)
      return successors.count > 1;
  return false;
}

// Any thread that goes on says where. As on a GPU, the others may finish before it.
static void record_exit(const Phases *phases, Op *exit, Value *thread) {
  Builder b = builder_before(exit);
  int64_t next = op_int_attr(exit, NEXT_PHASE, FINISHED);
  if (next == FINISHED)
    llvm_store(&b, llvm_int(&b, I8, true), llvm_element(&b, I8, phases->has_finished, thread));
  else
    llvm_store(&b, llvm_i64(&b, next), phases->next);
}

static void skip_finished_threads(const Phases *phases, Op *loop) {
  Op *start = op_body(loop, 0)->last;
  Builder b = builder_at_end(region_add_block(op_region(loop, 0)), loop->loc);
  Block *skip = build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES)->block;
  b = builder_before(start);
  Value *flag = llvm_load(&b, I8, llvm_element(&b, I8, phases->has_finished, for_index(loop)));
  build_cond_br(&b, OP_LLVM_COND_BR, llvm_icmp(&b, NE, flag, llvm_int(&b, I8, 0)), skip, NO_VALUES,
                start->successors.items[0], NO_VALUES);
  op_erase(start);
}

// `blocks` has the team's block for each phase, and for FINISHED. Returns the phase's loop.
static Op *build_phase(Phases *phases, int number, Block *const *blocks) {
  Builder b = builder_at_end(blocks[number], phases->loop->loc);
  llvm_store(&b, llvm_i64(&b, FINISHED), phases->next);
  Map mapping = {0};
  Op *loop = build_clone(&b, phases->loop, &mapping);
  op_body(loop, 0)->last->successors.items[0] = map_get(&mapping, phases->starts.items[number]);
  Ops exits = exits_of_phase(loop);
  Numbers successors = successors_of(exits);
  phases->may_lose_threads |= may_finish_or_go_on(successors);
  VEC_FOR_EACH (exit, exits) {
    if (successors.count > 1)
      record_exit(phases, exit, for_index(loop));
    op_set_attr(exit, NEXT_PHASE, NULL);
  }
  Value *chosen = successors.count > 1 ? llvm_load(&b, I64, phases->next) : NULL;
  while (successors.count > 1) {
    int64_t successor = vec_pop(&successors);
    Block *other = region_add_block(b.block->region);
    build_cond_br(&b, OP_LLVM_COND_BR, llvm_icmp(&b, EQ, chosen, llvm_i64(&b, successor)),
                  blocks[successor], NO_VALUES, other, NO_VALUES);
    b = builder_at_end(other, b.loc);
  }
  build_br(&b, OP_LLVM_BR, blocks[successors.count ? successors.items[0] : FINISHED], NO_VALUES);
  return loop;
}

static void build_team_code(Phases *phases) {
  Builder b = builder_before(phases->loop);
  phases->next = llvm_alloca(&b, I64, NULL);
  phases->has_finished = team_array(phases, I8);
  Op *clear = build_named(
      &b, "llvm.intr.memset",
      VALUES(phases->has_finished, llvm_int(&b, I8, 0), llvm_i64(&b, phases->capacity)), NO_TYPES);
  op_set_attr(clear, FIELD_isVolatile, attr_bool(false));
  Region *region = op_region(build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES), 0);
  Block *entry = region_add_block(region),
        **blocks = NEW_ARRAY(Block *, phases->starts.count + 1) + 1;
  for (int i = 0; i < phases->starts.count; i++)
    blocks[i] = region_add_block(region);
  b = builder_at_end(blocks[FINISHED] = region_add_block(region), b.loc);
  build(&b, OP_SCF_YIELD, NO_VALUES, NO_TYPES);
  b = builder_at_end(entry, b.loc);
  build_br(&b, OP_LLVM_BR, blocks[0], NO_VALUES);
  Ops loops = {0};
  for (int i = 0; i < phases->starts.count; i++)
    vec_push(&loops, build_phase(phases, i, blocks));
  for (int i = 1; phases->may_lose_threads && i < loops.count; i++)
    skip_finished_threads(phases, loops.items[i]);
}

void split_at_barriers(Op *loop, Ops barriers, int64_t capacity) {
  Phases phases = {.loop = loop, .capacity = capacity};
  VEC_FOR_EACH (barrier, barriers)
    while (op_parent(barrier) != loop)
      flatten(op_parent(barrier));
  vec_push(&phases.starts, split_before(op_body(loop, 0)->first));
  Ops jumps = {0};
  VEC_FOR_EACH (barrier, barriers) {
    Block *before = barrier->block;
    vec_push(&phases.starts, split_before(barrier));
    vec_push(&jumps, before->last);
    set_add(&phases.is_start, barrier->block);
  }
  VEC_FOR_EACH (barrier, barriers)
    op_erase(barrier);
  keep_state(&phases);
  VEC_FOR_EACH (jump, jumps) {
    Builder b = builder_before(jump);
    op_set_attr(build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES), NEXT_PHASE,
                attr_int(I64, jump_index + 1));
    op_erase(jump);
  }
  build_team_code(&phases);
  op_erase(loop);
}
