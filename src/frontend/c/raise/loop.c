// What a loop construct's body does to its index and bounds, and what the code after it sees of
// the index. Both are read from addresses, so a name that hides another misleads neither.
#include "frontend/c/raise/loop.h"

#include "analysis/alias.h"
#include "dialect/acc/recipes.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "frontend/directive/omp.h"
#include "passes/acc/routines.h"

enum { WATCH_WHAT, WATCH_DEPTH, WATCH_VALUE };

static bool is_watch(const Op *op, Watch what) {
  return is_marker(op, MARK_WATCH) && constant_operand(op, WATCH_WHAT) == what;
}

static Op *previous_op(const Op *op) {
  return op->prev ? op->prev : op->block->prev ? op->block->prev->last : NULL;
}

Ops take_watched_loads(const Site *site) {
  Ops loads = {0};
  if (!site->directive->loops.count || site->directive->leaves & LEAF_SECTIONS)
    return loads;
  Op *end = site->call, *start;
  while (end && !is_watch(end, WATCH_BOUNDS_END))
    end = previous_op(end);
  for (start = end; start && !is_watch(start, WATCH_BOUNDS); start = previous_op(start))
    if (start->code == OP_LLVM_LOAD)
      vec_push(&loads, start);
  if (!start)
    return (Ops){0};
  op_erase(start);
  op_erase(end);
  return loads;
}

void give_up_counting(const Site *site, int depth, const char *problem) {
  const Directive *directive = site->directive;
  Findings *findings = site->raiser->import->unit->findings;
  if (directive->may_be_sequential)
    note_finding(findings, &findings->uncounted_loops, directive->pragma);
  else
    diag_error(token_loc(directive->loops.items[depth].keyword),
               "the loop of '%s' cannot be counted: %s", directive->info->name, problem);
}

// ---- Changes

static Value *written_address(const Op *op) {
  if (op->code == OP_LLVM_STORE)
    return op_operand(op, 1);
  return op->code == OP_ACC_ATOMIC_UPDATE || op->code == OP_ACC_ATOMIC_WRITE ? op_operand(op, 0)
                                                                             : NULL;
}

static bool writes_what_is_loaded(Ops ops, int from, const Op *load) {
  for (int i = from; i < ops.count; i++)
    if (written_address(ops.items[i]) &&
        same_address(written_address(ops.items[i]), op_operand(load, 0)))
      return true;
  return false;
}

static bool is_given_to_pointer(const Value *variable) {
  FOR_EACH_USE (use, variable)
    if (use->user->code == OP_LLVM_STORE && use_index(use) == 0 &&
        pointer_name(op_operand(use->user, 1)))
      return true;
  return false;
}

// As `*p = 9` may, after `p = &n`.
static bool may_write_through_alias(Ops ops, const Op *load) {
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_LLVM_STORE && op_operand(op, 0)->type == op_result(load, 0)->type &&
        defined_by(split_address(op_operand(op, 1)).base, OP_LLVM_LOAD))
      return is_given_to_pointer(op_operand(load, 0));
  return false;
}

typedef struct {
  Map seen; // the pairs of a function or parameter and a place
  bool fears_unknown_code;
} CalleeSearch;

static bool calls_change(Ops ops, Address place, CalleeSearch *search);

static bool function_changes(const Op *function, Address place, CalleeSearch *search) {
  if (!set_add(&search->seen, intern(format("%p %p+%ld", (const void *)function,
                                            (const void *)place.base, place.offset))))
    return false;
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    Address written = written_address(op) ? split_address(written_address(op)) : (Address){0};
    if (written.base && written.offset == place.offset && same_value(written.base, place.base))
      return true;
  }
  return calls_change(ops, place, search);
}

static bool call_changes(const Op *call, Address place, CalleeSearch *search) {
  const Op *callee = callee_of(call);
  const Block *body = callee ? op_body(callee, 0) : NULL;
  for (int i = 0; i < call->operands.count; i++) {
    Address passed = split_address(op_operand(call, i));
    if (!same_value(passed.base, place.base))
      continue;
    if (body && i < body->args.count
            ? function_changes(callee, (Address){block_arg(body, i), place.offset - passed.offset},
                               search)
            : search->fears_unknown_code && passed.offset == place.offset)
      return true;
  }
  return body && defined_by(place.base, OP_LLVM_ADDRESSOF) &&
         function_changes(callee, place, search);
}

