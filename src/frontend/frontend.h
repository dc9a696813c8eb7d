// What the driver gives a front end and what it gets back. docs/architecture.md describes the entry
// form. Temporary files come from support/files.h, tools from llvm/toolchain.h.
#ifndef GANGWAY_FRONTEND_FRONTEND_H
#define GANGWAY_FRONTEND_FRONTEND_H

#include "ir/op.h"
#include "support/vec.h"
#include "llvm/toolchain.h"

#include <llvm-c/Types.h>

// Of the headers that offload C++'s parallel algorithms, as installed_path() takes it.
#define STDPAR_FOLDER "include/gangway/stdpar"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGE_MLIR } Language;

typedef struct {
  const char *path; // as the user wrote it
  Language language;

  // For every run of the clang or flang driver that reads the user's code, before the file name:
  // -x, -I, -D, -std, -f, -m, -W, -J and so on. They include -D_OPENACC, the folder of our headers
  // and modules, and -fopenmp for host OpenMP. They never include -O, -g, -c, -o or -fopenacc.
  Strings flags;
  // -MD and its kin, with -MF and -MT filled in, for exactly one run that reads `path` itself.
  Strings dependency_flags;
  // Fortran: does what the user asked, given a file that needs no passes. Empty under -emit-mlir.
  Strings plain_command;

  bool openacc;         // -acc
  bool openmp;          // host OpenMP
  bool openmp_offload;  // -mp=gpu
  bool stdpar;          // -stdpar
  bool cuda;            // CUDA Fortran
  bool managed;         // -gpu=managed
  bool no_alias;        // -Msafeptr
  bool checks_bounds;   // -Mbounds
  bool needs_module;    // Fortran must give one even if it has no directives
  bool keeps_variables; // -g without optimisation: a debugger is to see those of constructs
  // Whether the user asked for it. Return debug information anyway: the driver strips it.
  bool debug_info;

  const struct PipelineOptions *pipeline; // for the passes that the front end runs itself
  LLVMContextRef context;                 // for every LLVM module that the front end makes
} Source;

typedef struct {
  // The entry form. NULL when nothing needs the passes.
  Op *module;
  // Optional: the code that needs no passes, not yet optimised. The driver links it with `module`,
  // and device code may call into it. With neither, the driver compiles `path` with plain clang or
  // flang, which then prints the warnings and writes the dependency file.
  //
  // A symbol is defined in at most one of the two, and is matched by name. So an internal symbol
  // that the other half uses must be made external on both sides and listed in `internal_names`;
  // the driver makes it internal again after linking.
  LLVMModuleRef rest;
  Strings internal_names;
  bool is_compiled; // by `plain_command`
} Translation;

static inline bool is_cuda_file(const char *path) {
  return ends_with(path, ".cuf") || ends_with(path, ".CUF");
}

// Returns false when it, or a tool that it ran, has printed an error.
typedef bool Frontend(const Source *source, Translation *result);

Frontend translate_c; // C and C++
Frontend translate_fortran;
Frontend translate_mlir;

#endif
