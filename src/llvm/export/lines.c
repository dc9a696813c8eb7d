// Line tables, with the chains of inlined calls.
#include "llvm/export/exporter.h"

#include "support/files.h"
#include "llvm/export/scopes.h"

#include <llvm-c/DebugInfo.h>

#include <string.h>

struct Lines {
  LLVMContextRef context;
  LLVMDIBuilderRef builder;
  bool has_unit;
  Map files, inlined; // from a file's name, and from a function's name and file
  // Of the current function:
  LLVMMetadataRef subprogram;
  const char *file;
  Map locations, other_files;
};

Lines *begin_lines(LLVMModuleRef module) {
  Lines *lines = NEW(Lines);
  lines->context = LLVMGetModuleContext(module);
  lines->builder = LLVMCreateDIBuilder(module);
  return lines;
}

void end_lines(Lines *lines) {
  LLVMDIBuilderFinalize(lines->builder);
  LLVMDisposeDIBuilder(lines->builder);
}

static LLVMMetadataRef file_named(Lines *lines, const char *name) {
  LLVMMetadataRef file = map_get(&lines->files, name);
  if (!file) {
    const char *folder = name[0] == '/' ? "" : current_directory();
    file = LLVMDIBuilderCreateFile(lines->builder, name, strlen(name), folder, strlen(folder));
    map_put(&lines->files, name, file);
  }
  return file;
}

static LLVMMetadataRef add_subprogram(Lines *lines, const char *name, Loc loc) {
  LLVMMetadataRef file = file_named(lines, loc.file);
  if (!lines->has_unit)
    LLVMDIBuilderCreateCompileUnit(lines->builder, LLVMDWARFSourceLanguageC11, file, "", 0, true,
                                   "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false,
                                   false, "", 0, "", 0);
  lines->has_unit = true;
  LLVMMetadataRef type =
      LLVMDIBuilderCreateSubroutineType(lines->builder, file, NULL, 0, LLVMDIFlagZero);
  return LLVMDIBuilderCreateFunction(lines->builder, file, name, strlen(name), "", 0, file,
                                     loc.line, type, false, true, loc.line, LLVMDIFlagZero, true);
}

void begin_function_lines(Lines *lines, LLVMValueRef function, Loc place) {
  lines->locations = lines->other_files = (Map){0};
  lines->file = place.file;
  lines->subprogram = NULL;
  if (!place.file)
    return;
  lines->subprogram = add_subprogram(lines, source_name_of(llvm_name(function), place), place);
  LLVMSetSubprogram(function, lines->subprogram);
}

static LLVMMetadataRef own_scope(Lines *lines, Loc loc) {
  if (!loc.file || loc.file == lines->file)
    return lines->subprogram;
  if (!map_get(&lines->other_files, loc.file))
    map_put(&lines->other_files, loc.file,
            LLVMDIBuilderCreateLexicalBlockFile(lines->builder, lines->subprogram,
                                                file_named(lines, loc.file), 0));
  return map_get(&lines->other_files, loc.file);
}

static LLVMMetadataRef inlined_scope(Lines *lines, Loc loc) {
  const char *name = function_name_at(loc);
  const char *key = intern(format("%s %s", name, loc.file));
  if (!map_get(&lines->inlined, key))
    map_put(&lines->inlined, key, add_subprogram(lines, name, loc));
  return map_get(&lines->inlined, key);
}

// `call` is where the code was inlined, or NULL.
static LLVMMetadataRef location_within(Lines *lines, Loc loc, LLVMMetadataRef call) {
  Loc callee, caller;
  if (split_call_site(loc, &callee, &caller))
    return location_within(lines, callee,
                           call ? location_within(lines, caller, call)
                                : export_location(lines, caller));
  if (call && (!loc.file || !function_name_at(loc)))
    return call;
  return LLVMDIBuilderCreateDebugLocation(lines->context, loc.line, loc.column,
                                          call ? inlined_scope(lines, loc) : own_scope(lines, loc),
                                          call);
}

LLVMMetadataRef export_location(Lines *lines, Loc loc) {
  if (!lines->subprogram)
    return NULL;
  LLVMMetadataRef location = loc.full ? map_get(&lines->locations, loc.full) : NULL;
  if (!location)
    location = location_within(lines, loc, NULL);
  if (loc.full)
    map_put(&lines->locations, loc.full, location);
  return location;
}
