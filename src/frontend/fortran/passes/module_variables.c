// Flang marks a module's variable as declared only in the file that defines the module. The others
// learn it here, from the module file, which has a line `!$acc declare CLAUSE(name)` or a named
// constant for each.
#include "dialect/acc/acc.h"
#include "dialect/omp/omp.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <string.h>

#define DECLARE_LINE "\n!$acc declare "
#define TARGET_LINE "::" TARGET_NOTE

static const char *read_module_file(const char *name, Strings folders) {
  VEC_FOR_EACH (folder, folders) {
    const char *path = format("%s/%s.mod", folder, name);
    if (file_exists(path))
      return file_read(path, NULL);
  }
  return NULL;
}

static void mark(Op *module, const char *name, const char *variable, const char *key,
                 const Attr *value) {
  Op *global = symbol_lookup(module, format("_QM%sE%s", name, variable));
  if (global && !op_attr(global, key))
    op_set_attr(global, key, value);
}

static void read_declares(Op *module, const char *name, const char *text) {
  while ((text = strstr(text, DECLARE_LINE))) {
    text += strlen(DECLARE_LINE);
    const char *line = arena_string(text, strcspn(text, ")\n"));
    const char *colon = strchr(line, ':'), *before = colon ? colon : strchr(line, '(');
    AccDataClause clause = starts_with(line, "link")        ? ACC_DATA_DECLARE_LINK
                           : starts_with(line, "deviceptr") ? ACC_DATA_DEVICEPTR
                                                            : ACC_DATA_CREATE;
    if (before)
      mark(module, name, before + 1 + strspn(before + 1, " "), ACC_DECLARE_ATTR,
           acc_declare_attr(clause, false));
  }
}

// Like a link, the variable is the defining file's to put on the device.
static void read_targets(Op *module, const char *name, const char *text) {
  while ((text = strstr(text, TARGET_LINE))) {
    text += strlen(TARGET_LINE);
    mark(module, name, arena_string(text, strcspn(text, "=\n")), OMP_DECLARE_TARGET,
         attr_opaque(
             "#omp.declaretarget<device_type = (any), capture_clause = (link), automap = false>"));
  }
}

void import_declares(Op *module, Strings folders) {
  Map seen = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    bool is_imported = is_op(op, "fir.global") && !op_body(op, 0);
    const char *name = is_imported ? module_of_variable(op_text_attr(op, "sym_name")) : NULL;
    const char *text = name && set_add(&seen, name) ? read_module_file(name, folders) : NULL;
    if (!text)
      continue;
    read_declares(module, name, text);
    read_targets(module, name, text);
  }
}
