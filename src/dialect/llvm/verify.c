// The llvm dialect's verifiers, and the types that its syntax leaves out. They hold the IR to what
// our passes rely on; mlir-translate checks the rest.
#include "ir/verify.h"
#include "dialect/builtin/constraints.h"
#include "dialect/builtin/directives.h"
#include "dialect/llvm/build.h"
#include "dialect/llvm/hooks.h"
#include "ir/print.h"

static bool is_function_type(const Type *type) {
  return type->kind == TYPE_DIALECT && equals(type->name, "llvm.func");
}

bool verify_llvm_func(const Op *op) {
  const Type *type = op_type_attr(op, FIELD_function_type);
  if (!is_function_type(type))
    return op_error(op, "attribute 'function_type' failed to satisfy constraint: type attribute of "
                        "LLVM function type");
  const char *linkage =
      enum_name(&llvm_linkages, enum_value(&llvm_linkages, op_attr(op, FIELD_linkage), 0));
  if (!op_body(op, 0) && !has_word("external extern_weak", linkage))
    return op_error(op, "external functions must have 'external' or 'extern_weak' linkage");
  return verify_signature(op, llvm_signature_of(type));
}

bool verify_llvm_return(const Op *op) {
  const Op *function = op_enclosing(op, OP_LLVM_FUNC);
  if (!function)
    return true;
  Types results = llvm_signature_of(op_type_attr(function, FIELD_function_type)).results;
  if (op->operands.count != results.count)
    return op_error(op, results.count ? "expected 1 operand" : "expected no operands");
  return same_types(op_operands(op), results) || op_error(op, "mismatching result types");
}

static bool verify_arguments(const Op *op, Signature signature) {
  int count = op_group_span(op, FIELD_callee_operands).count;
  int fixed = signature.inputs.count;
  if (signature.is_variadic ? count < fixed : count != fixed)
    return op_error(op, "incorrect number of operands (%d) for callee (expecting%s: %d)", count,
                    signature.is_variadic ? " at least" : "", fixed);
  for (int i = 0; i < fixed; i++)
    if (op_operand(op, i)->type != signature.inputs.items[i])
      return op_error(op, "operand type mismatch for operand %d: '%s' != '%s'", i,
                      type_to_text(op_operand(op, i)->type),
                      type_to_text(signature.inputs.items[i]));
  if (signature.is_variadic && !op_attr(op, FIELD_var_callee_type))
    return op_error(op, "missing var_callee_type attribute for vararg call");
  if (op->results.count != signature.results.count)
    return op_error(op, op->results.count
                            ? "calling function with void result must not produce values"
                            : "expected function call to produce a value");
  return same_types(op->results, signature.results) ||
         op_error(op, "result type mismatch: '%s' != '%s'", type_to_text(op_result(op, 0)->type),
                  type_to_text(signature.results.items[0]));
}

bool verify_llvm_call(const Op *op) {
  const Attr *name = op_attr(op, FIELD_callee);
  if (!name)
    return (op_group_span(op, FIELD_callee_operands).count &&
            is_llvm_ptr(op_operand(op, 0)->type)) ||
           op_error(op, "must have either a `callee` attribute or a pointer as its first operand");
  const Op *callee = symbol_resolve(op, name);
  if (!callee)
    return op_error(op, "'%s' does not reference a symbol in the current scope", name->text);
  if (callee->code == OP_LLVM_FUNC)
    return verify_arguments(op, llvm_signature_of(op_type_attr(callee, FIELD_function_type)));
  return callee->code == OP_LLVM_IFUNC || callee->code == OP_LLVM_ALIAS ||
         op_error(op, "'%s' does not reference a valid LLVM function or IFunc", name->text);
}

bool verify_llvm_address(const Op *op) {
  const Op *target = symbol_resolve(op, op_attr(op, FIELD_global_name));
  return (target && starts_with(target->name, "llvm.")) ||
         op_error(op, "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or "
                      "'llvm.func' or 'llvm.mlir.ifunc'");
}

bool verify_llvm_constant(const Op *op) {
  const Attr *value = op_attr(op, FIELD_value);
  const Type *type = op_result(op, 0)->type;
  if (value->kind == ATTR_INTEGER && type->kind != TYPE_INTEGER)
    return op_error(op, "expected integer type");
  if (value->kind == ATTR_FLOAT && type->kind == TYPE_FLOAT && type != value->type)
    return op_error(op, "expected float type of width %d", (int)value->type->width);
  return true;
}

