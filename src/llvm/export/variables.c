// Describes to a debugger the variables of the functions that constructs have become; see
// passes/debug/notes.h. Each gets a slot there. A construct's own variables are stored by their
// notes. Those of the function that held it are found by their addresses, which that function
// leaves in globals.
#include "llvm/export/scopes.h"

#include "analysis/effects.h"
#include "dialect/llvm/build.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/debug/notes.h"

#include <ctype.h>
#include <string.h>

typedef struct {
  Op *function;
  Map outer;      // the host's variables
  Map slots;      // by name
  Map *published; // from a host's description to the global that has its operand
} Frame;

static const char *field_text(const Attr *attr, const char *key) {
  const Attr *value = opaque_field(attr, key);
  if (value && value->kind == ATTR_INTEGER)
    return format(", %s = %d", key, (int)value->integer);
  return value ? format(", %s = %s", key, attr_to_text(value)) : "";
}

static const char *own_variable(const Frame *frame, const Attr *variable);

// An array's bounds may be variables too, which must be this function's.
static const char *own_type(const Frame *frame, const Attr *type) {
  if (starts_with(type->text, "#llvm.di_local_variable"))
    return own_variable(frame, type);
  if (!starts_with(type->text, "#llvm.di_derived_type") && !strstr(type->text, "DW_TAG_array_type"))
    return type->text;
  Text text = {0};
  for (const char *at = type->text; *at;) {
    size_t length = *at == '#';
    while (length && (isalnum((unsigned char)at[length]) || at[length] == '_'))
      length++;
    const Attr *named =
        length && at[length] != '.' ? attr_from_text(arena_string(at, length)) : NULL;
    const char *own = named && named->kind == ATTR_OPAQUE ? own_type(frame, named) : NULL;
    length += !length;
    text_add(&text, own && !equals(own, named->text) ? own : arena_string(at, length));
    at += length;
  }
  return text_string(&text);
}

static const char *own_variable(const Frame *frame, const Attr *variable) {
  const Attr *type = opaque_field(variable, "type");
  return format("#llvm.di_local_variable<scope = %s%s%s%s%s%s%s>",
                loc_scope(frame->function->loc)->text, field_text(variable, "name"),
                field_text(variable, "file"), field_text(variable, "line"), type ? ", type = " : "",
                type ? own_type(frame, type) : "",
                strstr(variable->text, "Artificial") ? ", flags = Artificial" : "");
}

static Builder at_entry(const Frame *frame) {
  Loc loc = frame->function->loc;
  return builder_at_start(op_body(frame->function, 0), (Loc){loc.file, loc.line, 0, NULL});
}

// `steps` lead from the slot to the variable.
static Value *add_slot(Frame *frame, const Attr *variable, const char *steps) {
  Builder b = at_entry(frame);
  Value *slot = llvm_alloca(&b, I64, NULL);
  Op *declare = build_named(&b, "llvm.intr.dbg.declare", VALUES(slot), NO_TYPES);
  op_set_attr(declare, FIELD_varInfo, attr_opaque(own_variable(frame, variable)));
  op_set_attr(
      declare, FIELD_locationExpr,
      attr_opaque(*steps ? format("#llvm.di_expression<[%s]>", steps) : "#llvm.di_expression<>"));
  map_put(&frame->slots, intern(opaque_field(variable, "name")->text), slot);
  return slot;
}

// Several threads may be in the host's function, and a debugger then sees the last one's.
static void make_atomic(Op *access) {
  op_set_attr(access, FIELD_ordering, attr_int(I64, ORDER_MONOTONIC));
  op_set_attr(access, FIELD_alignment, attr_int(I64, sizeof(int64_t)));
}

static const char *publish(const Frame *frame, Op *description) {
  const char *name = map_get(frame->published, description);
  Builder b = builder_after(description);
  Value *bits = name ? NULL : bits_of(&b, op_operand(description, 0));
  if (!bits)
    return name;
  Op *module = op_root(description);
  name = symbol_unique_name(module, format("gw.seen.%zu", frame->published->count));
  op_set_attr(llvm_define_locks(module, name, 2), FIELD_linkage,
              attr_opaque("#llvm.linkage<internal>"));
  op_set_attr(symbol_lookup(module, name), FIELD_alignment, attr_int(I64, sizeof(int64_t)));
  make_atomic(llvm_store(&b, bits, llvm_address_of(&b, name)));
  map_put(frame->published, description, (void *)name);
  return name;
}

