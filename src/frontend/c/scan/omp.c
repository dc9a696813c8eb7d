// Picks our directives among a file's OpenMP pragmas: the target constructs, all that they hold,
// `declare target`, and the constructs that an earlier attempt found device code to reach.
#include "frontend/directive/omp.h"

#include "frontend/c/scan/declaration.h"
#include "frontend/c/scan/unit.h"

typedef struct {
  Unit *unit;
  VEC(Token *) blocks; // the `declare target` pragmas that are still open
  Token *target_end;   // of the last target region
} Finder;

static Tokens openmp_words(const Token *token) {
  Tokens line =
      token->kind == TOKEN_PRAGMA && !token->directive ? pragma_tokens(token) : (Tokens){0};
  return line.begin && is(line.begin, "omp") ? line : (Tokens){0};
}

static Directive *adopt(Finder *f, Token *pragma, Directive *directive) {
  pragma->directive = directive;
  if (directive) {
    vec_push(&f->unit->directives, directive);
    f->unit->offloads |= directive->leaves & HOST_LEAVES || !pragma->file->is_system;
  }
  return directive;
}

// ---- declare target

static void add_names(Finder *f, const Directive *directive, TokenLists names, NameRole role,
                      Token *place) {
  VEC_FOR_EACH (name, names)
    if (is_empty(name))
      directive_error(directive, "expected a name in 'declare target'");
    else
      vec_push(&f->unit->names, (Named){name, role, directive, place});
}

static bool is_for_host_alone(Token *at) {
  for (; at->kind != TOKEN_END; at = skip(at))
    if (is(at, "device_type") && opens(at + 1, "(") && is(at + 2, "host"))
      return true;
  return false;
}

// `at` follows `declare target`.
static void begin_or_list(Finder *f, Token *pragma, Token *at) {
  Directive *directive = adopt(f, pragma, empty_openmp(pragma));
  bool has_list = false, is_for_host = is_for_host_alone(at);
  for (; at->kind != TOKEN_END; at = skip(at)) {
    if (!opens(at, "(") || is_any(at - 1, "device_type indirect"))
      continue;
    if (!is_any(at - 1, "target to enter link"))
      directive_error(directive, "clause '%s' is not supported on 'declare target'",
                      token_text(at - 1));
    if (!is_for_host)
      add_names(f, directive, split_list(inside(at), ","),
                is(at - 1, "link") ? NAMES_LINK : NAMES_FOR_DEVICE, pragma);
    has_list = true;
  }
  if (has_list)
    return;
  vec_push(&f->blocks, pragma);
  directive->block = is_for_host ? BLOCK_NONE : BLOCK_BEGINS;
}

// Clang shows an attribute of a variable only on its definition.
static void add_externs(Finder *f, const Directive *directive, Tokens block) {
  for (Token *at = block.begin; at < block.end;
       at = is(at, "{") && opens_namespace(at) ? at + 1 : skip(at)) {
    Token *end = is(at, "extern") && !at->file->is_system
                     ? find_outer((Tokens){at, block.end}, "; {")
                     : NULL;
    if (end && is(end, ";"))
      add_names(f, directive, declared_variables((Tokens){at, end}), NAMES_EXTERN, end);
  }
}

static void end_block(Finder *f, Token *pragma) {
  if (!f->blocks.count) {
    diag_error(token_loc(pragma), "'end declare target' has no 'declare target' before it");
    return;
  }
  Token *begin = vec_pop(&f->blocks);
  Directive *directive = adopt(f, pragma, empty_openmp(pragma));
  if (begin->directive->block == BLOCK_NONE)
    return;
  Token *brace = enclosing_brace(begin);
  if (brace && !opens_namespace(brace)) {
    begin->directive->block = BLOCK_NONE;
    vec_push(&f->unit->member_blocks, (Tokens){begin + 1, pragma});
    return;
  }
  directive->block = BLOCK_ENDS;
  if (!f->blocks.count)
    add_externs(f, directive, (Tokens){begin + 1, pragma});
}

// ---- Variants

static bool mentions_any(Tokens line, const char *words) {
  for (const Token *at = line.begin; at < line.end; at++)
    if (is_any(at, words))
      return true;
  return false;
}

static unsigned selected_construct(Tokens selector) {
  static const struct {
    const char *name;
    Leaf leaf;
  } constructs[] = {{"target", LEAF_TARGET},
                    {"teams", LEAF_TEAMS},
                    {"parallel", LEAF_PARALLEL},
                    {"for", LEAF_FOR},
                    {"simd", LEAF_SIMD}};
  for (int i = 0; i < COUNT_OF(constructs); i++)
    if (selector.end == selector.begin + 1 && is(selector.begin, constructs[i].name))
      return constructs[i].leaf;
  return 0;
}

