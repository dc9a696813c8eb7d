// What a file declares, and its two halves as one LLVM module.
#include "link/link.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/omp/omp.h"
#include "passes/acc/summaries.h"
#include "passes/omp/calls.h"
#include "llvm/export/export.h"
#include "llvm/llvm.h"

#include <llvm-c/Linker.h>

#include <string.h>

static void add_bound_names(Strings *names, const Attr *list) {
  for (int i = 0; list && i < list->elements.count; i++)
    vec_push(names, list->elements.items[i]->text);
}

static Strings declared_routines(const Op *module) {
  Strings names = {0};
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (op->code == OP_ACC_ROUTINE && !op_attr(op, FIELD_implicit)) {
      vec_push(&names, op_text_attr(op, FIELD_func_name));
      add_bound_names(&names, op_attr(op, FIELD_bindIdName));
      add_bound_names(&names, op_attr(op, FIELD_bindStrName));
    } else if (op_attr(op, FIELD_function_type) &&
               (op_attr(op, ACC_ROUTINE_INFO_ATTR) || op_attr(op, OMP_DECLARE_TARGET))) {
      vec_push(&names, op_text_attr(op, FIELD_sym_name));
    }
  }
  // A function with directives that only the host can run is no routine.
  Strings exported = {0};
  Map facts = {0};
  VEC_FOR_EACH (name, names)
    if (!symbol_lookup(module, name) || !is_host_only(&facts, symbol_lookup(module, name)))
      vec_push(&exported, name);
  return exported;
}

static bool has_constructs(const Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    if (op_parent(op) == module
            ? op_attr(op, GW_KERNEL) != NULL
            : starts_with(op->name, "acc.") || starts_with(op->name, "omp.target"))
      return true;
  }
  return false;
}

Declarations read_declarations(const Op *module, const char *source) {
  if (!module)
    return (Declarations){.source = source};
  const char *requires = op_text_attr(module, OMP_REQUIRES);
  return (Declarations){source, declared_routines(module),
                        requires && strstr(requires, "unified_shared_memory"),
                        has_constructs(module)};
}

// `rest` has the same flags, and some would come back with another type and clash with them.
static void drop_module_flags(Op *module) {
  FOR_EACH_OP (op, op_body(module, 0)) {
    if (equals(op->name, "llvm.module_flags"))
      op_erase(op);
  }
}

// A region gets the address or the copy of the variable of the thread that meets it, which is no
// longer thread-local.
static void unwrap_thread_locals(Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    if (equals(op->name, "llvm.intr.threadlocal.address") &&
        !defined_by(op_operand(op, 0), OP_LLVM_ADDRESSOF))
      op_replace(op, VALUES(op_operand(op, 0)));
  }
}

LLVMModuleRef export_translation(const Translation *translation, const Source *source) {
  LLVMModuleRef module = translation->rest;
  if (translation->module) {
    if (module)
      drop_module_flags(translation->module);
    unwrap_thread_locals(translation->module);
    LLVMModuleRef exported =
        export_module(translation->module, source->context, source->path, source->debug_info);
    // The layout comes back the same, but spelt differently.
    if (exported && module)
      LLVMSetDataLayout(exported, LLVMGetDataLayoutStr(module));
    if (!exported || (module && LLVMLinkModules2(module, exported)))
      return NULL;
    module = module ? module : exported;
  }
  VEC_FOR_EACH (name, translation->internal_names) {
    LLVMValueRef symbol = find_symbol(module, name);
    LLVMValueRef summary = find_symbol(module, format("%s" SUMMARY_SUFFIX, name));
    if (symbol && !LLVMIsDeclaration(symbol))
      make_internal(symbol);
    if (summary)
      make_internal(summary);
  }
  if (!LLVMGetTarget(module)[0])
    target_host(module);
  return module;
}