static bool calls_change(Ops ops, Address place, CalleeSearch *search) {
  VEC_FOR_EACH (op, ops)
    if (is_direct_call(op) && !starts_with(llvm_callee(op), MARKER_PREFIX) &&
        call_changes(op, place, search))
      return true;
  return false;
}

// One of `loads` that the value is computed from, or NULL.
static const Op *source_load(const Value *value, const Map *loads, int depth) {
  enum { MAX_DEPTH = 6 };
  const Op *op = value->op, *found = op && set_has(loads, op) ? op : NULL;
  for (int i = 0;
       !found && op && depth < MAX_DEPTH && op_has_trait(op, PURE) && i < op->operands.count; i++)
    found = source_load(op_operand(op, i), loads, depth + 1);
  return found;
}

static bool is_variable_named(Value *address, const Token *name) {
  const Op *variable = defined_by(split_address(address).base, OP_LLVM_ALLOCA);
  return variable && op_attr(variable, GW_NAME) == attr_string(token_text(name));
}

// An index whose address is taken is in memory. Any other is a value, and a change gives another.
static bool changes_index(Ops body, int start, const Op *end, const Token *name) {
  Value *before = op_operand(body.items[start], WATCH_VALUE), *after = op_operand(end, WATCH_VALUE);
  if (before == after)
    return false;
  Map reloads = {0};
  for (int i = start; i < body.count; i++)
    if (body.items[i]->code == OP_LLVM_LOAD &&
        is_variable_named(op_operand(body.items[i], 0), name))
      set_add(&reloads, body.items[i]);
  const Op *load = source_load(after, &reloads, 0);
  return load ? writes_what_is_loaded(body, start, load) : !same_value(before, after);
}

// OpenMP's compilers count first and set the index in each iteration, and programs rely on that.
static void report_change(const Site *site, int depth, const char *what) {
  if (site->directive->leaves)
    directive_warning(site->directive,
                      "the loop's body changes %s, which has no effect on its iterations", what);
  else
    give_up_counting(site, depth, format("its body changes %s", what));
}

void check_counted(const Site *site, Op *op, const Bounds *nest) {
  Ops body = ops_preorder(op);
  int starts[MAX_LOOP_NEST] = {0}, changed = -1;
  VEC_FOR_EACH (inner, body)
    if (is_watch(inner, WATCH_INDEX))
      starts[constant_operand(inner, WATCH_DEPTH)] = inner_index;
  VEC_FOR_EACH (inner, body) {
    int depth = is_watch(inner, WATCH_INDEX_END) ? (int)constant_operand(inner, WATCH_DEPTH) : -1;
    if (depth >= 0 &&
        changes_index(body, starts[depth], inner, site->directive->loops.items[depth].index))
      changed = depth;
  }
  bool changes_bounds = false;
  CalleeSearch search = {.fears_unknown_code = site->directive->may_be_sequential};
  VEC_FOR_EACH (load, nest->loads)
    changes_bounds |= writes_what_is_loaded(body, 0, load) ||
                      (search.fears_unknown_code && may_write_through_alias(body, load)) ||
                      calls_change(body, split_address(op_operand(load, 0)), &search);
  if (changed >= 0)
    report_change(site, changed,
                  format("'%s'", token_text(site->directive->loops.items[changed].index)));
  else if (changes_bounds)
    report_change(site, 0, "its limit or step");
  VEC_FOR_EACH (inner, body)
    if (is_watch(inner, WATCH_INDEX) || is_watch(inner, WATCH_INDEX_END))
      op_erase(inner);
}

// ---- The index after the loop

static bool is_counted(const Op *loop) {
  return op_body(loop, 0)->args.count;
}

