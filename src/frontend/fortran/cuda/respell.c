// Respells a file's CUDA Fortran, and of that its procedures; see cuda.h. A kernel or a device
// procedure becomes an OpenACC routine.
#include "frontend/fortran/cuda/respell.h"

#include "support/files.h"
#include "llvm/toolchain.h"

#include <string.h>

typedef struct {
  bool is_kernel, is_device;
  Pieces bounds;
} Prefix;

static void read_attributes(Prefix *prefix, const Statement *head, Pieces words) {
  VEC_FOR_EACH (word, words) {
    prefix->is_kernel |= equals(bare_text(word), "global");
    prefix->is_device |= equals(bare_text(word), "device");
    if (!has_word("global device host", bare_text(word)))
      diag_error(head->line.loc, "attributes(%s) is not supported on a procedure", bare_text(word));
  }
}

static Prefix take_prefix(const Scope *scope) {
  Statement *head = scope->head;
  Prefix prefix = {0};
  Text kept = {0};
  const char *rest = scope->prefix.start;
  for (const char *at = rest; at < scope->prefix.end;) {
    bool has_attributes = starts_with(at, "attributes(");
    if (starts_with(at, "cluster_dims("))
      diag_error(head->line.loc, "clusters of blocks are not supported");
    if (!has_attributes && !starts_with(at, "launch_bounds(")) {
      at = *at == '(' ? after_parentheses(at) : at + 1;
      continue;
    }
    Pieces items = items_of(within(strchr(at, '(')));
    if (has_attributes)
      read_attributes(&prefix, head, items);
    else
      prefix.bounds = items;
    text_format(&kept, "%s ", source_text(head, (Piece){rest, at}));
    rest = at = after_parentheses(strchr(at, '('));
  }
  if (kept.length)
    change_statement(head, format("%s%s", text_string(&kept),
                                  source_text(head, (Piece){rest, whole_of(head).end})));
  return prefix;
}

// ---- What device code knows without a USE statement

static bool is_hidden(const Scope *scope, const char *name) {
  return scope && (set_has(&scope->declared, name) || is_hidden(scope->parent, name));
}

typedef struct {
  const Scope *scope;
  const char *module; // the text of cudadevice.mod, where each procedure is generic
  Map seen;
  Text names;
} Imports;

static void consider(Imports *imports, const char *name, bool is_called) {
  bool is_variable = has_word("threadidx blockidx blockdim griddim warpsize dim3", name);
  if ((is_variable || is_called) && set_add(&imports->seen, name) &&
      !is_hidden(imports->scope, name) &&
      (is_variable || strstr(imports->module, format("\ninterface %s\n", name))))
    text_format(&imports->names, "%s%s", imports->names.length ? ", " : "", name);
}

static void find_imports(Imports *imports, const Scope *scope) {
  VEC_FOR_EACH (statement, scope->statements) {
    for (const char *at = statement->bare; *at;) {
      Piece name = leading_name(at);
      if (name.end > at)
        consider(imports, bare_text(name), *name.end == '(');
      if (starts_with(at, "call"))
        consider(imports, bare_text(leading_name(at + strlen("call"))), true);
      at = name.end + (name.end == at);
    }
  }
  VEC_FOR_EACH (child, scope->children)
    find_imports(imports, child);
}

// The program's own names come first, as they do before those of intrinsic procedures.
static void import_intrinsics(Scope *scope) {
  const char *module = file_read(installed_path("include/gangway/cudadevice.mod"), NULL);
  Imports imports = {.scope = scope, .module = module ? module : ""};
  find_imports(&imports, scope);
  if (imports.names.length)
    add_use(scope, format("cudadevice, only: %s", text_string(&imports.names)));
}

// ---- Scopes

static const char *bound(const Scope *scope, Prefix prefix, int index) {
  return index < prefix.bounds.count ? source_text(scope->head, prefix.bounds.items[index]) : "0";
}

static void respell_procedure(Scope *scope) {
  Prefix prefix = take_prefix(scope);
  const Scope *parent = scope->parent;
  bool is_interface = parent && parent->kind == IN_INTERFACE;
  bool is_internal = parent && (parent->kind == IN_PROCEDURE || parent->kind == IN_PROGRAM);
  scope->is_device_code =
      prefix.is_kernel || prefix.is_device || (is_internal && parent->is_device_code);
  if (prefix.is_kernel && (is_internal || starts_with(scope->prefix.end, "function")))
    diag_error(scope->head->line.loc, "a kernel must be a subroutine of a module, or external");
  if (prefix.is_kernel && is_interface && find_outside(whole_of(scope->head), "bind("))
    diag_error(scope->head->line.loc,
               "chevrons cannot launch a kernel of CUDA C++; call a C function that launches it");
  if (prefix.is_device || (prefix.is_kernel && !is_interface))
    vec_push(&scope->head->after, "!$acc routine seq");
  if (is_interface || !(prefix.is_kernel || prefix.is_device))
    return;
  import_intrinsics(scope);
  if (prefix.is_kernel) {
    add_constant(scope, THREADS_NOTE, bound(scope, prefix, 0));
    add_constant(scope, BLOCKS_NOTE, bound(scope, prefix, 1));
  }
}

static void respell_scope(Scope *scope) {
  if (scope->kind == IN_PROCEDURE)
    respell_procedure(scope);
  else if (scope->kind == IN_BLOCK)
    scope->is_device_code = scope->parent->is_device_code;
  VEC_FOR_EACH (statement, scope->statements)
    respell_action(statement);
  respell_declarations(scope);
}

bool respell_cuda(Lines *lines, Strings module_folders) {
  Program program = read_program(*lines);
  VEC_FOR_EACH (scope, program.scopes)
    respell_scope(scope);
  VEC_FOR_EACH (scope, program.scopes) {
    if (scope->kind == IN_INTERFACE)
      separate_twins(scope);
    make_standard(scope, module_folders);
  }
  VEC_FOR_EACH (statement, program.statements) {
    if (statement->is_changed) {
      *lines = write_program(&program);
      return true;
    }
  }
  return false;
}
