// The steps from a module of func, memref and cf ops to the entry form.
#ifndef GANGWAY_FRONTEND_MLIR_LOWER_H
#define GANGWAY_FRONTEND_MLIR_LOWER_H

#include "ir/builder.h"

// The LLVM type of a value of this type. A memref with a fixed shape and no layout is a pointer;
// any other is a struct of the pointer, the sizes and the strides.
const Type *lowered_type(const Type *type);

// func and cf ops. The types of values stay as they are.
void lower_func_ops(Op *module);
void lower_memrefs(Op *module);
// Replaces the module's recipes with those of dialect/acc/recipes.h.
void exchange_recipes(Op *module);

#endif
