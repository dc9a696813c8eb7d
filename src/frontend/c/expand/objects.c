// What makes or uses one of the runtime's objects: `interop`, `uses_allocators` and
// `in_reduction`.
#include "frontend/c/expand/expand.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"
#include "gangway/abi/openmp.h"

#include <limits.h>

// ---- interop

// Of the runtimes that `prefer_type` lists, the first that there is.
static int preferred_runtime(Tokens modifiers) {
  Token *list = find_outer(modifiers, "prefer_type");
  TokenLists names = list ? split_list(inside(list + 1), ",") : (TokenLists){0};
  VEC_FOR_EACH (name, names) {
    if (is_any(name.begin, "\"cuda\" omp_ifr_cuda 1"))
      break;
    if (is_any(name.begin, "\"cuda_driver\" omp_ifr_cuda_driver 2"))
      return GW_OMP_CUDA_DRIVER;
  }
  return GW_OMP_CUDA;
}

static void write_action(const Expansion *e, Word word, const char *device) {
  Token *colon = find_outer(word.argument, ":");
  Tokens modifiers = {word.argument.begin, colon ? colon : word.argument.begin};
  const char *object = spell((Tokens){colon ? colon + 1 : word.argument.begin, word.argument.end});
  if (is(word.name, "init") && find_outer(modifiers, "target targetsync"))
    write_code(e, "(%s) = __gw_omp_interop_init(%s, %d, %d);", object, device,
               find_outer(modifiers, "targetsync") != NULL, preferred_runtime(modifiers));
  else if (is(word.name, "init"))
    refuse(e, "expected 'target' or 'targetsync' in 'init'");
  else if (is(word.name, "use"))
    write_code(e, "__gw_omp_interop_use(%s);", object);
  else if (is(word.name, "destroy"))
    write_code(e, "__gw_omp_interop_destroy(%s); (%s) = 0;", object, object);
  else if (!is_any(word.name, "interop device depend nowait"))
    refuse(e, format("clause '%s' is not supported on 'interop'", token_text(word.name)));
}

// The host waits for the dependences and for the object's stream, which `nowait` allows.
Token *expand_interop(Expansion *e) {
  write_code(e, "{");
  const char *device = fix_device(e);
  await_dependences(e);
  VEC_FOR_EACH (word, e->words)
    write_action(e, word, device);
  write_code(e, "}");
  return e->pragma + 1;
}

// ---- uses_allocators

typedef struct {
  Tokens name, space, traits; // the last two may be empty
} Allocator;
typedef VEC(Allocator) Allocators;

static Tokens argument_of(Tokens modifiers, const char *name) {
  Token *found = find_outer(modifiers, name);
  return found && opens(found + 1, "(") ? inside(found + 1) : (Tokens){0};
}

// `name(traits), ...` or `memspace(space), traits(traits) : name`
static void add_allocators(Allocators *found, Tokens argument) {
  Token *colon = find_outer(argument, ":");
  Tokens modifiers = {argument.begin, colon ? colon : argument.begin};
  TokenLists items = split_list((Tokens){colon ? colon + 1 : argument.begin, argument.end}, ",");
  VEC_FOR_EACH (item, items) {
    Tokens name = {item.begin, item.begin + 1};
    if (!is_predefined_allocator(name))
      vec_push(found, (Allocator){name, argument_of(modifiers, "memspace"),
                                  opens(name.end, "(") ? inside(name.end)
                                                       : argument_of(modifiers, "traits")});
  }
}

static void write_allocator(const Expansion *e, Allocator allocator, const char *device) {
  const char *name = spell(allocator.name), *traits = spell(allocator.traits);
  write_code(
      e,
      "omp_allocator_handle_t %s = (omp_allocator_handle_t)__gw_omp_begin_allocator("
      "__gw_omp_offloads(%s), %s, %s);",
      name, device, is_empty(allocator.space) ? "omp_default_mem_space" : spell(allocator.space),
      *traits ? format("(int)(sizeof(%s) / sizeof *(%s)), %s", traits, traits, traits) : "0, 0");
}

