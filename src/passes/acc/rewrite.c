// Finding and moving the parts of directives; see rewrite.h.
#include "passes/acc/rewrite.h"

#include "dialect/scf/build.h"

Ops ops_where(const Op *root, bool (*test)(const Op *)) {
  Ops ops = ops_preorder(root);
  int kept = 0;
  VEC_FOR_EACH (op, ops)
    if (test(op))
      ops.items[kept++] = op;
  ops.count = kept;
  return ops;
}

bool is_function(const Op *op) {
  return op && (op->code == OP_LLVM_FUNC || op->code == OP_FUNC_FUNC || op->code == OP_GPU_FUNC);
}

Op *enclosing_function(const Op *op) {
  Op *parent = op_parent(op);
  while (parent && !is_function(parent))
    parent = op_parent(parent);
  return parent;
}

Op *module_of(Op *op) {
  return op->code == OP_BUILTIN_MODULE ? op : op_enclosing(op, OP_BUILTIN_MODULE);
}

bool is_llvm_code(const Op *op) {
  return op_enclosing(op, OP_LLVM_FUNC) != NULL;
}

bool is_offload_region(const Op *op) {
  return acc_is_compute(op) || op->code == OP_ACC_COMPUTE_REGION;
}

bool is_device_code(const Op *op) {
  for (const Op *parent = op_parent(op); parent; parent = op_parent(parent))
    if (is_offload_region(parent) || op_attr(parent, ACC_SPECIALIZED_ROUTINE_ATTR))
      return true;
  return false;
}

static void add_clauses(Ops *ops, const Op *construct, const char *group) {
  Values values = op_has_group(construct, group) ? op_group(construct, group) : NO_VALUES;
  VEC_FOR_EACH (value, values)
    if (acc_is_data_entry(value->op))
      vec_push(ops, value->op);
}

static void add_private_clauses(Ops *ops, const Op *construct) {
  add_clauses(ops, construct, "firstprivateOperands");
  add_clauses(ops, construct, "privateOperands");
  add_clauses(ops, construct, "reductionOperands");
}

Ops private_clauses(const Op *construct) {
  Ops ops = {0};
  add_private_clauses(&ops, construct);
  return ops;
}

void clear_private_clauses(Op *construct) {
  op_set_group(construct, FIELD_privateOperands, NO_VALUES);
  op_set_group(construct, FIELD_firstprivateOperands, NO_VALUES);
  op_set_group(construct, FIELD_reductionOperands, NO_VALUES);
}

Ops data_clauses(const Op *directive) {
  Ops ops = {0};
  add_clauses(&ops, directive, "dataClauseOperands");
  return ops;
}

Ops all_clauses(const Op *construct) {
  Ops ops = data_clauses(construct);
  add_private_clauses(&ops, construct);
  return ops;
}

static bool serves_only(const Op *entry, const Op *directive, const Map *members) {
  FOR_EACH_USE (use, op_result(entry, 0))
    if (use->user != directive && !op_is_inside(use->user, directive) &&
        !set_has(members, use->user) &&
        !(acc_is_data_exit(use->user) && use->user->block == directive->block))
      return false;
  return true;
}

static void insert_in_order(Ops *ops, Op *op) {
  vec_push(ops, op);
  for (int i = ops->count - 1;
       i > 0 && ops->items[i - 1]->block == op->block && op_comes_before(op, ops->items[i - 1]);
       i--) {
    ops->items[i] = ops->items[i - 1];
    ops->items[i - 1] = op;
  }
}

Ops directive_with_clauses(Op *directive) {
  Ops clauses = all_clauses(directive), own = {0}, ops = {0}, exits = {0};
  Map members = {0};
  // Last first, since a clause may take the result of an earlier one.
  for (int i = clauses.count - 1; i >= 0; i--)
    if (serves_only(clauses.items[i], directive, &members) && set_add(&members, clauses.items[i]))
      vec_push(&own, clauses.items[i]);
  while (own.count) {
    Op *entry = vec_pop(&own);
    insert_in_order(&ops, entry);
    FOR_EACH_USE (use, op_result(entry, 0))
      if (acc_is_data_exit(use->user) && use->user->block == directive->block &&
          set_add(&members, use->user))
        insert_in_order(&exits, use->user);
  }
  vec_push(&ops, directive);
  VEC_FOR_EACH (exit, exits)
    vec_push(&ops, exit);
  return ops;
}

// An exit op may use values that are computed after its directive.
static void hoist_operands(const Op *op, Op *anchor) {
  VEC_FOR_EACH (use, op->operands) {
    Op *source = use.value->op;
    if (source && source->block == anchor->block && op_comes_before(anchor, source)) {
      hoist_operands(source, anchor);
      op_move_before(source, anchor);
    }
  }
}

void move_directive(Ops ops, Builder b) {
  VEC_FOR_EACH (op, ops)
    op_insert(op, b.block, b.before);
  VEC_FOR_EACH (op, ops)
    if (acc_is_data_exit(op))
      hoist_operands(op, b.block->region->op);
}

