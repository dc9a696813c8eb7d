// Parses a command line: expands response files, looks each flag up in the table of flags.c, and
// sorts the files by what must be done with them.
#include "driver/flags.h"

#include "gangway/abi.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>

enum { MAX_RESPONSE_FILES = 1000 };

typedef struct {
  const char *names; // separated and ended by spaces
  InputKind kind;
  Language language;
} FileType;

// By extension, and by the argument of -x.
static const FileType file_types[] = {
    {".c .i c cpp-output ", INPUT_SOURCE, LANGUAGE_C},
    {".cc .cp .cpp .cxx .c++ .C .CPP .ii c++ c++-cpp-output ", INPUT_SOURCE, LANGUAGE_CXX},
    {".f .for .ftn .fpp .f77 .f90 .f95 .f03 .f08 .f18 .F .FOR .FTN .FPP .F77 .F90 .F95 .F03 .F08 "
     ".F18 f77 f77-cpp-input f95 f95-cpp-input ",
     INPUT_SOURCE, LANGUAGE_FORTRAN},
    {".mlir mlir ", INPUT_SOURCE, LANGUAGE_MLIR},
    {".s .S .h .ll .bc assembler assembler-with-cpp c-header ir ", INPUT_PLAIN_SOURCE, LANGUAGE_C},
    {".hh .hpp .hxx c++-header ", INPUT_PLAIN_SOURCE, LANGUAGE_CXX},
};

static const FileType *file_type_named(const char *name) {
  for (int i = 0; i < COUNT_OF(file_types); i++) {
    for (const char *word = file_types[i].names; *word; word = strchr(word, ' ') + 1) {
      if (name[0] && starts_with(word, name) && word[strlen(name)] == ' ')
        return &file_types[i];
    }
  }
  return NULL;
}

static void add_file(Options *options, const char *path) {
  const char *forced = options->forced_language;
  if (forced && equals(forced, "none"))
    forced = NULL;
  if (!forced && equals(path, "-"))
    forced = options->language == LANGUAGE_FORTRAN ? "f95" : "c";
  // Flang's driver does not know these.
  if (!forced && is_cuda_file(path))
    forced = ends_with(path, ".CUF") ? "f95-cpp-input" : "f95";
  // As g++ does.
  if (!options->forced_language && options->language == LANGUAGE_CXX &&
      (forced || ends_with(path, ".c")))
    forced = "c++";
  const FileType *type = file_type_named(forced ? forced : path_extension(path));
  if (forced && !type)
    diag_error(NO_LOC, "unknown language '%s'", forced);
  vec_push(&options->inputs, (Input){.kind = type ? type->kind : INPUT_LINKER_FILE,
                                     .text = path,
                                     .language = type ? type->language : LANGUAGE_C,
                                     .forced_language = forced});
}

Strings split_at(const char *text, char separator) {
  Strings parts = {0};
  for (const char *end;; text = end + 1) {
    end = strchrnul(text, separator);
    vec_push(&parts, arena_string(text, (size_t)(end - text)));
    if (!*end)
      return parts;
  }
}

Strings flag_spellings(const Flag *flag) {
  return split_at(flag->usage, '|');
}

typedef struct {
  const Flag *flag;
  size_t length; // of the spelling, without its placeholder
  bool exact, may_be_separate;
} Fit;

static void try_spelling(Fit *best, const Flag *flag, const char *spelling, const char *word) {
  size_t length = strcspn(spelling, " <|");
  bool exact = spelling[length] != ' ' && spelling[length] != '<';
  if (strncmp(word, spelling, length) != 0 || (exact && word[length]))
    return;
  if (length > best->length || (length == best->length && exact))
    *best = (Fit){flag, length, exact, spelling[length] == ' '};
}

// A list goes to the row that splits it, whatever its first item is.
static Fit look_up(const char *word) {
  Fit best = {0};
  for (const Flag *flag = flags; flag->help; flag++) {
    Fit fit = {0};
    for (const char *at = flag->usage; at; at = strchr(at, '|'), at = at ? at + 1 : NULL)
      try_spelling(&fit, flag, at, word);
    if (fit.flag && flag->is_list && strchr(word, ','))
      return fit;
    if (fit.length > best.length || (fit.length == best.length && fit.exact))
      best = fit;
  }
  return best;
}

static void apply_list(Options *options, const char *word, size_t prefix) {
  Strings items = split_at(word + prefix, ',');
  for (int i = 0; i < items.count; i++)
    items.items[i] = format("%.*s%s", (int)prefix, word, items.items[i]);
  apply_arguments(options, items);
}

// Returns how many words the flag takes.
static int apply_flag(Options *options, const char **words, int available) {
  Fit fit = look_up(words[0]);
  Match match = {fit.flag, {words, 1, 0}, words[0] + fit.length};
  if (fit.flag->is_list && strchr(match.value, ',')) {
    apply_list(options, words[0], fit.length);
    return 1;
  }
  if (fit.may_be_separate && !match.value[0]) {
    if (available < 2) {
      diag_error(NO_LOC, "'%s' needs a value", words[0]);
      return 1;
    }
    match.words.count = 2;
    match.value = words[1];
    // "-tp px" is "-tp=px".
    Fit joined = look_up(format("%s=%s", words[0], words[1]));
    if (joined.length > fit.length + 1)
      match = (Match){joined.flag, match.words, words[1] + (joined.length - fit.length - 1)};
  } else if (fit.may_be_separate && fit.length > 2 && match.value[0] == '=') {
    match.value++;
  }
  match.flag->action(options, &match);
  // nvc's -Werror may have this argument.
  if (equals(words[0], "-Werror") && available > 1 && equals(words[1], "all-warnings"))
    return 2;
  return match.words.count;
}

