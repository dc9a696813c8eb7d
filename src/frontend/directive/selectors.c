// Parses and scores context selectors, by sections 7.2 and 7.3 of OpenMP 5.2.
#include "frontend/directive/selectors.h"

#include "support/arena.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

// ---- Properties

static const char *property_name(Tokens property) {
  const char *text = spell_compact(property);
  size_t length = strlen(text);
  return length > 1 && strchr("\"'", *text) ? intern_bytes(text + 1, length - 2) : intern(text);
}

// Clang defines __AVX2__ for `avx2`, and __x86_64__ for that architecture.
static bool has_macro_for(const Compilation *compilation, const char *name, bool is_capital) {
  Text macro = {0};
  for (; *name; name++)
    text_add_char(&macro, (char)(strchr(".-", *name) ? '_' : is_capital ? toupper(*name) : *name));
  return set_has(compilation->macros, intern(format("__%s__", text_string(&macro))));
}

static unsigned processors_with(const Compilation *compilation, const Token *trait,
                                const char *name) {
  if (is(trait, "kind"))
    return equals(name, "any")            ? RUNS_ANYWHERE
           : has_word("host cpu", name)   ? RUNS_ON_HOST
           : has_word("nohost gpu", name) ? RUNS_ON_GPU
                                          : 0;
  if (is(trait, "arch") && has_word("nvptx nvptx64", name))
    return RUNS_ON_GPU;
  return has_macro_for(compilation, name, is(trait, "isa")) ? RUNS_ON_HOST : 0;
}

static bool is_required(const Compilation *compilation, const char *clause) {
  VEC_FOR_EACH (requirement, compilation->requirements)
    if (equals(requirement, clause) ||
        (equals(requirement, "unified_shared_memory") && equals(clause, "unified_address")))
      return true;
  return false;
}

// ---- Parsing

typedef struct {
  const Compilation *compilation;
  const Token *place;
  Selector *selector;
  unsigned some;       // the processors that match any property of `device`
  unsigned all;        // those that match every one
  const char *matches; // Clang's extension: match_any or match_none; else NULL
} Parser;

static bool malformed(const Parser *p, const Token *at) {
  diag_error(token_loc(p->place), "'%s' is not supported in a context selector", token_text(at));
  return false;
}

static void device_property(Parser *p, const Token *set, const Token *trait, const char *name) {
  unsigned processors = processors_with(p->compilation, trait, name);
  if (!equals(name, "any"))
    p->selector->device_traits |= is(trait, "kind") ? 1 : is(trait, "arch") ? 2 : 4;
  if (is(set, "target_device")) {
    p->selector->target_devices &= processors;
  } else {
    p->some |= processors;
    p->all &= processors;
  }
}

// Programs choose by vendor what they have tried with Clang, or with NVIDIA's compilers.
static bool is_implemented(Parser *p, const Token *trait, const char *name) {
  if (is(trait, "vendor"))
    return has_word("llvm nvidia", name);
  if (!is(trait, "extension"))
    return is_required(p->compilation,
                       is(trait, "requires") ? name : format("%s(%s)", token_text(trait), name));
  if (has_word("match_any match_none", name))
    p->matches = name;
  return has_word("match_all match_any match_none disable_implicit_base allow_templates", name);
}

static void add_condition(Selector *selector, Tokens condition) {
  int64_t value = is(condition.begin, "true");
  if (!evaluate_constant(condition, &value) &&
      !(condition.end == condition.begin + 1 && is_any(condition.begin, "true false")))
    vec_push(&selector->conditions, condition);
  else if (!value)
    selector->processors = 0;
}

static bool take_score(Parser *p, Tokens *properties) {
  if (is_empty(*properties))
    return true;
  Token *open = properties->begin + 1;
  int64_t score = 0;
  if (!is(properties->begin, "score") || !opens(open, "(") || !is(skip(open), ":"))
    return true;
  properties->begin = skip(open) + 1;
  bool is_known = evaluate_constant(inside(open), &score) && score >= 0;
  p->selector->score += (uint64_t)score;
  return is_known || malformed(p, open + 1);
}

static bool property_list(Parser *p, const Token *set, const Token *trait, Tokens properties) {
  TokenLists list = split_list(properties, ",");
  VEC_FOR_EACH (property, list) {
    const char *name = property_name(property);
    vec_push(&p->selector->traits,
             intern(format("%s %s %s", token_text(set), token_text(trait), name)));
    if (is_any(set, "device target_device") && is_any(trait, "kind arch isa"))
      device_property(p, set, trait, name);
    else if (!is(set, "implementation"))
      return malformed(p, trait);
    else if (!is_implemented(p, trait, name))
      p->selector->processors = 0;
  }
  return true;
}

