// gw-note-variables; see notes.h.
#include "passes/debug/notes.h"

#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/pass.h"

#include <string.h>

static const char IS_OWN[] = "dbg.own";

Value *bits_of(Builder *b, Value *value) {
  const Type *type = value->type;
  if (is_llvm_ptr(type))
    return llvm_cast(b, OP_LLVM_PTRTOINT, value, I64);
  if ((type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT) || type->width > 64)
    return NULL;
  if (type->kind == TYPE_FLOAT)
    value = llvm_cast(b, OP_LLVM_BITCAST, value, type_int(type->width));
  return llvm_resize_unsigned(b, value, I64);
}

const Attr *subprogram_of(const Attr *scope) {
  while (scope && scope->kind == ATTR_OPAQUE && !starts_with(scope->text, "#llvm.di_subprogram"))
    scope = opaque_field(scope, "scope");
  return scope;
}

static bool is_description(const Op *op) {
  return is_intrinsic(op, "dbg.declare") || is_intrinsic(op, "dbg.value");
}

// NULL for one that a compiler has made.
static const char *name_of(const Attr *variable) {
  const Attr *name = opaque_field(variable, "name");
  return name && !starts_with(name->text, "__gw_") ? intern(name->text) : NULL;
}

static int64_t line_of(const Attr *variable) {
  const Attr *line = opaque_field(variable, "line");
  return line ? line->integer : 0;
}

static bool is_within(const Attr *scope, const Attr *outer) {
  while (scope && scope != outer && scope != subprogram_of(scope))
    scope = opaque_field(scope, "scope");
  return !scope || scope == outer || outer == subprogram_of(outer);
}

Map visible_variables(const Op *function, uint32_t line, const Attr *scope) {
  Map visible = {0};
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    const Attr *variable = is_description(op) ? op_attr(op, FIELD_varInfo) : NULL;
    const char *name =
        variable && !op_enclosing(op, OP_ACC_COMPUTE_REGION) ? name_of(variable) : NULL;
    // Fortran has no scopes, and dates a variable that is not declared from its first use.
    if (!name || (scope && line_of(variable) > line) ||
        !is_within(scope, opaque_field(variable, "scope")))
      continue;
    const Op *hidden = map_get(&visible, name);
    if (!hidden || line_of(op_attr(hidden, FIELD_varInfo)) <= line_of(variable))
      map_put(&visible, name, op);
  }
  return visible;
}

bool describes_own_variable(Op *op, const Op *body) {
  const Attr *variable = is_description(op) ? op_attr(op, FIELD_varInfo) : NULL;
  const Attr *home = variable ? subprogram_of(opaque_field(variable, "scope")) : NULL;
  // The body's parameter is the closure, which the construct must not be seen to use.
  if (home && home == subprogram_of(loc_scope(body->loc)) && name_of(variable) &&
      !opaque_field(variable, "arg"))
    op_set_attr(op, IS_OWN, attr_unit());
  return op_attr(op, IS_OWN);
}

// ---- The pass

typedef struct {
  Op *region;
  Map outer; // the host's variables
} Noter;

static Op *add_note(const Noter *noter, Builder *b, const Attr *variable, Value *value) {
  Value *bits = bits_of(b, value);
  if (!bits)
    return NULL;
  llvm_call(b, NOTE_FUNCTION, NULL, VALUES(bits));
  Op *note = b->before ? b->before->prev : b->block->last;
  op_set_attr(note, FIELD_memory_effects,
              attr_opaque("#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = "
                          "none, errnoMem = none, targetMem0 = none, targetMem1 = none>"));
  op_set_attr(note, DEBUG_VARIABLE, variable);
  op_set_attr(note, DEBUG_HOST, op_attr(op_enclosing(note, OP_LLVM_FUNC), FIELD_sym_name));
  op_set_attr(note, DEBUG_LINE, attr_int(I32, noter->region->loc.line));
  op_set_attr(note, DEBUG_SCOPE, loc_scope(noter->region->loc));
  return note;
}

// A place to stop at. A reduction gets no more, since a use of its value would undo it.
static void note_line(const Noter *noter, Builder b) {
  add_note(noter, &b, NULL, llvm_i64(&b, 0));
}

// NULL unless exactly one branch leads to the block.
static Op *only_branch_to(const Block *block) {
  Ops branches = {0};
  for (Block *each = block->region->first; each; each = each->next)
    VEC_FOR_EACH (next, each->last->successors)
      if (next == block)
        vec_push(&branches, each->last);
  return branches.count == 1 ? branches.items[0] : NULL;
}

// Whether every iteration runs it, as it does the first and the last block of a loop's body.
static bool is_unconditional(const Block *block) {
  const Op *owner = block->region->op;
  if (owner->code != OP_SCF_EXECUTE_REGION)
    return owner->code == OP_SCF_FOR;
  return op_parent(owner)->code == OP_SCF_FOR &&
         (!block->prev || (!block->next && block->last->code == OP_SCF_YIELD));
}

// A maximum or minimum that is written as a branch keeps its NaN and its zeros only if the branch
// holds nothing else, so there the place to stop at comes before the test.
static void note_reduction(const Noter *noter, Op *store) {
  ReductionKind kind = reduction_of(accessed_address(store)->op);
  if ((kind != REDUCE_MAX && kind != REDUCE_MIN) || is_unconditional(store->block)) {
    note_line(noter, builder_after(store));
    return;
  }
  Op *test = op_parent(store)->code == OP_SCF_IF ? op_parent(store) : only_branch_to(store->block);
  // An `else if` is itself in a branch.
  if (test &&
      (is_unconditional(test->block) || (!only_branch_to(test->block) && test->block->prev)))
    note_line(noter, builder_before(test));
}

