// Replaces each metadirective with the directive that it chooses. Where that depends on a condition
// or on the device, the code that it applies to is written once for each choice, under an IF.
#include "frontend/fortran/openmp/text.h"

#include "frontend/directive/directive.h"

#include <string.h>

#define OPEN_BLOCK "      block; integer(4) :: gw__offloads"

typedef struct {
  const Compilation *compilation;
  Strings constructs;
  Processor processors;
} Context;

typedef struct {
  const Line *line;
  Selectors selectors;
  Lines variants; // one for each selector, and last the default
  LineRange body;
  bool has_end;
} Metadirective;

static void resolve(Context context, LineRange range, Lines *out);

static void add_line(Lines *out, const Line *place, const char *text) {
  vec_push(out, (Line){text, place->loc});
}

static bool is_metadirective(Token *name) {
  return name && (is(name, "metadirective") || match_name(name, "begin metadirective"));
}

// ---- Extents

static const Line *find_end(LineRange rest) {
  for (int depth = 0; rest.begin < rest.end; rest.begin++) {
    Token *name = name_of_directive(rest.begin);
    depth += name && match_name(name, "begin metadirective");
    if (name && match_name(name, "end metadirective") && depth-- == 0)
      break;
  }
  return rest.begin;
}

// ---- Parsing

static Line variant_after(const Line *line, const Token *before, const Token *close) {
  return (Line){
      format("!$omp %.*s", (int)(close->column - before->column - 1), line->text + before->column),
      line->loc};
}

static bool parse_clause(const Context *context, Metadirective *m, Token *name, Line *otherwise) {
  Tokens all = opens(name + 1, "(") ? inside(name + 1) : (Tokens){0};
  Token *colon = NULL;
  for (Token *at = all.begin; at < all.end; at = skip(at))
    colon = is(at, ":") ? at : colon;
  if (is_any(name, "default otherwise") && all.begin) {
    *otherwise = variant_after(m->line, name + 1, all.end);
    return true;
  }
  if (!is(name, "when") || !colon) {
    diag_error(m->line->loc, "expected 'when(selector: directive)' or 'otherwise' for '%s'",
               token_text(name));
    return false;
  }
  Selector *selector = NEW(Selector);
  vec_push(&m->selectors, selector);
  vec_push(&m->variants, variant_after(m->line, colon, all.end));
  return read_selector(context->compilation, m->line, (Tokens){all.begin, colon}, selector);
}

static bool parse(const Context *context, Metadirective *m, LineRange rest) {
  Token *name = name_of_directive(m->line);
  Line otherwise = {"!$omp nothing", m->line->loc};
  m->has_end = is(name, "begin");
  for (Token *at = name + 1 + m->has_end; at->kind != TOKEN_END; at = skip(at))
    if (!is_any(at, "( ,") && !parse_clause(context, m, at, &otherwise))
      return false;
  vec_push(&m->variants, otherwise);
  m->body = (LineRange){rest.begin, m->has_end ? find_end(rest) : rest.begin};
  VEC_FOR_EACH (variant, m->variants) {
    Token *first = name_of_directive(&variant);
    if (!m->has_end && (!is_standalone(first) || is(first, "atomic")))
      m->body.end = after_loop_or_block(rest);
  }
  if (m->has_end && m->body.end == rest.end)
    diag_error(m->line->loc, "'begin metadirective' has no 'end' directive");
  return !m->has_end || m->body.end < rest.end;
}

// ---- Writing

static void write_variant(Context context, const Metadirective *m, int choice, Lines *out) {
  const Line *variant = &m->variants.items[choice];
  Token *name = name_of_directive(variant);
  Lines lines = {0};
  vec_push(&lines, *variant);
  for (const Line *line = m->body.begin; line < m->body.end; line++)
    vec_push(&lines, *line);
  if (m->has_end && !is_standalone(name))
    add_line(&lines, m->body.end, format("!$omp end %s", written_name(variant, name)));
  resolve(context, (LineRange){lines.items, lines.items + lines.count}, out);
}

static const char *source_text(Tokens tokens) {
  const char *start = tokens.begin->text;
  return arena_string(start, (size_t)(tokens.end[-1].text + tokens.end[-1].length - start));
}

// Opens a BLOCK in which gw__offloads says whether a construct for that device would leave the
// host.
static void ask_for_device(Lines *out, const Line *place, const char *device) {
  add_line(out, place, OPEN_BLOCK);
  add_line(out, place, ASSIGN("__gw_omp_offloads,gw__offloads,(%s)", device));
}

static void open_test(Lines *out, const Line *place, const Selector *selector) {
  Text test = {0};
  if (selector->target_devices == RUNS_ANYWHERE) {
    add_line(out, place, OPEN_BLOCK);
    text_add(&test, ".true.");
  } else {
    ask_for_device(out, place,
                   is_empty(selector->device_number) ? DEFAULT_DEVICE
                                                     : source_text(selector->device_number));
    text_format(&test, "gw__offloads %s 0", selector->target_devices == RUNS_ON_GPU ? "/=" : "==");
  }
  VEC_FOR_EACH (condition, selector->conditions)
    text_format(&test, " .and. (%s)", source_text(condition));
  add_line(out, place, format("      if (%s) then", text_string(&test)));
}

