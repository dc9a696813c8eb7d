// Checks the clauses of omp constructs. The messages, and the order in which faults are found, are
// upstream's.
#include "dialect/atomic.h"
#include "dialect/omp/hooks.h"
#include "ir/print.h"

static int count_of(const Op *op, const char *group) {
  return op_has_group(op, group) ? op_group_span(op, group).count : 0;
}

static Attrs list_of(const Op *op, const char *name) {
  const Attr *list = op_attr(op, name);
  return list ? list->elements : (Attrs){0};
}

static bool has_repeats(Values values) {
  Map seen = {0};
  VEC_FOR_EACH (value, values)
    if (!set_add(&seen, value))
      return true;
  return false;
}

static const Op *declaration(const Op *user, const Attr *symbol, OpCode code) {
  const Op *op = symbol_resolve(user, symbol);
  return op && op->code == code ? op : NULL;
}

static bool verify_arg_count(const Op *op, int expected) {
  const Block *body = op_body(op, 0);
  return (body ? body->args.count : 0) >= expected ||
         op_error(op, "expected at least %d entry block argument(s)", expected);
}

bool omp_verify_body_args(const Op *op) {
  return !op->regions.count || verify_arg_count(op, omp_clause_arg_count(op));
}

bool omp_verify_section(const Op *op) {
  return verify_arg_count(op, omp_clause_arg_count(op_parent(op)));
}

// No row has this as a constraint, since the message for a list would not be LLVM 22's.
bool omp_verify_size(const Op *op, const char *group) {
  bool takes_index = op->code == OP_OMP_PARALLEL;
  OperandSpan span = op_group_span(op, group);
  for (int i = span.start; i < span.start + span.count; i++) {
    const Type *type = op_operand(op, i)->type;
    if (type->kind != TYPE_INTEGER && !(takes_index && type->kind == TYPE_INDEX))
      return op_error(op, "operand #%d must be integer%s, but got '%s'", i,
                      takes_index ? " or index" : "", type_to_text(type));
  }
  return true;
}

static bool verify_allocate(const Op *op) {
  return count_of(op, "allocate_vars") == count_of(op, "allocator_vars") ||
         plain_error(op, "expected equal sizes for allocate and allocator variables");
}

static bool verify_accumulator(const Op *op, const Value *variable, const Attr *symbol) {
  const Op *reduction = declaration(op, symbol, OP_OMP_DECLARE_REDUCTION);
  if (!reduction)
    return op_error(op, "expected symbol reference %s to point to a reduction declaration",
                    attr_to_text(symbol));
  const Block *atomic = reduction->regions.count > 3 ? op_body(reduction, 3) : NULL;
  if (!atomic || !atomic->args.count || block_arg(atomic, 0)->type == variable->type)
    return true;
  return op_error(op,
                  "expected accumulator ('%s') to be the same type as reduction declaration ('%s')",
                  type_to_text(variable->type), type_to_text(block_arg(atomic, 0)->type));
}

// `clause` is "reduction", "in_reduction" or "task_reduction".
static bool verify_reductions(const Op *op, const char *clause) {
  const char *group = format("%s_vars", clause);
  if (!op_has_group(op, group))
    return true;
  Values variables = op_group(op, group);
  const Attr *symbols = op_attr(op, format("%s_syms", clause));
  const Attr *by_reference = op_attr(op, format("%s_byref", clause));
  if (!variables.count)
    return !symbols || op_error(op, "unexpected reduction symbol references");
  if (!symbols || symbols->elements.count != variables.count)
    return op_error(op, "expected as many reduction symbol references as reduction variables");
  if (by_reference && by_reference->elements.count != variables.count)
    return plain_error(
        op, "expected as many reduction variable by reference attributes as reduction variables");
  Map seen = {0};
  VEC_FOR_EACH (variable, variables) {
    if (!set_add(&seen, variable))
      return op_error(op, "accumulator variable used more than once");
    if (!verify_accumulator(op, variable, symbols->elements.items[variable_index]))
      return false;
  }
  return true;
}

