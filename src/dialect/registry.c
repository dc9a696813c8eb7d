// The list of dialects, and finding an op's row by its code or name.
#include "ir/dialect.h"

#include <stdlib.h>
#include <string.h>

#define DIALECTS(X)                                                                                \
  X(builtin) X(llvm) X(acc) X(omp) X(arith) X(cf) X(func) X(gpu) X(gw) X(math) X(memref) X(scf)

#define DECLARE(name) extern const Dialect name##_dialect;
#define ADDRESS(name) &name##_dialect,
DIALECTS(DECLARE)
const Dialect *const all_dialects[] = {DIALECTS(ADDRESS) NULL};

static const OpDef unknown_op = {.name = ""};
static const OpDef *by_code[OP_COUNT];
static const OpDef *by_name[OP_COUNT];

static int compare_names(const void *a, const void *b) {
  return strcmp((*(const OpDef *const *)a)->name, (*(const OpDef *const *)b)->name);
}

static void index_ops(void) {
  by_code[OP_UNKNOWN] = &unknown_op;
  for (const Dialect *const *dialect = all_dialects; *dialect; dialect++)
    for (const OpDef *def = (*dialect)->ops; def->name; def++)
      by_code[def->code] = def;
  memcpy((void *)by_name, (const void *)by_code, sizeof by_name);
  qsort((void *)by_name, OP_COUNT, sizeof(const OpDef *), compare_names);
}

const OpDef *op_def(OpCode code) {
  if (!by_code[OP_UNKNOWN])
    index_ops();
  return by_code[code];
}

const OpDef *op_def_named(const char *name) {
  if (!by_code[OP_UNKNOWN])
    index_ops();
  const OpDef *key = &(OpDef){.name = name};
  const OpDef *const *found = (const OpDef *const *)bsearch(
      (const void *)&key, (const void *)(by_name + 1), OP_COUNT - 1, sizeof key, compare_names);
  return found ? *found : NULL;
}

const Dialect *dialect_of(const char *name) {
  size_t length = strcspn(name, ".");
  for (const Dialect *const *dialect = all_dialects; *dialect; dialect++)
    if (strncmp((*dialect)->name, name, length) == 0 && !(*dialect)->name[length])
      return *dialect;
  return NULL;
}
