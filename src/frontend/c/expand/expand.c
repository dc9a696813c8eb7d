// The rounds of expansion, and the writing of their text.
#include "frontend/c/expand/expand.h"

#include "frontend/c/markers.h"
#include "gangway/abi/openmp.h"

#include <string.h>

// ---- Writing

static void write_place(Expander *x, const Token *place, int indent) {
  text_format(&x->out, "\n# %u %s%s\n%*s", place->line, place->file->spelling,
              place->file->is_system ? " 3" : "", indent, "");
}

static void write_text(Expander *x, const char *begin, const char *end) {
  text_append(&x->out, x->original + (begin - x->lexed_text), (size_t)(end - begin));
}

void write_code(const Expansion *e, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  write_place(e->x, e->pragma, 0);
  text_add(&e->x->out, vformat(pattern, args));
  va_end(args);
}

void write_directive(const Expansion *e, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  write_code(e, "#pragma omp %s", vformat(pattern, args));
  va_end(args);
}

void write_source(const Expansion *e, Tokens tokens) {
  if (is_empty(tokens))
    return;
  write_place(e->x, tokens.begin, (int)tokens.begin->column - 1);
  write_text(e->x, tokens.begin->text, tokens.end[-1].text + tokens.end[-1].length);
}

const char *new_name(const Expansion *e, const char *role) {
  return format(MARKER_PREFIX "%s%d", role, e->x->names++);
}

// ---- Directives

Expansion expansion_at(Expander *x, Token *pragma) {
  Tokens line = openmp_line(pragma);
  Expansion e = {.x = x, .pragma = pragma, .name = line.begin ? line.begin + 1 : NULL};
  for (Token *at = e.name, *end; at && at->kind != TOKEN_END; at = end) {
    bool has_argument = opens(at + 1, "(");
    end = has_argument ? skip(at + 1) : at + 1;
    if (!is(at, ","))
      vec_push(&e.words, (Word){at, has_argument ? inside(at + 1) : (Tokens){end, end},
                                spell((Tokens){at, end})});
  }
  return e;
}

Word *find_clause_word(const Expansion *e, const char *name) {
  VEC_FOR_EACH (word, e->words)
    if (is(word.name, name) && *word.text)
      return &e->words.items[word_index];
  return NULL;
}

const char *spell_words(const Expansion *e, const char *names) {
  Text text = {0};
  VEC_FOR_EACH (word, e->words)
    if (!names || is_any(word.name, names))
      text_format(&text, " %s", word.text);
  return text_string(&text);
}

Token *refuse(const Expansion *e, const char *message) {
  diag_error(token_loc(e->pragma), "%s", message);
  return e->pragma + 1;
}

Tokens statement_after(const Expansion *e) {
  Tokens statement = scan_statement(e->pragma + 1).tokens;
  if (is_empty(statement))
    refuse(e, format("expected a statement after '%s'", token_text(e->name)));
  return statement;
}

Nest nest_after(const Expansion *e, int depth) {
  DirectiveInfo info = {.name = token_text(e->name)};
  return scan_nest(&(Directive){.info = &info, .pragma = e->pragma, .loc = token_loc(e->pragma)},
                   depth);
}

// Returns the variable that has the clause's expression from now on.
static const char *fix_value(const Expansion *e, Word *word, const char *conversion) {
  Token *colon = find_outer(word->argument, ":");
  Tokens value = {colon ? colon + 1 : word->argument.begin, word->argument.end};
  const char *name = new_name(e, token_text(word->name));
  write_code(e, "int %s = %s(%s);", name, conversion, spell(value));
  word->text = format("%s(%s %s)", token_text(word->name),
                      spell((Tokens){word->argument.begin, value.begin}), name);
  return name;
}

