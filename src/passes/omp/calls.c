// What the code in a target region may do through its calls, and the inlining of the callees that
// hold directives.
#include "passes/omp/lowering.h"

#include "analysis/effects.h"
#include "ir/verify.h"
#include "passes/acc/variables.h"

#include <string.h>

enum { MAX_INLINED_CALLS = 1000 };
// Beyond those of Behaviour: it reads what another thread may be writing; a loop holds a call.
enum { POLLS = NEEDS_HOST << 1, REPEATS_CALL = NEEDS_HOST << 2 };

typedef struct {
  unsigned own, whole; // without and with the callees
  Ops callees;
  bool is_whole_known;
} Facts;

static bool is_call(const Op *op) {
  return op->code == OP_LLVM_CALL || op->code == OP_LLVM_INVOKE;
}

static Op *callee_of(const Op *op) {
  const Attr *symbol = is_call(op) ? op_attr(op, FIELD_callee) : NULL;
  return symbol ? symbol_resolve(op, symbol) : NULL;
}

Op *function_named_by(const Op *op) {
  Op *function = takes_address(op) ? addressed_symbol(op) : callee_of(op);
  return function && function->code == OP_LLVM_FUNC && op_body(function, 0) ? function : NULL;
}

// Clang turns the directives that it is left with into calls of its host runtime.
static bool calls_host_runtime(const Op *op) {
  const char *name = llvm_callee(op);
  return name && starts_with(name, "__kmpc_") && !equals(name, "__kmpc_flush");
}

static bool is_math_function(const char *name) {
  static const char *const names =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
      "expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint "
      "llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder "
      "remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs cacos "
      "carg casin catan ccos ccosh cexp clog cpow csin csinh csqrt ctan ctanh";
  return has_word(names, name) ||
         (ends_with(name, "f") && has_word(names, format("%.*s", (int)strlen(name) - 1, name)));
}

// The names that the languages reserve for their libraries. `_Z` and `_Q` begin mangled names, of
// which those of `std`, `new` and `delete` are reserved.
bool is_library_function(const char *name) {
  static const char *const prefixes[] = {
      "__",           "_Fortran",   "_ZSt",        "_Znw",     "_Zna",
      "_Zdl",         "_Zda",       "omp_get_",    "omp_set_", "omp_init_",
      "omp_destroy_", "omp_unset_", "omp_test_",   "omp_is_",  "omp_alloc",
      "omp_aligned_", "omp_calloc", "omp_realloc", "omp_free"};
  for (int i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(name, prefixes[i]))
      return true;
  return is_math_function(name) || has_word("abort abs acc_on_device calloc exit free labs llabs "
                                            "malloc memcmp memcpy memmove memset "
                                            "printf putchar puts strcmp strcpy strlen strncmp",
                                            name);
}

static bool is_lock_routine(const char *name) {
  static const char *const names =
      "omp_set_lock omp_test_lock omp_set_nest_lock omp_test_nest_lock "
      "omp_set_lock_ omp_test_lock_ omp_set_nest_lock_ "
      "omp_test_nest_lock_";
  return has_word(names, name);
}

static unsigned behaviour_of_call(const Op *call) {
  const char *name = op_text_attr(call, FIELD_callee);
  if (!name)
    return CALLS_UNKNOWN;
  if (calls_host_runtime(call))
    return USES_OPENMP | NEEDS_HOST;
  if (is_place_query(call) || equals(name, "__gw_omp_ask"))
    return USES_OPENMP;
  if (asks_for_setting(call))
    return NEEDS_REGION;
  if (is_lock_routine(name))
    return TAKES_LOCKS | MAY_WAIT;
  return function_named_by(call) || is_library_function(name) || is_pure(call) ? 0 : CALLS_UNKNOWN;
}