static void write_ranking(Context context, const Metadirective *m, Ranking ranking, Lines *out) {
  int choice = ranking.count ? ranking.items[0] : m->selectors.count;
  if (!ranking.count || !is_conditional(m->selectors.items[choice])) {
    write_variant(context, m, choice, out);
    return;
  }
  open_test(out, m->line, m->selectors.items[choice]);
  write_variant(context, m, choice, out);
  add_line(out, m->line, "      else");
  write_ranking(context, m, (Ranking){.items = ranking.items + 1, .count = ranking.count - 1}, out);
  add_line(out, m->line, "      end if; end block");
}

static bool are_same(Lines a, Lines b) {
  for (int i = 0; a.count == b.count && i < a.count; i++)
    if (!equals(a.items[i].text, b.items[i].text))
      return false;
  return a.count == b.count;
}

static void add_lines(Lines *out, Lines lines) {
  VEC_FOR_EACH (line, lines)
    vec_push(out, line);
}

// After the line that opens the IF.
static void write_both(Lines *out, const Line *place, Lines on_gpu, Lines on_host) {
  add_lines(out, on_gpu);
  add_line(out, place, "      else");
  add_lines(out, on_host);
  add_line(out, place, "      end if; end block");
}

static Lines lines_for(Context context, const Metadirective *m, Processor processor) {
  Lines lines = {0};
  write_ranking(context, m, rank_selectors(m->selectors, context.constructs, processor), &lines);
  return lines;
}

// No device runs a procedure that holds a target construct.
static bool may_start_target(const Metadirective *m) {
  VEC_FOR_EACH (variant, m->variants)
    if (is(name_of_directive(&variant), "target"))
      return true;
  return false;
}

static void write_metadirective(Context context, const Metadirective *m, Lines *out) {
  if (context.processors != RUNS_ANYWHERE || may_start_target(m)) {
    add_lines(
        out, lines_for(context, m, context.processors == RUNS_ON_GPU ? RUNS_ON_GPU : RUNS_ON_HOST));
    return;
  }
  Lines on_gpu = lines_for(context, m, RUNS_ON_GPU), on_host = lines_for(context, m, RUNS_ON_HOST);
  if (are_same(on_gpu, on_host)) {
    add_lines(out, on_host);
    return;
  }
  add_line(out, m->line, "      block; use omp_lib, only: gw__is_host => omp_is_initial_device");
  add_line(out, m->line, "      if (.not. gw__is_host()) then");
  write_both(out, m->line, on_gpu, on_host);
}

// ---- Constructs

static Lines version_of(Context context, LineRange construct, Processor processors) {
  Lines lines = {0};
  vec_push(&lines, *construct.begin++);
  context.processors = processors;
  resolve(context, construct, &lines);
  return lines;
}

// A target construct falls back to the host with what the metadirectives in it choose there.
static void write_construct(Context context, LineRange construct, Lines *out) {
  const Line *line = construct.begin;
  Token *name = name_of_directive(line);
  add_constructs(&context.constructs, name);
  bool is_target = is_target_construct(name);
  Lines on_gpu = version_of(context, construct, is_target ? RUNS_ON_GPU : context.processors);
  Lines on_host = is_target ? version_of(context, construct, RUNS_ON_HOST) : on_gpu;
  if (are_same(on_gpu, on_host)) {
    add_lines(out, on_gpu);
    return;
  }
  ask_for_device(out, line, clause_text(name, "device", DEFAULT_DEVICE));
  add_line(out, line,
           format("      if (gw__offloads /= 0 .and. (%s)) then", condition_of_target(name)));
  on_host.items[0].text =
      format("!$omp %s " ON_HOST, text_between(line, name, lex_openmp(line).end));
  write_both(out, line, on_gpu, on_host);
}

static void resolve(Context context, LineRange range, Lines *out) {
  while (range.begin < range.end) {
    const Line *line = range.begin++;
    Token *name = name_of_directive(line);
    Metadirective m = {.line = line};
    if (is_metadirective(name)) {
      if (!parse(&context, &m, range))
        return;
      write_metadirective(context, &m, out);
      range.begin = m.body.end + m.has_end;
    } else if (name && !is_standalone(name)) {
      range.begin = after_construct(name, range);
      write_construct(context, (LineRange){line, range.begin}, out);
    } else {
      vec_push(out, *line);
    }
  }
}

Lines resolve_metadirectives(const Compilation *compilation, Lines lines) {
  bool has_any = false;
  VEC_FOR_EACH (line, lines)
    has_any = has_any || is_metadirective(name_of_directive(&line));
  Lines out = {0};
  if (has_any)
    resolve((Context){compilation, .processors = RUNS_ANYWHERE},
            (LineRange){lines.items, lines.items + lines.count}, &out);
  return has_any ? out : lines;
}
