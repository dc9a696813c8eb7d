// Replaces each marker with its directive's op, outermost first. A loop's op has no bounds yet: it
// wraps its DO loop until raise_unstructured_loops() joins the two.
#include "frontend/directive/build.h"
#include "frontend/fortran/directives/enclose.h"
#include "frontend/fortran/directives/items.h"
#include "frontend/fortran/directives/objects.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

#include <assert.h>

// ---- What a directive applies to

static bool is_on_line(const Op *op, Loc statement) {
  return !op->loc.file || (op->loc.file == statement.file && op->loc.line == statement.line);
}

// The DO statement that begins at `first`, or the op at which the search ends.
static Op *skip_loop_bounds(Op *first) {
  Op *op = first;
  while (op->next && is_on_line(op, first->loc) && !is_do_statement(op) &&
         !is_op(op, "hlfir.assign"))
    op = op->next;
  return op;
}

Stretch next_statement(Op *first, Op **loop) {
  Op *op = skip_loop_bounds(first);
  Stretch stretch = {0};
  bool is_loop = is_on_line(op, first->loc) &&
                 (is_do_statement(op) || find_loop_blocks(op, &stretch.last, &stretch.next));
  *loop = is_loop ? op : NULL;
  if (is_loop && !stretch.last) // a DO is followed by the store of its variable's last value
    stretch.end = op->results.count ? op->next->next : op->next;
  if (is_loop)
    return stretch;
  while (op->next && is_on_line(op, first->loc))
    op = op->next;
  bool goes_on = is_on_line(op, first->loc) && op->successors.count;
  return (Stretch){.end = op == first || goes_on ? NULL : op};
}

// Flang has deleted an `end` that nothing reaches.
Stretch stretch_to(const Marker *end, Block *last) {
  if (end->call)
    return (Stretch){.end = marker_start(end)};
  const char *file = last->last->loc.file;
  while (last->next &&
         (last->next->first->loc.file != file || last->next->first->loc.line < end->loc.line))
    last = last->next;
  return (Stretch){.last = last};
}

// ---- Values

static Value *argument_value(Builder *b, const Directive *directive, Clause *clause, Value *item) {
  bool is_condition = clause_info(clause)->syntax == TAKES_CONDITION;
  FirKind kind = item ? fir_type_of(item)->kind : FIR_OTHER;
  if (kind != FIR_INTEGER && !(is_condition && kind == FIR_LOGICAL))
    directive_error(directive, "'%s' takes %s", token_text(clause->name),
                    is_condition ? "a logical value" : "integers");
  else if (clause->kind == CLAUSE_COLLAPSE &&
           (!match_int(item, &clause->constant) || clause->constant < 1 ||
            clause->constant > MAX_LOOP_NEST))
    directive_error(directive, "'collapse' takes a constant from 1 to %d", MAX_LOOP_NEST);
  else
    return is_condition ? fir_convert(b, fir_convert(b, item, kind == FIR_LOGICAL ? I1 : I32), I32)
                        : item;
  return llvm_i32(b, 1);
}

static Op *build_op(Builder *b, const Marker *marker, Values items) {
  Values slots = {.items = NEW_ARRAY(Value *, items.count), .count = items.count};
  const Directive *directive = marker->directive;
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->is_on_loop != marker->is_loop ||
        (clause->kind == CLAUSE_IF && directive->info->form == FORM_EXECUTABLE))
      continue;
    VEC_FOR_EACH (argument, clause->arguments)
      slots.items[argument->slot] =
          argument_value(b, directive, clause, items.items[argument->slot]);
  }
  return build_acc_directive(b, directive, marker->is_loop, slots);
}

// ---- Directives

static bool is_routine(const Op *op) {
  return op_attr(op_enclosing(op, OP_FUNC_FUNC), ACC_ROUTINE_INFO_ATTR) != NULL;
}

// In a routine that only restates what must hold on the device.
static bool only_requires_presence(const Marker *marker) {
  VEC_FOR_EACH (object, marker->objects)
    if (object.clause->kind != CLAUSE_PRESENT && object.clause->kind != CLAUSE_NO_CREATE)
      return false;
  return marker->directive->info->kind == DIRECTIVE_DATA;
}

// `cache` is a hint, and the schedule chooses what to keep in fast memory.
static bool has_no_effect(const Marker *marker, const Op *place) {
  return marker->directive->info->form == FORM_HINT ||
         (only_requires_presence(marker) && (is_routine(place) || acc_enclosing_compute(place)));
}