// The host's translation makes ordinary instructions of a relaxed atomic, which a device can run.
unsigned behaviour_of_directive(const Op *op) {
  unsigned uses = op_attr(op, FIELD_memory_order) ? USES_OPENMP : 0;
  switch (op->code) {
  case OP_OMP_ATOMIC_READ:
  case OP_OMP_ATOMIC_CAPTURE:
    return uses | POLLS;
  case OP_OMP_ATOMIC_WRITE:
  case OP_OMP_ATOMIC_UPDATE:
    return uses;
  case OP_OMP_SIMD:
  case OP_OMP_LOOP_NEST:
    return NEEDS_REGION;
  case OP_OMP_FLUSH:
    return USES_OPENMP | POLLS;
  case OP_OMP_CRITICAL:
    return USES_OPENMP | POLLS | TAKES_LOCKS;
  case OP_OMP_TASK:
    return op_value(op, FIELD_event_handle) ? USES_OPENMP | NEEDS_HOST : USES_OPENMP;
  case OP_OMP_PARALLEL:
  case OP_OMP_DISTRIBUTE:
  case OP_OMP_WSLOOP:
  case OP_OMP_LOOP:
  case OP_OMP_SECTIONS:
  case OP_OMP_SECTION:
  case OP_OMP_SINGLE:
  case OP_OMP_MASTER:
  case OP_OMP_MASKED:
  case OP_OMP_BARRIER:
  case OP_OMP_SCOPE:
  case OP_OMP_SCAN:
  case OP_OMP_ORDERED:
  case OP_OMP_ORDERED_REGION:
  case OP_OMP_TASKLOOP:
  case OP_OMP_TASKLOOP_CONTEXT:
  case OP_OMP_TASKLOOP_WRAPPER:
  case OP_OMP_TASKGROUP:
  case OP_OMP_TASKWAIT:
  case OP_OMP_TASKYIELD:
  case OP_OMP_CANCEL:
  case OP_OMP_CANCELLATION_POINT:
  case OP_OMP_ALLOCATE_DIR:
  case OP_OMP_ALLOCATE_FREE:
  case OP_OMP_MAP_INFO:
  case OP_OMP_MAP_BOUNDS:
    return USES_OPENMP;
  default:
    return op_has_trait(op, TERMINATOR) ? 0 : USES_OPENMP | NEEDS_HOST;
  }
}

static unsigned behaviour_of_op(const Op *op) {
  if (omp_is_op(op))
    return behaviour_of_directive(op);
  if (is_call(op))
    return behaviour_of_call(op);
  if (acc_is_compute(op) && op_attr(op, GW_TARGET))
    return NEEDS_HOST;
  bool polls = op->code == OP_LLVM_LOAD        ? !is_plain_load(op)
               : op->code == OP_LLVM_ATOMICRMW ? op_result(op, 0)->uses != NULL
                                               : op->code == OP_LLVM_CMPXCHG;
  return polls || op->code == OP_LLVM_FENCE ? POLLS : 0;
}

static bool is_on_cycle(Block *start) {
  Map seen = {0};
  Blocks pending = {0};
  vec_push(&pending, start);
  while (pending.count) {
    Blocks successors = vec_pop(&pending)->last->successors;
    VEC_FOR_EACH (next, successors)
      if (set_add(&seen, next))
        vec_push(&pending, next);
  }
  return set_has(&seen, start);
}

// The loop of a loop construct does not count: it cannot go on until something happens.
static bool is_repeated(const Op *op, const Op *scope) {
  for (; op != scope; op = op_parent(op))
    if (is_on_cycle(op->block))
      return true;
  return false;
}

static Facts own_facts(const Op *scope) {
  Facts facts = {0};
  Ops ops = ops_preorder(scope);
  VEC_FOR_EACH (op, ops) {
    unsigned own = behaviour_of_op(op);
    if (own & POLLS && !(facts.own & MAY_WAIT) && is_repeated(op, scope))
      own |= MAY_WAIT;
    if (is_call(op) && function_named_by(op)) {
      vec_push(&facts.callees, function_named_by(op));
      own |= !(facts.own & REPEATS_CALL) && is_repeated(op, scope) ? REPEATS_CALL : 0;
    }
    facts.own |= own;
  }
  return facts;
}

static Facts *facts_of(Map *all, const Op *function) {
  Facts *facts = map_get(all, function);
  if (!facts) {
    map_put(all, function, facts = NEW(Facts));
    *facts = own_facts(function);
  }
  return facts;
}

static unsigned with_callees(Map *all, const Facts *start) {
  unsigned called = 0;
  Map seen = {0};
  Ops pending = {0};
  VEC_FOR_EACH (callee, start->callees)
    vec_push(&pending, callee);
  while (pending.count) {
    const Op *function = vec_pop(&pending);
    if (!set_add(&seen, function))
      continue;
    const Facts *facts = facts_of(all, function);
    called |= facts->is_whole_known ? facts->whole : facts->own;
    for (int i = 0; !facts->is_whole_known && i < facts->callees.count; i++)
      vec_push(&pending, facts->callees.items[i]);
  }
  unsigned whole = start->own | called;
  return whole | (called & POLLS && whole & REPEATS_CALL ? MAY_WAIT : 0);
}