// The store also keeps the variable's address up to date, while constructs around it are raised.
static void note_outer_index(const Site *site, Op *op, Value *address, const LoopBounds *loop) {
  const Op *definition = address->op;
  if (definition && definition->code == OP_LLVM_ADDRESSOF)
    definition = symbol_lookup(site->raiser->module, op_text_attr(definition, FIELD_global_name));
  bool is_variable =
      definition && (definition->code == OP_LLVM_ALLOCA || definition->code == OP_LLVM_GLOBAL);
  const Type *type =
      !is_variable ? NULL
                   : op_type_attr(definition, definition->code == OP_LLVM_GLOBAL ? FIELD_global_type
                                                                                 : FIELD_elem_type);
  Builder b = builder_after(op);
  Value *last = !type ? NULL : loop ? build_final_value(&b, *loop, type) : llvm_undef(&b, type);
  if (last)
    vec_push(&site->raiser->outer_indices, (OuterIndex){op, llvm_store(&b, last, address)});
}

void note_outer_indices(const Site *site, Op *op, const Bounds *nest) {
  if (!op_body(op, 0))
    return;
  if (!nest->loops.count)
    note_outer_index(site, op, site_value(site, MARKER_VALUES), NULL);
  VEC_FOR_EACH (loop, site->directive->loops)
    note_outer_index(site, op, site_value(site, loop.slot + LOOP_VARIABLE),
                     &nest->loops.items[loop_index]);
}

// What each thread runs for itself: an iteration, a compute construct or a call of the function.
static const Op *thread_scope(const Op *loop) {
  const Op *scope = op_parent(loop);
  while (!acc_is_compute(scope) && scope->code != OP_LLVM_FUNC &&
         !(scope->code == OP_ACC_LOOP && is_counted(scope)))
    scope = op_parent(scope);
  return scope;
}

bool is_in_counted_loop(const Op *op) {
  return thread_scope(op)->code == OP_ACC_LOOP;
}

static bool only_names(const Op *user) {
  return user->code == OP_ACC_PRIVATE || starts_with(user->name, "llvm.intr.lifetime.") ||
         starts_with(user->name, "llvm.intr.dbg.");
}

// `places` takes each op to its place in the function's list of them.
static bool is_read_next(const Map *places, const Map *noted, OuterIndex index) {
  const Op *scope = thread_scope(index.loop);
  const char *start = map_get(places, index.store), *nearest = NULL;
  bool is_read = false;
  FOR_EACH_USE (use, op_operand(index.store, 1)) {
    const char *place = map_get(places, use->user);
    if (place <= start || (nearest && place > nearest) || only_names(use->user) ||
        set_has(noted, use->user) || !op_is_inside(use->user, scope))
      continue;
    nearest = place;
    is_read = use->user->code != OP_LLVM_STORE || use_index(use) != 1;
  }
  return is_read;
}

// Outside any parallel loop, a variable is the thread's own or the passes make it so.
static bool may_be_shared(OuterIndex index, const Value *address) {
  const Op *scope = thread_scope(index.loop);
  if (scope->code == OP_LLVM_FUNC)
    return defined_by(address, OP_LLVM_ADDRESSOF);
  return scope->code == OP_ACC_LOOP && !value_is_inside(address, scope) && !acc_is_op(address->op);
}

static void make_private(Op *loop, Value *address, const Type *type) {
  FOR_EACH_USE (use, address)
    if (op_is_inside(use->user, loop)) {
      Op *copy = acc_add_private(loop, (ClauseVariable){.address = address, .type = type});
      value_replace_inside(address, op_result(copy, 0), loop);
      return;
    }
}

void settle_outer_indices(Raiser *raiser) {
  Ops ops = ops_preorder(raiser->function);
  Map places = {0}, noted = {0};
  for (int i = 0; raiser->outer_indices.count && i < ops.count; i++)
    map_put(&places, ops.items[i], (const void *)&ops.items[i]);
  VEC_FOR_EACH (index, raiser->outer_indices)
    set_add(&noted, index.store);
  VEC_FOR_EACH (index, raiser->outer_indices) {
    Value *address = op_operand(index.store, 1);
    bool is_read = is_read_next(&places, &noted, index);
    if (!is_counted(index.loop) && !is_read && may_be_shared(index, address))
      make_private(index.loop, address, op_operand(index.store, 0)->type);
    if (!is_counted(index.loop) || !is_read)
      op_erase(index.store);
  }
  raiser->outer_indices.count = 0;
}
