// gw-summarize-routines, and the questions that its functions answer; see summaries.h.
//
//   i32 NAME.effects(i64 key, i32 depth)
//
// The key is an argument's position or a global's address. The depth ends recursion among files.
#include "passes/acc/summaries.h"

#include "analysis/effects.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "dialect/scf/build.h"
#include "passes/acc/address_flow.h"
#include "passes/acc/implicit_data.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

enum { MAX_FILES_DEEP = 6, MAX_ARGUMENTS = 4096 };

typedef VEC(const Use *) Uses;

typedef struct {
  ScalarUsage *usage;
  Map followed[UPDATES_VALUE + 1]; // the parameters, for each mask
} Study;

// Not one of a library, which gets a routine only by being called.
static bool is_declared_routine(const Op *function) {
  if (op_attr(function, OMP_DECLARE_TARGET))
    return true;
  Strings names = acc_routines_of(function);
  const Op *routine = names.count ? symbol_lookup(op_root(function), names.items[0]) : NULL;
  return routine && !op_attr(routine, FIELD_implicit);
}

// ---- One address

// Uses in the rest of the scope's function do not count. Those in a callee do.
static bool is_within(const Op *op, const Op *scope) {
  return op_is_inside(op, scope) ||
         enclosing_function(op) != (is_function(scope) ? scope : enclosing_function(scope));
}

static void find_uses(const Value *address, const Op *scope, Uses *uses, Map *seen);

static void note_use(const Use *use, const Op *scope, Uses *uses, Map *seen) {
  Aliases aliases;
  if (find_aliases(use, &aliases)) {
    VEC_FOR_EACH (alias, aliases)
      find_uses(alias.address, scope, uses, seen);
  } else if (is_within(use->user, scope) && !is_annotation(use->user) &&
             !only_names_private(use->user)) {
    vec_push(uses, use);
  }
}

static void find_uses(const Value *address, const Op *scope, Uses *uses, Map *seen) {
  if (set_add(seen, address))
    FOR_EACH_USE (use, address)
      note_use(use, scope, uses, seen);
}

static void add_uses(Study *study, Uses uses, const Op *scope, Effect mask);

static void add_call(Study *study, const Op *callee, int argument, Effect mask) {
  const Block *body = op_body(callee, 0);
  if (!body) {
    vec_push(&study->usage->handovers, (Handover){callee, argument, mask});
  } else if (set_add(&study->followed[mask], block_arg(body, argument))) {
    Uses uses = {0};
    find_uses(block_arg(body, argument), callee, &uses, &(Map){0});
    add_uses(study, uses, callee, mask);
  }
}

static bool can_follow(const Op *callee, int argument) {
  const Block *body = op_body(callee, 0);
  return body ? argument < body->args.count : is_declared_routine(callee);
}

static void add_use(Study *study, const Use *use, Effect mask) {
  const Op *op = use->user, *callee = is_direct_call(op) ? callee_of(op) : NULL;
  if (callee && can_follow(callee, use_index(use)))
    add_call(study, callee, use_index(use), mask);
  else if (op->code == OP_LLVM_STORE && use_index(use) == 1)
    study->usage->known |= mask & WRITES_VALUE;
  else if (op->code != OP_LLVM_ICMP)
    study->usage->known |= may_write_operand(op, use_index(use)) ? mask : mask & READS_OLD_VALUE;
}

// Only a use that can come first is taken to see the old value.
static void add_uses(Study *study, Uses uses, const Op *scope, Effect mask) {
  Map users = {0}, reached = {0};
  VEC_FOR_EACH (use, uses)
    set_add(&users, use->user);
  find_reached(op_body(scope, 0), &users, &reached);
  VEC_FOR_EACH (use, uses)
    add_use(study, use,
            set_has(&reached, use->user) || !op_is_inside(use->user, scope) ? mask
                                                                            : mask & WRITES_VALUE);
}

void add_scalar_usage(ScalarUsage *usage, const Value *address, const Op *scope) {
  Uses uses = {0};
  find_uses(address, scope, &uses, &(Map){0});
  add_uses(&(Study){.usage = usage}, uses, scope, UPDATES_VALUE);
}

// ---- Globals

