// What a construct does on the host, and so what may move across it.
#include "passes/fuse/fuse.h"

#include "dialect/acc/acc.h"

#include "gangway/abi/openmp.h"

static bool is_plain_clause(const Op *op) {
  bool is_known = op->code == OP_ACC_COPYIN || op->code == OP_ACC_CREATE ||
                  op->code == OP_ACC_PRESENT || op->code == OP_ACC_NOCREATE ||
                  op->code == OP_ACC_DEVICEPTR;
  const Op *exit = is_known ? acc_exit_of(op) : NULL;
  return is_known && !acc_modifiers_of(op) && !(exit && acc_modifiers_of(exit));
}

// A region that has a second version runs in the first branch of a test.
static bool collect_regions(Construct *c, Block *block) {
  FOR_EACH_OP (op, block) {
    if (op->code == OP_SCF_IF && !op->results.count && op_parent(op) == c->environment) {
      vec_push(&c->tests, op_operand(op, 0));
      if (!collect_regions(c, op_body(op, 0)))
        return false;
    } else if (is_fusible(op)) {
      vec_push(&c->regions, op);
    } else if (op->regions.count || !(is_pure(op) || op->code == OP_SCF_YIELD)) {
      return false;
    }
  }
  return true;
}

static void claim(Construct *c, Op *op) {
  if (!op || !set_add(&c->own, op))
    return;
  c->first = !c->first || op_comes_before(op, c->first) ? op : c->first;
  c->last = !c->last || op_comes_before(c->last, op) ? op : c->last;
}

static bool collect_clauses(Construct *c, const Block *block) {
  Values operands = op_group(c->environment, FIELD_dataClauseOperands);
  VEC_FOR_EACH (operand, operands) {
    Op *clause = operand->op;
    if (!clause || clause->block != c->environment->block || !is_plain_clause(clause))
      return false;
    vec_push(&c->clauses, clause);
    claim(c, op_ancestor_in(clause, block));
    if (acc_exit_of(clause))
      claim(c, op_ancestor_in(acc_exit_of(clause), block));
  }
  return true;
}

static bool is_own_clause(const Construct *c, const Op *op) {
  VEC_FOR_EACH (clause, c->clauses)
    if (op == clause || op == acc_exit_of(clause))
      return true;
  return false;
}

static bool match_choice(Construct *c) {
  Op *question = c->choice->code == OP_SCF_IF ? op_operand(c->choice, 0)->op : NULL;
  if (!question || question->code != OP_GW_IS_TARGET || question->block != c->choice->block ||
      c->choice->results.count || c->environment->block != op_body(c->choice, 0))
    return false;
  claim(c, question);
  for (Op *op = c->environment->block->first; op->next; op = op->next)
    if (op != c->environment && !is_own_clause(c, op) && !is_plain_load(op) &&
        (op->regions.count || !is_pure(op)))
      return false;
  return true;
}

// OpenMP's constructs must be for the default device.
static bool match_selection(Construct *c) {
  if (!llvm_is_call_to(c->last->next, "__gw_omp_restore"))
    return true;
  c->restore = c->last->next;
  c->select = op_operand(c->restore, 0)->op;
  if (!c->select || c->select->block != c->restore->block ||
      !is_int(op_operand(c->select, 0), GW_OMP_DEFAULT_DEVICE))
    return false;
  claim(c, c->select);
  claim(c, c->restore);
  return true;
}

// What follows from its own ops is its own too, but must be of no use to the rest.
static bool claim_dependents(Construct *c) {
  for (Op *op = c->first; op != c->last->next; op = op->next) {
    if (!set_has(&c->own, op))
      continue;
    VEC_FOR_EACH (result, op->results)
      FOR_EACH_USE (use, result) {
        Op *user = op_ancestor_in(use->user, op->block);
        if (!user || op_comes_before(c->last, user) ||
            (!set_has(&c->own, user) && !is_pure(user)) ||
            (c->choice && op_is_inside(use->user, c->choice)))
          return false;
        claim(c, user);
      }
  }
  return true;
}

Construct *match_construct(Block *block, Op *environment) {
  Construct *c = NEW(Construct);
  c->environment = environment;
  c->choice = environment->block == block ? NULL : op_ancestor_in(environment, block);
  claim(c, c->choice ? c->choice : environment);
  bool waits =
      op_group(environment, FIELD_waitOperands).count || op_attr(environment, FIELD_waitOnly);
  return !waits && collect_regions(c, op_body(environment, 0)) && c->regions.count &&
                 collect_clauses(c, block) && (!c->choice || match_choice(c)) &&
                 match_selection(c) && claim_dependents(c)
             ? c
             : NULL;
}

// ---- Moving ops

// A clause copies back nothing new but what its regions write, so it counts as a read.
static void add_effects(MemoryAccesses *effects, Op *own) {
  Ops ops = ops_preorder(own);
  vec_push(&ops, own);
  VEC_FOR_EACH (op, ops) {
    MemoryAccesses accesses = {0};
    if (acc_is_data_entry(op)) {
      VEC_FOR_EACH (use, op->operands)
        if (is_llvm_ptr(use.value->type))
          vec_push(&accesses, (MemoryAccess){.op = op, .address = use.value, .reads = true});
    } else if (!op->regions.count && !acc_is_op(op) && op->code != OP_GW_IS_TARGET &&
               (op != own || op->code != OP_LLVM_CALL)) {
      accesses = memory_accesses(op);
    }
    VEC_FOR_EACH (access, accesses)
      vec_push(effects, access);
  }
}

// The start or end of a variable's life counts as a write.
static bool can_cross(Op *op, MemoryAccesses effects) {
  if (op->regions.count || !(is_pure(op) || is_plain_load(op) || is_plain_store(op) ||
                             is_memory_copy(op) || is_annotation(op)))
    return false;
  MemoryAccesses accesses = memory_accesses(op);
  if (is_annotation(op) && op->operands.count && is_llvm_ptr(op_operand(op, 0)->type))
    vec_push(&accesses, (MemoryAccess){.op = op, .address = op_operand(op, 0), .writes = true});
  return !may_conflict(accesses, effects);
}

static bool can_start_early(const Construct *c, MemoryAccesses effects) {
  for (Op *op = c->choice ? c->environment->block->first : NULL; op; op = op->next)
    if (is_plain_load(op) && !can_cross(op, effects))
      return false;
  return true;
}

bool find_ops_to_hoist(Constructs constructs, Ops *hoisted) {
  MemoryAccesses effects = {0};
  Op *op = constructs.items[0]->first;
  VEC_FOR_EACH (c, constructs) {
    if (op_comes_before(c->first, op) || !can_start_early(c, effects))
      return false;
    for (; op != c->last->next; op = op->next) {
      if (set_has(&c->own, op))
        add_effects(&effects, op);
      else if (can_cross(op, effects))
        vec_push(hoisted, op);
      else
        return false;
    }
  }
  return true;
}