static bool is_exit(const Op *op) {
  return op &&
         (op->code == OP_ACC_YIELD || op->code == OP_ACC_TERMINATOR || op->code == OP_FUNC_RETURN ||
          op->code == OP_LLVM_RETURN || op->code == OP_SCF_YIELD || op->code == OP_OMP_YIELD ||
          op->code == OP_OMP_TERMINATOR);
}

Ops region_exits(const Region *region) {
  Ops exits = {0};
  FOR_EACH_BLOCK (block, region)
    if (is_exit(block->last))
      vec_push(&exits, block->last);
  return exits;
}

Op *wrap_region(Region *region, Op *anchor) {
  Ops exits = region_exits(region);
  Builder b = builder_before(anchor);
  b.loc = region->op->loc;
  Types results = exits.count ? value_types(op_operands(exits.items[0])) : NO_TYPES;
  Op *wrapper = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, results);
  region_move_blocks(region, op_region(wrapper, 0), NULL);
  VEC_FOR_EACH (exit, exits) {
    b = builder_before(exit);
    build(&b, OP_SCF_YIELD, op_operands(exit), NO_TYPES);
    op_erase(exit);
  }
  return wrapper;
}

Values inline_region(Region *region, Values args, Op *anchor) {
  Block *entry = region->first;
  if (!entry)
    return NO_VALUES;
  for (int i = entry->args.count - 1; i >= 0; i--) {
    if (i < args.count)
      value_replace(block_arg(entry, i), args.items[i]);
    block_erase_arg(entry, i);
  }
  Op *exit = is_exit(entry->last) ? entry->last : NULL;
  if (entry->next || (!exit && entry->last && op_has_trait(entry->last, TERMINATOR)))
    return wrap_region(region, anchor)->results;
  Values yielded = exit ? op_operands(exit) : NO_VALUES;
  if (exit)
    op_erase(exit);
  if (entry->first)
    ops_move(entry->first, NULL, anchor->block, anchor);
  return yielded;
}

void remap_inside(const Op *scope, const Map *mapping) {
  Ops ops = mapping->count ? ops_preorder(scope) : (Ops){0};
  VEC_FOR_EACH (op, ops)
    for (int i = 0; i < op->operands.count; i++) {
      Value *replacement = map_get(mapping, op_operand(op, i));
      if (replacement)
        op_set_operand(op, i, replacement);
    }
}

static bool has_no_effect(const Op *op) {
  return op_has_trait(op, PURE) || (op->code == OP_LLVM_LOAD && !op_attr(op, FIELD_volatile_) &&
                                    !op_int_attr(op, FIELD_ordering, 0));
}

void erase_if_dead(Value *value) {
  Op *op = value->op;
  if (op && op->block && !value->uses && op->results.count == 1 && has_no_effect(op))
    erase_with_operands(op);
}

void erase_with_operands(Op *op) {
  Values operands = op_operands(op);
  op_erase(op);
  VEC_FOR_EACH (operand, operands)
    erase_if_dead(operand);
}

void sink_live_ins(Op *region, bool (*test)(const Value *)) {
  for (bool changed = op_body(region, 0) != NULL; changed;) {
    Values live_ins = op_live_ins(region), sunk = {0};
    Map clones = {0};
    Builder b = builder_at_start(op_body(region, 0), region->loc);
    VEC_FOR_EACH (value, live_ins)
      if (value->op && value->op->results.count == 1 && test(value)) {
        vec_push(&sunk, value);
        map_put(&clones, value, op_result(build_clone(&b, value->op, &(Map){0}), 0));
      }
    // Not in the clones themselves, whose order could then be wrong: the next round sees to those.
    Ops ops = sunk.count ? ops_preorder(region) : (Ops){0};
    for (int k = sunk.count; k < ops.count; k++)
      for (int i = 0; i < ops.items[k]->operands.count; i++)
        if (map_get(&clones, op_operand(ops.items[k], i)))
          op_set_operand(ops.items[k], i, mapped(&clones, op_operand(ops.items[k], i)));
    VEC_FOR_EACH (value, sunk)
      erase_if_dead(value);
    changed = sunk.count > 0;
  }
}

Op *clone_unless(Op *directive, Value *condition, Map *mapping) {
  Ops ops = directive_with_clauses(directive);
  Builder b = builder_before(directive);
  Op *branch = scf_if(&b, condition, NO_TYPES), *copy = NULL;
  move_directive(ops, builder_in(branch, 0));
  b = builder_in(branch, 1);
  VEC_FOR_EACH (op, ops) {
    Op *clone = build_clone(&b, op, mapping);
    copy = op == directive ? clone : copy;
  }
  return copy;
}

void find_reached(const Block *block, const Map *ends, Map *reached) {
  if (!block || !set_add(reached, block))
    return;
  FOR_EACH_OP (op, block) {
    set_add(reached, op);
    if (set_has(ends, op))
      return;
    VEC_FOR_EACH (region, op->regions)
      find_reached(region->first, ends, reached);
    VEC_FOR_EACH (next, op->successors)
      find_reached(next, ends, reached);
  }
}
