// `declare variant`: on HLFIR, each call of a base procedure goes to the variant for its context.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/fir/fir.h"

#include <string.h>

typedef struct {
  const Declaration *declaration;
  const char *name;
  Tokens device_pointers; // of `adjust_args`
} Variant;

typedef struct {
  Selectors selectors;
  VEC(Variant) variants;
} Base;

// ---- Declarations

static bool parse_variant(const OpenmpSource *source, const Declaration *declaration, Map *bases) {
  const Line *line = &declaration->line;
  Token *word = name_of_directive(line) + 1, *match = find_named_clause(word, "match");
  Tokens names = opens(word + 1, "(") ? inside(word + 1) : (Tokens){0};
  const char *procedure = declaration->procedure;
  Selector *selector = NEW(Selector);
  if (is_empty(names) || !match || (!procedure && !is(names.begin + 1, ":")) ||
      find_named_clause(word, "append_args")) {
    diag_error(line->loc, "'declare variant' needs a base procedure, a variant and 'match', and "
                          "cannot have 'append_args'");
    return false;
  }
  if (!read_selector(&source->compilation, line, inside(match + 1), selector))
    return false;
  if (is_conditional(selector)) {
    diag_error(line->loc, "a variant cannot depend on a condition or on 'target_device'");
    return false;
  }
  Variant variant = {declaration, .name = token_text(names.end - 1)};
  for (Token *at = word; (at = find_named_clause(at, "adjust_args"));)
    if (is(at + 2, "need_device_ptr"))
      variant.device_pointers = inside(at + 1);
  const char *name = is(names.begin + 1, ":") ? token_text(names.begin)
                                              : intern_bytes(procedure, strcspn(procedure, "("));
  if (!map_get(bases, name))
    map_put(bases, name, NEW(Base));
  Base *base = map_get(bases, name);
  vec_push(&base->selectors, selector);
  vec_push(&base->variants, variant);
  return true;
}

// Another module's procedure of that name is not the base.
static const Base *base_of(const Map *bases, const char *symbol) {
  const Base *base = *symbol ? map_get(bases, intern(source_name(symbol))) : NULL;
  const char *owner = base ? owning_module(symbol, 'P') : NULL;
  const char *holder = base ? base->variants.items[0].declaration->module : NULL;
  return owner && !(holder && equals(owner, holder)) ? NULL : base;
}

// It is the base's neighbour if there is such a one, and else any of that name. One that this file
// never names is declared like the base.
static const char *symbol_of(Variant variant, const Op *base) {
  Op *module = op_parent(base);
  const char *symbol = op_text_attr(base, FIELD_sym_name);
  const char *sibling = format("%.*s%s", (int)(source_name(symbol) - symbol), symbol, variant.name);
  if (symbol_lookup(module, sibling))
    return sibling;
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_FUNC_FUNC &&
        equals(source_name(op_text_attr(op, FIELD_sym_name)), variant.name))
      return op_text_attr(op, FIELD_sym_name);
  Op *declaration = op_create(base->name, base->loc);
  op_set_attr(declaration, FIELD_sym_name, attr_string(sibling));
  op_set_attr(declaration, FIELD_function_type, op_attr(base, FIELD_function_type));
  op_set_attr(declaration, FIELD_sym_visibility, attr_string("private"));
  op_add_region(declaration);
  op_insert(declaration, op_body(module, 0), NULL);
  return sibling;
}

// ---- Calls

typedef struct {
  const Base *base;
  Strings constructs;
  Processor processors;
} Context;

static void find_context(const OpenmpSource *source, const Op *op, Context *context) {
  static const struct {
    OpCode code;
    const char *name;
  } host_constructs[] = {{OP_OMP_TEAMS, "teams"},       {OP_OMP_DISTRIBUTE, "distribute"},
                         {OP_OMP_PARALLEL, "parallel"}, {OP_OMP_WSLOOP, "for"},
                         {OP_OMP_SIMD, "simd"},         {OP_OMP_TASKLOOP, "taskloop"}};
  if (op->code != OP_FUNC_FUNC)
    find_context(source, op_parent(op), context);
  for (int i = 0; i < COUNT_OF(host_constructs); i++)
    if (op->code == host_constructs[i].code)
      vec_push(&context->constructs, host_constructs[i].name);
  const Construct *construct = construct_of(source, op);
  if (op_attr(op, OMP_DECLARE_TARGET) || (construct && construct->part == PART_TARGET))
    context->processors = RUNS_ANYWHERE;
  if (construct && construct->directive &&
      (construct->part == PART_TARGET || !(construct->directive->leaves & LEAF_TARGET)))
    add_constructs(&context->constructs, construct->directive->tokens.begin + 1);
}

