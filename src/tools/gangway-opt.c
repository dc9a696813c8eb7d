// gangway-opt: parses a module, verifies it, runs passes on it and prints it, with mlir-opt's
// flags.
#include "dialect/reference.h"
#include "ir/alias.h"
#include "ir/parse.h"
#include "ir/source_diags.h"
#include "ir/verify.h"
#include "passes/acc/remarks.h"
#include "passes/manager.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *input, *output, *syntax, *pass_pipeline, *remarks;
  bool splits, checks_diagnostics, allows_unknown, help, version, reference, ignored;
  bool is_mapped; // the input
  Text pipeline;
  PipelineOptions run;
} Settings;

static Settings settings = {.output = "-", .syntax = "23", .run.verify_each = true};

// A flag sets a truth, or takes a value.
static const struct {
  const char *name, *help;
  bool *truth;
  const char **value;
} flags[] = {
    {"o", "Write to this file, not to standard output", .value = &settings.output},
    {"pass-pipeline", "Run these passes, as in builtin.module(func.func(cse))",
     .value = &settings.pass_pipeline},
    {"syntax", "Print the syntax of 22, 23 (default) or main", .value = &settings.syntax},
    {"split-input-file", "Treat the parts between `// -----` as files", .truth = &settings.splits},
    {"verify-diagnostics", "Check the diagnostics against expected-error comments",
     .truth = &settings.checks_diagnostics},
    {"remarks-filter", "Print the remarks of the acc passes whose names match this expression",
     .value = &settings.remarks},
    {"verify-each", "Verify after each pass (default true)", .truth = &settings.run.verify_each},
    {"allow-unregistered-dialect", "Take ops of dialects that MLIR and Flang do not have",
     .truth = &settings.allows_unknown},
    {"mlir-print-op-generic", "Print the generic form", .truth = &settings.run.print.generic},
    {"mlir-print-debuginfo", "Print locations", .truth = &settings.run.print.debuginfo},
    {"mlir-print-ir-after-all", "Print the IR after each pass",
     .truth = &settings.run.print_after_all},
    {"mlir-print-ir-after", "Print the IR after this pass", .value = &settings.run.print_after},
    {"mlir-timing", "Print the processor time of each pass", .truth = &settings.run.timing},
    {"mlir-disable-threading", "No effect: there is one thread", .truth = &settings.ignored},
    {"print-op-reference", "Print the op reference, in Markdown", .truth = &settings.reference},
    {"help", "Print this", .truth = &settings.help},
    {"version", "Print the version", .truth = &settings.version},
};

static void print_help(void) {
  puts("usage: gangway-opt [flags] [passes] [input.mlir]\n\nFlags:");
  for (int i = 0; i < COUNT_OF(flags); i++)
    printf("  %-42s %s\n",
           format("%s%s%s", flags[i].name[1] ? "--" : "-", flags[i].name,
                  flags[i].value ? " VALUE" : ""),
           flags[i].help);
  puts("\nPasses, each taking options as --pass='name=value name=value':");
  for (const PassDef *pass = all_passes; pass->flag; pass++) {
    printf("  --%-40s %s\n", pass->flag, pass->summary);
    if (pass->options && *pass->options)
      printf("  %-42s Options: %s\n", "", pass->options);
  }
}

// Returns how many arguments the flag took.
static int read_flag(char **args) {
  const char *word = args[0] + 1 + (args[0][1] == '-');
  const char *name = arena_string(word, strcspn(word, "="));
  const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
  for (int i = 0; i < COUNT_OF(flags); i++) {
    if (!equals(flags[i].name, name))
      continue;
    if (flags[i].truth && (!value || has_word("true false 1 0", value)))
      *flags[i].truth = !value || has_word("true 1", value);
    else if (flags[i].value && (value || args[1]))
      *flags[i].value = value ? value : args[1];
    else
      diag_error(NO_LOC, "missing or invalid value in '%s'", args[0]);
    return flags[i].value && !value && args[1] ? 2 : 1;
  }
  if (pass_named(name))
    text_format(&settings.pipeline, "%s{%s},", name, value ? value : "");
  else
    diag_error(NO_LOC, "unknown flag or pass '%s'; try --help", args[0]);
  return 1;
}

