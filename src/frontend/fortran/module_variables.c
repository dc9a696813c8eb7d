// Flang marks a module's variable as declared only in the file that defines the module. The others
// learn it here, from the module file, which has a line `!$acc declare CLAUSE(name)` for each.
#include "dialect/acc/acc.h"
#include "frontend/fortran/passes.h"
#include "frontend/fortran/variable.h"
#include "support/files.h"

#include <string.h>

#define MODULE_PREFIX "_QM"
#define DECLARE_LINE "\n!$acc declare "

static void read_declares(Op *module, const char *name, Strings folders) {
  const char *text = NULL;
  VEC_FOR_EACH (folder, folders) {
    const char *path = format("%s/%s.mod", folder, name);
    if (!text && file_exists(path))
      text = file_read(path, NULL);
  }
  while (text && (text = strstr(text, DECLARE_LINE))) {
    text += strlen(DECLARE_LINE);
    const char *line = arena_string(text, strcspn(text, ")\n"));
    const char *colon = strchr(line, ':'), *before = colon ? colon : strchr(line, '(');
    if (!before)
      continue;
    const char *variable = before + 1 + strspn(before + 1, " ");
    Op *global = symbol_lookup(module, format(MODULE_PREFIX "%sE%s", name, variable));
    AccDataClause clause = starts_with(line, "link")        ? ACC_DATA_DECLARE_LINK
                           : starts_with(line, "deviceptr") ? ACC_DATA_DEVICEPTR
                                                            : ACC_DATA_CREATE;
    if (global && !op_attr(global, ACC_DECLARE_ATTR))
      op_set_attr(global, ACC_DECLARE_ATTR, acc_declare_attr(clause, false));
  }
}

void import_declares(Op *module, Strings folders) {
  Map seen = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    const char *symbol = is_op(op, "fir.global") ? op_text_attr(op, "sym_name") : "";
    if (!starts_with(symbol, MODULE_PREFIX) || op_body(op, 0))
      continue;
    symbol += strlen(MODULE_PREFIX);
    const char *name = intern_bytes(symbol, strcspn(symbol, "EFS"));
    if (set_add(&seen, name))
      read_declares(module, name, folders);
  }
}