static bool trait(Parser *p, const Token *set, Tokens tokens) {
  Selector *selector = p->selector;
  const Token *name = tokens.begin;
  Tokens properties = opens(tokens.begin + 1, "(") ? inside(tokens.begin + 1) : (Tokens){0};
  if (is_empty(tokens) || name->kind != TOKEN_WORD)
    return malformed(p, name);
  if (!take_score(p, &properties))
    return false;
  if (is(set, "construct"))
    vec_push(&selector->constructs, is(name, "do") ? intern("for") : token_text(name));
  else if (is(set, "user") && is(name, "condition") && !is_empty(properties))
    add_condition(selector, properties);
  else if (is(set, "target_device") && is(name, "device_num"))
    selector->device_number = properties;
  else if (!is_empty(properties))
    return property_list(p, set, name, properties);
  else if (!is(set, "implementation"))
    return malformed(p, name);
  else if (!is_required(p->compilation, token_text(name)))
    selector->processors = 0;
  vec_push(&selector->traits, intern(spell_compact(tokens)));
  return true;
}

bool parse_selector(const Compilation *compilation, const Token *place, Tokens tokens,
                    Selector *out) {
  *out = (Selector){.processors = RUNS_ANYWHERE, .target_devices = RUNS_ANYWHERE};
  Parser p = {compilation, place, out, .all = RUNS_ANYWHERE};
  TokenLists sets = split_list(tokens, ",");
  VEC_FOR_EACH (set, sets) {
    Token *name = set.begin;
    if (!is_any(name, "construct device target_device implementation user") || !is(name + 1, "=") ||
        !opens(name + 2, "{"))
      return malformed(&p, name);
    TokenLists traits = split_list(inside(name + 2), ",");
    VEC_FOR_EACH (item, traits)
      if (!trait(&p, name, item))
        return false;
  }
  if (!p.matches || !out->device_traits)
    out->processors &= p.all;
  else
    out->processors &= equals(p.matches, "match_any") ? p.some : ~p.some;
  out->processors = out->target_devices ? out->processors : 0;
  return true;
}

bool is_conditional(const Selector *selector) {
  return selector->conditions.count || selector->target_devices != RUNS_ANYWHERE;
}

bool is_neutral(const Selector *selector) {
  return !selector->constructs.count && !selector->device_traits && !is_conditional(selector) &&
         is_empty(selector->device_number);
}

static bool holds(Strings strings, const char *wanted) {
  VEC_FOR_EACH (string, strings)
    if (equals(string, wanted))
      return true;
  return false;
}

bool names_construct(const Selector *selector, const char *name) {
  return holds(selector->constructs, name);
}

// ---- Choosing

void add_constructs(Strings *context, const Token *name) {
  if (is(name, "target") && is_any(name + 1, "data enter exit update"))
    return;
  Strings around = is(name, "target") ? (Strings){0} : *context;
  *context = (Strings){.items = around.items, .count = around.count};
  for (; is_any(name, "target teams distribute parallel for do simd loop masked master taskloop");
       name++)
    vec_push(context, is(name, "do") ? intern("for") : token_text(name));
}

static uint64_t power_of_two(int exponent) {
  return UINT64_C(1) << (exponent < 56 ? exponent : 56);
}

// 0 if it does not match. A match with an inner construct counts for more.
static uint64_t score_of(const Selector *selector, Strings constructs, Processor processor) {
  uint64_t sum = 1 + selector->score + selector->device_traits * power_of_two(constructs.count);
  int place = constructs.count;
  for (int i = selector->constructs.count - 1; i >= 0; i--) {
    do
      place--;
    while (place >= 0 && !equals(constructs.items[place], selector->constructs.items[i]));
    if (place < 0)
      return 0;
    sum += power_of_two(place);
  }
  return selector->processors & processor ? sum : 0;
}

static bool is_strict_subset(const Selector *part, const Selector *whole) {
  VEC_FOR_EACH (trait, part->traits)
    if (!holds(whole->traits, trait))
      return false;
  return part->traits.count < whole->traits.count;
}

// A function that a device runs counts as standing in a target construct.
static Strings seen_from(Strings constructs, Processor processor) {
  if (processor != RUNS_ON_GPU || holds(constructs, "target"))
    return constructs;
  Strings all = {0};
  vec_push(&all, "target");
  VEC_FOR_EACH (construct, constructs)
    vec_push(&all, construct);
  return all;
}

static int best_of(Selectors selectors, const uint64_t *scores) {
  int best = -1;
  VEC_FOR_EACH (selector, selectors) {
    if (!scores[selector_index])
      continue;
    if (best < 0 || is_strict_subset(selectors.items[best], selector) ||
        (scores[selector_index] > scores[best] &&
         !is_strict_subset(selector, selectors.items[best])))
      best = selector_index;
  }
  return best;
}

Ranking rank_selectors(Selectors selectors, Strings constructs, Processor processor) {
  uint64_t *scores = NEW_ARRAY(uint64_t, selectors.count);
  VEC_FOR_EACH (selector, selectors)
    scores[selector_index] = score_of(selector, seen_from(constructs, processor), processor);
  Ranking ranking = {0};
  for (int best; (best = best_of(selectors, scores)) >= 0; scores[best] = 0) {
    vec_push(&ranking, best);
    if (!is_conditional(selectors.items[best]))
      break;
  }
  return ranking;
}
