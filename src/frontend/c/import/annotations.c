// Reads the annotations that the rewriter put on declarations.
#include "frontend/c/import/import.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static const char *string_at(LLVMValueRef global) {
  LLVMValueRef string = LLVMGetInitializer(global);
  size_t length;
  return LLVMIsAConstantDataArray(string) ? intern(LLVMGetAsString(string, &length)) : "";
}

static Annotation read_row(LLVMValueRef row) {
  enum { SYMBOL, TEXT, FILE_NAME, LINE, ARGUMENTS };
  LLVMValueRef arguments = LLVMIsAGlobalVariable(LLVMGetOperand(row, ARGUMENTS));
  return (Annotation){LLVMGetOperand(row, SYMBOL), string_at(LLVMGetOperand(row, TEXT)),
                      string_at(LLVMGetOperand(row, FILE_NAME)),
                      arguments ? LLVMGetInitializer(arguments) : NULL};
}

// They never reach an object file, but would keep their functions alive.
Annotations take_annotations(LLVMModuleRef module) {
  Annotations all = {0};
  LLVMValueRef table = LLVMGetNamedGlobal(module, "llvm.global.annotations");
  if (!table)
    return all;
  LLVMValueRef rows = LLVMGetInitializer(table);
  for (int i = 0; i < LLVMGetNumOperands(rows); i++)
    vec_push(&all, read_row(LLVMGetOperand(rows, (unsigned)i)));
  LLVMDeleteGlobal(table);
  return all;
}

int annotation_number(Annotation annotation, const char *prefix) {
  return starts_with(annotation.text, prefix)
             ? (int)strtol(annotation.text + strlen(prefix), NULL, 10)
             : -1;
}

static void index_files(Import *import) {
  const SourceFile *file = NULL;
  for (const Token *at = import->unit->source.begin; at < import->unit->source.end; at++) {
    if (at->file == file)
      continue;
    file = at->file;
    if (file->is_system)
      set_add(&import->system_files, file->name);
    else
      set_add(&import->user_files, intern(path_base(file->name)));
  }
}

// Flags can change the folders of a name.
bool is_user_file(Import *import, const char *name) {
  if (!import->user_files.count)
    index_files(import);
  return set_has(&import->user_files, intern(path_base(name))) &&
         !set_has(&import->system_files, intern(name));
}
