// A CUDA kernel may step its parameters by its thread's number, as in `in += offset`, and ports to
// OpenMP keep that. Threads that shared such a variable would race, so each gets its own.
#include "passes/omp/lowering.h"

#include "analysis/effects.h"
#include "passes/acc/variables.h"

enum { MAX_TERMS = 64 };

typedef struct {
  const Value *variable;
  bool has_old_value, has_thread;
  int budget;
} Terms;

static void find_terms(Terms *terms, const Value *value) {
  const Op *op = value->op;
  if (!op || --terms->budget < 0)
    return;
  terms->has_old_value |= is_plain_load(op) && op_operand(op, 0) == terms->variable;
  terms->has_thread |= is_thread_number(op);
  for (int i = 0; op_has_trait(op, PURE) && i < op->operands.count; i++)
    find_terms(terms, op_operand(op, i));
}

// Threads may take turns to add their numbers up, but not to step a pointer by them.
static bool steps_by_thread(const Op *store, const Op *parallel) {
  Terms terms = {.variable = op_operand(store, 1), .budget = MAX_TERMS};
  find_terms(&terms, op_operand(store, 0));
  return terms.has_old_value && terms.has_thread &&
         (store->block == op_body(parallel, 0) || is_llvm_ptr(op_operand(store, 0)->type));
}

static const Op *target_copy_map(const Value *variable) {
  const Op *target = variable->op ? NULL : variable->block->region->op;
  Values args =
      target && target->code == OP_OMP_TARGET ? omp_clause_args(target, FIELD_map_vars) : NO_VALUES;
  VEC_FOR_EACH (arg, args)
    if (arg == variable && omp_is_by_copy(op_group(target, FIELD_map_vars).items[arg_index]->op))
      return op_group(target, FIELD_map_vars).items[arg_index]->op;
  return NULL;
}

// Whether nothing after the region could tell what became of the variable.
static bool is_read_only_in(const Value *variable, const Op *parallel) {
  FOR_EACH_USE (use, variable) {
    bool is_store = is_plain_store(use->user) && use_index(use) == 1;
    if (!is_store && !is_annotation(use->user) &&
        !(is_plain_load(use->user) && op_is_inside(use->user, parallel)))
      return false;
  }
  return defined_by(variable, OP_LLVM_ALLOCA) || target_copy_map(variable);
}

static void give_own_copies(Op *parallel, Value *variable, const Type *type) {
  const Op *map = target_copy_map(variable);
  const char *name = map ? op_text_attr(map, FIELD_name) : name_of(variable);
  name = name ? name : "a variable";
  diag_warning(parallel->loc,
               "each thread steps '%s', which is shared; taking firstprivate(%s), which other "
               "compilers need",
               name, name);
  Builder b = builder_at_start(op_body(parallel, 0), parallel->loc);
  Value *copy = llvm_alloca(&b, type, NULL);
  value_replace_inside(variable, copy, parallel);
  llvm_store(&b, llvm_load(&b, type, variable), copy);
}

void privatize_stepped_variables(Op *target) {
  Ops stores = ops_with_code(target, OP_LLVM_STORE);
  VEC_FOR_EACH (store, stores) {
    Op *parallel = op_parent(store);
    Value *variable = op_operand(store, 1);
    if (parallel->code == OP_OMP_PARALLEL && !value_is_inside(variable, parallel) &&
        steps_by_thread(store, parallel) && is_read_only_in(variable, parallel) &&
        !(behaviour_of(&(Map){0}, parallel) & (TAKES_LOCKS | MAY_WAIT)))
      give_own_copies(parallel, variable, op_operand(store, 0)->type);
  }
}
