// What a command line asks for. flags.c has the table that fills this in.
#ifndef GANGWAY_DRIVER_OPTIONS_H
#define GANGWAY_DRIVER_OPTIONS_H

#include "link/link.h"
#include "passes/manager.h"

// Where to stop. When several are asked for, the earliest wins.
typedef enum {
  STAGE_PROGRAM,
  STAGE_OBJECT,
  STAGE_ASSEMBLY,
  STAGE_ENTRY_FORM,
  STAGE_SYNTAX,
  STAGE_PREPROCESS,
} Stage;

typedef enum {
  INPUT_SOURCE,       // may hold directives
  INPUT_PLAIN_SOURCE, // assembly or a header, which is clang's business alone
  INPUT_LINKER_FILE,
  INPUT_LINKER_FLAG, // one whose place among the files matters
} InputKind;

typedef struct {
  InputKind kind;
  const char *text;
  Language language;
  const char *forced_language; // the argument of -x, or NULL
} Input;

// What is wrong with a flag. It is told after the last one, since -w or -Werror may yet come.
typedef enum {
  FLAG_HARMLESS,            // it only tunes another compiler
  FLAG_IGNORED,             // a correct program gives the same results without it
  FLAG_UNKNOWN,             // so it may change what the program means
  FLAG_REFUSED,             // it does, and cannot be obeyed
  FLAG_REFUSED_FOR_FORTRAN, // the same, if any source is Fortran
} Verdict;

typedef struct {
  Verdict verdict;
  const char *message;
} Objection;

typedef struct {
  const char *program; // gwcc, gwc++ or gwfc
  Language language;   // the program's own
  VEC(Input) inputs;
  const char *output;
  Stage stage;
  const char *forced_language;

  // Flags for clang, for flang, for compiling LLVM's IR whatever its source, and for linking.
  Strings c_flags, fortran_flags, backend_flags, link_flags;
  Strings fortran_system_folders; // searched after those of -I
  Strings dependency_flags;
  bool writes_dependencies;
  const char *dependency_file, *dependency_target;
  const char *optimisation; // what follows -O, or NULL
  bool vector_libm, flushes_subnormals;
  Strings debug_flags;
  Strings debug_maps, file_maps; // "OLD=NEW", for debug information and for messages
  Strings plain_c_flags;         // what host_code.c does itself for a file with directives
  bool rounding_math, trapping_math, checks_bounds, coverage, fat_lto;
  int traps;               // a set of <fenv.h>'s exceptions
  const char *saved_temps; // "cwd", "obj" or NULL

  bool openacc, openmp, openmp_offload, stdpar, managed, pinned, no_alias;
  bool declines_openacc, openmp_on_host, names_gpu, separate_memory;
  bool cuda, cuda_fortran;
  Strings cuda_libraries, cuda_link_flags; // -cudalib's names, "" for all; and what links them
  TargetOptions link;                      // its `devices` is 0 until a flag names some
  PipelineOptions pipeline;

  bool binds_statically; // the last of -Bstatic and -Bdynamic is the first
  bool shared, relocatable, shared_runtime, fortran_libraries, emits_llvm, keeps_ptx;
  bool verbose, remarks, no_warnings, allows_unknown_flags;
  bool warnings_are_errors; // Clang's and Flang's
  // -Werror=gangway and -Wno-error=gangway, which outrank -Werror and -Wno-error.
  bool own_warnings_are_errors, own_warnings_stay;
  VEC(Objection) objections;
  bool asks_llvm;   // a flag such as -dumpmachine, which clang answers with no input
  const char *help; // the format of the help to print, or NULL
  bool prints_version, prints_libdevice;
} Options;

// Reports what is wrong and returns false.
bool parse_options(Options *options, int count, char **arguments);

static inline bool offloads(const Options *options) {
  return options->openacc || options->openmp_offload || options->stdpar || options->cuda_fortran;
}

#endif
