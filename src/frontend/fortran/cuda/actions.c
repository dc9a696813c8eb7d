// Respells the executable statements and the directive of CUDA Fortran. What they call is in the
// module gangway_cuda.
#include "frontend/fortran/cuda/respell.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Piece grid, block, bytes, stream;
  const char *end;
} Chevrons;

static Chevrons read_chevrons(const Statement *statement, const char *open) {
  const char *start = open + strlen("<<<");
  const char *close = find_outside((Piece){start, whole_of(statement).end}, ">>>");
  Pieces items = close ? items_of((Piece){start, close}) : (Pieces){0};
  Chevrons chevrons = {0};
  Piece *places[] = {&chevrons.grid, &chevrons.block, &chevrons.bytes, &chevrons.stream};
  if (items.count < 2 || items.count > COUNT_OF(places)) {
    diag_error(statement->line.loc, "expected <<<grid, block[, bytes[, stream]]>>>");
    return chevrons;
  }
  VEC_FOR_EACH (item, items) {
    if (starts_with(item.start, "stream="))
      chevrons.stream = (Piece){item.start + strlen("stream="), item.end};
    else
      *places[item_index] = item;
  }
  chevrons.end = close + strlen(">>>");
  return chevrons;
}

static const char *stream_text(const Statement *statement, Chevrons chevrons) {
  return chevrons.stream.start ? source_text(statement, chevrons.stream) : "gw__default_stream()";
}

// ---- Statements

// What follows the condition of a logical IF; else the whole statement.
static const char *action_of(const Statement *statement) {
  const char *bare = statement->bare;
  return starts_with(bare, "if(") ? after_parentheses(bare + strlen("if")) : bare;
}

static void replace_action(Statement *statement, const char *statements) {
  Piece condition = {statement->bare, action_of(statement)};
  change_statement(statement, condition.end == condition.start
                                  ? statements
                                  : format("%s then; %s; end if", source_text(statement, condition),
                                           statements));
}

// The kernel's name stands for a host procedure that launches it as it was last told to.
static void respell_launch(Statement *statement, const char *open) {
  Chevrons chevrons = read_chevrons(statement, open);
  if (!chevrons.end)
    return;
  if (statement->scope->is_device_code)
    diag_error(statement->line.loc, "device code cannot launch a kernel");
  else if (*chevrons.grid.start == '*' || *chevrons.block.start == '*')
    diag_error(statement->line.loc, "only 'kernel do' can leave its grid or block to the compiler");
  add_use(statement->scope, "gangway_cuda");
  replace_action(statement,
                 format("call gw__configure(%s, %s, %s, %s); %s%s",
                        source_text(statement, chevrons.grid),
                        source_text(statement, chevrons.block),
                        chevrons.bytes.start ? source_text(statement, chevrons.bytes) : "0",
                        stream_text(statement, chevrons),
                        source_text(statement, (Piece){action_of(statement), open}),
                        source_text(statement, (Piece){chevrons.end, whole_of(statement).end})));
}

// Memory that is declared pinned always is, and an allocation is ready for every stream.
static void respell_allocation(Statement *statement, const char *open) {
  Pieces items = items_of(within(open));
  Text kept = {0};
  const char *result = "";
  bool has_options = false;
  VEC_FOR_EACH (item, items) {
    bool is_pinned = starts_with(item.start, "pinned=");
    if (is_pinned)
      result = format("; %s = .true.",
                      source_text(statement, (Piece){strchr(item.start, '=') + 1, item.end}));
    if (is_pinned || starts_with(item.start, "stream="))
      has_options = true;
    else
      text_format(&kept, "%s%s", kept.length ? ", " : "", source_text(statement, item));
  }
  if (has_options)
    replace_action(statement, format("allocate(%s)%s", text_string(&kept), result));
}

// ---- kernel do

static Pieces extents_of(Piece size) {
  bool is_list = *size.start == '(' && after_parentheses(size.start) == size.end;
  return items_of(is_list ? within(size.start) : size);
}

