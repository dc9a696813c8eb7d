// Flang marks a module's variable as declared only in the file that defines the module. The others
// learn it here, from the module file, which has a line `!$acc declare CLAUSE(name)` or a named
// constant for each.
#include "dialect/acc/acc.h"
#include "dialect/omp/omp.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/passes.h"
#include "support/files.h"

#include <string.h>

#define DECLARE_LINE "\n!$acc declare "
#define TARGET_LINE "::" TARGET_NOTE

const char *read_module_file(const char *name, Strings module_folders) {
  VEC_FOR_EACH (folder, module_folders) {
    const char *path = format("%s/%s.mod", folder, name);
    if (file_exists(path))
      return file_read(path, NULL);
  }
  return NULL;
}

// Each stands at the end of a `!need$` line.
Strings needed_modules(const char *text) {
  Strings names = {0};
  for (const char *at = text; at && (at = strstr(at, "\n!need$ ")); at++)
    vec_push(&names, strrchr(arena_string(at + 1, strcspn(at + 1, "\n")), ' ') + 1);
  return names;
}

static void mark(Op *module, const char *name, const char *variable, const char *key,
                 const Attr *value) {
  Op *global = symbol_lookup(module, format("_QM%sE%s", name, variable));
  if (global && !op_attr(global, key))
    op_set_attr(global, key, value);
}

typedef struct {
  const char *variable;
  AccDataClause clause;
} Declare;
typedef VEC(Declare) Declares;

// `text` may be NULL.
static Declares read_declares(const char *text) {
  Declares declares = {0};
  while (text && (text = strstr(text, DECLARE_LINE))) {
    text += strlen(DECLARE_LINE);
    const char *line = arena_string(text, strcspn(text, ")\n"));
    const char *colon = strchr(line, ':'), *before = colon ? colon : strchr(line, '(');
    AccDataClause clause = starts_with(line, "link")        ? ACC_DATA_DECLARE_LINK
                           : starts_with(line, "deviceptr") ? ACC_DATA_DEVICEPTR
                                                            : ACC_DATA_CREATE;
    if (before)
      vec_push(&declares, (Declare){before + 1 + strspn(before + 1, " "), clause});
  }
  return declares;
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
    const char *name = is_imported ? owning_module(op_text_attr(op, FIELD_sym_name), 'E') : NULL;
    const char *text = name && set_add(&seen, name) ? read_module_file(name, folders) : NULL;
    if (!text)
      continue;
    Declares declares = read_declares(text);
    VEC_FOR_EACH (declare, declares)
      mark(module, name, declare.variable, ACC_DECLARE_ATTR,
           acc_declare_attr(declare.clause, false));
    read_targets(module, name, text);
  }
}

// Most files have no directive, so this does without parsing their IR.
bool uses_declared_variable(const char *hlfir, Strings folders) {
  static const char reference[] = "symbol = @";
  Map of_module = {0}, seen = {0};
  for (const char *at = hlfir; (at = strstr(at, reference));) {
    at += strlen(reference);
    const char *symbol = intern_bytes(at, strcspn(at, "}, "));
    const char *name = set_add(&seen, symbol) ? owning_module(symbol, 'E') : NULL;
    if (!name)
      continue;
    if (!map_get(&of_module, name)) {
      Declares read = read_declares(read_module_file(name, folders));
      map_put(&of_module, name, arena_copy(&read, sizeof read));
    }
    const Declares *declares = map_get(&of_module, name);
    VEC_FOR_EACH (declare, *declares)
      if (equals(declare.variable, source_name(symbol)))
        return true;
  }
  return false;
}

// ---- Intents, which Flang's IR does not give for another file's procedures

// The module file has a line `...subroutine NAME(A,B)`, and then one for each argument.
static int64_t read_intents(const char *text, const char *name) {
  const char *line = strstr(text, format("subroutine %s(", name));
  int64_t bits = 0;
  if (!line)
    return 0;
  char *arguments = arena_string(strchr(line, '(') + 1, strcspn(strchr(line, '(') + 1, ")"));
  const char *end = strstr(line, "\nend");
  const char *body = arena_string(line, end ? (size_t)(end + 1 - line) : 0);
  for (int i = 0; arguments && i < MAX_OUT_ARGUMENTS; i++) {
    const char *declared = format("intent(out)::%s", strsep(&arguments, ","));
    if (strstr(body, format("%s(", declared)) || strstr(body, format("%s\n", declared)))
      bits |= (int64_t)1 << i;
  }
  return bits;
}

void import_intents(Op *module, Strings folders) {
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls) {
    Op *callee = symbol_lookup(module, fir_callee(call));
    const char *name = callee ? owning_module(fir_callee(call), 'P') : NULL;
    if (!name || !acc_enclosing_compute(call) || !fir_calls_pure(call) || op_body(callee, 0) ||
        op_attr(callee, OUT_ARGUMENTS))
      continue;
    const char *text = read_module_file(name, folders);
    op_set_attr(callee, OUT_ARGUMENTS,
                attr_int(I64, text ? read_intents(text, source_name(fir_callee(call))) : 0));
  }
}
