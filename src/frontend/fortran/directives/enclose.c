// A region can only be left at its end. So each jump out of it notes its target and goes there, and
// the construct is followed by a branch to the target that was noted. See enclose.h.
#include "frontend/fortran/directives/enclose.h"

#include "dialect/acc/acc.h"
#include "dialect/branch.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"

static void terminate(const Op *construct, Block *block) {
  Builder b = builder_at_end(block, construct->loc);
  bool yields = is_op(construct, "acc.loop acc.parallel acc.serial");
  build(&b, yields ? OP_ACC_YIELD : OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
}

static void jump(Block *from, Block *to, Loc loc) {
  Builder b = builder_at_end(from, loc);
  build_br(&b, OP_CF_BR, to, NO_VALUES);
}

// The branches of the region that lead to a block of the other.
static Ops branches_between(const Region *from, const Region *to) {
  Ops branches = {0};
  FOR_EACH_BLOCK (block, from)
    for (int i = 0; block->last && i < block->last->successors.count; i++)
      if (block->last->successors.items[i]->region == to)
        vec_push(&branches, block->last);
  return branches;
}

static int index_of(Blocks *targets, Block *target) {
  VEC_FOR_EACH (known, *targets)
    if (known == target)
      return known_index;
  vec_push(targets, target);
  return targets->count - 1;
}

// The first is the ordinary one.
static Blocks find_targets(Ops exits, const Region *outer, Block *next) {
  Blocks targets = {0};
  if (next)
    vec_push(&targets, next);
  VEC_FOR_EACH (exit, exits)
    VEC_FOR_EACH (target, exit->successors)
      if (target->region == outer)
        index_of(&targets, target);
  return targets;
}

static void redirect(Ops exits, const Block *target, Block *replacement) {
  VEC_FOR_EACH (exit, exits)
    for (int i = 0; i < exit->successors.count; i++)
      if (exit->successors.items[i] == target)
        exit->successors.items[i] = replacement;
}

static void leave_by_several_ways(Op *construct, Ops exits, Blocks targets, Block *last) {
  Builder b = builder_before(construct);
  Value *chosen = fir_temporary(&b, I32);
  fir_store(&b, llvm_i32(&b, 0), chosen);
  Block *test = construct->block;
  for (int i = 1; i < targets.count; i++) {
    Block *way = block_create(), *otherwise = block_create();
    block_insert(way, last->region, last);
    b = builder_at_end(way, construct->loc);
    fir_store(&b, llvm_i32(&b, i), chosen);
    jump(way, last, construct->loc);
    redirect(exits, targets.items[i], way);

    block_insert(otherwise, test->region, test->next);
    b = builder_at_end(test, construct->loc);
    build_cond_br(&b, OP_CF_COND_BR, llvm_icmp(&b, EQ, fir_load(&b, chosen), llvm_i32(&b, i)),
                  targets.items[i], NO_VALUES, otherwise, NO_VALUES);
    test = otherwise;
  }
  jump(test, targets.items[0], construct->loc);
}

static const Op *exit_to(Ops exits, const Block *target) {
  VEC_FOR_EACH (exit, exits)
    VEC_FOR_EACH (successor, exit->successors)
      if (successor == target)
        return exit;
  return NULL;
}

static void leave(Op *construct, Ops exits, Blocks targets) {
  Builder b = builder_at_end(construct->block, construct->loc);
  if (!targets.count) {
    build_named(&b, "fir.unreachable", NO_VALUES, NO_TYPES);
    return;
  }
  Block *last = region_add_block(op_region(construct, 0));
  terminate(construct, last);
  redirect(exits, targets.items[0], last);
  if (targets.count == 1)
    jump(construct->block, targets.items[0], construct->loc);
  else
    leave_by_several_ways(construct, exits, targets, last);
}

static bool take_blocks(Op *construct, Block *first, const Block *last) {
  for (Block *block = first, *next; block; block = next) {
    next = block->next;
    block_insert(block, op_region(construct, 0), NULL);
    if (block == last)
      return true;
  }
  return false;
}

bool enclose(Op *construct, Stretch stretch, const char *name) {
  Region *outer = construct->block->region, *region = op_region(construct, 0);
  if (stretch.end && stretch.end->block == construct->block) {
    ops_move(construct->next, stretch.end, region_add_block(region), NULL);
    terminate(construct, region->first);
    return true;
  }
  if (stretch.end) {
    stretch.last = stretch.end->block;
    stretch.next = block_split(stretch.end);
    jump(stretch.last, stretch.next, construct->loc);
  }
  bool is_one_block = stretch.last == construct->block;
  Block *first = block_split(construct->next);
  if (stretch.last->region != outer ||
      !take_blocks(construct, first, is_one_block ? first : stretch.last) ||
      branches_between(outer, region).count) {
    diag_error(construct->loc,
               "the '%s' construct must be entered at its top, and end in the "
               "block of statements in which it begins",
               name);
    return false;
  }
  Ops exits = branches_between(region, outer);
  Blocks targets = find_targets(exits, outer, stretch.next);
  int ordinary = stretch.next != NULL;
  if (targets.count > ordinary && (acc_is_compute(construct) || (op_attr(construct, CARRIER) &&
                                                                 construct->code == OP_ACC_LOOP))) {
    diag_error(exit_to(exits, targets.items[ordinary])->loc,
               "a jump may not leave the '%s' construct", name);
    return false;
  }
  leave(construct, exits, targets);
  return true;
}
