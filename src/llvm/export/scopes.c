// LLVM keeps an instruction's line only if it lies in the subprogram of its own function. The
// passes outline, clone and inline without regard to that, so it is put right here, just before
// export. Messages, sim's reports and debuggers all rest on those lines.
#include "llvm/export/scopes.h"

#include "ir/parse.h"
#include "ir/print.h"
#include "passes/debug/notes.h"
#include "support/files.h"

#include <string.h>

// Above the numbers that a front end's text uses.
enum { FIRST_DISTINCT_ID = 1000000000 };

static const char CALL_SITE[] = "loc(callsite(";

typedef struct {
  const char *unit; // the text of the compile unit for new subprograms
  int next_id;
  // Of the current function:
  Loc loc;
  const Attr *subprogram;
  Map placed; // from a location to the one that replaces it
} Repair;

static const char *quoted(const char *text) {
  return attr_to_text(attr_string(text));
}

static const char *file_text(const char *name) {
  return format("#llvm.di_file<%s in %s>", quoted(name),
                quoted(name[0] == '/' ? "" : current_directory()));
}

static const char *place_text(Loc loc) {
  return format("%s:%u:%u", quoted(loc.file), loc.line, loc.column);
}

static bool describes(const Attr *subprogram, const char *symbol) {
  const Attr *name = subprogram ? opaque_field(subprogram, "linkageName") : NULL;
  if (subprogram && !name)
    name = opaque_field(subprogram, "name");
  return name && equals(name->text, symbol);
}

static const Attr *new_subprogram(Repair *repair, const char *name, Loc loc) {
  if (!repair->unit)
    repair->unit =
        format("#llvm.di_compile_unit<id = distinct[%d]<>, sourceLanguage = DW_LANG_C11, "
               "file = %s, isOptimized = true, emissionKind = Full>",
               repair->next_id++, file_text(loc.file));
  const char *file = file_text(loc.file);
  return attr_opaque(
      format("#llvm.di_subprogram<id = distinct[%d]<>, compileUnit = %s, scope = %s, "
             "name = %s, file = %s, line = %u, scopeLine = %u, subprogramFlags = "
             "\"Definition|Optimized\", type = #llvm.di_subroutine_type<>>",
             repair->next_id++, repair->unit, file, quoted(name), file, loc.line, loc.line));
}

// A location's text without its `loc(...)`, as it stands inside another.
static const char *inner_text(Loc loc) {
  if (!loc.full)
    return place_text(loc);
  return arena_string(loc.full->text + strlen("loc("), strlen(loc.full->text) - strlen("loc()"));
}

// Where " at " divides a call site's text, or NULL if it is not one.
static const char *call_site_divider(const char *text) {
  int depth = 0;
  bool in_string = false;
  for (const char *c = starts_with(text, CALL_SITE) ? text + strlen(CALL_SITE) : ""; *c; c++) {
    if (in_string && *c == '\\')
      c++;
    else if (*c == '"')
      in_string = !in_string;
    else if (!in_string && depth == 0 && starts_with(c, " at "))
      return c;
    else if (!in_string)
      depth += (*c == '(') - (*c == ')');
  }
  return NULL;
}

static Loc loc_from_inner_text(const char *text, size_t length) {
  text = arena_string(text, length);
  return loc_from_attr(attr_from_text(text[0] == '#' ? text : format("loc(%s)", text)));
}

static Loc caller_after(const char *divider) {
  const char *caller = divider + strlen(" at ");
  return loc_from_inner_text(caller, strlen(caller) - strlen("))"));
}

bool split_call_site(Loc loc, Loc *callee, Loc *caller) {
  const char *divider = loc.full ? call_site_divider(loc.full->text) : NULL;
  if (!divider)
    return false;
  const char *start = loc.full->text + strlen(CALL_SITE);
  *callee = loc_from_inner_text(start, (size_t)(divider - start));
  *caller = caller_after(divider);
  return true;
}

const char *function_name_at(Loc loc) {
  const Attr *name = opaque_field(subprogram_of(loc_scope(loc)), "name");
  return name ? name->text : NULL;
}

const char *source_name_of(const char *symbol, Loc loc) {
  const char *name =
      describes(subprogram_of(loc_scope(loc)), symbol) ? function_name_at(loc) : NULL;
  return name ? name : symbol;
}

