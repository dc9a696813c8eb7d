// Declared reductions. Before a construct that may use one, its initializer and its combiner stand
// as two *definitions*, for Flang to lower. These never run there: their code becomes the regions
// of an omp.declare_reduction.
#include "frontend/fortran/openmp/openmp.h"

#include "dialect/llvm/build.h"
#include "frontend/openmp/build.h"
#include "passes/acc/rewrite.h"

#include <string.h>

// ---- The text

typedef struct {
  const char *identifier, *combiner, *initializer; // the last may be NULL
  Strings types;
} Definition;

static const char *text_after(const Line *line, const Token *before, const Token *end) {
  return arena_string(line->text + before->column, end->column - before->column - 1);
}

// A call may be written without CALL.
static const char *as_statement(const char *text) {
  text += strspn(text, " ");
  const char *rest = text + strcspn(text, "(= %");
  int depth = 0;
  for (const char *at = rest; *at; at++) {
    depth += (*at == '(') - (*at == ')');
    if (!depth && *at == '=')
      return text;
  }
  return rest[strspn(rest, " ")] == '(' ? format("call %s", text) : text;
}

static bool parse_definition(const Line *line, Definition *out) {
  Token *word = name_of_directive(line) + 1;
  if (!is(word, "reduction"))
    return false;
  TokenLists parts = opens(word + 1, "(") ? split_list(inside(word + 1), ":") : (TokenLists){0};
  if (parts.count != 3) {
    diag_error(line->loc, "expected 'declare reduction(identifier: types: combiner)'");
    return false;
  }
  Token *initializer = find_named_clause(word, "initializer");
  *out = (Definition){
      .identifier = spell_compact(parts.items[0]),
      as_statement(text_after(line, parts.items[1].end, parts.items[2].end)),
      initializer ? as_statement(text_after(line, initializer + 1, inside(initializer + 1).end))
                  : NULL};
  TokenLists types = split_list(parts.items[1], ",");
  VEC_FOR_EACH (type, types)
    vec_push(&out->types, spell_compact(type));
  return true;
}

static bool is_intrinsic_type(const char *type) {
  return has_word("integer real complex logical character doubleprecision doublecomplex",
                  arena_string(type, strcspn(type, "(*")));
}

static const char *default_initializer(const char *type) {
  if (!is_intrinsic_type(type))
    return format("block; %s :: gw__new; omp_priv = gw__new; end block", type);
  return starts_with(type, "logical")     ? "omp_priv = .false."
         : starts_with(type, "character") ? "omp_priv = ''"
                                          : "omp_priv = 0";
}

static void add_definition(Strings *lines, const char *module, Definition definition,
                           const char *type) {
  if (!is_intrinsic_type(type) && !starts_with(type, "type("))
    type = format("type(%s)", type);
  vec_push(lines, format("      block; %s%s", module ? "use " : "", module ? module : ""));
  vec_push(lines, format("      %s :: omp_orig, omp_priv, omp_out, omp_in", type));
  vec_push(lines, format("!$omp " DEFINITION "(%s,omp_orig,omp_priv)", definition.identifier));
  vec_push(lines, format("      %s", definition.initializer ? definition.initializer
                                                            : default_initializer(type)));
  vec_push(lines, "!$omp " END_DEFINITION);
  vec_push(lines, format("!$omp " DEFINITION "(%s,omp_out,omp_in)", definition.identifier));
  vec_push(lines, format("      %s", definition.combiner));
  vec_push(lines, "!$omp " END_DEFINITION);
  vec_push(lines, "      end block");
}

static bool is_before(Loc a, Loc b) {
  return a.file != b.file || a.line <= b.line;
}

static bool uses_identifier(Token *first, const char *identifier) {
  for (Token *at = first; (at = find_named_clause(at, "reduction"));) {
    const Token *colon = find_outer(inside(at + 1), ":");
    if (colon && is(colon - 1, identifier))
      return true;
  }
  return false;
}