// The functions that `scope` calls, at any depth.
static Ops reachable_functions(const Op *scope) {
  Ops functions = {0};
  Map seen = {0};
  for (int i = -1; i < functions.count; i++) {
    Ops calls = ops_where(i < 0 ? scope : functions.items[i], is_direct_call);
    VEC_FOR_EACH (call, calls)
      if (callee_of(call) && callee_of(call) != scope && set_add(&seen, callee_of(call)))
        vec_push(&functions, callee_of(call));
  }
  return functions;
}

ScalarUsage usage_by_name(const Op *scope) {
  ScalarUsage usage = {0};
  Ops functions = reachable_functions(scope);
  VEC_FOR_EACH (function, functions)
    if (!op_body(function, 0) && is_declared_routine(function))
      vec_push(&usage.handovers, (Handover){function, -1, WRITES_VALUE});
  return usage;
}

// A scalar global, or one in a COMMON block.
typedef struct {
  const Op *global;
  int64_t offset;
  ScalarUsage usage;
} Place;
typedef VEC(Place) Places;

static void add_places(Places *places, Place place, const Value *address) {
  Study study = {.usage = &place.usage};
  FOR_EACH_USE (use, address) {
    Place part = {place.global, place.offset, {0}};
    if (use->user->code != OP_LLVM_GETELEMENTPTR) {
      Uses uses = {0};
      note_use(use, enclosing_function(use->user), &uses, &(Map){0});
      VEC_FOR_EACH (own, uses)
        add_use(&study, own, WRITES_VALUE);
    } else if (add_constant_offset(use->user, &part.offset)) {
      add_places(places, part, op_result(use->user, 0));
    }
  }
  if (place.usage.known || place.usage.handovers.count)
    vec_push(places, place);
}

static Places places_written_by(Op *routine) {
  Places places = {0};
  Ops functions = reachable_functions(routine);
  vec_push(&functions, routine);
  VEC_FOR_EACH (function, functions) {
    Ops addresses = ops_with_code(function, OP_LLVM_ADDRESSOF);
    VEC_FOR_EACH (address, addresses) {
      const Op *global = addressed_symbol(address);
      if (global && !has_device_address(global) && !acc_declared_clause(global) &&
          !op_attr(global, FIELD_thread_local_))
        add_places(&places, (Place){.global = global}, op_result(address, 0));
    }
  }
  return places;
}

// ---- Asking

static const char *summary_name(const Op *routine) {
  return intern(format("%s" SUMMARY_SUFFIX, op_text_attr(routine, FIELD_sym_name)));
}

static void set_linkage(Op *symbol, const char *linkage) {
  op_set_attr(symbol, FIELD_linkage, attr_opaque(format("#llvm.linkage<%s>", linkage)));
}

// Opens a branch that yields an i32, which is `otherwise` if the condition fails.
static Op *open_branch(Builder *b, Value *condition, Value *otherwise) {
  Op *branch = scf_if(b, condition, TYPES(I32));
  scf_set_yield(branch, 1, VALUES(otherwise));
  return branch;
}

static Value *close_branch(Op *branch, Value *result) {
  scf_set_yield(branch, 0, VALUES(result));
  return op_result(branch, 0);
}

// A routine that another compiler built has no summary, and is taken to do nothing.
static Value *ask(Builder *b, const Op *routine, Value *key, Value *depth) {
  const char *name = summary_name(routine);
  Value *exists = llvm_icmp(b, NE, llvm_address_of(b, name), llvm_zero(b, PTR));
  Op *branch =
      open_branch(b, llvm_and(b, exists, llvm_icmp(b, SGT, depth, llvm_i32(b, 0))), llvm_i32(b, 0));
  Builder inside = builder_in(branch, 0);
  Value *rest = llvm_sub(&inside, depth, llvm_i32(&inside, 1));
  Value *effects = llvm_call(&inside, name, I32, VALUES(key, rest));
  set_linkage(symbol_lookup(op_root(routine), name), "extern_weak");
  return close_branch(branch, effects);
}

static Value *build_effects(Builder *b, ScalarUsage usage, Value *global, Value *depth) {
  Value *effects = llvm_i32(b, usage.known);
  Map asked = {0};
  VEC_FOR_EACH (handover, usage.handovers) {
    if (!set_add(&asked, intern(format("%s %d %d", summary_name(handover.routine),
                                       handover.argument, handover.mask))))
      continue;
    Value *key = handover.argument < 0 ? global : llvm_i64(b, handover.argument);
    Value *answer = ask(b, handover.routine, key, depth);
    effects = llvm_or(b, effects, llvm_and(b, answer, llvm_i32(b, handover.mask)));
  }
  return effects;
}