static void show_outer(Frame *frame, Op *description) {
  const Attr *expression = op_attr(description, FIELD_locationExpr);
  const char *old = expression ? strchr(attr_to_text(expression), '[') : NULL;
  const char *steps = old ? arena_string(old + 1, strlen(old) - strlen("[]>")) : "";
  const char *global = strstr(steps, "DW_OP_LLVM") ? NULL : publish(frame, description);
  if (!global)
    return;
  if (is_intrinsic(description, "dbg.declare"))
    steps = format("DW_OP_deref%s%s", *steps ? ", " : "", steps);
  Value *slot = add_slot(frame, op_attr(description, FIELD_varInfo), steps);
  Builder b = builder_after(slot->op);
  Value *bits = llvm_load(&b, I64, llvm_address_of(&b, global));
  make_atomic(bits->op);
  llvm_store(&b, bits, slot);
}

// Variables of one name share a slot, as the function has only one scope.
static void store_note(Frame *frame, Op *note, Map *kinds) {
  const Attr *variable = op_attr(note, DEBUG_VARIABLE);
  const char *name = intern(opaque_field(variable, "name")->text);
  const char *steps = op_attr(note, DEBUG_ADDRESS) ? "DW_OP_deref" : "";
  const char *kind = intern(format("%s%s", steps, field_text(variable, "type")));
  Value *slot = map_get(&frame->slots, name);
  if (!slot) {
    slot = add_slot(frame, variable, steps);
    map_put(kinds, name, (void *)kind);
  }
  Builder b = builder_before(note);
  const char *first = map_get(kinds, name);
  if (first == kind || (!*steps && !starts_with(first, "DW_OP")))
    llvm_store(&b, op_operand(note, 0), slot);
}

static bool is_inlined(const Op *op) {
  Loc callee, caller;
  return split_call_site(op->loc, &callee, &caller);
}

// Arithmetic and loads have moved, even out of loops, and would take breakpoints with them. So each
// counts as part of the next statement that does something.
static void order_lines(const Op *function) {
  FOR_EACH_BLOCK (block, op_region(function, 0)) {
    Loc statement = NO_LOC;
    for (Op *op = block->last; op; op = op->prev) {
      if (is_inlined(op))
        continue;
      if (!is_pure(op) && !is_plain_load(op))
        statement = op->loc;
      else if (statement.file)
        op->loc = statement;
    }
  }
}

static void describe_frame(Frame *frame, Ops notes) {
  order_lines(frame->function);
  Map kinds = {0};
  Builder entry = at_entry(frame);
  // A line needs an instruction to stop at.
  Value *unseen = llvm_alloca(&entry, I64, NULL);
  VEC_FOR_EACH (note, notes) {
    Builder b = builder_before(note);
    if (op_attr(note, DEBUG_VARIABLE))
      store_note(frame, note, &kinds);
    else
      llvm_store(&b, op_operand(note, 0), unseen);
  }
  const Op *first = notes.items[0];
  Op *host = symbol_lookup(op_root(first), op_text_attr(first, DEBUG_HOST));
  if (!host || host == frame->function)
    return;
  frame->outer = visible_variables(host, (uint32_t)op_int_attr(first, DEBUG_LINE, 0),
                                   op_attr(first, DEBUG_SCOPE));
  Ops ops = ops_preorder(host);
  VEC_FOR_EACH (op, ops) {
    const Attr *name = opaque_field(op_attr(op, FIELD_varInfo), "name");
    if (name && map_get(&frame->outer, intern(name->text)) == op &&
        !map_get(&frame->slots, intern(name->text)))
      show_outer(frame, op);
  }
}

void describe_variables(Op *module) {
  if (!op_attr(module, DEBUG_KEEPS_VARIABLES))
    return;
  op_set_attr(module, DEBUG_KEEPS_VARIABLES, NULL);
  Map published = {0};
  Ops functions = ops_with_code(module, OP_LLVM_FUNC);
  VEC_FOR_EACH (function, functions) {
    Ops calls = ops_with_code(function, OP_LLVM_CALL), notes = {0};
    VEC_FOR_EACH (call, calls)
      if (llvm_is_call_to(call, NOTE_FUNCTION))
        vec_push(&notes, call);
    if (notes.count && loc_scope(function->loc))
      describe_frame(&(Frame){.function = function, .published = &published}, notes);
    VEC_FOR_EACH (note, notes)
      op_erase(note);
  }
}