// `(function) match(construct = {name, ...})`. Returns false for any other form.
static bool add_variant(Finder *f, Token *pragma, Token *at) {
  Token *set = opens(at, "(") ? match_name(skip(at), "match ( construct =") : NULL;
  if (!set || !opens(set, "{") || !is(skip(set), ")") || skip(set)[1].kind != TOKEN_END)
    return false;
  Variant variant = {.pragma = pragma, .function = inside(at)};
  TokenLists selectors = split_list(inside(set), ",");
  VEC_FOR_EACH (selector, selectors) {
    vec_push(&variant.constructs, selected_construct(selector));
    if (!vec_last(&variant.constructs))
      return false;
  }
  vec_push(&f->unit->variants, variant);
  return true;
}

// Clang sees neither a device nor our constructs, so the device's code would silently lack these.
static bool is_beyond_us(Finder *f, Token *pragma, Tokens line) {
  Token *name = line.begin + 1 + is(line.begin + 1, "begin");
  Token *variant = match_name(name, "declare variant");
  if (pragma->file->is_system || (variant && add_variant(f, pragma, variant)))
    return false;
  bool names_device = mentions_any(line, "target target_device host nohost cpu gpu arch isa teams");
  if (variant)
    return names_device || mentions_any(line, "parallel for simd");
  return match_name(name, "declare mapper") || (names_device && is(name, "metadirective"));
}

// ---- The rest

static void note_requirements(Finder *f, Token *at) {
  for (; at->kind != TOKEN_END; at = skip(at))
    if (enum_named(&omp_requirements, token_text(at)) != ENUM_INVALID)
      f->unit->requirements |= (int)enum_named(&omp_requirements, token_text(at));
}

// Clang makes plain instructions of the atomics that we do not know.
static bool is_left_to_clang(Tokens line) {
  return is(line.begin + 1, "atomic") && find_outer(line, "compare");
}

static void visit(Finder *f, Token *pragma, Tokens line) {
  Token *name = line.begin + 1 + is(line.begin + 1, "begin"),
        *rest = match_name(name, "declare target");
  if (rest) {
    begin_or_list(f, pragma, rest);
  } else if (match_name(name, "end declare target")) {
    end_block(f, pragma);
  } else if (is_beyond_us(f, pragma, line)) {
    diag_error(token_loc(pragma), "'#pragma omp %s' is not supported with offloading",
               spell((Tokens){name, name + 1 + is(name, "declare")}));
  } else if (is(name, "requires")) {
    note_requirements(f, name + 1);
  } else if (is(name, "target") || (pragma < f->target_end && !is_left_to_clang(line))) {
    adopt(f, pragma, parse_openmp(pragma, line));
    if (pragma->directive && pragma->directive->leaves & LEAF_TARGET && pragma >= f->target_end)
      f->target_end = scan_statement(pragma + 1).tokens.end;
  }
}

// ---- Constructs outside any target region

static bool suits_device(Tokens line) {
  return is_any(line.begin + 1, "parallel for distribute loop simd sections section single master "
                                "masked critical barrier flush atomic");
}

// Clang makes code of these that a device can run as it is.
static bool needs_no_runtime(Tokens line) {
  return is(line.begin + 1, "simd") || is_left_to_clang(line) ||
         (is(line.begin + 1, "atomic") && !mentions_any(line, "seq_cst acq_rel acquire release"));
}

static bool stands_alone_in_clang(Tokens line) {
  return is_any(line.begin + 1, "barrier flush");
}

// The statement scanner takes a pragma that is not ours to govern what follows.
static Tokens construct_at(Token *pragma, Tokens line) {
  return stands_alone_in_clang(line) ? (Tokens){pragma, pragma + 1} : scan_statement(pragma).tokens;
}

static bool can_adopt(Tokens construct) {
  for (Token *at = construct.begin; at < construct.end; at++) {
    Tokens line = openmp_words(at);
    if (at->directive || (line.begin && !suits_device(line)))
      return false;
  }
  return true;
}

static void adopt_construct(Finder *f, Tokens construct) {
  for (Token *at = construct.begin; at < construct.end; at++) {
    Tokens line = openmp_words(at);
    if (line.begin && !needs_no_runtime(line))
      adopt(f, at, parse_openmp(at, line));
  }
}

static void find_orphans(Finder *f) {
  Unit *unit = f->unit;
  for (Token *at = unit->source.begin; at < unit->source.end; at++) {
    Tokens line = openmp_words(at);
    Tokens construct = line.begin && suits_device(line) ? construct_at(at, line) : (Tokens){0};
    if (is_empty(construct))
      continue;
    if (set_has(&unit->findings->device_constructs, at))
      adopt_construct(f, construct);
    else if (!needs_no_runtime(line) && can_adopt(construct))
      vec_push(&unit->host_constructs, construct);
    at = construct.end - 1;
  }
}

bool scan_openmp(Unit *unit) {
  int errors = diag_error_count();
  Finder f = {.unit = unit, .target_end = unit->source.begin};
  for (Token *at = unit->source.begin; at < unit->source.end; at++) {
    Tokens line = openmp_words(at);
    if (line.begin)
      visit(&f, at, line);
  }
  VEC_FOR_EACH (pragma, f.blocks)
    diag_error(token_loc(pragma), "'declare target' has no 'end declare target' after it");
  if (unit->offloads && diag_error_count() == errors)
    find_orphans(&f);
  return diag_error_count() == errors;
}
