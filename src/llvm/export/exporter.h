// Text is slow, so the bodies of functions are built through LLVM's C API. mlir-translate does the
// rest: symbols, their attributes, and each body that holds something rarer than these files know.
#ifndef GANGWAY_LLVM_EXPORT_EXPORTER_H
#define GANGWAY_LLVM_EXPORT_EXPORTER_H

#include "llvm/export/export.h"

typedef struct Lines Lines;

typedef struct {
  const Op *source; // the module
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  Lines *lines;
  Map made;   // from a type or attribute to LLVM's
  Map values; // of the current function: from a value or block to LLVM's
} Exporter;

// attributes.c. Those that return a pointer give NULL for what they do not know.

// Structs lose their names.
LLVMTypeRef export_type(Exporter *e, const Type *type);
// Whether a function of the type that export_type() gives is the one that mlir-translate declares.
bool is_plain_signature(Types types);
LLVMMetadataRef export_type_tag(Exporter *e, const Attr *tags);
LLVMMetadataRef export_access_group(Exporter *e, const Attr *groups);
LLVMMetadataRef export_loop_hints(Exporter *e, const Attr *annotation);
LLVMFastMathFlags export_fast_math(const Attr *flags);
// Adds what the op says of the call, its arguments and its result.
void export_call_attributes(Exporter *e, const Op *op, LLVMValueRef call);

// instructions.c
bool can_export_op(Exporter *e, const Op *op);
void export_op(Exporter *e, const Op *op);

// lines.c
Lines *begin_lines(LLVMModuleRef module);
// `place` is that of the function.
void begin_function_lines(Lines *lines, LLVMValueRef function, Loc place);
// NULL if the function has no lines.
LLVMMetadataRef export_location(Lines *lines, Loc loc);
void end_lines(Lines *lines);

#endif
