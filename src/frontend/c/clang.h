// The runs of clang that the front end needs. Each returns NULL or false once an error is printed.
#ifndef GANGWAY_FRONTEND_C_CLANG_H
#define GANGWAY_FRONTEND_C_CLANG_H

#include "frontend/directive/token.h"
#include "frontend/frontend.h"

typedef struct {
  const Source *source;
  bool has_warnings; // in a run so far; they are held back
} Clang;

// The preprocessed source, with its macro definitions.
char *clang_preprocess(Clang *clang);

// Replaces the macros in each pragma, as they are defined at its line. `lines[i]` are the tokens of
// `pragmas[i]`.
bool clang_expand_macros(const Clang *clang, const Lexed *lexed, Token *const *pragmas,
                         Tokens *lines, int count);

// Compiles rewritten source to an unoptimised module with debug information, and prints the
// warnings of the original.
LLVMModuleRef clang_compile(Clang *clang, const char *rewritten);

// Returns whether the original is right but for its directives, after printing clang's verdict.
bool clang_check_original(const Clang *clang);

#endif
