// Places and names from debug information; see location.h. The C API has no getters for names, so
// those are read by their position in the metadata node.
#include "llvm/location.h"

#include "support/files.h"
#include "llvm/toolchain.h"

#include <llvm-c/DebugInfo.h>

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's own name
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

enum { BLOCK_PARENT = 1, SUBPROGRAM_NAME = 2, VARIABLE_NAME = 1 };

static LLVMValueRef node_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  return LLVMGetOperand(LLVMMetadataAsValue(context, node), index);
}

static const char *node_text(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  LLVMValueRef operand = node_operand(context, node, index);
  unsigned length;
  const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
  return text ? arena_string(text, length) : NULL;
}

static const char *file_name(LLVMMetadataRef file) {
  unsigned name_length, folder_length;
  const char *name = LLVMDIFileGetFilename(file, &name_length);
  const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
  // The C front end spells the current folder so.
  if (folder_length > 2 && starts_with(folder, "/./"))
    folder += 2, folder_length -= 2;
  return path_from_here(intern_bytes(folder_length ? folder : "", folder_length),
                        intern_bytes(name_length ? name : "", name_length));
}

static Frame frame_at(LLVMContextRef context, LLVMMetadataRef location) {
  LLVMMetadataRef scope = LLVMDILocationGetScope(location);
  LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
  Frame frame = {.loc = {.line = LLVMDILocationGetLine(location),
                         .column = LLVMDILocationGetColumn(location)}};
  if (file && frame.loc.line)
    frame.loc.file = file_name(file);
  while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
    scope = LLVMValueAsMetadata(node_operand(context, scope, BLOCK_PARENT));
  frame.function = node_text(context, scope, SUBPROGRAM_NAME);
  return frame;
}

void add_frames(Frames *frames, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  if (!location)
    vec_push(frames,
             (Frame){.function = symbol_source_name(llvm_name(function_holding(instruction)))});
  for (; location; location = LLVMDILocationGetInlinedAt(location))
    vec_push(frames, frame_at(LLVMGetValueContext(instruction), location));
}

int first_user_frame(Frames frames) {
  for (int i = 0; i < frames.count; i++) {
    const char *file = frames.items[i].loc.file;
    if (file && !starts_with(file, "/usr/") && !starts_with(file, llvm_tool("../")) &&
        !strstr(file, "/include/gangway/"))
      return i;
  }
  return 0;
}

const char *symbol_source_name(const char *symbol) {
  char *plain = starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
  if (!plain)
    return symbol;
  const char *name = arena_string(plain, strlen(plain));
  free(plain);
  return name;
}

const char *variable_source_name(LLVMValueRef variable) {
  const char *name = NULL;
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
      name = node_text(LLVMGetValueContext(variable),
                       LLVMDIGlobalVariableExpressionGetVariable(node), VARIABLE_NAME);
  }
  LLVMDisposeValueMetadataEntries(entries);
  return name ? name : symbol_source_name(llvm_name(variable));
}