static void raise_without_loop(const Marker *marker) {
  if (marker->directive->info->form == FORM_COMPUTE_LOOP)
    op_set_attr(acc_enclosing_compute(marker->call), FIELD_combined, NULL);
  else if (marker->objects.count)
    directive_error(marker->directive, "a DO loop with bounds must follow 'loop'");
  else if (!find_clause(marker->directive, CLAUSE_SEQ))
    directive_warning(marker->directive,
                      "no DO loop with bounds follows this loop directive, so it has no effect");
  drop_items(take_items(marker));
}

static bool raise_loop(const Marker *marker) {
  Op *first = marker_end(marker), *statement;
  Stretch stretch = next_statement(first, &statement);
  if (!statement) {
    raise_without_loop(marker);
    return true;
  }
  Values items = take_items(marker);
  Builder b = builder_before(is_do_statement(statement) ? statement : first);
  b.loc = marker->call->loc;
  Op *loop = build_op(&b, marker, items);
  op_set_attr(loop, FIELD_unstructured, attr_unit());
  const Clause *collapse = find_clause(marker->directive, CLAUSE_COLLAPSE);
  op_set_attr(loop, FORCED_COLLAPSE, collapse && collapse->keyword ? attr_unit() : NULL);
  if (!enclose(loop, stretch, "loop"))
    return false;
  add_objects(loop, marker, items);
  if (marker->directive->info->form == FORM_COMPUTE_LOOP)
    copy_reduced_objects(acc_enclosing_compute(loop), loop);
  loop->loc = statement->loc;
  drop_items(items);
  return true;
}

static bool names_variable(const Marker *marker, Values items) {
  VEC_FOR_EACH (object, marker->objects)
    if (object.common_block || items.items[object.slot])
      return true;
  return false;
}

static bool needs_variable(const Directive *directive) {
  DirectiveKind kind = directive->info->kind;
  return (directive->info->form == FORM_HOST_REGION && !find_clause(directive, CLAUSE_DEFAULT)) ||
         kind == DIRECTIVE_ENTER_DATA || kind == DIRECTIVE_EXIT_DATA || kind == DIRECTIVE_UPDATE;
}

static bool fill_region(Op *op, const Marker *marker) {
  const DirectiveInfo *info = marker->directive->info;
  if (info->form != FORM_COMPUTE_LOOP)
    return !marker->end || enclose(op, stretch_to(marker->end, op->block), info->name);
  Op *loop;
  Stretch stretch = next_statement(marker_end(marker->end), &loop);
  if (!loop && (!stretch.end || marker->end->objects.count))
    return directive_error(marker->directive, "a DO loop with bounds must follow '%s'", info->name);
  return enclose(op, stretch, info->name);
}

static bool raise_construct(const Marker *marker) {
  Builder b = builder_before(marker_end(marker));
  b.loc = marker->call->loc;
  // This op holds the place, since the next may be another marker's.
  b.before = fir_index(&b, 0)->op;
  Values items = take_items(marker);
  if (has_no_effect(marker, b.before) ||
      (needs_variable(marker->directive) && !names_variable(marker, items))) {
    drop_items(items);
    return true;
  }
  if (acc_enclosing_compute(b.before))
    return directive_error(marker->directive, "'%s' may not stand in a compute construct",
                           marker->directive->info->name);
  Op *op = build_op(&b, marker, items);
  if (!fill_region(op, marker))
    return false;
  add_objects(op, marker, items);
  drop_items(items);
  return true;
}

static void find_markers(const Op *module, const SourceDirectives *directives) {
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls) {
    int64_t number;
    if (equals(fir_callee(call), MARK_FUNCTION) && match_int(op_operand(call, 0), &number) &&
        number >= 0 && number < directives->markers.count) {
      assert(is_op(call->next, "llvm.intr.stackrestore"));
      call->loc.column = 1;
      directives->markers.items[number]->call = call;
    }
  }
}

void raise_markers(Op *module, const SourceDirectives *directives) {
  find_markers(module, directives);
  VEC_FOR_EACH (marker, directives->markers) {
    if (marker->call && !marker->directive)
      take_items(marker);
    else if (marker->call && !(marker->is_loop ? raise_loop(marker) : raise_construct(marker)))
      return;
  }
}
