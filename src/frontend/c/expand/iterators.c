// Iterators and array shapes in the clauses of device constructs.
#include "frontend/c/expand/expand.h"

#include "frontend/directive/omp.h"

// ---- `([rows][columns])pointer`

static bool is_shape(Token *open) {
  if (!opens(open, "(") || !is(open + 1, "[") ||
      !(open[open->partner + 1].kind == TOKEN_WORD || opens(skip(open), "(")))
    return false;
  for (Token *at = open + 1; at < open + open->partner; at = skip(at))
    if (!opens(at, "["))
      return false;
  return true;
}

Token *expand_shapes(Expansion *e) {
  Text line = {0};
  bool has_shape = false;
  for (Token *at = e->name; at->kind != TOKEN_END; at++) {
    if (!is_shape(at)) {
      text_format(&line, " %s", token_text(at));
      continue;
    }
    Token *end = skip(skip(at));
    while (is_any(end, ". ->") && end[1].kind == TOKEN_WORD)
      end += 2;
    const char *pointer = spell((Tokens){skip(at), end});
    text_format(&line, " (*(__typeof__(*%s) (*)%s)%s)", pointer, spell(inside(at)), pointer);
    has_shape = true;
    at = end - 1;
  }
  write_directive(e, "%s", text_string(&line));
  return has_shape ? e->pragma + 1 : NULL;
}

// ---- Iterators

typedef struct {
  Tokens type, first, end, step; // the first and the last may be empty
  Token *name;
} Iterator;

// A clause with an `iterator` modifier.
typedef struct {
  Word *word;
  Tokens definitions;
  TokenLists modifiers; // the others
  Tokens items;
} Iterated;
typedef VEC(Iterated) IteratedClauses;

static IteratedClauses iterated_clauses(const Expansion *e, const char *names) {
  IteratedClauses found = {0};
  VEC_FOR_EACH (word, e->words) {
    Token *colon = is_any(word.name, names) ? find_outer(word.argument, ":") : NULL;
    if (!colon)
      continue;
    Iterated clause = {.word = &e->words.items[word_index],
                       .items = {colon + 1, word.argument.end}};
    for (Token *at = word.argument.begin, *end; at < colon; at = end) {
      end = opens(at + 1, "(") ? skip(at + 1) : at + 1;
      if (is(at, "iterator") && end > at + 1)
        clause.definitions = inside(at + 1);
      else if (!is(at, ","))
        vec_push(&clause.modifiers, (Tokens){at, end});
    }
    if (clause.definitions.begin)
      vec_push(&found, clause);
  }
  return found;
}

static bool parse_iterator(const Expansion *e, Tokens definition, Iterator *out) {
  Token *equals_sign = find_outer(definition, "=");
  TokenLists range =
      equals_sign ? split_list((Tokens){equals_sign + 1, definition.end}, ":") : (TokenLists){0};
  if (range.count < 2 || range.count > 3 || equals_sign == definition.begin)
    return !refuse(e, "expected an iterator of the form 'name = first : end : step'");
  *out = (Iterator){{definition.begin, equals_sign - 1},
                    range.items[0],
                    range.items[1],
                    range.count == 3 ? range.items[2] : (Tokens){0},
                    equals_sign - 1};
  return true;
}

static void write_loops(const Expansion *e, Tokens definitions) {
  TokenLists list = split_list(definitions, ",");
  Iterator it;
  VEC_FOR_EACH (definition, list) {
    if (!parse_iterator(e, definition, &it))
      return;
    const char *name = token_text(it.name), *step = is_empty(it.step) ? "1" : spell(it.step);
    write_code(e, "for (%s %s = (%s); (%s) > 0 ? %s < (%s) : %s > (%s); %s += (%s))",
               is_empty(it.type) ? "int" : spell(it.type), name, spell(it.first), step, name,
               spell(it.end), name, spell(it.end), name, step);
  }
}

// Those that are among the names, or with NULL all; each with a comma after it.
static const char *spell_modifiers(const Iterated *clause, const char *names) {
  Text text = {0};
  VEC_FOR_EACH (modifier, clause->modifiers)
    if (!names || is_any(modifier.begin, names))
      text_format(&text, "%s, ", spell(modifier));
  return text_string(&text);
}

static bool has_modifier(const Iterated *clause, const char *names) {
  return *spell_modifiers(clause, names);
}

// ---- depend. Clang makes a list of the addresses in a depend object.

Token *expand_depend_iterators(Expansion *e) {
  IteratedClauses clauses = iterated_clauses(e, "depend");
  if (!clauses.count)
    return NULL;
  Strings objects = {0};
  write_code(e, "{ typedef void *omp_depend_t;");
  VEC_FOR_EACH (clause, clauses) {
    TokenLists items = split_list(clause.items, ",");
    clause.word->text = "";
    VEC_FOR_EACH (item, items) {
      const char *object = new_name(e, "dependences");
      write_code(e, "omp_depend_t %s;", object);
      write_directive(e, "depobj(%s) depend(iterator(%s), %s : %s)", object,
                      spell(clause.definitions),
                      clause.modifiers.count ? spell(clause.modifiers.items[0]) : "", spell(item));
      clause.word->text = format("%s depend(depobj : %s)", clause.word->text, object);
      vec_push(&objects, object);
    }
  }
  Tokens statement =
      openmp_stands_alone(e->name) ? (Tokens){e->pragma + 1, e->pragma + 1} : statement_after(e);
  write_directive(e, "%s", spell_words(e, NULL));
  write_source(e, statement);
  VEC_FOR_EACH (object, objects)
    write_directive(e, "depobj(%s) destroy", object);
  write_code(e, "}");
  return statement.end;
}

