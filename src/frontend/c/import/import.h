// From clang's module to the part of it that the passes need. MLIR's import drops the names of
// values, so what the source says of variables and routines travels beside it, in these tables.
#ifndef GANGWAY_FRONTEND_C_IMPORT_IMPORT_H
#define GANGWAY_FRONTEND_C_IMPORT_IMPORT_H

#include "frontend/c/findings.h"
#include "frontend/c/markers.h"
#include "frontend/c/scan/loop.h"
#include "frontend/frontend.h"
#include "llvm/llvm.h"

typedef enum { NUMBER_PLAIN, NUMBER_UNSIGNED, NUMBER_BOOLEAN, NUMBER_COMPLEX } NumberKind;

typedef struct {
  int64_t offset, bytes; // in the closure
  bool is_reference;     // the closure holds the variable's address
  const struct Declared *variable;
} Capture;

typedef struct Declared {
  const char *name;
  bool is_restrict;
  const Type *type;      // only if the variable is neither an alloca nor a global
  NumberKind pointee;    // of a pointer: what it points to, through any arrays
  VEC(Capture) captures; // of a lambda
} Declared;

typedef struct {
  const char *symbol;
  const Directive *directive;
  Map bound; // its bind clauses -> the symbol, if this file has that function
} Routine;

typedef struct {
  const Source *source;
  Directives directives;
  Findings *findings;
  VEC(Declared) declared;
  Map globals; // symbol -> Declared
  VEC(Routine *) routines;
  Map bodies; // the symbols of outlined bodies
} Import;

// Splits `module` into the result's two halves. The first still has its markers.
bool import_module(Import *import, LLVMModuleRef module, Translation *result);

// ---- Its steps

// Fills in `routines`, and removes the annotations.
void find_routines(Import *import, LLVMModuleRef module);

// Gives each reference, `this` and lambda capture of the function one address, from MARK_VARIABLE.
void mark_indirect_variables(Import *import, LLVMValueRef function);
// Passes each variable that is an alloca to MARK_VARIABLE.
void mark_local_variables(Import *import, LLVMValueRef function);
void describe_global(Import *import, LLVMValueRef global);

// Inlines and simplifies device code. Returns the functions that need the passes.
bool prepare_device_code(Import *import, LLVMModuleRef module, LlvmValues *needed);

#endif