// The answer cannot change, so it is kept, with a bit that says so.
Value *build_has_effects(Builder *b, ScalarUsage usage, Value *global, Effect wanted) {
  enum { IS_KNOWN = UPDATES_VALUE + 1 };
  Op *module = op_root(b->block->region->op);
  const char *name = symbol_unique_name(module, "gw.effects");
  set_linkage(llvm_define_locks(module, name, 1), "internal");
  Value *cache = llvm_address_of(b, name), *kept = llvm_load(b, I32, cache);
  Op *branch = open_branch(b, llvm_icmp(b, EQ, kept, llvm_i32(b, 0)), kept);
  Builder first = builder_in(branch, 0);
  Value *key = global ? llvm_cast(&first, OP_LLVM_PTRTOINT, global, I64) : NULL;
  Value *effects = build_effects(&first, usage, key, llvm_i32(&first, MAX_FILES_DEEP));
  effects = llvm_or(&first, effects, llvm_i32(&first, IS_KNOWN));
  llvm_store(&first, effects, cache);
  Value *bits = llvm_i32(b, wanted);
  return llvm_icmp(b, EQ, llvm_and(b, close_branch(branch, effects), bits), bits);
}

// ---- Answering

static Value *add_answer(Builder *b, Value *effects, Value *is_asked, ScalarUsage usage) {
  if (!usage.known && !usage.handovers.count)
    return effects;
  Op *branch = open_branch(b, is_asked, effects);
  Builder inside = builder_in(branch, 0);
  Value *own = build_effects(&inside, usage, block_arg(b->block, 0), block_arg(b->block, 1));
  return close_branch(branch, llvm_or(&inside, effects, own));
}

static void summarize(Op *routine) {
  Op *summary = llvm_define(op_root(routine), NO_LOC, summary_name(routine),
                            llvm_function_type(I32, TYPES(I64, I32)), false);
  set_linkage(summary, "weak");
  op_set_attr(summary, FIELD_visibility_, op_attr(routine, FIELD_visibility_));
  Builder b = builder_at_end(op_body(summary, 0), NO_LOC);
  Value *key = block_arg(b.block, 0), *effects = llvm_i32(&b, 0);
  VEC_FOR_EACH (parameter, op_body(routine, 0)->args) {
    ScalarUsage usage = {0};
    if (!is_llvm_ptr(parameter->type))
      continue;
    add_scalar_usage(&usage, parameter, routine);
    effects = add_answer(&b, effects, llvm_icmp(&b, EQ, key, llvm_i64(&b, parameter_index)), usage);
  }
  Places places = places_written_by(routine);
  VEC_FOR_EACH (place, places) {
    Value *address = llvm_address_of(&b, op_text_attr(place.global, FIELD_sym_name));
    address = llvm_cast(&b, OP_LLVM_PTRTOINT, llvm_offset(&b, address, place.offset), I64);
    effects = add_answer(&b, effects, llvm_icmp(&b, EQ, key, address), place.usage);
  }
  Value *is_global = llvm_icmp(&b, UGE, key, llvm_i64(&b, MAX_ARGUMENTS));
  effects = add_answer(&b, effects, is_global, usage_by_name(routine));
  build(&b, OP_LLVM_RETURN, VALUES(effects), NO_TYPES);
}

// Any caller of an inline function or a template has its body.
static bool is_defined_for_others(const Op *op) {
  const char *linkage = op->code == OP_LLVM_FUNC ? op_text_attr(op, FIELD_linkage) : NULL;
  return op->code == OP_LLVM_FUNC && op_body(op, 0) &&
         (!linkage || ends_with(linkage, "<external>") || ends_with(linkage, "<weak>") ||
          ends_with(linkage, "<weak_odr>")) &&
         is_declared_routine(op) && !symbol_lookup(op_root(op), summary_name(op));
}

void pass_gw_summarize_routines(Op *root, const PassOptions *options) {
  (void)options;
  Ops routines = ops_where(root, is_defined_for_others);
  VEC_FOR_EACH (routine, routines)
    summarize(routine);
}
