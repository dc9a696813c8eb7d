// Compiles an op's `syntax`. Where spaces go is settled here, by MLIR's rules.
#include "ir/format.h"

#include <string.h>

enum { ALL_GENERATIONS = 7 };

typedef struct {
  const OpInfo *info;
  Format *format;
  const char *at;
  unsigned generations;
  bool wants_space, after_punctuation;
} Compiler;

static bool take(Compiler *c, const char *token) {
  c->at += strspn(c->at, " \n");
  if (!starts_with(c->at, token))
    return false;
  c->at += strlen(token);
  return true;
}

static void require(Compiler *c, const char *token) {
  if (!take(c, token))
    table_error(c->info->def, format("expected '%s' at", token), c->at);
}

static const char *take_until(Compiler *c, const char *stops) {
  size_t length = strcspn(c->at, stops);
  c->at += length;
  return intern_bytes(c->at - length, length);
}

static Element *new_element(ElementKind kind) {
  Element *element = NEW(Element);
  element->kind = kind;
  return element;
}

static int compile_slot(Compiler *c) {
  if (take(c, "operands"))
    return all_operands_slot(c->info);
  if (take(c, "results"))
    return all_results_slot(c->info);
  require(c, "$");
  const char *name = take_until(c, " \n`^(),|$");
  const Field *field = find_field(c->info->all, name);
  if (!field)
    table_error(c->info->def, "no field called", name);
  c->format->generations[field->index] |= (unsigned char)c->generations;
  return field->index;
}

static Element *compile_types(Compiler *c) {
  Element *element = new_element(ELEMENT_TYPES);
  element->slot = compile_slot(c);
  return element;
}

// `$name` or `type($name)`, perhaps within `qualified(...)`.
static Element *compile_variable(Compiler *c) {
  Element *element = NULL;
  if (take(c, "qualified(") || take(c, "ref(")) {
    element = compile_variable(c);
    element->is_qualified = true;
  } else if (take(c, "type(")) {
    element = compile_types(c);
  } else {
    element = new_element(ELEMENT_FIELD);
    element->slot = compile_slot(c);
    return element;
  }
  require(c, ")");
  return element;
}

static const Directive *find_directive(const Dialect *dialect, const char *name) {
  for (const Directive *row = dialect->directives; row && row->name; row++)
    if (equals(row->name, name))
      return row;
  return dialect == all_dialects[0] ? NULL : find_directive(all_dialects[0], name);
}

static Element *compile_custom(Compiler *c) {
  Element *element = new_element(ELEMENT_CUSTOM);
  const char *name = take_until(c, ">");
  element->directive = find_directive(c->info->dialect, name);
  require(c, ">(");
  while (!take(c, ")")) {
    vec_push(&element->children, compile_variable(c));
    take(c, ",");
  }
  if (!element->directive || element->children.count > MAX_DIRECTIVE_ARGS)
    table_error(c->info->def, "bad directive", name);
  return element;
}

// NULL for the literal that only drops a space.
static Element *compile_literal(Compiler *c) {
  Element *element = new_element(ELEMENT_LITERAL);
  const char *text = element->text = take_until(c, "`");
  require(c, "`");
  if (!*text || *text == ' ') {
    c->wants_space = false;
    c->after_punctuation = true;
    return *text ? element : NULL;
  }
  bool is_word = text[1] && !equals(text, "->");
  element->has_space_before =
      c->wants_space && (is_word || !strchr(c->after_punctuation ? ">)}]," : "<>(){}[],", *text));
  c->wants_space = text[1] || !strchr("<({[", *text);
  c->after_punctuation = !is_word && strchr("<>(){}[],:=+-*?|", *text);
  return element;
}

static Element *compile_element(Compiler *c);

// Up to the closing parenthesis or the next clause.
static void compile_sequence(Compiler *c, Element *group, Elements *elements) {
  while (!take(c, "|") && *c->at && *c->at != ')') {
    Element *element = compile_element(c);
    if (element)
      vec_push(elements, element);
    if (group && take(c, "^"))
      group->anchor = element;
  }
}

static unsigned compile_generations(Compiler *c) {
  if (!take(c, "only<"))
    return c->generations;
  unsigned generations = 0;
  do {
    Syntax syntax = take(c, "22") ? SYNTAX_22 : take(c, "23") ? SYNTAX_23 : SYNTAX_MAIN;
    if (syntax == SYNTAX_MAIN)
      require(c, "main");
    generations |= generation_bit(syntax);
  } while (take(c, ","));
  require(c, ">");
  return generations & c->generations;
}

static Element *compile_group(Compiler *c, bool is_clause) {
  Element *group = new_element(ELEMENT_GROUP);
  unsigned outer = c->generations;
  group->generations = c->generations = compile_generations(c);
  if (!is_clause)
    require(c, "(");
  compile_sequence(c, group, &group->children);
  if (!is_clause) {
    require(c, ")");
    if (take(c, ":")) {
      require(c, "(");
      compile_sequence(c, group, &group->otherwise);
      require(c, ")");
    }
    require(c, "?");
  }
  if (!group->children.count)
    table_error(c->info->def, "empty group before", c->at);
  c->generations = outer;
  return group;
}

static Element *compile_oilist(Compiler *c) {
  Element *element = new_element(ELEMENT_OILIST);
  require(c, "(");
  while (!take(c, ")")) {
    c->wants_space = true;
    vec_push(&element->children, compile_group(c, true));
  }
  if (element->children.count > 64)
    table_error(c->info->def, "too many clauses before", c->at);
  return element;
}

static Element *compile_functional_type(Compiler *c) {
  Element *element = new_element(ELEMENT_FUNCTIONAL_TYPE);
  vec_push(&element->children, compile_types(c));
  require(c, ",");
  vec_push(&element->children, compile_types(c));
  require(c, ")");
  return element;
}

static Element *compile_element(Compiler *c) {
  if (take(c, "`"))
    return compile_literal(c);
  if (*c->at == '(' || starts_with(c->at, "only<"))
    return compile_group(c, false);
  if (take(c, "oilist"))
    return compile_oilist(c);
  if (take(c, "prop-dict")) {
    c->format->has_prop_dict = true;
    return new_element(ELEMENT_PROP_DICT);
  }
  if (take(c, "attr-dict")) {
    Element *element = new_element(ELEMENT_ATTR_DICT);
    element->text = take(c, "-with-keyword") ? "attributes" : NULL;
    c->after_punctuation = false;
    return element;
  }
  Element *element = take(c, "custom<")            ? compile_custom(c)
                     : take(c, "functional-type(") ? compile_functional_type(c)
                                                   : compile_variable(c);
  if (element->kind == ELEMENT_FIELD && element->slot >= c->info->all.count)
    element->kind = ELEMENT_OPERANDS;
  if (element->kind == ELEMENT_FIELD && c->info->all.items[element->slot].is_unit)
    return element;
  element->has_space_before = c->wants_space || !c->after_punctuation;
  c->wants_space = true;
  c->after_punctuation = false;
  return element;
}

const Format *format_compile(const OpInfo *info) {
  Compiler c = {.info = info,
                .format = NEW(Format),
                .at = info->def->syntax,
                .generations = ALL_GENERATIONS,
                .wants_space = true};
  c.format->generations = NEW_ARRAY(unsigned char, info->all.count + 1);
  compile_sequence(&c, NULL, &c.format->elements);
  if (*c.at)
    table_error(info->def, "unexpected", c.at);
  return c.format;
}