// The construct runs at once, so that its allocators can end after it.
Token *expand_allocators(Expansion *e) {
  Allocators allocators = {0};
  VEC_FOR_EACH (word, e->words) {
    if (is(word.name, "uses_allocators"))
      add_allocators(&allocators, word.argument);
    if (is_any(word.name, "uses_allocators nowait"))
      e->words.items[word_index].text = "";
  }
  if (!allocators.count)
    return NULL;
  Tokens statement = statement_after(e);
  write_code(e, "{");
  const char *device = fix_device(e), *copies = "";
  VEC_FOR_EACH (allocator, allocators) {
    write_allocator(e, allocator, device);
    copies = format("%s firstprivate(%s)", copies, spell(allocator.name));
  }
  write_directive(e, "%s %s", spell_words(e, NULL), copies);
  write_source(e, statement);
  VEC_FOR_EACH (allocator, allocators)
    write_code(e, "__gw_omp_end_allocator(%s);", spell(allocator.name));
  write_code(e, "}");
  return statement.end;
}

// ---- in_reduction

// A task of the host's has the copy, and maps it.
Token *expand_task_reduction(Expansion *e) {
  if (!find_clause_word(e, "in_reduction"))
    return NULL;
  Tokens statement = statement_after(e);
  write_directive(e, "task if(0) default(shared) %s", spell_words(e, "in_reduction depend"));
  VEC_FOR_EACH (word, e->words) {
    Token *colon = find_outer(word.argument, ":");
    if (is(word.name, "in_reduction") && colon)
      e->words.items[word_index].text =
          format("map(always, tofrom : %s)", spell((Tokens){colon + 1, word.argument.end}));
    else if (is_any(word.name, "in_reduction depend nowait"))
      e->words.items[word_index].text = "";
  }
  write_code(e, "{");
  write_directive(e, "%s", spell_words(e, NULL));
  write_source(e, statement);
  write_code(e, "}");
  return statement.end;
}

static const char *unmentioned_bounds(Tokens list, Tokens statement) {
  const char *uses = "";
  for (Token *open = list.begin; open < list.end; open = skip(open)) {
    TokenLists bounds = opens(open, "[") ? split_list(inside(open), ":") : (TokenLists){0};
    VEC_FOR_EACH (bound, bounds) {
      bool is_missing = false;
      for (Token *at = bound.begin; at < bound.end; at++)
        is_missing |= at->kind == TOKEN_WORD && mentions(bound, at) && !mentions(statement, at);
      if (is_missing)
        uses = format("%s (void)(%s);", uses, spell(bound));
    }
  }
  return uses;
}

// Clang 22 crashes unless a task's statement has the variables in the bounds of such a section.
Token *expand_reduction_bounds(Expansion *e) {
  if (!find_clause_word(e, "in_reduction") || find_clause_word(e, "default"))
    return NULL;
  Tokens statement = statement_after(e);
  const char *uses = "";
  VEC_FOR_EACH (word, e->words)
    if (is(word.name, "in_reduction"))
      uses = format("%s%s", uses, unmentioned_bounds(word.argument, statement));
  if (!*uses || is_empty(statement))
    return NULL;
  Nest nest = is(e->name, "taskloop") ? nest_after(e, INT_MAX) : (Nest){0};
  Tokens body = nest.loops.count ? vec_last(&nest.loops).body.tokens : statement;
  if (is(e->name, "taskloop") && !nest.loops.count)
    return NULL;
  write_directive(e, "%s", spell_words(e, NULL));
  if (statement.begin < body.begin)
    write_source(e, (Tokens){statement.begin, body.begin});
  write_code(e, "{ if (0) {%s }", uses);
  write_source(e, body);
  write_code(e, "}");
  if (body.end < statement.end)
    write_source(e, (Tokens){body.end, statement.end});
  return statement.end;
}
