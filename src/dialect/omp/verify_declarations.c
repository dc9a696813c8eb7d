// Checks the omp ops that declare privatizers, reductions, mappers and names. The messages are
// upstream's.
#include "dialect/omp/hooks.h"
#include "dialect/pointer_like.h"
#include "ir/print.h"

// ---- Privatizers

const Type *omp_privatizer_arg_type(const Op *privatizer) {
  for (int i = 0; i < privatizer->regions.count; i++) {
    const Block *body = op_body(privatizer, i);
    if (body && body->args.count)
      return block_arg(body, 0)->type;
  }
  return NULL;
}

// `type` is NULL if the region yields nothing.
static bool verify_exit(const Op *end, const Type *type) {
  if (end->code != OP_OMP_YIELD)
    return plain_error(end, "expected exit block terminator to be an `omp.yield` op.");
  if (!type)
    return !end->operands.count || plain_error(end, "Did not expect any values to be yielded.");
  if (end->operands.count == 1 && op_operand(end, 0)->type == type)
    return true;
  Text got = {0};
  for (int i = 0; i < end->operands.count; i++)
    text_format(&got, "%s'%s'", i ? ", " : "", type_to_text(op_operand(end, i)->type));
  return plain_error(end, "Invalid yielded value. Expected type: '%s', got: %s", type_to_text(type),
                     got.length ? text_string(&got) : "None");
}

enum { INIT, COPY, DEALLOC };

static bool verify_privatizer_region(const Op *op, int region) {
  static const char *const names[] = {"init", "copy", "dealloc"};
  const Block *body = op_body(op, region);
  int expected = region == DEALLOC ? 1 : 2;
  if (body && body->args.count != expected)
    return plain_error(op, "`%s`: expected %d region arguments, got: %d", names[region], expected,
                       body->args.count);
  for (; body; body = body->next)
    if (body->last && !body->last->successors.count &&
        !verify_exit(body->last, region == DEALLOC ? NULL : omp_privatizer_arg_type(op)))
      return false;
  return true;
}

bool omp_verify_privatizer(const Op *op) {
  const Type *type = omp_privatizer_arg_type(op);
  for (int region = INIT; region <= DEALLOC; region++) {
    Values args = op_body(op, region) ? op_body(op, region)->args : NO_VALUES;
    VEC_FOR_EACH (arg, args)
      if (arg->type != type)
        return plain_error(op, "Region argument type mismatch: got '%s' expected '%s'.",
                           type_to_text(arg->type), type_to_text(type));
  }
  if (!verify_privatizer_region(op, INIT))
    return false;
  bool is_first = enum_value(&omp_sharings, op_attr(op, FIELD_data_sharing_type), 0) ==
                  OMP_SHARING_FIRSTPRIVATE;
  if (!is_first && op_body(op, COPY))
    return plain_error(op, "`private` clauses do not require a `copy` region.");
  if (is_first && !op_body(op, COPY))
    return plain_error(op, "`firstprivate` clauses require at least a `copy` region.");
  return verify_privatizer_region(op, COPY) && verify_privatizer_region(op, DEALLOC);
}

// ---- Reductions

enum { ALLOC, INITIALIZER, COMBINER, ATOMIC, CLEANUP };

static bool verify_yields(const Op *op, int region, const char *name) {
  FOR_EACH_BLOCK (block, op_region(op, region)) {
    const Op *end = block->last;
    if (end && end->code == OP_OMP_YIELD &&
        (end->operands.count != 1 || op_operand(end, 0)->type != op_type_attr(op, FIELD_type)))
      return op_error(op, "expects %s region to yield a value of the reduction type", name);
  }
  return true;
}

static bool takes(const Block *body, int count, const Type *type) {
  VEC_FOR_EACH (arg, body->args)
    if (arg->type != type)
      return false;
  return body->args.count == count;
}

static bool verify_initializer(const Op *op) {
  const Block *body = op_body(op, INITIALIZER);
  if (!body)
    return op_error(op, "expects non-empty initializer region");
  int count = body->args.count;
  if (count != 1 && count != 2)
    return op_error(op, "expects one or two arguments to the initializer region");
  if (count == 1 && op_body(op, ALLOC))
    return op_error(
        op, "expects two arguments to the initializer region when an allocation region is used");
  if (count == 2 && !op_body(op, ALLOC))
    return op_error(
        op, "expects one argument to the initializer region when no allocation region is used");
  if (!takes(body, count, op_type_attr(op, FIELD_type)))
    return op_error(op, "expects initializer region argument to match the reduction type");
  return verify_yields(op, INITIALIZER, "initializer");
}

static bool verify_atomic_combiner(const Op *op, const Block *body) {
  if (!body->args.count || !takes(body, 2, block_arg(body, 0)->type))
    return op_error(op, "expects atomic reduction region with two arguments of the same type");
  const Type *pointer = block_arg(body, 0)->type, *pointee = pointee_type(pointer);
  return (is_pointer_like(pointer) && (!pointee || pointee == op_type_attr(op, FIELD_type))) ||
         op_error(op, "expects atomic reduction region arguments to be accumulators containing the "
                      "reduction type");
}

bool omp_verify_reduction_declaration(const Op *op) {
  const Type *type = op_type_attr(op, FIELD_type);
  if (!verify_yields(op, ALLOC, "alloc") || !verify_initializer(op))
    return false;
  if (!op_body(op, COMBINER))
    return op_error(op, "expects non-empty reduction region");
  if (!takes(op_body(op, COMBINER), 2, type))
    return op_error(op, "expects reduction region with two arguments of the reduction type");
  if (!verify_yields(op, COMBINER, "reduction") ||
      (op_body(op, ATOMIC) && !verify_atomic_combiner(op, op_body(op, ATOMIC))))
    return false;
  return !op_body(op, CLEANUP) || takes(op_body(op, CLEANUP), 1, type) ||
         op_error(op, "expects cleanup region with one argument of the reduction type");
}

// ---- The rest

bool omp_verify_mapper(const Op *op) {
  const Block *body = op_body(op, 0);
  return (body && body->last && body->last->code == OP_OMP_DECLARE_MAPPER_INFO) ||
         op_error(op, "expected terminator to be a DeclareMapperInfoOp");
}

bool omp_verify_critical(const Op *op) {
  const Attr *name = op_attr(op, FIELD_name);
  const Op *declaration = name ? symbol_resolve(op, name) : NULL;
  return !name || (declaration && declaration->code == OP_OMP_CRITICAL_DECLARE) ||
         op_error(op, "expected symbol reference %s to point to a critical declaration",
                  attr_to_text(name));
}

bool omp_verify_groupprivate(const Op *op) {
  const Attr *name = op_attr(op, FIELD_sym_name);
  const Op *global = symbol_resolve(op, name);
  return (global && !op_attr(global, FIELD_function_type)) ||
         op_error(op, "expected symbol reference %s to point to a global variable",
                  attr_to_text(name));
}

bool omp_verify_threadprivate(const Op *op) {
  return op_operand(op, 0)->type == op_result(op, 0)->type ||
         op_error(op, "failed to verify that all of {sym_addr, tls_addr} have same type");
}