// With no scope of its own, a line counts as one of the subprogram's file.
static Loc place_line(const Repair *repair, Loc loc) {
  loc.full = NULL;
  if (loc.file && loc.file != repair->loc.file)
    loc.full = attr_opaque(format(
        "loc(fused<#llvm.di_lexical_block_file<scope = %s, file = %s, discriminator = 0>>[%s])",
        repair->subprogram->text, file_text(loc.file), place_text(loc)));
  return loc;
}

// Of a chain of inlined calls, only the outermost call lies in the function itself.
static Loc place(Repair *repair, Loc loc) {
  if (!loc.full)
    return place_line(repair, loc);
  const Loc *known = map_get(&repair->placed, loc.full);
  if (known)
    return *known;
  const char *text = loc.full->text;
  const char *divider = call_site_divider(text);
  Loc result = loc;
  if (divider) {
    Loc old = caller_after(divider);
    Loc new = place(repair, old.file ? old : repair->loc);
    if (new.full != old.full || !old.file)
      result.full =
          attr_opaque(format("%.*s at %s))", (int)(divider - text), text, inner_text(new)));
  } else if (subprogram_of(loc_scope(loc)) != repair->subprogram) {
    result = place_line(repair, loc);
  }
  map_put(&repair->placed, loc.full, arena_copy(&result, sizeof result));
  return result;
}

const char *const loop_hints[] = {"disableNonforced", "vectorize", "interleave",   "unroll",
                                  "unrollAndJam",     "licm",      "distribute",   "pipeline",
                                  "peeled",           "unswitch",  "mustProgress", "isVectorized",
                                  "parallelAccesses", NULL};

static const Attr *without_places(const Attr *annotation) {
  Text hints = {0};
  for (const char *const *hint = loop_hints; *hint; hint++) {
    Attrs values = opaque_list(annotation, *hint);
    if (values.count == 1)
      text_format(&hints, "%s%s = %s", hints.length ? ", " : "", *hint,
                  attr_to_text(values.items[0]));
  }
  return attr_opaque(format("#llvm.loop_annotation<%s>", text_string(&hints)));
}

static void repair_op(Repair *repair, Op *op) {
  Loc old = op->loc;
  op->loc = place(repair, old);
  // LLVM insists that a call has a line, if only line 0.
  if (!op->loc.file && (op->code == OP_LLVM_CALL || equals(op->name, "llvm.invoke")))
    op->loc = (Loc){.file = repair->loc.file};
  // A loop's attribute and a variable's description name the old scope too.
  bool moved = !old.full || op->loc.full != old.full;
  const Attr *loop = op_attr(op, FIELD_loop_annotation);
  if (moved && loop && opaque_field(loop, "startLoc"))
    op_set_attr(op, FIELD_loop_annotation, without_places(loop));
  if (!starts_with(op->name, "llvm.intr.dbg."))
    return;
  const Attr *described = op_attr(op, op_attr(op, FIELD_varInfo) ? FIELD_varInfo : "label");
  const Attr *home = subprogram_of(opaque_field(described, "scope"));
  const Attr *scope = subprogram_of(loc_scope(op->loc));
  if (home != (scope ? scope : repair->subprogram))
    op_erase(op);
}

static void repair_function(Repair *repair, Op *function) {
  Ops ops = ops_preorder(function);
  Loc loc = function->loc;
  for (int i = 0; !loc.file && i < ops.count; i++)
    loc = ops.items[i]->loc;
  if (!loc.file)
    return;
  const char *name = op_text_attr(function, FIELD_sym_name);
  repair->subprogram = loc_scope(function->loc);
  if (subprogram_of(repair->subprogram) != repair->subprogram ||
      !describes(repair->subprogram, name)) {
    repair->subprogram = new_subprogram(repair, name, loc);
    loc.full = attr_opaque(format("loc(fused<%s>[%s])", repair->subprogram->text, place_text(loc)));
  }
  repair->loc = function->loc = loc;
  repair->placed = (Map){0};
  VEC_FOR_EACH (op, ops)
    repair_op(repair, op);
}

// The source's own unit names its language, in which a debugger reads subscripts.
static const char *first_unit(const Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    const Attr *unit = opaque_field(subprogram_of(loc_scope(op->loc)), "compileUnit");
    if (unit)
      return unit->text;
  }
  return NULL;
}

void repair_debug_scopes(Op *module) {
  Repair repair = {.next_id = FIRST_DISTINCT_ID, .unit = first_unit(module)};
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code != OP_LLVM_FUNC)
      continue;
    if (op->regions.count && op_body(op, 0))
      repair_function(&repair, op);
    else
      op->loc.full = NULL;
  }
}