bool omp_verify_clauses(const Op *op) {
  return omp_verify_body_args(op) && verify_allocate(op) && verify_reductions(op, "reduction") &&
         verify_reductions(op, "in_reduction");
}

static bool is_firstprivate(const Op *privatizer) {
  return enum_value(&omp_sharings, op_attr(privatizer, FIELD_data_sharing_type), 0) ==
         OMP_SHARING_FIRSTPRIVATE;
}

static bool verify_privates(const Op *op) {
  Values variables = op_group(op, FIELD_private_vars);
  Attrs symbols = list_of(op, "private_syms");
  if (variables.count != symbols.count)
    return plain_error(op,
                       "inconsistent number of private variables and privatizer op symbols, "
                       "private vars: %d vs. privatizer op symbols: %d",
                       variables.count, symbols.count);
  VEC_FOR_EACH (symbol, symbols) {
    const Op *privatizer = declaration(op, symbol, OP_OMP_PRIVATE);
    if (!privatizer)
      return plain_error(op, "failed to lookup privatizer op with symbol: '%s'",
                         attr_to_text(symbol));
    const Type *expected = omp_privatizer_arg_type(privatizer),
               *type = variables.items[symbol_index]->type;
    if (expected && expected != type)
      return plain_error(op,
                         "type mismatch between a %s variable and its privatizer op, var type: "
                         "'%s' vs. privatizer op type: '%s'",
                         is_firstprivate(privatizer) ? "firstprivate" : "private",
                         type_to_text(type), type_to_text(expected));
  }
  return true;
}

bool omp_verify_parallel(const Op *op) {
  return omp_verify_size(op, "num_threads") && omp_verify_body_args(op) && verify_allocate(op) &&
         verify_privates(op) && verify_reductions(op, "reduction");
}

static bool is_in_any_construct(const Op *op) {
  for (op = op_parent(op); op; op = op_parent(op))
    if (omp_is_op(op))
      return true;
  return false;
}

bool omp_verify_teams(const Op *op) {
  if (!omp_verify_size(op, "num_teams_upper") || !omp_verify_size(op, "thread_limit") ||
      !omp_verify_body_args(op))
    return false;
  if (is_in_any_construct(op) && op_parent(op)->code != OP_OMP_TARGET)
    return plain_error(op, "expected to be nested inside of omp.target or not nested in any OpenMP "
                           "dialect operations");
  const Value *lower = op_value(op, FIELD_num_teams_lower),
              *upper = op_value(op, FIELD_num_teams_upper);
  if (lower && !upper)
    return plain_error(
        op, "expected num_teams upper bound to be defined if the lower bound is defined");
  if (lower && count_of(op, "num_teams_upper") > 1)
    return plain_error(op, "expected exactly one num_teams upper bound with a lower bound");
  if (lower && lower->type != upper->type)
    return plain_error(op, "expected num_teams upper bound and lower bound to be the same type");
  return omp_verify_clauses(op);
}

// False if the symbol names no function.
static bool find_parameters(const Op *user, const Attr *symbol, Types *parameters) {
  const Op *function = symbol_resolve(user, symbol);
  const Type *type = function ? op_type_attr(function, FIELD_function_type) : NULL;
  if (!type || (function->code != OP_FUNC_FUNC && function->code != OP_LLVM_FUNC))
    return false;
  if (type->kind == TYPE_FUNCTION)
    *parameters = function_inputs(type);
  else if (type->types.count)
    *parameters = (Types){.items = type->types.items + 1, .count = type->types.count - 1};
  return true;
}

static bool verify_copy_function(const Op *op, const Value *variable, const Attr *symbol) {
  Types parameters = {0};
  const char *name = attr_to_text(symbol);
  if (!find_parameters(op, symbol, &parameters))
    return op_error(op, "expected symbol reference %s to point to a copy function", name);
  if (parameters.count != 2)
    return op_error(op, "expected copy function %s to have 2 operands", name);
  if (parameters.items[0] != parameters.items[1])
    return op_error(op, "expected copy function %s arguments to have the same type", name);
  return parameters.items[0] == variable->type ||
         op_error(op,
                  "expected copy function arguments' type ('%s') to be the same as copyprivate "
                  "variable's type ('%s')",
                  type_to_text(parameters.items[0]), type_to_text(variable->type));
}