// ---- map, to and from. Each value has a directive of its own, and the runtime gathers those into
// one.

typedef enum { AS_WRITTEN, ENTERING, LEAVING } Phase;

static const char *modifiers_for(const Iterated *clause, Phase phase) {
  if (phase == AS_WRITTEN)
    return spell_modifiers(clause, NULL);
  const char *type = phase == ENTERING ? (has_modifier(clause, "alloc from") ? "alloc" : "to")
                                       : (has_modifier(clause, "alloc to") ? "release" : "from");
  return format(
      "%s%s",
      spell_modifiers(clause, phase == ENTERING ? "always close present mapper" : "always mapper"),
      type);
}

static void write_motion(const Expansion *e, IteratedClauses clauses, Phase phase,
                         const char *device) {
  const char *name = phase == ENTERING  ? "target enter data"
                     : phase == LEAVING ? "target exit data"
                                        : spell_words(e, "target enter exit data update");
  write_code(e, "__gw_begin_gathering();");
  if (phase == AS_WRITTEN &&
      (find_clause_word(e, "map") || find_clause_word(e, "to") || find_clause_word(e, "from")))
    write_directive(e, "%s %s device(%s)", name, spell_words(e, "map to from"), device);
  VEC_FOR_EACH (clause, clauses) {
    const char *modifiers = modifiers_for(&clause, phase);
    write_loops(e, clause.definitions);
    write_code(e, "{");
    write_directive(e, "%s %s(%s%s %s) device(%s)", name, token_text(clause.word->name), modifiers,
                    *modifiers ? ":" : "", spell(clause.items), device);
    write_code(e, "}");
  }
  write_code(e, "__gw_end_gathering();");
}

static bool is_mapped_by_name(const Expansion *e, const Token *name) {
  VEC_FOR_EACH (word, e->words)
    if (*word.text && is_any(word.name, "map is_device_ptr has_device_addr firstprivate private") &&
        mentions(word.argument, name))
      return true;
  return false;
}

// The pointers that are to be attached must be on the device first, even those of a variable that
// the region maps implicitly.
static const char *maps_of_pointers(const Expansion *e, IteratedClauses clauses, Tokens statement) {
  const char *maps = spell_words(e, "map");
  VEC_FOR_EACH (clause, clauses) {
    TokenLists items = is(e->name + 1, "data") ? (TokenLists){0} : split_list(clause.items, ",");
    VEC_FOR_EACH (item, items)
      if (opens(item.begin + 1, "[") && skip(item.begin + 1) < item.end &&
          mentions(statement, item.begin) && !is_mapped_by_name(e, item.begin))
        maps = format("%s map(tofrom : %s)", maps, token_text(item.begin));
  }
  return maps;
}

static Token *write_around_region(const Expansion *e, IteratedClauses clauses, const char *device) {
  Tokens statement = statement_after(e);
  const char *maps = maps_of_pointers(e, clauses, statement);
  if (lex_line(maps, e->pragma).begin->kind != TOKEN_END)
    write_directive(e, "target data %s device(%s)", maps, device);
  write_code(e, "{");
  write_motion(e, clauses, ENTERING, device);
  if (!is(e->name + 1, "data") || find_clause_word(e, "map") ||
      find_clause_word(e, "use_device_ptr") || find_clause_word(e, "use_device_addr"))
    write_directive(e, "%s", spell_words(e, NULL));
  write_source(e, statement);
  write_motion(e, clauses, LEAVING, device);
  write_code(e, "}");
  return statement.end;
}

// The construct runs at once, which `nowait` allows.
Token *expand_map_iterators(Expansion *e) {
  IteratedClauses clauses = iterated_clauses(e, "map to from");
  if (!clauses.count)
    return NULL;
  VEC_FOR_EACH (clause, clauses)
    clause.word->text = "";
  if (find_clause_word(e, "nowait"))
    find_clause_word(e, "nowait")->text = "";
  write_code(e, "{");
  const char *device = fix_device(e);
  await_dependences(e);
  Token *end = e->pragma + 1;
  if (openmp_stands_alone(e->name))
    write_motion(e, clauses, AS_WRITTEN, device);
  else
    end = write_around_region(e, clauses, device);
  write_code(e, "}");
  return end;
}

// ---- In a mapper, an iterator that is one subscript of each item is a section.

static const char *as_sections(const Expansion *e, Tokens items, Iterator it) {
  Text text = {0};
  for (Token *at = items.begin; at < items.end; at++) {
    bool is_use = mentions((Tokens){at, at + 1}, it.name);
    if (is_use && (!is(at - 1, "[") || !is(at + 1, "]") || !is_empty(it.step)))
      refuse(e, "in a mapper, an iterator must have no step, and be a whole subscript");
    if (is_use)
      text_format(&text, " %s : (%s) - (%s)", spell(it.first), spell(it.end), spell(it.first));
    else
      text_format(&text, " %s", token_text(at));
  }
  return text_string(&text);
}

Token *expand_mapper_iterators(Expansion *e) {
  IteratedClauses clauses = iterated_clauses(e, "map");
  VEC_FOR_EACH (clause, clauses) {
    TokenLists definitions = split_list(clause.definitions, ",");
    Iterator it;
    VEC_FOR_EACH (definition, definitions)
      if (parse_iterator(e, definition, &it))
        clause.items = lex_line(as_sections(e, clause.items, it), e->pragma);
    clause.word->text = format("map(%s%s %s)", spell_modifiers(&clause, NULL),
                               clause.modifiers.count ? ":" : "", spell(clause.items));
  }
  write_directive(e, "%s", spell_words(e, NULL));
  return clauses.count ? e->pragma + 1 : NULL;
}
