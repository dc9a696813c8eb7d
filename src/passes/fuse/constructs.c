// Clauses whose data is present do nothing. So if the host finds all of it present, one construct
// with all the clauses can stand for several. It asks for the addresses first, to test them.
#include "passes/fuse/fuse.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/compute.h"
#include "dialect/launch/launch.h"
#include "passes/acc/targets.h"

typedef struct {
  Builder b;
  Map values; // from the constructs' host values
  Value *holds;
  Values stand_ins; // for each clause in turn
} Attempt;

static Value *repeat(Attempt *a, const Construct *c, Value *value) {
  return recompute(&a->b, value, c->choice ? c->choice : c->environment, &a->values);
}

static void repeat_operands(Attempt *a, const Construct *c, const Op *op) {
  VEC_FOR_EACH (use, op->operands)
    repeat(a, c, use.value);
}

// Whether the construct only adds its reduction's result there, which it may then copy.
static bool is_result(const Construct *c, const Op *clause) {
  int uses = 0;
  VEC_FOR_EACH (region, c->regions) {
    MemoryAccesses accesses = accesses_in_body(region);
    VEC_FOR_EACH (access, accesses) {
      Value *host = access.address ? compute_operand_of(pointer_base(access.address)) : NULL;
      if (!host || pointer_base(host)->op != clause)
        continue;
      if (access.op->code != OP_GW_ACCUMULATE || op_parent(access.op) != region)
        return false;
      uses++;
    }
  }
  return uses && !op_group(clause, FIELD_bounds).count;
}

// The bytes that must be present: all of a dense section of one dimension, and else the first.
static bool find_section(Attempt *a, const Op *clause, Value **start, Value **bytes) {
  Builder *b = &a->b;
  Values all = op_group(clause, FIELD_bounds);
  *start = llvm_i64(b, 0), *bytes = llvm_i64(b, 1);
  VEC_FOR_EACH (value, all) {
    if (!defined_by(value, OP_ACC_BOUNDS) || op_attr(value->op, GW_INDIRECT))
      return false;
    AccBounds bounds = acc_read_bounds(mapped(&a->values, value)->op);
    int64_t size = llvm_size_of(op_type_attr(clause, FIELD_varType));
    bool is_dense = all.count == 1 && bounds.extent && bounds.extent->type->kind == TYPE_INTEGER &&
                    (!bounds.stride || is_int(bounds.stride, bounds.stride_in_bytes ? size : 1));
    if (!is_dense && bounds.lower && !is_int(bounds.lower, 0))
      return false;
    if (is_dense && bounds.lower)
      *start = llvm_mul(b, llvm_resize(b, bounds.lower, I64), llvm_i64(b, size));
    if (is_dense)
      *bytes = llvm_mul(b, llvm_resize(b, bounds.extent, I64), llvm_i64(b, size));
  }
  return true;
}

static bool look_up(Attempt *a, const Construct *c, const Op *clause) {
  Builder *b = &a->b;
  repeat_operands(a, c, clause);
  Value *host = mapped(&a->values, acc_var(clause)), *start = NULL, *bytes = NULL;
  if (!find_section(a, clause, &start, &bytes))
    return false;
  Value *address = launch_call_aside(b, "__gw_present_address", PTR, VALUES(host, start, bytes));
  Value *is_present = llvm_icmp(b, NE, address, llvm_zero(b, PTR));
  if (is_result(c, clause))
    address = llvm_select(b, is_present, address, host);
  else
    a->holds = llvm_and(b, a->holds, is_present);
  map_put(&a->values, op_result(clause, 0), address);
  vec_push(&a->stand_ins, address);
  return true;
}

// What one construct's test showed of its arrays says nothing of another's.
static bool prepare(Attempt *a, const Construct *c) {
  VEC_FOR_EACH (clause, c->clauses)
    if (!look_up(a, c, clause))
      return false;
  Ops steps = ops_with_code(c->environment, OP_LLVM_GETELEMENTPTR);
  VEC_FOR_EACH (step, steps)
    if (op_attr(step, GW_DISJOINT))
      map_put(&a->values, op_result(step, 0), repeat(a, c, op_operand(step, 0)));
  VEC_FOR_EACH (test, c->tests)
    a->holds = llvm_and(&a->b, a->holds, repeat(a, c, test));
  VEC_FOR_EACH (region, c->regions) {
    repeat_operands(a, c, region);
    VEC_FOR_EACH (use, region->operands)
      if (is_llvm_ptr(use.value->type) && !acc_is_data_entry(pointer_base(use.value)->op))
        return false;
  }
  return true;
}

static Op *empty_environment(Attempt *a, const Construct *model) {
  repeat_operands(a, model, model->environment);
  Op *environment = build_clone(&a->b, model->environment, &a->values);
  while (op_body(environment, 0)->last)
    op_erase(op_body(environment, 0)->last);
  return environment;
}

