// Edits the lines of a module's text that hold metadata; see debug_text.h.
#include "llvm/debug_text.h"

#include "support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef const char *LineEditor(const char *line, void *context);

static LLVMModuleRef edit_lines(LLVMModuleRef module, LineEditor *edit, void *context) {
  char *printed = LLVMPrintModuleToString(module);
  Text text = {0};
  for (char *rest = printed, *line; (line = strsep(&rest, "\n"));) {
    text_add(&text, edit(line, context));
    text_add_char(&text, '\n');
  }
  LLVMDisposeMessage(printed);
  LLVMContextRef owner = LLVMGetModuleContext(module);
  LLVMDisposeModule(module);
  return parse_llvm(owner, text.bytes, text.length);
}

// As LLVM prints a string.
static const char *escaped(const char *string) {
  Text text = {0};
  for (; *string; string++) {
    unsigned char c = (unsigned char)*string;
    if (c == '\\')
      text_add(&text, "\\\\");
    else
      text_format(&text, isprint(c) && c != '"' ? "%c" : "\\%02X", c);
  }
  return text_string(&text);
}

// ---- Paths

static const char *remap_field(const char *line, const char *key, Strings maps) {
  const char *start = strstr(line, key);
  if (!start)
    return line;
  start += strlen(key);
  const char *end = strchr(start, '"');
  return format("%.*s%s%s", (int)(start - line), line,
                remapped_path(arena_string(start, (size_t)(end - start)), maps), end);
}

static const char *remap_line(const char *line, void *context) {
  Strings maps = *(Strings *)context;
  if (starts_with(line, "source_filename"))
    return remap_field(line, "= \"", maps);
  if (*line != '!' || !strstr(line, " = !DIFile("))
    return line;
  return remap_field(remap_field(line, "filename: \"", maps), "directory: \"", maps);
}

LLVMModuleRef remap_debug_paths(LLVMModuleRef module, Strings maps) {
  Strings printed = {0};
  VEC_FOR_EACH (map, maps)
    vec_push(&printed, escaped(map));
  return edit_lines(module, remap_line, &printed);
}

// ---- Compile units

static const char UNIT_LIST[] = "!llvm.dbg.cu = !{";

// The list of units stands before the nodes, and its first is kept.
static const char *merge_units(const char *line, void *context) {
  Strings *units = context;
  if (starts_with(line, UNIT_LIST)) {
    char *rest = format("%s", line + strlen(UNIT_LIST));
    for (char *unit; (unit = strsep(&rest, ", }"));)
      if (*unit)
        vec_push(units, unit);
    return format("%s%s}", UNIT_LIST, units->items[0]);
  }
  if (*line != '!' || !strstr(line, "!DI"))
    return line;
  for (int i = 1; i < units->count; i++) {
    const char *use = format(": %s", units->items[i]);
    for (const char *at = line; (at = strstr(at, use)); at++) {
      if (!strchr(",)", at[strlen(use)]))
        continue;
      int place = (int)(at - line);
      line = format("%.*s: %s%s", place, line, units->items[0], at + strlen(use));
      at = line + place;
    }
  }
  return line;
}

LLVMModuleRef name_coverage_files(LLVMModuleRef module, const char *base) {
  if (!LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu"))
    return module;
  module = edit_lines(module, merge_units, &(Strings){0});
  if (!module)
    return NULL;
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMValueRef unit;
  LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", &unit);
  const char *notes = format("%s.gcno", base), *counts = format("%s.gcda", base);
  LLVMMetadataRef entry[] = {LLVMMDStringInContext2(context, notes, strlen(notes)),
                             LLVMMDStringInContext2(context, counts, strlen(counts)),
                             LLVMValueAsMetadata(unit)};
  LLVMAddNamedMetadataOperand(
      module, "llvm.gcov",
      LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, entry, COUNT_OF(entry))));
  return module;
}
