// Runs Flang's stages, exchanging generic MLIR text with it; see flang.h.
#include "frontend/fortran/flang/flang.h"

#include "frontend/fortran/fir/fir_type.h"
#include "frontend/fortran/flang/messages.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "support/files.h"
#include "support/process.h"
#include "llvm/bridge.h"

#include <string.h>

// The words of the last line of `flang -###`, which quotes each and escapes with a backslash.
static Strings quoted_words(const char *text) {
  Strings words = {0};
  for (const char *at = strstr(text, "\n \""); at && (at = strchr(at, '"')); at++) {
    Text word = {0};
    for (at++; *at && *at != '"'; at++) {
      at += *at == '\\' && at[1];
      text_add_char(&word, *at);
    }
    vec_push(&words, text_string(&word));
    if (!*at || at[1] == '\n')
      break;
  }
  return words;
}

void flang_show_messages(const Flang *flang) {
  const char *text = file_read(flang->messages, NULL);
  if (text)
    print_flang_messages(text);
}

enum { INPUT_WORDS = 3 }; // -x LANGUAGE PATH

// The command that the driver would run, which ends with those. Empty if it fails.
static Strings job_of(Command *driver) {
  command_add(driver, "-###");
  const char *text = command_run(driver) == 0 ? file_read(driver->errors, NULL) : NULL;
  Strings words = text ? quoted_words(text) : (Strings){0};
  return words.count > INPUT_WORDS ? words : (Strings){0};
}

bool flang_prepare(Flang *flang, const Source *source) {
  *flang = (Flang){.source = source, .messages = temp_path("flang.txt")};
  Command command = {.errors = flang->messages};
  command_add(&command, llvm_tool("flang"), "-O2", "-c", "-o", "-");
  command_add(&command, source->debug_info ? "-g" : "-gline-tables-only");
  command_add_all(&command, source->flags);
  if (source->openacc)
    command_add(&command, "-fopenacc");
  command_add(&command, source->path);
  Strings words = job_of(&command);
  if (!words.count) {
    flang_show_messages(flang);
    return false;
  }
  for (int i = 0; i < words.count; i++) {
    if (equals(words.items[i], "-o"))
      i++;
    else if (!equals(words.items[i], "-emit-obj"))
      vec_push(i < words.count - INPUT_WORDS ? &flang->command : &flang->input, words.items[i]);
  }
  return true;
}

static bool write_ir(const Op *module, const char *path) {
  alias_long_types(module);
  return print_to_file(module, path, PRINT_FOR_LLVM);
}

static Command stage(const Flang *flang, const char *action, const char *output) {
  Command command = {.errors = flang->messages};
  command_add_all(&command, flang->command);
  command_add(&command, action, "-o", output, "-mmlir", "--mlir-print-op-generic", "-mmlir",
              "--mlir-print-debuginfo");
  return command;
}

static int lower_source(const Flang *flang, const char *output) {
  Command command = stage(flang, "-emit-hlfir", output);
  command_add_all(&command, flang->input);
  return command_run(&command);
}

static Strings with_flag_at(Strings words, int place, const char *flag) {
  Strings result = {0};
  strings_append(&result, (Strings){words.items, place, 0});
  vec_push(&result, flag);
  strings_append(&result, (Strings){words.items + place, words.count - place, 0});
  return result;
}

void flang_add_flag(Flang *flang, const char *flag) {
  enum { AFTER_FC1 = 2 };
  flang->command = with_flag_at(flang->command, AFTER_FC1, flag);
  flang->added = with_flag_at(flang->added, 0, flag);
}

// For text that -E has written. It has doubled the backslashes that were no escapes.
static const char *const FLAGS_FOR_COPY[] = {"-nocpp", "-ffixed-line-length=none", "-fbackslash"};

// The driver takes no IR, so its one job is run with that in place of the source.
static bool compile_hlfir(Command *driver, const Flang *flang, const Op *hlfir) {
  const char *input = temp_path(format("%s.mlir", path_stem(flang->source->path)));
  Strings words = job_of(driver);
  Command job = {.errors = flang->messages};
  for (int i = 0; i < words.count - INPUT_WORDS; i++) {
    if (equals(words.items[i], "-fsyntax-only"))
      return file_write(flang->messages, "", 0);
    command_add(&job, words.items[i]);
  }
  command_add(&job, input);
  return words.count && write_ir(hlfir, input) && command_run(&job) == 0;
}

bool flang_compile(const Flang *flang, const Op *hlfir) {
  Strings plain = flang->source->plain_command;
  const char *input = vec_last(&flang->input);
  Command command = {.errors = flang->messages};
  command_add(&command, plain.items[0]);
  command_add_all(&command, flang->added);
  command_add_all(&command, ((Strings){plain.items + 1, plain.count - 1, 0}));
  for (int i = 0; i < COUNT_OF(FLAGS_FOR_COPY) && !equals(input, flang->source->path); i++)
    command_add(&command, FLAGS_FOR_COPY[i]);
  command_add(&command, input);
  return hlfir ? compile_hlfir(&command, flang, hlfir) : command_run(&command) == 0;
}

bool flang_replace_source(Flang *flang, const char *text) {
  flang->original = arena_copy(flang, sizeof *flang);
  flang->command = flang->input = (Strings){0};
  strings_append(&flang->command, flang->original->command);
  strings_append(&flang->input, flang->original->input);
  const char *name = path_base(flang->source->path);
  vec_last(&flang->input) = temp_path(is_cuda_file(name) ? format("%s.f90", name) : name);
  flang->preprocessed = NULL;
  for (int i = 0; i < COUNT_OF(FLAGS_FOR_COPY); i++)
    vec_push(&flang->command, FLAGS_FOR_COPY[i]);
  return file_write(vec_last(&flang->input), text, strlen(text));
}

