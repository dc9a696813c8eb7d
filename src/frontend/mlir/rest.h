// The text of an entry form carries the code that needs no passes as bitcode, in its last global.
// So it is the whole source file, and compiles to the same program.
#ifndef GANGWAY_FRONTEND_MLIR_REST_H
#define GANGWAY_FRONTEND_MLIR_REST_H

#include "frontend/frontend.h"
#include "llvm/llvm.h"

// Adds `rest` and `internal_names` to `module`.
void pack_rest(const Translation *translation);
// Takes them out of it again, if they are there.
bool unpack_rest(Translation *translation, LLVMContextRef context);

#endif
