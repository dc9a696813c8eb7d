// Private copies inside a target region. A clause's operand is the variable's
// address, or an omp.map.info that gives an array's type and bounds.
#include "passes/omp/lowering.h"

#include "dialect/acc/recipes.h"
#include "ir/verify.h"
#include "passes/acc/variables.h"

enum { INIT_REGION, COPY_REGION, DEALLOC_REGION };

static SharedList clause_of(const Op *construct, const char *clause, OpCode recipe) {
  SharedList list = {0};
  const char *group = format("%s_vars", clause);
  Values copies = omp_clause_args(construct, group);
  const Attr *symbols = op_attr(construct, format("%s_syms", clause)),
             *by_reference = op_attr(construct, format("%s_byref", clause));
  VEC_FOR_EACH (copy, copies) {
    bool has_symbol = symbols && copy_index < symbols->elements.count;
    Shared variable = {
        .original = op_group(construct, group).items[copy_index],
        .copy = copy,
        .recipe =
            has_symbol ? symbol_resolve(construct, symbols->elements.items[copy_index]) : NULL,
        .is_by_reference = by_reference && by_reference->elements.items[copy_index]->integer};
    find_allocation(construct, &variable);
    if (variable.recipe && variable.recipe->code == recipe)
      vec_push(&list, variable);
    else
      diag_error(construct->loc, "a '%s' clause names no '%s'", clause, op_def(recipe)->name);
  }
  return list;
}

SharedList privates_of(const Op *construct) {
  return clause_of(construct, "private", OP_OMP_PRIVATE);
}

SharedList reductions_of(const Op *construct) {
  return clause_of(construct, "reduction", OP_OMP_DECLARE_REDUCTION);
}

bool is_firstprivate(Shared variable) {
  return enum_value(&omp_sharings, op_attr(variable.recipe, FIELD_data_sharing_type), 0) ==
         OMP_SHARING_FIRSTPRIVATE;
}

static bool is_in_group(const Use *use, const char *group) {
  OperandSpan span =
      op_has_group(use->user, group) ? op_group_span(use->user, group) : (OperandSpan){0};
  return use_index(use) >= span.start && use_index(use) < span.start + span.count;
}

static bool only_reads(const Use *use, const Op *scope) {
  const Op *user = use->user;
  if (user->code == OP_LLVM_GETELEMENTPTR || user->code == OP_OMP_MAP_INFO)
    return !is_written_in(op_result(user, 0), scope);
  if (!op_is_inside(user, scope) || user->code == OP_LLVM_LOAD ||
      starts_with(user->name, "llvm.intr.lifetime"))
    return true;
  if (starts_with(user->name, "llvm.intr.mem"))
    return use_index(use) == 1;
  return is_in_group(use, FIELD_private_vars) || is_in_group(use, FIELD_allocate_vars);
}

bool is_written_in(const Value *address, const Op *scope) {
  FOR_EACH_USE (use, address)
    if (!only_reads(use, scope))
      return true;
  return false;
}

// The copied ops keep their lines, and take the debug scope of their new function. As in the rest
// of a region, they throw no exceptions.
Values inline_copy(const Region *region, Values args, Op *anchor) {
  Builder b = builder_before(anchor);
  Op *holder = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, NO_TYPES);
  region_clone(region, op_region(holder, 0), &(Map){0});
  drop_unwinding(holder, NULL);
  Ops ops = ops_preorder(holder);
  VEC_FOR_EACH (op, ops) {
    op->loc = op->loc.line ? op->loc : anchor->loc;
    op->loc.full = anchor->loc.full;
    if (starts_with(op->name, "llvm.intr.dbg."))
      op_erase(op);
  }
  Values yielded = inline_region(op_region(holder, 0), args, holder);
  op_erase(holder);
  return yielded;
}

// ---- Private copies

static void name_like(Value *copy, const char *name) {
  if (defined_by(copy, OP_LLVM_ALLOCA))
    op_set_attr(copy->op, GW_NAME, attr_string(name ? name : "private"));
}

static Value *private_section(Builder *b, Shared variable, Op *end) {
  AccData data = data_of_map(b, variable.original->op);
  Span span = build_span(b, data.var_type, data.bounds);
  Value *copy = allocate_copy(variable, data.var_type, span.count, b->before, end);
  name_like(copy, data.name);
  if (is_firstprivate(variable)) {
    Value *bytes = llvm_mul(b, span.count, llvm_i64(b, llvm_size_of(data.var_type)));
    llvm_memcpy(b, copy, llvm_element(b, data.var_type, data.var, span.first), bytes);
  }
  return is_int(span.first, 0)
             ? copy
             : llvm_element(b, data.var_type, copy, llvm_sub(b, llvm_i64(b, 0), span.first));
}

static void run_region(Shared variable, int region, Values args, Op *anchor) {
  if (op_body(variable.recipe, region))
    inline_copy(op_region(variable.recipe, region), args, anchor);
}

// Flang clamps even a constant size with a comparison.
static bool match_size(const Value *value, int64_t *bytes) {
  const Op *choice = defined_by(value, OP_LLVM_SELECT);
  int64_t other = 0;
  if (!choice)
    return match_int(value, bytes);
  if (!match_size(op_operand(choice, 1), bytes) || !match_size(op_operand(choice, 2), &other))
    return false;
  *bytes = *bytes > other ? *bytes : other;
  return true;
}

static bool only_frees(const Op *recipe) {
  Ops all = ops_with_code(recipe, OP_LLVM_CALL);
  int frees = 0, allocations = 0;
  VEC_FOR_EACH (call, all) {
    frees += llvm_is_call_to(call, "free");
    allocations += llvm_is_call_to(call, "malloc");
    if (call->block->region == op_region(recipe, DEALLOC_REGION) && !llvm_is_call_to(call, "free"))
      return false;
  }
  return frees == 1 && allocations == 1;
}

// Flang takes a private array from the heap, which on a GPU is small and slow. Returns whether the
// ops from `first` up to `end` now take it from the stack.
static bool move_to_stack(Op *first, const Op *end) {
  enum { ALIGNMENT = 16 };
  for (Op *op = first; op != end; op = op->next) {
    int64_t bytes = 0;
    if (!llvm_is_call_to(op, "malloc") || !match_size(op_operand(op, 0), &bytes))
      continue;
    Builder b = builder_before(op);
    Value *storage = llvm_alloca(&b, llvm_array_type(I8, bytes), NULL);
    op_set_attr(storage->op, FIELD_alignment, attr_int(I64, ALIGNMENT));
    op_replace(op, VALUES(storage));
    return true;
  }
  return false;
}

void privatize(Shared variable, Op *start, Op *end) {
  if (!variable.copy->uses)
    return;
  Builder b = builder_before(start);
  if (defined_by(variable.original, OP_OMP_MAP_INFO)) {
    value_replace(variable.copy, private_section(&b, variable, end));
    return;
  }
  Op *last = end->prev;
  Value *copy =
      allocate_copy(variable, op_type_attr(variable.recipe, FIELD_type), NULL, start, end);
  end = variable.allocator ? last->next : end;
  name_like(copy, name_of(variable.original));
  // Both regions yield the storage that they were given.
  run_region(variable, INIT_REGION, VALUES(variable.original, copy), start);
  if (!only_frees(variable.recipe) || !move_to_stack(copy->op, start))
    run_region(variable, DEALLOC_REGION, VALUES(copy), end);
  run_region(variable, COPY_REGION, VALUES(variable.original, copy), start);
  value_replace(variable.copy, copy);
}