bool omp_verify_single(const Op *op) {
  if (!omp_verify_clauses(op))
    return false;
  Values variables = op_group(op, FIELD_copyprivate_vars);
  Attrs symbols = list_of(op, "copyprivate_syms");
  if (variables.count != symbols.count)
    return op_error(
        op,
        "inconsistent number of copyprivate vars (= %d) and functions (= %d), both must be equal",
        variables.count, symbols.count);
  VEC_FOR_EACH (variable, variables)
    if (!verify_copy_function(op, variable, symbols.items[variable_index]))
      return false;
  return true;
}

static bool verify_linear_items(const Op *op) {
  int count = count_of(op, "linear_vars");
  if (count != count_of(op, "linear_step_vars"))
    return op_error(op, "expected as many linear steps as linear variables");
  return !op_attr(op, FIELD_linear_modifiers) || count == list_of(op, "linear_modifiers").count ||
         op_error(op, "expected as many linear modifiers as linear variables");
}

static bool verify_linear(const Op *op) {
  int count = count_of(op, "linear_vars");
  if (count && count != list_of(op, "linear_var_types").count)
    return plain_error(op, "Ill-formed type attributes for linear variables");
  Attrs modifiers = list_of(op, "linear_modifiers");
  VEC_FOR_EACH (modifier, modifiers) {
    int64_t kind = enum_value(&omp_linear_modifiers, modifier, OMP_LINEAR_VAL);
    if (kind != OMP_LINEAR_VAL)
      return op_error(op, "linear modifier '%s' may only be specified on a declare simd directive",
                      enum_name(&omp_linear_modifiers, kind));
  }
  return verify_linear_items(op);
}

bool omp_verify_wsloop(const Op *op) {
  return omp_verify_body_args(op) && verify_linear(op) && omp_verify_clauses(op);
}

static bool verify_aligned(const Op *op) {
  Values variables = op_group(op, FIELD_aligned_vars);
  Attrs alignments = list_of(op, "alignments");
  if (!variables.count)
    return !op_attr(op, FIELD_alignments) || op_error(op, "unexpected alignment values attribute");
  if (variables.count != alignments.count)
    return op_error(op, "expected as many alignment values as aligned variables");
  if (has_repeats(variables))
    return op_error(op, "aligned variable used more than once");
  VEC_FOR_EACH (alignment, alignments)
    if (alignment->integer <= 0)
      return op_error(op, "alignment should be greater than 0");
  return true;
}

static bool verify_simd_privates(const Op *op) {
  Attrs symbols = list_of(op, "private_syms");
  VEC_FOR_EACH (symbol, symbols) {
    const Op *privatizer = declaration(op, symbol, OP_OMP_PRIVATE);
    if (!privatizer)
      return plain_error(op, "Cannot find privatizer '%s'", attr_to_text(symbol));
    if (is_firstprivate(privatizer))
      return plain_error(op, "FIRSTPRIVATE cannot be used with SIMD");
  }
  return true;
}

bool omp_verify_simd(const Op *op) {
  if (!omp_verify_body_args(op))
    return false;
  if (op_int_attr(op, FIELD_simdlen, 0) > op_int_attr(op, FIELD_safelen, INT64_MAX))
    return op_error(op, "simdlen clause and safelen clause are both present, but the simdlen value "
                        "is not less than or equal to safelen value");
  if (!verify_aligned(op))
    return false;
  if (has_repeats(op_group(op, FIELD_nontemporal_vars)))
    return op_error(op, "nontemporal variable used more than once");
  bool is_composite = op_attr(op, OMP_COMPOSITE) != NULL;
  if (is_composite != omp_is_wrapper(op_parent(op)))
    return plain_error(op, "'omp.composite' attribute %s wrapper",
                       is_composite ? "present in non-composite" : "missing from composite");
  return verify_simd_privates(op) && verify_linear(op);
}

