// What existing code, build systems and libraries need of a compiler, beyond the flags they give.
#include "driver/driver.h"

#include "support/files.h"

#include <string.h>

// CMake's FindOpenACC knows the flag of only four makes of compiler, and Clang and Flang are not
// among them. We take nvc's flags, so that is who we are to CMake, and to C and C++, whose
// libraries must choose the code that suits those flags. Fortran's code for nvfortran hears nothing
// of it.
static void introduce_as_nvc(Strings *flags, const Input *input) {
  const char *stem = path_stem(input->text);
  if (input->language == LANGUAGE_FORTRAN &&
      (!starts_with(stem, "CMake") || !ends_with(stem, "CompilerId")))
    return;
  vec_push(flags, "-D__NVCOMPILER");
  vec_push(flags, "-D__NVCOMPILER_MAJOR__=24");
  vec_push(flags, "-D__NVCOMPILER_MINOR__=1");
  vec_push(flags, "-D__NVCOMPILER_PATCHLEVEL__=0");
}

static const char *include_folder_holding(Strings flags, const char *name) {
  for (int i = 0; i < flags.count; i++) {
    if (!starts_with(flags.items[i], "-I"))
      continue;
    const char *folder = flags.items[i][2] ? flags.items[i] + 2 : flags.items[++i];
    if (file_exists(format("%s/%s", folder, name)))
      return folder;
  }
  return NULL;
}

static Text without_quadruple_routines(const char *source) {
  Text text = {0};
  bool skipping = false;
  for (const char *next; *source; source = next) {
    next = source + strcspn(source, "\n");
    next += *next == '\n';
    const char *line = arena_string(source, (size_t)(next - source));
    bool names_one = strstr(line, "_real128_") || strstr(line, "_complex128_");
    if (!skipping && !names_one)
      text_add(&text, line);
    if (names_one)
      skipping = !strstr(line, "END SUBROUTINE");
  }
  return text;
}

// Open MPI's mpif.h includes MPI_Sizeof for real(16) if its own compiler had that kind, and Flang
// does not. Flang looks for that file beside mpif.h first, so both are copied.
static void adapt_open_mpi(Strings *flags, Strings user_flags) {
  const char *folder = include_folder_holding(user_flags, "mpif-sizeof.h");
  if (!folder || folder != include_folder_holding(user_flags, "mpif.h"))
    return;
  size_t size;
  const char *header = file_read(format("%s/mpif.h", folder), &size);
  const char *routines = file_read(format("%s/mpif-sizeof.h", folder), NULL);
  if (!header || !routines)
    return;
  Text kept = without_quadruple_routines(routines);
  if (file_write(format("%s/mpif.h", temp_directory()), header, size) &&
      file_write(format("%s/mpif-sizeof.h", temp_directory()), text_string(&kept), kept.length))
    vec_push(flags, format("-I%s", temp_directory()));
}

// Clang refuses some code that nvc and GCC only warn about, and existing programs rely on that.
static void be_lenient(Strings *flags, Language language) {
  static const struct {
    Language language;
    const char *warning;
  } lenient[] = {
      {LANGUAGE_C, "incompatible-pointer-types"},
      {LANGUAGE_C, "incompatible-function-pointer-types"},
      {LANGUAGE_C, "implicit-function-declaration"},
      {LANGUAGE_C, "implicit-int"},
      {LANGUAGE_C, "int-conversion"},
      {LANGUAGE_C, "return-mismatch"},
      {LANGUAGE_CXX, "register"},
      {LANGUAGE_CXX, "missing-template-arg-list-after-template-kw"},
      {LANGUAGE_CXX, "c++11-narrowing"},
      {LANGUAGE_CXX, "reserved-user-defined-literal"},
  };
  for (int i = 0; i < COUNT_OF(lenient); i++) {
    if (lenient[i].language == language)
      vec_push(flags, format("-Wno-error=%s", lenient[i].warning));
  }
}

// Flang's driver does not know these suffixes, and would hand the files to the linker.
static void explain_suffix(Strings *flags, const Input *input) {
  const char *suffix = path_extension(input->text);
  if (input->forced_language || !has_word(".f77 .ftn .f18 .F77 .FTN .F18", suffix))
    return;
  vec_push(flags, ends_with(suffix, "18") ? "-ffree-form" : "-ffixed-form");
  vec_push(flags, "-x");
  vec_push(flags, suffix[1] == 'F' ? "f95-cpp-input" : "f95");
  if (suffix[1] == 'F')
    vec_push(flags, "-cpp");
}

// Nor does it know GCC's names for fixed form.
static void name_language(Strings *flags, const char *language) {
  bool is_fixed = starts_with(language, "f77");
  if (is_fixed)
    vec_push(flags, "-ffixed-form");
  vec_push(flags, "-x");
  vec_push(flags, is_fixed ? format("f95%s", language + strlen("f77")) : language);
}

bool is_conda_llvm(void) {
  return file_exists(llvm_tool("../conda-meta"));
}

Strings compatibility_flags(const Options *options, const Input *input) {
  Strings flags = {0};
  introduce_as_nvc(&flags, input);
  if (input->forced_language)
    name_language(&flags, input->forced_language);
  explain_suffix(&flags, input);
  if (input->language == LANGUAGE_FORTRAN)
    adapt_open_mpi(&flags, options->fortran_flags);
  else // GCC's tuning flags
    vec_push(&flags, "-Wno-ignored-optimization-argument");
  if (input->language != LANGUAGE_FORTRAN && is_conda_llvm()) // it has its own C library
    vec_push(&flags, "-idirafter/usr/include");
  if (!options->warnings_are_errors)
    be_lenient(&flags, input->language);
  return flags;
}
