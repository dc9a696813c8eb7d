// A directive or a routine such as omp_get_thread_num() means something only where its teams and
// threads are known. So a function that holds one is inlined into each target region that calls it.
#include "passes/omp/lowering.h"

#include "ir/verify.h"

enum { MAX_INLINED_CALLS = 10000 };

typedef struct {
  bool needs_place;
  bool is_being_inlined;
} Facts;

static Op *defined_callee(const Op *op) {
  const Attr *symbol = op->code == OP_LLVM_CALL ? op_attr(op, "callee") : NULL;
  Op *function = symbol ? symbol_resolve(op, symbol) : NULL;
  return function && function->code == OP_LLVM_FUNC && op_body(function, 0) ? function : NULL;
}

// Clang turns the directives that it is left with into calls of its host runtime.
static bool calls_host_runtime(const Op *op) {
  const char *name = op->code == OP_LLVM_CALL ? llvm_callee(op) : NULL;
  return name && starts_with(name, "__kmpc_");
}

// The host's translation makes ordinary instructions of these, which a device can run too.
static bool is_plain_on_host(const Op *op) {
  return (starts_with(op->name, "omp.atomic.") && !op_attr(op, "memory_order")) ||
         op_has_trait(op, TERMINATOR);
}

static Facts *facts_of(Map *all, const Op *function) {
  Facts *facts = map_get(all, function);
  if (facts)
    return facts;
  map_put(all, function, facts = NEW(Facts));
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops)
    facts->needs_place |=
        (omp_is_op(op) && !is_plain_on_host(op)) || is_place_query(op) || calls_host_runtime(op);
  VEC_FOR_EACH (op, ops)
    if (!facts->needs_place && defined_callee(op))
      facts->needs_place = facts_of(all, defined_callee(op))->needs_place;
  return facts;
}

bool needs_inlining(Map *facts, const Op *function) {
  return facts_of(facts, function)->needs_place;
}

static Values arguments_of(Op *call, const Op *function) {
  Values args = op_operands(call);
  const Attr *all = op_attr(function, "arg_attrs");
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
  int count;
} Inliner;

static void inline_calls_in(Inliner *inliner, Op *scope);

static void inline_call(Inliner *inliner, Op *call, Op *function) {
  Facts *facts = facts_of(inliner->facts, function);
  const char *name = op_text_attr(function, "sym_name");
  if (facts->is_being_inlined || ++inliner->count > MAX_INLINED_CALLS) {
    diag_error(call->loc, "'%s' uses OpenMP, so a target region cannot call it %s", name,
               facts->is_being_inlined ? "recursively" : "in so many places");
    return;
  }
  Builder b = builder_before(call);
  Values args = arguments_of(call, function);
  Op *holder = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, value_types(call->results));
  b = builder_at_end(region_add_block(op_region(holder, 0)), call->loc);
  Op *end = build(&b, OP_SCF_YIELD, NO_VALUES, NO_TYPES);
  op_splice_operands(end, 0, 0, inline_copy(op_region(function, 0), args, end));
  facts->is_being_inlined = true;
  inline_calls_in(inliner, holder);
  facts->is_being_inlined = false;
  omp_tag_combined(holder);
  op_replace(call, inline_region(op_region(holder, 0), NO_VALUES, holder));
  op_erase(holder);
}

static void inline_calls_in(Inliner *inliner, Op *scope) {
  int errors = diag_error_count();
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  for (int i = 0; i < calls.count && diag_error_count() == errors; i++) {
    Op *call = calls.items[i], *function = defined_callee(call);
    if (calls_host_runtime(call))
      diag_error(call->loc,
                 "this directive was compiled for the host alone, but a target region reaches it; "
                 "name its function in 'declare target'");
    else if (function && facts_of(inliner->facts, function)->needs_place)
      inline_call(inliner, call, function);
  }
}

void inline_openmp_callees(Op *target, Map *facts) {
  inline_calls_in(&(Inliner){.facts = facts}, target);
}