bool verify_llvm_cast(const Op *op) {
  const Type *from = scalar_type_of(op_operand(op, 0)->type);
  const Type *to = scalar_type_of(op_result(op, 0)->type);
  if ((op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT) && from->kind == TYPE_INTEGER &&
      to->width <= from->width)
    return plain_error(op, "integer width of the output type is smaller or equal to the integer "
                           "width of the input type");
  if (op->code == OP_LLVM_BITCAST && is_llvm_ptr(from) != is_llvm_ptr(to))
    return op_error(op, "can only cast pointers from and to pointers");
  return true;
}

// NULL if the position is not in the container.
static const Type *member_type(const Op *op) {
  const Type *type = op_operand(op, 0)->type;
  Attrs position = op_attr(op, FIELD_position)->elements;
  VEC_FOR_EACH (index, position) {
    if (!is_llvm_aggregate(type) || index->integer < 0 || index->integer >= llvm_member_count(type))
      return NULL;
    type = llvm_member_type(type, index->integer);
  }
  return type;
}

// An extraction gives the part; an insertion takes it and gives the whole.
static void infer_part(Parser *p, Op *op, const Type *part, bool inserts) {
  if (inserts)
    check_type(p, op_operand(op, 1), part);
  op_add_result(op, inserts ? op_operand(op, 0)->type : part);
}

void infer_llvm_member(Parser *p, Op *op) {
  const Type *member = member_type(op);
  if (!member)
    parse_error(p, "position out of bounds");
  infer_part(p, op, member, op->code == OP_LLVM_INSERTVALUE);
}

bool verify_llvm_member(const Op *op) {
  const Type *member = member_type(op);
  const Type *type = (op->code == OP_LLVM_INSERTVALUE ? op_operand(op, 1) : op_result(op, 0))->type;
  if (!member)
    return op_error(op, "position out of bounds");
  if (op->code == OP_LLVM_INSERTVALUE && op_result(op, 0)->type != op_operand(op, 0)->type)
    return op_error(op, "failed to verify that all of {container, res} have same type");
  return type == member ||
         op_error(op, "Type mismatch: the member of '%s' is '%s', not '%s'",
                  type_to_text(op_operand(op, 0)->type), type_to_text(member), type_to_text(type));
}

void infer_llvm_element(Parser *p, Op *op) {
  Type vector = *op_operand(op, 0)->type;
  if (vector.kind != TYPE_VECTOR || vector.dims.count != 1)
    parse_error(p, "expected an LLVM compatible vector type");
  if (op->code != OP_LLVM_SHUFFLEVECTOR) {
    infer_part(p, op, vector.types.items[0], op->code == OP_LLVM_INSERTELEMENT);
    return;
  }
  int64_t length = op_attr(op, FIELD_mask)->elements.count;
  if (!length)
    parse_error(p, "expected a mask that is not empty");
  vector.dims.items = &length;
  op_add_result(op, type_get(vector));
}

bool verify_llvm_gep(const Op *op) {
  Attrs indices = op_attr(op, FIELD_rawConstantIndices)->elements;
  const Type *type = op_type_attr(op, FIELD_elem_type);
  int dynamic = 0;
  for (int i = 0; i < indices.count; i++) {
    int64_t index = indices.items[i]->integer;
    dynamic += index == GEP_DYNAMIC;
    if (i && !is_llvm_aggregate(type) && type->kind != TYPE_VECTOR)
      return op_error(op, "type '%s' cannot be indexed (index #%d)", type_to_text(type), i);
    if (i && is_llvm_struct(type) && index == GEP_DYNAMIC)
      return op_error(op, "expected index %d indexing a struct to be constant", i);
    if (i && is_llvm_struct(type) && (index < 0 || index >= type->types.count))
      return op_error(op, "index %d indexing a struct is out of bounds", i);
    type = i ? llvm_member_type(type, index) : type;
  }
  return dynamic == op->operands.count - 1 ||
         op_error(op, "expected as many dynamic indices as specified in 'rawConstantIndices'");
}

static const Type *atomic_result(const Op *op) {
  const Type *type = op_operand(op, op->operands.count - 1)->type;
  return op->code == OP_LLVM_CMPXCHG ? llvm_struct_type(TYPES(type, I1)) : type;
}

void infer_llvm_atomic(Parser *p, Op *op) {
  check_type(p, op_operand(op, 1), op_operand(op, op->operands.count - 1)->type);
  op_add_result(op, atomic_result(op));
}

bool verify_llvm_atomic(const Op *op) {
  return (op_result(op, 0)->type == atomic_result(op) &&
          op_operand(op, 1)->type == op_operand(op, op->operands.count - 1)->type) ||
         op_error(op, "failed to verify that the operand and result types agree");
}
