// Parses a pipeline's text into steps, and runs them.
#include "passes/manager.h"

#include "ir/verify.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PIPELINE_DEPTH = 16 };
#define SPACES " \t\r\n"

typedef struct {
  const char *name, *value;
} Option;
typedef VEC(Option) Options;

struct PassOptions {
  Options defaults, given; // the last of a name counts
};

typedef struct Step Step;
typedef VEC(Step *) Steps;
struct Step {
  const char *name;
  const PassDef *pass; // NULL: `nested` runs on the ops called `name`
  PassOptions options;
  Steps nested;
  double seconds;
};

static const char *find_option(Options options, const char *name) {
  for (int i = options.count - 1; i >= 0; i--)
    if (equals(options.items[i].name, name))
      return options.items[i].value;
  return NULL;
}

const char *option_text(const PassOptions *options, const char *name) {
  const char *value = find_option(options->given, name);
  return value ? value : find_option(options->defaults, name);
}

int64_t option_int(const PassOptions *options, const char *name) {
  return strtoll(option_text(options, name), NULL, 10);
}

bool option_bool(const PassOptions *options, const char *name) {
  const char *value = option_text(options, name);
  return equals(value, "true") || equals(value, "1");
}

static const char *take_until(const char **text, const char *stops) {
  size_t length = strcspn(*text, stops);
  *text += length;
  return arena_string(*text - length, length);
}

static bool take(const char **text, char c) {
  *text += strspn(*text, SPACES);
  if (**text != c)
    return false;
  *text += c != '\0';
  return true;
}

static const char *parse_value(const char **text) {
  char opener = **text;
  if (opener != '{' && opener != '"' && opener != '\'')
    return take_until(text, SPACES "}");
  ++*text;
  char closer[] = {(char)(opener == '{' ? '}' : opener), '\0'};
  const char *value = take_until(text, closer);
  take(text, closer[0]);
  return value;
}

// `name=value name ...`, up to a closing brace or the end.
static Options parse_options(const char **text) {
  Options options = {0};
  while (*(*text += strspn(*text, SPACES)) && **text != '}') {
    Option option = {take_until(text, SPACES "=}"), "true"};
    if (**text == '=') {
      ++*text;
      option.value = parse_value(text);
    }
    vec_push(&options, option);
  }
  return options;
}

static bool is_integer(const char *text) {
  char *end = NULL;
  (void)strtoll(text, &end, 10);
  return *text && !*end;
}

static bool is_truth(const char *text) {
  return equals(text, "true") || equals(text, "false");
}

// An option's default tells what kind of value it takes.
static bool check_option(const Step *step, Option option) {
  const char *fallback = find_option(step->options.defaults, option.name);
  const char *value = option.value;
  if (!fallback)
    diag_error(NO_LOC, "no such option '%s' of pass '%s'", option.name, step->name);
  else if (is_truth(fallback) && !is_truth(value) && !equals(value, "0") && !equals(value, "1"))
    diag_error(NO_LOC, "option '%s' takes true or false, not '%s'", option.name, value);
  else if (is_integer(fallback) && !is_integer(value))
    diag_error(NO_LOC, "option '%s' takes an integer, not '%s'", option.name, value);
  else
    return true;
  return false;
}

static bool parse_pass(const char **text, Step *step) {
  step->pass = pass_named(step->name);
  if (!step->pass) {
    diag_error(NO_LOC, "'%s' does not refer to a registered pass or pass pipeline", step->name);
    return false;
  }
  const char *defaults = step->pass->options ? step->pass->options : "";
  step->options.defaults = parse_options(&defaults);
  if (!take(text, '{'))
    return true;
  step->options.given = parse_options(text);
  if (!take(text, '}')) {
    diag_error(NO_LOC, "missing closing '}' while processing pass options");
    return false;
  }
  VEC_FOR_EACH (option, step->options.given)
    if (!check_option(step, option))
      return false;
  return true;
}

static bool parse_steps(const char **text, Steps *steps, int depth) {
  char end = depth ? ')' : '\0';
  while (!take(text, end)) {
    if (!**text || **text == ')' || depth > MAX_PIPELINE_DEPTH) {
      diag_error(NO_LOC, "unbalanced or too deeply nested parentheses in the pass pipeline");
      return false;
    }
    if (take(text, ','))
      continue;
    Step *step = NEW(Step);
    step->name = take_until(text, SPACES ",(){");
    vec_push(steps, step);
    if (take(text, '(') ? !parse_steps(text, &step->nested, depth + 1) : !parse_pass(text, step))
      return false;
  }
  return true;
}

bool check_pipeline(const char *pipeline) {
  Steps steps = {0};
  return parse_steps(&pipeline, &steps, 0);
}

static void override_options(Steps steps, const Step *override) {
  VEC_FOR_EACH (step, steps) {
    override_options(step->nested, override);
    if (step->pass == override->pass)
      VEC_FOR_EACH (option, override->options.given)
        vec_push(&step->options.given, option);
  }
}

static bool run_pass(Op *root, Step *step, const PipelineOptions *options) {
  int errors = diag_error_count();
  clock_t start = clock();
  step->pass->run(root, &step->options);
  step->seconds += (double)(clock() - start) / CLOCKS_PER_SEC;
  if (diag_error_count() != errors)
    return false;

  bool is_printed = options->print_after_all ||
                    (options->print_after && equals(options->print_after, step->name));
  bool is_valid = !(options->verify_each || is_printed) ||
                  (verify(root) && verify_form(root, options->kept_form));
  if (!is_valid)
    diag_note(NO_LOC, "the IR is invalid after pass '%s'", step->name);
  if (is_printed) {
    PrintOptions print = options->print;
    print.generic |= !is_valid;
    (void)fprintf(stderr, "// -----// IR Dump After %s //----- //\n", step->name);
    print_op(root, stderr, print);
  }
  return is_valid;
}

static bool run_steps(Op *root, Steps steps, const PipelineOptions *options);

static bool run_nested(Op *root, const Step *step, const PipelineOptions *options) {
  bool takes_any = equals(step->name, "any");
  VEC_FOR_EACH (region, root->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block)
        if ((takes_any ? op_has_trait(op, ISOLATED) : equals(op->name, step->name)) &&
            !run_steps(op, step->nested, options))
          return false;
  return true;
}

static bool run_steps(Op *root, Steps steps, const PipelineOptions *options) {
  VEC_FOR_EACH (step, steps)
    if (step->pass ? !run_pass(root, step, options) : !run_nested(root, step, options))
      return false;
  return true;
}

static void print_timing(Steps steps) {
  VEC_FOR_EACH (step, steps) {
    if (step->pass)
      (void)fprintf(stderr, "%10.4f s  %s\n", step->seconds, step->name);
    print_timing(step->nested);
  }
}

bool run_pipeline(Op *module, const char *pipeline, const PipelineOptions *options) {
  Steps steps = {0};
  Steps overrides = {0};
  if (!parse_steps(&pipeline, &steps, 0))
    return false;
  VEC_FOR_EACH (text, options->overrides)
    if (!parse_steps(&text, &overrides, 0))
      return false;
  VEC_FOR_EACH (override, overrides)
    override_options(steps, override);

  // mlir-opt's pipelines start by naming the root.
  const Step *outer = steps.count == 1 ? steps.items[0] : NULL;
  if (outer && (equals(outer->name, module->name) || equals(outer->name, "any")))
    steps = outer->nested;
  bool succeeded = run_steps(module, steps, options);
  if (options->timing)
    print_timing(steps);
  return succeeded;
}