void apply_arguments(Options *options, Strings arguments) {
  for (int i = 0; i < arguments.count;) {
    const char *word = arguments.items[i];
    if (word[0] == '-' && word[1]) {
      i += apply_flag(options, arguments.items + i, arguments.count - i);
    } else {
      add_file(options, word);
      i++;
    }
  }
}

// GCC's rules: white space separates, quotes group and a backslash escapes.
static Strings split_response_file(const char *text) {
  Strings words = {0};
  if (starts_with(text, "\xef\xbb\xbf"))
    text += strlen("\xef\xbb\xbf");
  while (*(text += strspn(text, " \t\r\n"))) {
    Text word = {0};
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
      if (*text == '\\' && text[1])
        text_add_char(&word, *++text);
      else if (quote ? *text == quote : *text == '"' || *text == '\'')
        quote = quote ? '\0' : *text;
      else
        text_add_char(&word, *text);
    }
    vec_push(&words, text_string(&word));
  }
  return words;
}

static void add_argument(Strings *arguments, const char *word, int *files_read) {
  if (word[0] != '@') {
    vec_push(arguments, word);
    return;
  }
  if (++*files_read > MAX_RESPONSE_FILES) {
    if (*files_read == MAX_RESPONSE_FILES + 1)
      diag_error(NO_LOC, "more than %d response files; does '%s' include itself?",
                 MAX_RESPONSE_FILES, word + 1);
    return;
  }
  const char *text = file_read(word + 1, NULL);
  Strings words = split_response_file(text ? text : "");
  VEC_FOR_EACH (inner, words)
    add_argument(arguments, inner, files_read);
}

static bool has_fortran_source(const Options *options) {
  VEC_FOR_EACH (input, options->inputs) {
    if (input.kind == INPUT_SOURCE && input.language == LANGUAGE_FORTRAN)
      return true;
  }
  return false;
}

static void report_objections(const Options *options) {
  VEC_FOR_EACH (objection, options->objections) {
    Verdict verdict = objection.verdict;
    if (verdict == FLAG_HARMLESS && options->stage != STAGE_PROGRAM && !options->verbose)
      continue;
    if (verdict <= FLAG_IGNORED || (verdict == FLAG_UNKNOWN && options->allows_unknown_flags))
      diag_warning(NO_LOC, "%s", objection.message);
    else if (verdict != FLAG_REFUSED_FOR_FORTRAN || has_fortran_source(options))
      diag_error(NO_LOC, "%s", objection.message);
  }
}

static WarningPolicy warning_policy(const Options *options) {
  if (options->no_warnings)
    return WARNINGS_HIDDEN;
  bool are_errors = options->warnings_are_errors || options->own_warnings_are_errors;
  return are_errors && !options->own_warnings_stay ? WARNINGS_ARE_ERRORS : WARNINGS_SHOWN;
}

// What flags mean together, in whatever order they came.
static void combine_flags(Options *options) {
  bool implies_offload = options->openacc || (options->names_gpu && !options->openmp_on_host);
  options->openmp_offload = options->openmp && (options->openmp_offload || implies_offload);
  uint32_t devices = options->link.devices;
  bool has_own_memory = !devices || (devices & ~(uint32_t)(GW_FOR_MULTICORE | GW_FOR_HOST));
  options->managed |= options->stdpar && has_own_memory && !options->separate_memory;
  options->link.line_info |= options->link.debug != DEBUG_NONE;
  if (options->coverage && options->link.debug == DEBUG_NONE)
    options->link.debug = DEBUG_LINES;
  if (options->traps)
    vec_push(&options->c_flags, "-ftrapping-math");
  if (options->binds_statically && options->shared)
    vec_push(&options->inputs, (Input){.kind = INPUT_LINKER_FLAG, .text = "-Wl,-Bdynamic"});
  else if (options->binds_statically)
    vec_push(&options->link_flags, "-static");
  VEC_FOR_EACH (folder, options->fortran_system_folders)
    vec_push(&options->fortran_flags, format("-I%s", folder));
  // GCC's start-up file, which Clang links for -mdaz-ftz. Flang has no such flag. CMake would
  // take the short spelling for a library that OpenMP needs, and fail to find it.
  if (options->flushes_subnormals && !options->shared && !options->relocatable)
    vec_push(&options->link_flags, "-Wl,--library=:crtfastmath.o");
}

bool parse_options(Options *options, int count, char **arguments) {
  Strings words = {0};
  int files_read = 0;
  for (int i = 0; i < count; i++)
    add_argument(&words, arguments[i], &files_read);
  apply_arguments(options, words);
  combine_flags(options);
  diag_set_warning_policy(warning_policy(options));
  report_objections(options);
  return diag_error_count() == 0;
}