static unsigned behaviour_of_function(Map *all, const Op *function) {
  Facts *facts = facts_of(all, function);
  if (!facts->is_whole_known)
    facts->whole = with_callees(all, facts);
  facts->is_whole_known = true;
  return facts->whole;
}

unsigned behaviour_of(Map *facts, const Op *scope) {
  if (scope->code == OP_LLVM_FUNC)
    return behaviour_of_function(facts, scope);
  Facts own = own_facts(scope);
  return with_callees(facts, &own);
}

bool is_host_only(Map *facts, const Op *function) {
  return behaviour_of_function(facts, function) & NEEDS_HOST;
}

bool may_ask_place(Map *facts, const Op *op) {
  if (!is_call(op))
    return false;
  const Op *function = function_named_by(op);
  return function ? behaviour_of_function(facts, function) & (USES_OPENMP | CALLS_UNKNOWN)
                  : behaviour_of_call(op) & CALLS_UNKNOWN;
}

bool holds_asking_call(Map *facts, const Op *scope) {
  Ops ops = ops_preorder(scope);
  VEC_FOR_EACH (op, ops)
    if (may_ask_place(facts, op))
      return true;
  return false;
}

// ---- Inlining

static Values arguments_of(Op *call, const Op *function) {
  Values args = op_operands(call);
  const Attr *all = op_attr(function, FIELD_arg_attrs);
  for (int i = 0; all && i < all->elements.count && i < args.count; i++) {
    const Attr *by_value = dictionary_get(all->elements.items[i], "llvm.byval");
    if (!by_value)
      continue;
    Builder b = builder_before(call);
    Value *copy = llvm_alloca(&b, by_value->type, NULL);
    llvm_memcpy(&b, copy, args.items[i], llvm_i64(&b, llvm_size_of(by_value->type)));
    args.items[i] = copy;
  }
  return args;
}

typedef struct {
  Map *facts;
  Map open; // the functions whose bodies are being inlined
  int count;
} Inliner;

static void inline_calls_in(Inliner *inliner, Op *scope);

static void inline_call(Inliner *inliner, Op *call, Op *function) {
  Builder b = builder_before(call);
  Values args = arguments_of(call, function);
  Op *holder = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, value_types(call->results));
  b = builder_at_end(region_add_block(op_region(holder, 0)), call->loc);
  Op *end = build(&b, OP_SCF_YIELD, NO_VALUES, NO_TYPES);
  op_splice_operands(end, 0, 0, inline_copy(op_region(function, 0), args, end));
  map_put(&inliner->open, function, function);
  inline_calls_in(inliner, holder);
  map_put(&inliner->open, function, NULL);
  omp_tag_combined(holder);
  op_replace(call, inline_region(op_region(holder, 0), NO_VALUES, holder));
  op_erase(holder);
}

// Fortran may call a procedure with types other than its own.
static bool can_inline(const Inliner *inliner, const Op *call, const Op *function) {
  const Type *result = call->results.count ? op_result(call, 0)->type : NULL;
  return !map_get(&inliner->open, function) && inliner->count < MAX_INLINED_CALLS &&
         op_type_attr(function, FIELD_function_type) ==
             llvm_function_type(result, value_types(op_operands(call)));
}

static bool takes_target_variable(const Op *call) {
  VEC_FOR_EACH (use, call->operands)
    if (!use.value->op && use.value->block->region->op->code == OP_OMP_TARGET)
      return true;
  return false;
}

// Only if the target sees the atomic on a firstprivate variable do its teams share one copy.
static bool is_worth_inlining(Map *facts, const Op *call, const Op *function) {
  unsigned behaviour = behaviour_of_function(facts, function);
  return behaviour & (USES_OPENMP | NEEDS_REGION) ||
         (behaviour & POLLS && takes_target_variable(call));
}

static void inline_calls_in(Inliner *inliner, Op *scope) {
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    Op *function = function_named_by(call);
    if (calls_host_runtime(call)) {
      diag_error(call->loc,
                 "this directive was compiled for the host alone, but a target region reaches it; "
                 "name its function in 'declare target'");
    } else if (function && can_inline(inliner, call, function) &&
               is_worth_inlining(inliner->facts, call, function)) {
      inliner->count++;
      inline_call(inliner, call, function);
    }
  }
}

void inline_openmp_callees(Op *target, Map *facts) {
  inline_calls_in(&(Inliner){.facts = facts}, target);
}