static bool read_arguments(char **args) {
  while (*args) {
    if (args[0][0] == '-' && args[0][1]) {
      args += read_flag(args);
      continue;
    }
    if (settings.input)
      diag_error(NO_LOC, "more than one input: '%s' and '%s'", settings.input, *args);
    settings.input = *args++;
  }
  if (settings.pass_pipeline && settings.pipeline.length)
    diag_error(NO_LOC, "'--pass-pipeline' option can't be used with individual pass options");
  if (!settings.pass_pipeline)
    settings.pass_pipeline = text_string(&settings.pipeline);
  if (settings.remarks && !select_remarks(settings.remarks))
    diag_error(NO_LOC, "--remarks-filter takes a regular expression, not '%s'", settings.remarks);
  if (!has_word("22 23 main", settings.syntax))
    diag_error(NO_LOC, "--syntax takes 22, 23 or main, not '%s'", settings.syntax);
  settings.run.print.syntax = equals(settings.syntax, "22")   ? SYNTAX_22
                              : equals(settings.syntax, "23") ? SYNTAX_23
                                                              : SYNTAX_MAIN;
  return !diag_error_count() && check_pipeline(settings.pass_pipeline);
}

// A NULL `output` means the file that -o names.
static bool transform(const Source *source, size_t length, FILE *output) {
  ParseOptions options = {.refuse_unknown_dialects = !settings.allows_unknown,
                          .is_mapped = settings.is_mapped,
                          .lines_before = source->lines_before};
  Op *module = parse_module(source->text, length, source->file, options);
  return module && verify(module) && run_pipeline(module, settings.pass_pipeline, &settings.run) &&
         (output ? print_op(module, output, settings.run.print)
                 : print_to_file(module, settings.output, settings.run.print));
}

static bool process(Source source, size_t length, FILE *output) {
  text_reset();
  diag_clear_errors();
  diag_set_handler(diag_print_with_caret, &source);
  Expectations *expectations = settings.checks_diagnostics ? expect_diagnostics(&source) : NULL;
  bool succeeded = transform(&source, length, output);
  diag_set_handler(diag_print, NULL);
  return expectations ? expectations_met(expectations) : succeeded;
}

static char *find_marker(char *text, const char *marker) {
  char *at = strstr(text, marker);
  // A longer rule is only a comment.
  while (at && at[strlen(marker)] == '-')
    at = strstr(at + 1, marker);
  return at;
}

static bool process_parts(char *text, size_t length, const char *file, FILE *output) {
  static const char marker[] = "// -----";
  const char *end = text + length;
  Source source = {.file = file};
  bool succeeded = true;
  for (char *next; (next = find_marker(text, marker)); text = next + strcspn(next + 1, "\n") + 1) {
    *next = '\0';
    source.text = text;
    succeeded &= process(source, (size_t)(next - text), output);
    (void)fprintf(output, "\n%s\n", marker);
    for (const char *c = text; c < next; c++)
      source.lines_before += *c == '\n';
  }
  source.text = text;
  return process(source, (size_t)(end - text), output) && succeeded;
}

// The output file is written only when all went well.
static bool process_file(const char *path) {
  size_t length = 0;
  const char *name = intern(equals(path, "-") ? "<stdin>" : path);
  const char *mapped =
      settings.splits || settings.checks_diagnostics ? NULL : file_map(path, &length);
  char *text = mapped ? NULL : file_read(path, &length);
  settings.is_mapped = mapped != NULL;
  if (!mapped && !text)
    return false;
  if (!settings.splits)
    return process((Source){.file = name, .text = mapped ? mapped : text}, length, NULL);
  if (equals(settings.output, "-")) {
    bool succeeded = process_parts(text, length, name, stdout);
    return file_finish(stdout, "-") && succeeded;
  }
  char *bytes = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&bytes, &size);
  bool succeeded = memory && process_parts(text, length, name, memory);
  succeeded =
      memory && fclose(memory) == 0 && succeeded && file_write(settings.output, bytes, size);
  free(bytes);
  return succeeded;
}

int main(int argc, char **argv) {
  if (argc > 0 && !read_arguments(argv + 1))
    return 1;
  if (settings.help)
    print_help();
  else if (settings.reference)
    print_op_reference(stdout);
  else if (settings.version)
    puts("gangway-opt " GANGWAY_VERSION);
  else if (!process_file(settings.input ? settings.input : "-"))
    return 1;
  return 0;
}