bool omp_verify_declare_simd(const Op *op) {
  if (!op_type_attr(op_parent(op), FIELD_function_type))
    return op_error(op, "must be nested inside a function");
  if (op_attr(op, FIELD_inbranch) && op_attr(op, FIELD_notinbranch))
    return op_error(op, "cannot have both 'inbranch' and 'notinbranch'");
  return verify_linear_items(op) && verify_aligned(op);
}

bool omp_verify_distribute(const Op *op) {
  if (!omp_verify_body_args(op))
    return false;
  if (op_value(op, FIELD_dist_schedule_chunk_size) && !op_attr(op, FIELD_dist_schedule_static))
    return op_error(op, "chunk size set without dist_schedule_static being present");
  return verify_allocate(op);
}

bool omp_verify_taskloop(const Op *op) {
  if (!omp_verify_clauses(op))
    return false;
  Values reductions = op_group(op, FIELD_reduction_vars),
         joined = op_group(op, FIELD_in_reduction_vars);
  if (reductions.count && op_attr(op, FIELD_nogroup))
    return plain_error(op, "if a reduction clause is present on the taskloop directive, the "
                           "nogroup clause must not be specified");
  VEC_FOR_EACH (variable, reductions)
    vec_push(&joined, variable);
  if (has_repeats(joined))
    return plain_error(
        op, "the same list item cannot appear in both a reduction and an in_reduction clause");
  return !op_value(op, FIELD_grainsize) || !op_value(op, FIELD_num_tasks) ||
         plain_error(op, "the grainsize clause and num_tasks clause are mutually exclusive and may "
                         "not appear on the same taskloop directive");
}

bool omp_verify_depend(const Op *op) {
  int variables = count_of(op, "depend_vars"), kinds = list_of(op, "depend_kinds").count;
  if (!variables && kinds)
    return op_error(op, "unexpected depend values");
  return variables == kinds || op_error(op, "expected as many depend values as depend variables");
}

bool omp_verify_task(const Op *op) {
  return omp_verify_body_args(op) && omp_verify_depend(op) &&
         verify_reductions(op, "in_reduction") && verify_reductions(op, "task_reduction") &&
         verify_allocate(op);
}

bool omp_verify_hint(const Op *op) {
  enum { CONTENTION = 1 | 2, SPECULATION = 4 | 8 };
  int64_t hint = op_int_attr(op, FIELD_hint, 0);
  if ((hint & CONTENTION) == CONTENTION)
    return op_error(
        op, "the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined");
  return (hint & SPECULATION) != SPECULATION ||
         op_error(op, "the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot "
                      "be combined.");
}

bool omp_verify_atomic(const Op *op) {
  if (!verify_atomic(op))
    return false;
  bool is_read = op->code == OP_OMP_ATOMIC_READ;
  int64_t order =
      enum_value(&omp_memory_orders, op_attr(op, FIELD_memory_order), OMP_ORDER_RELAXED);
  OmpMemoryOrder pointless = is_read ? OMP_ORDER_RELEASE : OMP_ORDER_ACQUIRE;
  const char *kind = op->code == OP_OMP_ATOMIC_WRITE ? "writes" : "updates";
  if (order == OMP_ORDER_ACQ_REL || order == pointless)
    return plain_error(op, "memory-order must not be acq_rel or %s for atomic %s",
                       enum_name(&omp_memory_orders, pointless), is_read ? "reads" : kind);
  return omp_verify_hint(op);
}

bool omp_verify_capture(const Op *op) {
  static const char *const clauses[] = {"hint", "memory_order"};
  if (!verify_atomic_body(op))
    return false;
  const Op *first = op_body(op, 0)->first;
  for (int i = 0; i < COUNT_OF(clauses); i++)
    if (op_attr(first, clauses[i]) || op_attr(first->next, clauses[i]))
      return op_error(op, "operations inside capture region must not have %s clause", clauses[i]);
  return true;
}

bool omp_verify_alignment(const Op *op) {
  long long align =
      op_int_attr(op, op->code == OP_OMP_ALLOCATE_DIR ? FIELD_align : FIELD_mem_alignment, 1);
  return !(align & (align - 1)) || plain_error(op, "ALIGN value : %lld must be power of 2", align);
}
