// The list of dialects, and finding an op's row by its code or name.
#include "ir/dialect.h"
#include "support/uniquer.h"

#include <string.h>

#define DIALECTS(X)                                                                                \
  X(builtin)                                                                                       \
  X(llvm)                                                                                          \
  X(acc) X(omp) X(arith) X(cf) X(func) X(gpu) X(gw) X(launch) X(math) X(memref) X(scf) X(simt)

#define DECLARE(name) extern const Dialect name##_dialect;
#define ADDRESS(name) &name##_dialect,
DIALECTS(DECLARE)
const Dialect *const all_dialects[] = {DIALECTS(ADDRESS) NULL};

static const OpDef unknown_op = {.name = ""};
static const OpDef *by_code[OP_COUNT];
static const OpDef *by_name[4 * OP_COUNT]; // an open hash table

static const OpDef **slot_for(const char *name) {
  size_t index = hash_bytes(0, name, strlen(name)) % COUNT_OF(by_name);
  while (by_name[index] && !equals(by_name[index]->name, name))
    index = (index + 1) % COUNT_OF(by_name);
  return &by_name[index];
}

static void index_ops(void) {
  by_code[OP_UNKNOWN] = &unknown_op;
  for (const Dialect *const *dialect = all_dialects; *dialect; dialect++)
    for (const OpDef *def = (*dialect)->ops; def->name; def++)
      by_code[def->code] = *slot_for(def->name) = def;
}

const OpDef *op_def(OpCode code) {
  if (!by_code[OP_UNKNOWN])
    index_ops();
  return by_code[code];
}

const OpDef *op_def_named(const char *name) {
  if (!by_code[OP_UNKNOWN])
    index_ops();
  return *slot_for(name);
}

const Dialect *dialect_of(const char *name) {
  size_t length = strcspn(name, ".<");
  for (const Dialect *const *dialect = all_dialects; *dialect; dialect++)
    if (*(*dialect)->name == *name && strncmp((*dialect)->name, name, length) == 0 &&
        !(*dialect)->name[length])
      return *dialect;
  return NULL;
}