// The description has no line of its own.
static void note_value(const Noter *noter, Op *description) {
  const Attr *variable = op_attr(description, FIELD_varInfo);
  Value *value = op_operand(description, 0);
  Builder b = builder_before(description);
  if (description->prev && description->prev->operands.count)
    b.loc = description->prev->loc;
  else
    b.loc = (Loc){.file = b.loc.file, .line = (uint32_t)line_of(variable)};
  add_note(noter, &b, variable, value);
}

// Whether stores of its whole value are all that can change it.
static bool is_plain_scalar(const Op *alloca) {
  const Type *type = op_type_attr(alloca, FIELD_elem_type);
  if (!is_int(op_operand(alloca, 0), 1) || llvm_size_of(type) > (int64_t)sizeof(int64_t))
    return false;
  FOR_EACH_USE (use, op_result(alloca, 0)) {
    const Op *user = use->user;
    bool is_store = is_plain_store(user) && use_index(use) == 1 && accessed_type(user) == type;
    if (!is_store && !is_plain_load(user) && !is_annotation(user))
      return false;
  }
  return true;
}

// A copy that keeps the value it came with shows as well in the original.
static bool is_unchanged(const Noter *noter, const Op *alloca) {
  FOR_EACH_USE (use, op_result(alloca, 0)) {
    if (use->user->code != OP_LLVM_STORE)
      continue;
    const Value *value = op_operand(use->user, 0);
    if (value->op || value->block != op_body(noter->region, 0))
      return false;
  }
  return true;
}

static void note_memory(const Noter *noter, const Attr *variable, Value *address, Op *place) {
  Op *alloca = defined_by(address, OP_LLVM_ALLOCA);
  if (!alloca || !is_plain_scalar(alloca)) {
    Builder b = builder_after(place);
    op_set_attr(add_note(noter, &b, variable, address), DEBUG_ADDRESS, attr_unit());
    return;
  }
  Ops stores = {0};
  FOR_EACH_USE (use, address)
    if (use->user->code == OP_LLVM_STORE)
      vec_push(&stores, use->user);
  for (int i = is_unchanged(noter, alloca) ? -1 : stores.count - 1; i >= 0; i--) {
    Builder b = builder_after(stores.items[i]);
    add_note(noter, &b, variable, op_operand(stores.items[i], 0));
  }
}

static bool is_whole(const Op *description) {
  const Attr *expression = op_attr(description, FIELD_locationExpr);
  return !expression || !strstr(attr_to_text(expression), "DW_OP");
}

// A private copy is described as its original is, unless that has a Fortran descriptor.
static void note_copy(const Noter *noter, Op *alloca) {
  const char *name = op_text_attr(alloca, GW_NAME);
  const Op *original = name ? map_get(&noter->outer, intern(name)) : NULL;
  const Attr *variable = original && is_whole(original) ? op_attr(original, FIELD_varInfo) : NULL;
  if (variable && !opaque_field(opaque_field(variable, "type"), "dataLocation"))
    note_memory(noter, variable, op_result(alloca, 0), alloca);
}

static bool holds_note(const Op *op) {
  Ops calls = ops_with_code(op, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls)
    if (op_attr(call, DEBUG_HOST))
      return true;
  return false;
}

// Each loop may end up in a function of its own, which must know its host.
static void name_host(const Noter *noter) {
  Ops ops = ops_postorder(noter->region);
  vec_push(&ops, noter->region);
  VEC_FOR_EACH (op, ops) {
    if ((op == noter->region || op->code == OP_SCF_FOR) && !holds_note(op))
      note_line(noter, builder_at_start(op_body(op, 0), op->loc));
  }
}

// A variable of which some part is described apart would show stale values.
static Map partly_described(Ops ops) {
  Map variables = {0};
  VEC_FOR_EACH (op, ops)
    if (is_description(op) && !is_whole(op))
      set_add(&variables, op_attr(op, FIELD_varInfo));
  return variables;
}

static void note_variables(Op *region) {
  const Op *function = op_enclosing(region, OP_LLVM_FUNC);
  Noter noter = {region, visible_variables(function, region->loc.line, loc_scope(region->loc))};
  Ops ops = ops_preorder(region);
  Map described = {0}, partial = partly_described(ops);
  VEC_FOR_EACH (op, ops) {
    const Attr *variable = is_description(op) ? op_attr(op, FIELD_varInfo) : NULL;
    if (!variable || !name_of(variable) || set_has(&partial, variable))
      continue;
    if (is_intrinsic(op, "dbg.value"))
      note_value(&noter, op);
    else if (set_add(&described, op_operand(op, 0)))
      note_memory(&noter, variable, op_operand(op, 0), op);
  }
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_LLVM_ALLOCA && !set_has(&described, op_result(op, 0)))
      note_copy(&noter, op);
  VEC_FOR_EACH (op, ops)
    if (op->block && op->code == OP_LLVM_STORE &&
        defined_by(accessed_address(op), OP_GW_REDUCTION_COPY))
      note_reduction(&noter, op);
  name_host(&noter);
}

void pass_gw_note_variables(Op *root, const PassOptions *options) {
  (void)options;
  Ops regions =
      op_attr(root, DEBUG_KEEPS_VARIABLES) ? ops_with_code(root, OP_ACC_COMPUTE_REGION) : (Ops){0};
  VEC_FOR_EACH (region, regions)
    if (is_for_target(region, "cpu"))
      note_variables(region);
}
