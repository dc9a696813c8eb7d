// Looks into what the linker reads and writes.
#include "link/image.h"

void inspect_binary(const char *path, void (*visit)(LLVMBinaryRef binary, void *result),
                    void *result) {
  LLVMMemoryBufferRef file = NULL;
  char *message = NULL;
  bool is_read = !LLVMCreateMemoryBufferWithContentsOfFile(path, &file, &message);
  LLVMBinaryRef binary = is_read ? LLVMCreateBinary(file, NULL, &message) : NULL;
  if (binary && LLVMBinaryGetType(binary) == LLVMBinaryTypeELF64L)
    visit(binary, result);
  LLVMDisposeBinary(binary);
  LLVMDisposeMessage(message);
  LLVMDisposeMemoryBuffer(file);
}

// Every object of ABI 1 has this local function. Before a file's local symbols stands its name.
static void find_older_sources(LLVMBinaryRef binary, void *sources) {
  LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
  const char *source = NULL;
  for (; symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
       LLVMMoveToNextSymbol(symbol)) {
    LLVMMoveToContainingSection(section, symbol);
    if (LLVMObjectFileIsSectionIteratorAtEnd(binary, section))
      source = LLVMGetSymbolName(symbol);
    else if (equals(LLVMGetSymbolName(symbol), "__gw_unregister.image"))
      vec_push((Strings *)sources, format("%s", source ? source : ""));
  }
  LLVMDisposeSectionIterator(section);
  LLVMDisposeSymbolIterator(symbol);
}

bool refuse_older_code(const char *path, const char *shown_as) {
  Strings sources = {0};
  inspect_binary(path, find_older_sources, &sources);
  VEC_FOR_EACH (source, sources)
    diag_error(NO_LOC, "%s holds code from '%s' that an older Gangway compiled; recompile it",
               shown_as, source);
  return sources.count;
}