// 0 unless every extent is a number.
static long literal_product(Piece size) {
  Pieces extents = extents_of(size);
  long product = 1;
  VEC_FOR_EACH (extent, extents) {
    char *end;
    long number = strtol(extent.start, &end, 10);
    if (end != extent.end || number < 1 || __builtin_mul_overflow(product, number, &product))
      return 0;
  }
  return product;
}

// The loops mean the same for any shape but that of one thread, which runs them in order.
static void add_shape(Text *text, const Statement *directive, Chevrons chevrons) {
  if (literal_product(chevrons.grid) == 1 && literal_product(chevrons.block) == 1)
    text_add(text, "serial loop seq");
  else
    text_add(text, "parallel loop");
  const char *sizes = bare_text((Piece){chevrons.grid.start, chevrons.block.end});
  if (sizes[strspn(sizes, "*,()")] && !starts_with(text_string(text), "serial"))
    diag_remark(directive->line.loc, "the schedule chooses the grid and the block, not <<<%s>>>",
                sizes);
}

static const char *depth_text(const Statement *directive, const char *open, Chevrons chevrons) {
  if (*open != '(')
    return "1";
  if (!equals(bare_text(within(open)), "*"))
    return source_text(directive, within(open));
  return format("%d", chevrons.end ? extents_of(chevrons.block).count : 1);
}

static bool add_reductions(Text *text, const Statement *directive, const char *at) {
  bool has_any = false;
  for (at += *at == ','; starts_with(at, "reduce(") || starts_with(at, "reduction(");
       at += *at == ',') {
    text_format(text, " reduction(%s)", source_text(directive, within(strchr(at, '('))));
    at = after_parentheses(strchr(at, '('));
    has_any = true;
  }
  if (*at)
    diag_error(directive->line.loc, "'kernel do' takes only 'reduce' clauses, not '%s'", at);
  return has_any;
}

static bool precedes_do_concurrent(const Statement *statement) {
  Statements statements = statement->scope->statements;
  VEC_FOR_EACH (other, statements)
    if (other == statement && other_index + 1 < statements.count)
      return strstr(statements.items[other_index + 1]->bare, "doconcurrent(") != NULL;
  return false;
}

// The host goes on at once, unless it needs the result of a reduction.
static void respell_kernel_do(Statement *statement) {
  const Statement *directive =
      squeeze_statement((Line){statement->line.text + strlen("!$cuf"), statement->line.loc});
  if (!starts_with(directive->bare, "kerneldo") || statement->scope->is_device_code) {
    diag_error(statement->line.loc, "'!$cuf' must begin 'kernel do', in host code");
    return;
  }
  const char *depth = directive->bare + strlen("kerneldo"), *rest = after_parentheses(depth);
  Chevrons chevrons = starts_with(rest, "<<<") ? read_chevrons(directive, rest) : (Chevrons){0};
  Text text = {0};
  if (chevrons.end)
    add_shape(&text, directive, chevrons);
  else if (starts_with(rest, "<<<"))
    return;
  else
    text_add(&text, "parallel loop");
  if (!precedes_do_concurrent(statement))
    text_format(&text, " collapse(force:%s)", depth_text(directive, depth, chevrons));
  if (!add_reductions(&text, directive, chevrons.end ? chevrons.end : rest))
    text_format(&text, " async(gw__queue(%s))", stream_text(directive, chevrons));
  add_use(statement->scope, "gangway_cuda");
  change_statement(statement, format("!$acc %s", text_string(&text)));
}

void respell_action(Statement *statement) {
  const char *action = action_of(statement), *open = find_outside(whole_of(statement), "<<<");
  if (has_sentinel(&statement->line, "cuf"))
    respell_kernel_do(statement);
  else if (open && starts_with(action, "call"))
    respell_launch(statement, open);
  else if (starts_with(action, "allocate(") && !is_assignment(statement))
    respell_allocation(statement, strchr(action, '('));
}
