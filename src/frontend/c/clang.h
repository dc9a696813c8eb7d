// The runs of clang that the front end needs. Each returns NULL or false once an error is printed.
#ifndef GANGWAY_FRONTEND_C_CLANG_H
#define GANGWAY_FRONTEND_C_CLANG_H

#include "frontend/c/findings.h"
#include "frontend/directive/token.h"
#include "frontend/frontend.h"

typedef struct {
  const Source *source;
  bool has_warnings;   // in a run so far; they are held back
  bool may_be_refused; // the original has directives that are newer than clang
  bool is_checked;     // the user has heard them
  Strings silencing_flags;
} Clang;

// The preprocessed source, with its macro definitions.
char *clang_preprocess(Clang *clang);

// The same as the user's flags ask for it, with clang's messages. Returns the path of the result.
const char *clang_preprocess_for_user(const Clang *clang);

typedef struct {
  VEC(Token *) pragmas;
  VEC(Tokens) lines; // what follows each `#pragma`
} Pragmas;

Pragmas find_acc_pragmas(Tokens source);
// Replaces the macros in each line, as they are defined at its place.
bool clang_expand_macros(const Clang *clang, const Lexed *lexed, Pragmas found);

// Compiles rewritten source to an unoptimised module with debug information, and prints the
// warnings of the original. Also returns NULL if it has noted a question that clang refuses.
LLVMModuleRef clang_compile(Clang *clang, const char *rewritten, Strings questions,
                            Findings *findings);

// Returns whether the original is right but for its directives, after printing clang's verdict.
bool clang_check_original(const Clang *clang);

#endif