bool flang_write_modules(const Flang *flang, const char *text) {
  Flang other = *flang;
  if (!flang_replace_source(&other, text))
    return false;
  Command command = stage(&other, "-fsyntax-only", "/dev/null");
  command_add_all(&command, other.input);
  if (command_run(&command) == 0)
    return true;
  flang_show_messages(&other);
  return false;
}

static Flang without_flag(const Flang *flang, const char *flag) {
  Flang other = *flang;
  other.command = (Strings){0};
  VEC_FOR_EACH (word, flang->command)
    if (!equals(word, flag))
      vec_push(&other.command, word);
  return other;
}

// A fault outside the directives is best shown in the user's own text. But Flang refuses much
// of the OpenMP that stands there.
void flang_show_faults(const Flang *flang) {
  Flang plain = flang->original ? without_flag(flang->original, "-fopenacc") : *flang;
  plain.messages = temp_path("plain.txt");
  bool is_plain_fault = flang->original && flang->source->openacc &&
                        !flang->source->openmp_offload && lower_source(&plain, "/dev/null") > 0;
  flang_show_messages(is_plain_fault ? &plain : flang);
}

const char *flang_to_hlfir(Flang *flang) {
  const char *output = temp_path("hlfir.mlir");
  return lower_source(flang, output) == 0 ? output : NULL;
}

const char *flang_last_flag(const Flang *flang, const char *prefix) {
  const char *last = NULL;
  VEC_FOR_EACH (word, flang->command)
    last = starts_with(word, prefix) ? word : last;
  return last;
}

Strings flang_module_folders(const Flang *flang) {
  Strings folders = {0}, words = flang->command;
  vec_push(&folders, ".");
  for (int i = 0; i + 1 < words.count; i++)
    if (equals(words.items[i], "-I") || equals(words.items[i], "-module-dir"))
      vec_push(&folders, words.items[i + 1]);
    else if (starts_with(words.items[i], "-I"))
      vec_push(&folders, words.items[i] + strlen("-I"));
  return folders;
}

static const char *preprocess(const Flang *flang) {
  const char *output = temp_path("preprocessed.txt");
  Command command = stage(flang, "-E", output);
  command_add(&command, "-fpreprocess-include-lines");
  command_add_all(&command, flang->input);
  if (command_run(&command) == 0)
    return file_read(output, NULL);
  flang_show_messages(flang);
  return NULL;
}

char *flang_preprocess(Flang *flang) {
  if (!flang->preprocessed)
    flang->preprocessed = preprocess(flang);
  return flang->preprocessed ? format("%s", flang->preprocessed) : NULL;
}

char *flang_provenance(const Flang *flang) {
  Command command = {.output = temp_path("provenance.txt"), .errors = flang->messages};
  command_add_all(&command, flang->command);
  command_add(&command, "-w", "-fdebug-dump-provenance");
  command_add_all(&command, flang->input);
  if (command_run(&command) == 0)
    return file_read(command.output, NULL);
  flang_show_messages(flang);
  return NULL;
}

static Op *failed(const Flang *flang) {
  flang_show_messages(flang);
  diag_error((Loc){.file = intern(flang->source->path)}, "Flang could not lower this file");
  return NULL;
}

Op *flang_hlfir_without(const Flang *flang, const char *flag) {
  Flang other = without_flag(flang, flag);
  const char *output = temp_path("other.mlir");
  return lower_source(&other, output) == 0 ? parse_file(output) : failed(flang);
}

Op *flang_to_fir(Flang *flang, const Op *hlfir) {
  const char *input = temp_path("changed.mlir"), *output = temp_path("fir.mlir");
  if (!write_ir(hlfir, input))
    return NULL;
  Command command = stage(flang, "-emit-fir", output);
  command_add(&command, input);
  return command_run(&command) == 0 ? parse_file(output) : failed(flang);
}

static const char *debug_file(const char *name, const char *folder) {
  return format("#llvm.di_file<%s in %s>", attr_to_text(attr_string(name)),
                attr_to_text(attr_string(folder)));
}

// Flang names the compile unit after its input, which is a temporary file.
static Op *parse_lowered(const Flang *flang, const char *path, const char *input) {
  const char *text = file_read(path, NULL), *wrong = debug_file(input, temp_directory());
  const char *found = text ? strstr(text, wrong) : NULL;
  if (found)
    text = format("%s%s%s", arena_string(text, (size_t)(found - text)),
                  debug_file(flang->source->path, current_directory()), found + strlen(wrong));
  return text ? parse_module(text, strlen(text), path, (ParseOptions){0}) : NULL;
}

Op *flang_to_llvm(Flang *flang, const Op *fir) {
  const char *input = temp_path("source.mlir");
  if (!write_ir(fir, input))
    return NULL;
  // Only -save-temps gives the llvm dialect. Flang then fails on the acc ops, and it writes the
  // file even if its own lowering has failed, so the result is judged by what is left in it.
  Command command = stage(flang, "-emit-llvm", "/dev/null");
  command_add(&command, "-save-temps=cwd", input);
  command.directory = temp_directory();
  expect_export();
  if (command_run(&command) < 0)
    return failed(flang);
  const char *output = format("%s/%s-llvmir.mlir", temp_directory(), path_stem(input));
  Op *module = file_exists(output) ? parse_lowered(flang, output, input) : NULL;
  if (!module)
    return failed(flang);
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_FUNC_FUNC || starts_with(op->name, "fir."))
      return failed(flang);
  return module;
}