const char *fix_device(const Expansion *e) {
  Word *device = find_clause_word(e, "device");
  const char *number = device ? fix_value(e, device, "(int)") : format("%d", GW_OMP_DEFAULT_DEVICE);
  VEC_FOR_EACH (word, e->words)
    if (is(word.name, "if") &&
        (!find_outer(word.argument, ":") || is(word.argument.begin, "target")))
      return format("(%s ? %s : -1)", fix_value(e, &e->words.items[word_index], "!!"), number);
  return number;
}

// `taskwait` takes fewer kinds.
void await_dependences(const Expansion *e) {
  if (!find_clause_word(e, "depend"))
    return;
  write_directive(e, "task if(0) %s", spell_words(e, "depend"));
  write_code(e, "{}");
  VEC_FOR_EACH (word, e->words)
    if (is(word.name, "depend"))
      e->words.items[word_index].text = "";
}

// ---- Rounds

static Token *expand_directive(Expansion *e) {
  static const struct {
    const char *name;
    Token *(*expand)(Expansion *e);
  } table[] = {{"metadirective", expand_metadirective},
               {"begin metadirective", expand_metadirective},
               {"begin declare variant", expand_variant_block},
               {"declare mapper", expand_mapper_iterators},
               {"dispatch", expand_dispatch},
               {"interop", expand_interop},
               {"tile", expand_tiles},
               {"unroll", expand_tiles},
               {"task", expand_reduction_bounds},
               {"taskloop", expand_reduction_bounds},
               {"target", expand_shapes},
               {"target", expand_task_reduction},
               {"target", expand_map_iterators},
               {"target", expand_depend_iterators},
               {"target", split_target},
               {"target", expand_allocators},
               {"", expand_collapse}};
  Token *end = NULL;
  for (int i = 0; e->name && !end && i < COUNT_OF(table); i++) {
    e->x->out = (Text){0};
    end = match_name(e->name, table[i].name) ? table[i].expand(e) : NULL;
  }
  return end;
}

// Returns the new text, or NULL if there is nothing to expand.
static char *expand_outermost(Expander *x, bool *is_changed) {
  const char *copied = x->lexed_text;
  // The other expansions must see every directive around them.
  bool has_attributes = false;
  for (Token *at = x->source.begin; at < x->source.end; at++)
    has_attributes |= is_openmp_attribute(at);
  Text all = {0};
  for (Token *at = x->source.begin; at < x->source.end; at++) {
    Expansion e = expansion_at(x, at);
    x->out = (Text){0};
    Token *end = !has_attributes           ? expand_directive(&e)
                 : is_openmp_attribute(at) ? expand_attribute(&e)
                                           : NULL;
    if (!end)
      continue;
    *is_changed |= !at->file->is_system;
    text_append(&all, x->original + (copied - x->lexed_text), (size_t)(at->text - copied));
    at = end > at ? end - 1 : at;
    write_place(x, at, (int)at->column - 1 + at->length);
    text_add(&all, text_string(&x->out));
    copied = at->text + at->length;
  }
  if (copied == x->lexed_text)
    return NULL;
  text_add(&all, x->original + (copied - x->lexed_text));
  return arena_string(all.bytes, all.length);
}

bool lex_expanded(char *text, const char *path, Lexed *lexed, bool *is_changed) {
  enum { MAX_TEXT_GROWTH = 64 << 20 };
  int errors = diag_error_count(), names = 0;
  size_t most = strlen(text) + MAX_TEXT_GROWTH;
  while (text && diag_error_count() == errors) {
    Expander x = {.original = arena_string(text, strlen(text)), .lexed_text = text, .names = names};
    if (strlen(text) > most)
      diag_error((Loc){.file = intern(path)}, "metadirectives are nested too deeply");
    *lexed = lex_source(text, path);
    x.source = lexed->tokens;
    x.compilation = describe_compilation(lexed);
    x.contexts = find_contexts(x.source);
    text = expand_outermost(&x, is_changed);
    names = x.names;
  }
  return diag_error_count() == errors;
}