// Puts the call under the condition, and returns a copy that runs otherwise.
static Op *split_call(Op *call, Value *condition) {
  Builder b = builder_before(call);
  Op *branch = fir_if(&b, condition);
  b = builder_before(op_body(branch, 1)->last);
  Op *copy = build_clone(&b, call, &(Map){0});
  op_move_before(call, op_body(branch, 0)->last);
  VEC_FOR_EACH (result, call->results) {
    value_replace(result, op_add_result(branch, result->type));
    op_add_operand(call->next, result);
    op_add_operand(copy->next, op_result(copy, result_index));
  }
  return copy;
}

// A C_PTR comes by reference, or with VALUE as the address itself.
static void pass_device_pointer(Op *call, int index) {
  Builder b = builder_before(call);
  Value *argument = op_operand(call, index), *address = fir_convert(&b, argument, PTR);
  bool is_reference = fir_data(fir_type_of(argument))->kind == FIR_RECORD;
  address = fir_call(&b, "__gw_omp_device_address", PTR,
                     VALUES(is_reference ? llvm_load(&b, PTR, address) : address));
  if (is_reference) {
    Value *copy = fir_convert(&b, fir_temporary(&b, fir_unwrap(argument->type)), PTR);
    llvm_store(&b, address, copy);
    address = copy;
  }
  op_set_operand(call, index, fir_convert(&b, address, argument->type));
}

static void adjust_arguments(Op *call, Variant variant) {
  const char *heading = variant.declaration->procedure,
             *open = heading ? strchr(heading, '(') : NULL;
  char *dummies = open ? arena_string(open + 1, strcspn(open + 1, ")")) : NULL;
  for (int i = 0; dummies && i < call->operands.count; i++)
    if (find_outer(variant.device_pointers, strsep(&dummies, ",")))
      pass_device_pointer(call, i);
}

static int choice_for(Context context, Processor processor) {
  Ranking ranking = rank_selectors(context.base->selectors, context.constructs, processor);
  return ranking.count ? ranking.items[0] : -1;
}

static void redirect(Op *call, Context context, int choice) {
  if (choice < 0)
    return;
  Variant variant = context.base->variants.items[choice];
  const Op *base = symbol_lookup(op_root(call), fir_callee(call));
  op_set_attr(call, FIELD_callee, attr_symbol(symbol_of(variant, base)));
  if (names_construct(context.base->selectors.items[choice], "dispatch"))
    adjust_arguments(call, variant);
}

static void choose(Op *call, Context context) {
  int on_host = choice_for(context, RUNS_ON_HOST);
  int on_gpu = context.processors == RUNS_ANYWHERE ? choice_for(context, RUNS_ON_GPU) : on_host;
  if (on_gpu != on_host) {
    Builder b = builder_before(call);
    Value *is_host =
        fir_call(&b, "omp_is_initial_device", type_opaque("!fir.logical<4>"), NO_VALUES);
    redirect(split_call(call, fir_convert(&b, is_host, I1)), context, on_gpu);
  }
  redirect(call, context, on_host);
}

// The call of DISPATCH for the statement whose last call this is, or NULL.
static const Op *dispatch_of(const Op *call) {
  for (const Op *op = call->next; op && op->loc.line == call->loc.line; op = op->next)
    if (is_op(op, "fir.call") && !fir_calls_runtime(op))
      return NULL;
  const Op *op = call->prev;
  while (op && (op->loc.line == call->loc.line || op_has_trait(op, PURE)))
    op = op->prev;
  return equals(fir_callee(op), DISPATCH) ? op : NULL;
}

// Returns the call that runs unless that operand of the dispatch holds.
static Op *unless(const Op *dispatch, int operand, Op *call) {
  Builder b = builder_before(call);
  return split_call(call, llvm_icmp(&b, NE, op_operand(dispatch, operand), llvm_i32(&b, 0)));
}

static void choose_for_call(const OpenmpSource *source, const Base *base, Op *call) {
  enum { NOCONTEXT, NOVARIANTS };
  Context context = {base, .processors = RUNS_ON_HOST};
  const Op *dispatch = dispatch_of(call);
  find_context(source, call, &context);
  if (dispatch) {
    call = unless(dispatch, NOVARIANTS, call);
    Op *in_context = unless(dispatch, NOCONTEXT, call);
    choose(call, context);
    vec_push(&context.constructs, "dispatch");
    call = in_context;
  }
  choose(call, context);
}

void call_variants(Op *module, const OpenmpSource *source) {
  Map bases = {0};
  for (int i = 0; i < source->declarations.count; i++) {
    const Declaration *declaration = &source->declarations.items[i];
    if (is(name_of_directive(&declaration->line) + 1, "variant") &&
        !parse_variant(source, declaration, &bases))
      return;
  }
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls)
    if (bases.count && base_of(&bases, fir_callee(call)))
      choose_for_call(source, base_of(&bases, fir_callee(call)), call);
  VEC_FOR_EACH (call, calls)
    if (equals(fir_callee(call), DISPATCH))
      op_erase(call);
}