// The fused region moves into a construct with all the clauses, and takes its addresses from those.
static void enclose(Attempt *a, Constructs constructs, Op *region, const Op *scope) {
  Map addresses = {0};
  Values entered = {0};
  Ops exits = {0};
  VEC_FOR_EACH (c, constructs)
    VEC_FOR_EACH (clause, c->clauses) {
      Value *address = op_result(build_clone(&a->b, clause, &a->values), 0);
      map_put(&addresses, a->stand_ins.items[entered.count], address);
      vec_push(&entered, address);
      if (acc_exit_of(clause))
        vec_push(&exits, acc_exit_of(clause));
    }
  Op *environment = empty_environment(a, constructs.items[0]);
  op_set_group(environment, FIELD_dataClauseOperands, entered);
  op_insert(region, op_body(environment, 0), NULL);
  Builder inside = builder_before(region);
  VEC_FOR_EACH (use, region->operands)
    if (is_llvm_ptr(use.value->type))
      op_set_operand(region, use_index, recompute(&inside, use.value, scope, &addresses));
  while (exits.count)
    build_clone(&a->b, vec_pop(&exits), &a->values);
}

static Ops regions_of(Constructs constructs) {
  Ops regions = {0};
  VEC_FOR_EACH (c, constructs)
    VEC_FOR_EACH (region, c->regions)
      vec_push(&regions, region);
  return regions;
}

// Fills the branch for the gpu, which yields whether it ran the fused construct.
static bool build_fused(Op *on_gpu, Constructs constructs) {
  Attempt a = {.b = builder_in(on_gpu, 0)};
  a.holds = llvm_int(&a.b, I1, 1);
  VEC_FOR_EACH (c, constructs)
    if (!prepare(&a, c))
      return false;
  Fusion fusion = fuse_regions(&a.b, regions_of(constructs), &a.values);
  if (!fusion.region)
    return false;
  Value *holds = llvm_and(&a.b, a.holds, fusion.holds);
  scf_set_yield(on_gpu, 0, VALUES(holds));
  a.b = builder_in(scf_if(&a.b, holds, NO_TYPES), 0);
  enclose(&a, constructs, fusion.region, on_gpu);
  return true;
}

// Builds just before the constructs, and returns whether the fused one ran; NULL if there is none.
static Value *try_fusing(Constructs constructs) {
  const Construct *first = constructs.items[0];
  Builder b = builder_before(first->first);
  b.loc = first->environment->loc;
  Map token = {0};
  if (first->select)
    build_clone(&b, first->select, &token);
  Value *no = llvm_int(&b, I1, 0);
  Op *on_gpu =
      scf_if(&b, first->choice ? build_is_target(&b, "gpu") : llvm_int(&b, I1, 1), TYPES(I1));
  scf_set_yield(on_gpu, 1, VALUES(no));
  if (first->restore)
    build_clone(&b, first->restore, &token);
  return build_fused(on_gpu, constructs) ? op_result(on_gpu, 0) : NULL;
}

static bool can_fuse(Constructs constructs) {
  Op *start = constructs.items[0]->first, *last_kept = start->prev;
  bool succeeds = find_ops_to_hoist(constructs, &(Ops){0}) && try_fusing(constructs);
  erase_between(last_kept, start);
  return succeeds;
}

static void fuse(Constructs constructs) {
  Op *start = constructs.items[0]->first, *last = vec_last(&constructs)->last;
  Ops hoisted = {0};
  find_ops_to_hoist(constructs, &hoisted);
  VEC_FOR_EACH (op, hoisted)
    op_move_before(op, start);
  Value *is_done = try_fusing(constructs);
  Builder b = builder_before(start);
  Block *otherwise = op_body(scf_if(&b, llvm_not(&b, is_done), NO_TYPES), 0);
  ops_move(start, last->next, otherwise, otherwise->last);
  report_fusion(regions_of(constructs));
}

static bool have_same_queue(const Op *a, const Op *b) {
  Value *first = op_value(a, FIELD_asyncOperand), *second = op_value(b, FIELD_asyncOperand);
  int64_t number = 0;
  if (first && second)
    return match_int(first, &number) && is_int(second, number);
  return !first && !second && op_attr(a, FIELD_asyncOnly) == op_attr(b, FIELD_asyncOnly);
}

static bool may_follow(Constructs constructs, const Construct *next) {
  const Construct *first = constructs.items[0];
  if (!next || !first->select != !next->select || !first->choice != !next->choice ||
      !have_same_queue(first->environment, next->environment))
    return false;
  Ops regions = regions_of(constructs);
  VEC_FOR_EACH (region, regions)
    if (share_an_array(region, next->regions.items[0]))
      return regions.count + next->regions.count <= MAX_FUSED;
  return false;
}

void fuse_constructs(Block *block, Ops environments) {
  for (int i = 0; i + 1 < environments.count;) {
    Constructs group = {0};
    vec_push(&group, match_construct(block, environments.items[i++]));
    for (; group.items[0] && i < environments.count; i++) {
      Construct *next = match_construct(block, environments.items[i]);
      if (!may_follow(group, next))
        break;
      vec_push(&group, next);
      if (!can_fuse(group)) {
        group.count--;
        break;
      }
    }
    if (group.count > 1)
      fuse(group);
  }
}
