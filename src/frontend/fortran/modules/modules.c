// Finds the module files that a source needs; see modules.h.
#include "frontend/fortran/modules/modules.h"

#include "frontend/fortran/directives/statements.h"
#include "frontend/fortran/modules/twin.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <inttypes.h>
#include <string.h>

static const char FLANG_HEADER[] = "\xef\xbb\xbf!mod$ v1 sum:";

// Flang checks the text against its FNV-1a hash.
bool write_module_file(const char *name, const char *source) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char *at = source; *at; at++)
    hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
  const char *text = format("%s%016" PRIx64 "\n%s", FLANG_HEADER, hash, source);
  return file_write(format("%s/%s.mod", temp_directory(), name), text, strlen(text));
}

static void follow_needs(Modules *modules, const char *text, Loc use) {
  Strings needs = needed_modules(text);
  VEC_FOR_EACH (need, needs)
    twin_of(modules, need, use);
}

// Flang looks in the current folder before any other, so a twin cannot stand in for a file there.
static void read_module(Twin *twin, const char *folder, Loc use) {
  const char *path = format("%s/%s.mod", folder, twin->name), *text = file_read(path, NULL);
  if (!text)
    return;
  if (starts_with(text, FLANG_HEADER))
    follow_needs(twin->modules, text, use);
  else if (equals(folder, ".") || !read_gfortran_module(path, &twin->file))
    diag_error(use, "another compiler wrote '%s'; remove it, and compile that module with gwfc",
               path);
  else
    twin->modules->has_twins |= write_module_file(twin->name, write_twin(twin));
}

static Twin *new_twin(Modules *modules, const char *name) {
  Twin *twin = NEW(Twin);
  *twin = (Twin){.modules = modules, .name = intern(name)};
  map_put(&modules->twins, twin->name, twin);
  return twin;
}

const Twin *twin_of(Modules *modules, const char *name, Loc use) {
  Twin *twin = map_get(&modules->twins, intern(name));
  if (!twin) {
    twin = new_twin(modules, name);
    VEC_FOR_EACH (folder, modules->folders)
      if (file_exists(format("%s/%s.mod", folder, name))) {
        read_module(twin, folder, use);
        break;
      }
  }
  return twin->file.names ? twin : NULL;
}

static void warn_of_hindrances(Modules *modules, const Statement *statement) {
  VEC_FOR_EACH (word, statement->words) {
    const char *message = map_get(&modules->hindrances, word.text);
    if (message)
      diag_warning(statement->line->loc, "%s", message);
    if (message)
      map_put(&modules->hindrances, word.text, NULL);
  }
}

bool find_modules(Modules *modules, Lines source) {
  int errors = diag_error_count();
  Statements statements = split_statements(source);
  VEC_FOR_EACH (statement, statements) {
    const char *defined = defined_module(&statement), *used = used_module(&statement);
    if (defined)
      new_twin(modules, defined);
    else if (used)
      twin_of(modules, used, statement.line->loc);
    if (modules->hindrances.count)
      warn_of_hindrances(modules, &statement);
  }
  return diag_error_count() == errors;
}
