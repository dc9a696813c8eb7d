// Picks our directives among a file's OpenMP pragmas: the target constructs, all that they hold,
// `declare target`, and the constructs that an earlier attempt found device code to reach.
#include "frontend/directive/omp.h"

#include "frontend/c/markers.h"
#include "frontend/c/scan/declaration.h"
#include "frontend/c/scan/unit.h"

typedef struct {
  Unit *unit;
  VEC(Token *) blocks; // the `declare target` pragmas that are still open
  Token *target_end;   // of the last target region
} Finder;

static Tokens openmp_words(const Token *token) {
  return token->directive ? (Tokens){0} : openmp_line(token);
}

static Directive *adopt(Finder *f, Token *pragma, Directive *directive) {
  pragma->directive = directive;
  if (directive) {
    vec_push(&f->unit->directives, directive);
    f->unit->offloads |= directive->leaves & HOST_LEAVES || !pragma->file->is_system;
  }
  return directive;
}

static Directive *adopt_line(Finder *f, Token *pragma, Tokens line) {
  const char *implicit = map_get(&f->unit->findings->implicit_clauses, pragma);
  return adopt(f, pragma,
               parse_openmp(pragma, implicit
                                        ? lex_line(format("%s %s", spell(line), implicit), pragma)
                                        : line));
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

// ---- Variants and reductions

static bool is_left_alone(const Variant *variant, Variants all) {
  VEC_FOR_EACH (other, all)
    if (same_token(other.name, variant->name) && (!is_neutral(&other.selector) || !other.place))
      return false;
  return true;
}

// Clang sees neither a device nor our constructs.
static void take_variants(Finder *f) {
  Unit *unit = f->unit;
  Variants all = find_variants(&unit->compilation, unit->source);
  bool dispatches = all.count && find_word(unit->source, MARK_DISPATCH);
  VEC_FOR_EACH (variant, all)
    if (dispatches || !is_left_alone(&variant, all))
      vec_push(&unit->variants, variant);
  if (unit->variants.count)
    unit->contexts = find_contexts(unit->source);
}

// Unlike an expression's, a type's angle brackets always pair.
static TokenLists split_types(Tokens list) {
  TokenLists types = {0};
  int depth = 0;
  for (Token *at = list.begin; at <= list.end; at = skip(at)) {
    depth += is(at, "<") - is(at, ">") - 2 * is(at, ">>");
    if (at == list.end || (!depth && is(at, ","))) {
      vec_push(&types, (Tokens){list.begin, at});
      list.begin = at + 1;
    }
  }
  return types;
}

// `(name : types : combiner) initializer(...)`. Clang reports any other form.
static void note_reduction(Finder *f, Token *pragma, Token *open) {
  Tokens all = opens(open, "(") ? inside(open) : (Tokens){open, open};
  Token *first = find_outer(all, ":"), *rest = skip(open);
  Token *second = first ? find_outer((Tokens){first + 1, all.end}, ":") : NULL;
  if (!second)
    return;
  bool has_initializer = is(rest, "initializer") && opens(rest + 1, "(");
  vec_push(&f->unit->reductions,
           (DeclaredReduction){pragma,
                               {all.begin, first},
                               split_types((Tokens){first + 1, second}),
                               {second + 1, all.end},
                               has_initializer ? inside(rest + 1) : (Tokens){0}});
}

// ---- The rest

static void note_requirements(Finder *f, Token *at) {
  for (; at->kind != TOKEN_END; at = skip(at))
    if (enum_named(&omp_requirements, token_text(at)) != ENUM_INVALID)
      f->unit->requirements |= (int)enum_named(&omp_requirements, token_text(at));
    else if (is(at, "atomic_default_mem_order") && opens(at + 1, "("))
      f->unit->orders_atomics = !is(at + 2, "relaxed");
}

// A device has one copy of a global, which teams that each expect their own would race for.
static void check_global_allocator(const Finder *f, Token *pragma, Token *open) {
  if (!opens(open, "(") || !is(skip(open), "allocator") ||
      !is_any(skip(open) + 2, "omp_pteam_mem_alloc omp_cgroup_mem_alloc"))
    return;
  for (Token *at = pragma; at < f->unit->source.end; at++) {
    Tokens line = openmp_line(at);
    if (line.begin && is_any(line.begin + 1, "target teams") && find_outer(line, "teams")) {
      diag_error(token_loc(pragma),
                 "a global cannot be in each team's memory; declare it in 'teams'");
      return;
    }
  }
}

// Clang makes plain code of these, or none.
static bool is_left_to_clang(Tokens line) {
  return (is(line.begin + 1, "atomic") && find_outer(line, "compare")) ||
         is_any(line.begin + 1, "tile unroll assume error declare");
}

static void visit(Finder *f, Token *pragma, Tokens line) {
  Token *name = line.begin + 1 + is(line.begin + 1, "begin"),
        *rest = match_name(name, "declare target");
  if (rest) {
    begin_or_list(f, pragma, rest);
  } else if (match_name(name, "end declare target")) {
    end_block(f, pragma);
  } else if (match_name(name, "declare reduction")) {
    note_reduction(f, pragma, name + 2);
  } else if (match_name(name, "declare mapper")) {
    adopt_line(f, pragma, line);
  } else if (is(name, "allocate") && pragma >= f->target_end && !enclosing_brace(pragma)) {
    check_global_allocator(f, pragma, name + 1);
  } else if (is(name, "requires")) {
    note_requirements(f, name + 1);
  } else if (is(name, "target") || (pragma < f->target_end && !is_left_to_clang(line))) {
    adopt_line(f, pragma, line);
    if (pragma->directive && pragma->directive->leaves & LEAF_TARGET && pragma >= f->target_end)
      f->target_end = scan_statement(pragma + 1).tokens.end;
  }
}

// ---- Constructs outside any target region

static bool suits_device(Tokens line) {
  return is_any(line.begin + 1, "parallel for distribute loop simd sections section single master "
                                "masked critical barrier flush atomic task taskloop taskgroup "
                                "taskwait taskyield ordered scan scope allocate cancel "
                                "cancellation depobj nothing") ||
         is_left_to_clang(line);
}

// Clang makes code of these that a device can run as it is.
static bool needs_no_runtime(Tokens line) {
  return is(line.begin + 1, "simd") || is_left_to_clang(line) || is(line.begin + 1, "nothing") ||
         (is(line.begin + 1, "atomic") && !find_outer(line, "seq_cst acq_rel acquire release"));
}

// The statement scanner takes a pragma that is not ours to govern what follows.
static Tokens construct_at(Token *pragma, Tokens line) {
  return openmp_stands_alone(line.begin + 1) ? (Tokens){pragma, pragma + 1}
                                             : scan_statement(pragma).tokens;
}

// The host's threads may share the variable of a task reduction that begins elsewhere.
static bool can_adopt(Tokens construct) {
  bool has_reduction = false;
  for (Token *at = construct.begin; at < construct.end; at++) {
    Tokens line = openmp_words(at);
    if (at->directive || (line.begin && !suits_device(line)))
      return false;
    has_reduction |= line.begin && find_outer(line, "reduction task_reduction");
    if (line.begin && find_outer(line, has_reduction ? "detach" : "detach in_reduction"))
      return false;
  }
  return true;
}

// What stands in a `simd` loop goes with that.
static void adopt_construct(Finder *f, Tokens construct) {
  for (Token *at = construct.begin; at < construct.end; at++) {
    Tokens line = openmp_words(at);
    if (line.begin && is(line.begin + 1, "simd") && find_word(line, "inscan"))
      at = construct_at(at, line).end - 1;
    else if (line.begin && !needs_no_runtime(line))
      adopt_line(f, at, line);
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
  if (unit->offloads && diag_error_count() == errors) {
    take_variants(&f);
    find_orphans(&f);
  }
  return diag_error_count() == errors;
}