Strings reduction_definitions(Declarations declarations, const Line *line) {
  Strings lines = {0};
  VEC_FOR_EACH (declaration, declarations) {
    Definition definition;
    bool is_in_scope = !declaration.end.file || is_before(line->loc, declaration.end);
    const char *module = declaration.procedure || (is_in_scope && !declaration.is_imported)
                             ? NULL
                             : declaration.module;
    if (!is_before(declaration.line.loc, line->loc) || !(is_in_scope || module) ||
        !parse_definition(&declaration.line, &definition) ||
        !uses_identifier(name_of_directive(line), definition.identifier))
      continue;
    VEC_FOR_EACH (type, definition.types)
      add_definition(&lines, module, definition, type);
  }
  return lines;
}

static bool is_used_in(Lines lines, const char *identifier) {
  VEC_FOR_EACH (line, lines) {
    Token *first = name_of_directive(&line);
    if (first && !is(first, "declare") && uses_identifier(first, identifier))
      return true;
  }
  return false;
}

bool is_unused_reduction(const Line *line, Lines lines) {
  Token *first = name_of_directive(line);
  return first && match_name(first, "declare reduction (") &&
         !is_used_in(lines, token_text(first + 3));
}

// ---- The ops

enum { ALLOC_REGION, INITIALIZER_REGION, COMBINER_REGION };

// A directive's definitions come just before it, and the last declared hides the others.
int find_definition(const OpenmpSource *source, const Construct *user, const char *identifier,
                    const Type *type) {
  for (int i = user->number - 1; i >= 0; i--) {
    const Construct *other = source->constructs.items[i];
    if (other && other->part != PART_DEFINITION)
      break;
    if (other && other->defined_type == type && equals(other->function, identifier))
      return i;
  }
  return -1;
}

const Attr *definition_symbol(int number) {
  return attr_symbol(format("declared reduction %d", number));
}

static Op *declaration_for(const Op *carrier, const Construct *combiner) {
  const char *name = definition_symbol(combiner->number)->text;
  const Type *type = fir_type(combiner->defined_type)->llvm;
  Op *declaration = declare_recipe(carrier, OP_OMP_DECLARE_REDUCTION, name, PTR);
  if (!declaration)
    return symbol_lookup(op_root(carrier), name);
  op_set_attr(declaration, FIELD_byref_element_type, attr_type(type));
  Builder b = open_region(declaration, ALLOC_REGION, NO_TYPES);
  Value *storage = llvm_alloca(&b, type, NULL);
  build(&b, OP_OMP_YIELD, VALUES(storage), NO_TYPES);
  return declaration;
}

static bool can_be_repeated(const Value *value) {
  return value->op && op_has_trait(value->op, PURE);
}

void move_definition(const OpenmpSource *source, const Construct *construct, Op *carrier,
                     Values variables) {
  bool is_combiner = equals(construct->marker->items.items[0], "omp_out");
  const Construct *combiner = source->constructs.items[construct->number + !is_combiner];
  Region *region = op_region(declaration_for(carrier, combiner),
                             is_combiner ? COMBINER_REGION : INITIALIZER_REGION);
  if (region->first)
    return;
  sink_live_ins(carrier, can_be_repeated);
  Block *entry = op_body(carrier, 0);
  block_erase_arg(entry, 0);
  VEC_FOR_EACH (variable, variables)
    value_replace_inside(variable, block_add_arg(entry, PTR), carrier);
  if (op_live_ins(carrier).count)
    diag_error(carrier->loc, "the declared reduction '%s' may use only its own two variables",
               construct->function);
  Ops exits = region_exits(op_region(carrier, 0));
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    build(&b, OP_OMP_YIELD, VALUES(block_arg(entry, !is_combiner)), NO_TYPES);
    op_erase(exit);
  }
  region_move_blocks(op_region(carrier, 0), region, NULL);
}
