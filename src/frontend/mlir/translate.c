// The front end for .mlir files. The entry form is taken as it is. In any other module, implicit
// data is found while memrefs still know their sizes; then everything but the acc and scf ops
// becomes llvm ops.
#include "frontend/mlir/rest.h"

#include "dialect/acc/acc.h"
#include "dialect/acc/recipes.h"
#include "frontend/mlir/lower.h"
#include "ir/parse.h"
#include "ir/verify.h"
#include "passes/convert/convert.h"
#include "passes/manager.h"

#include <string.h>

#define MEMREF_PIPELINE                                                                            \
  "openacc-legalize-data-values{apply-to-acc-data-construct=false},"                               \
  "acc-implicit-declare,"                                                                          \
  "offload-livein-value-canonicalization,"                                                         \
  "acc-implicit-data"

static bool is_supported_type(const Type *type) {
  if (type->kind == TYPE_MEMREF)
    return !(type->flags & SHAPE_UNRANKED) && !type->memory_space &&
           type->types.items[0]->kind != TYPE_MEMREF && is_supported_type(type->types.items[0]);
  if (type->kind == TYPE_OPAQUE || type->kind == TYPE_DIALECT)
    return starts_with(type->name, "!acc.") || starts_with(type->name, "llvm.");
  return (type->kind == TYPE_INTEGER && type->flags == SIGNLESS) || type->kind == TYPE_INDEX ||
         type->kind == TYPE_FLOAT;
}

// `dialects` are separated by spaces. Most of LLVM's intrinsics have no rows.
static bool is_op_of(const Op *op, const char *dialects) {
  const char *dialect = intern_bytes(op->name, strcspn(op->name, "."));
  return has_word(dialects, dialect) && (op->code != OP_UNKNOWN || equals(dialect, "llvm"));
}

static bool is_supported_op(const Op *op) {
  return is_op_of(op, "acc arith cf func llvm math memref scf") &&
         op->code != OP_FUNC_CALL_INDIRECT && op->code != OP_FUNC_CONSTANT;
}

// Our own recipes may hold other dialects' ops too.
static bool is_entry_form(const Op *module) {
  bool has_other_ops = false;
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    if (acc_is_recipe(op))
      return is_llvm_recipe(op);
    has_other_ops |= !is_op_of(op, "acc gw llvm omp scf");
  }
  return !has_other_ops;
}

static void check_types(const Op *op, Types types) {
  VEC_FOR_EACH (type, types)
    if (!is_supported_type(type))
      diag_error(op->loc, "values of type '%s' cannot be compiled", type_to_text(type));
}

static void check_supported(Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    if (!is_supported_op(op))
      diag_error(op->loc, "'%s' cannot be compiled", op->name);
    check_types(op, value_types(op->results));
    if (op->code == OP_FUNC_FUNC)
      check_types(op, op_type_attr(op, FIELD_function_type)->types);
    if (op->code == OP_MEMREF_GLOBAL)
      check_types(op, TYPES(op_type_attr(op, FIELD_type)));
    if (diag_error_count())
      return;
  }
}

static void add_implicit_data(Op *module) {
  run_pipeline(module, MEMREF_PIPELINE, &(PipelineOptions){0});
}

bool translate_mlir(const Source *source, Translation *result) {
  static void (*const steps[])(Op *) = {check_supported, add_implicit_data, lower_func_ops,
                                        convert_to_llvm, lower_memrefs,     exchange_recipes};
  Op *module = parse_file(source->path);
  if (!module || !verify(module))
    return false;
  result->module = module;
  if (!unpack_rest(result, source->context))
    return false;
  if (is_entry_form(module))
    return true;
  for (int i = 0; i < COUNT_OF(steps) && !diag_error_count(); i++)
    steps[i](module);
  return !diag_error_count();
}
