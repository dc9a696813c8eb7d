// Running Flang one stage at a time. Each function returns NULL or false after an error message.
#ifndef GANGWAY_FRONTEND_FORTRAN_FLANG_FLANG_H
#define GANGWAY_FRONTEND_FORTRAN_FLANG_FLANG_H

#include "frontend/frontend.h"

typedef struct Flang {
  const Source *source;
  Strings command;              // `flang -fc1` with its flags
  Strings input;                // the arguments that name the source file
  Strings added;                // the flags of `command` that the user did not give
  const char *preprocessed;     // the output of -E for `input`, once known
  const char *messages;         // the file that holds the last run's
  const struct Flang *original; // as it was before flang_replace_source(), or NULL
} Flang;

bool flang_prepare(Flang *flang, const Source *source);
// The flag comes before the user's own.
void flang_add_flag(Flang *flang, const char *flag);
// Does what the user asked of a file that needs no passes, from its source or else from this HLFIR.
// Its messages wait for flang_show_messages().
bool flang_compile(const Flang *flang, const Op *hlfir);
// Returns the file that holds the HLFIR. Its messages wait too, errors for flang_show_faults().
const char *flang_to_hlfir(Flang *flang);
void flang_show_faults(const Flang *flang);
// Lowers the source again, leaving a flag out.
Op *flang_hlfir_without(const Flang *flang, const char *flag);
void flang_show_messages(const Flang *flang);
// The last of its flags that begins so, or NULL.
const char *flang_last_flag(const Flang *flang, const char *prefix);
// Where Flang looks for module files, in order.
Strings flang_module_folders(const Flang *flang);
char *flang_preprocess(Flang *flang);
// Its table of where each character of the source came from.
char *flang_provenance(const Flang *flang);
// Makes the later stages read this preprocessed text.
bool flang_replace_source(Flang *flang, const char *text);
// Writes the module files again, from this preprocessed text.
bool flang_write_modules(const Flang *flang, const char *text);
Op *flang_to_fir(Flang *flang, const Op *hlfir);
// The module must hold an acc op, which stops Flang before it goes on to LLVM.
Op *flang_to_llvm(Flang *flang, const Op *fir);

#endif
