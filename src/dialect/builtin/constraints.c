// The common constraints, worded as MLIR words them.
#include "dialect/builtin/constraints.h"

#include "ir/syntax.h"

const Type *scalar_type_of(const Type *type) {
  return type->kind == TYPE_VECTOR || type->kind == TYPE_TENSOR ? type->types.items[0] : type;
}

const Type *with_scalar_type(const Type *type, const Type *scalar) {
  if (scalar_type_of(type) == type)
    return scalar;
  Type pattern = *type;
  pattern.types = TYPES(scalar);
  return type_get(pattern);
}

static bool accepts_integer(const Type *type) {
  return type->kind == TYPE_INTEGER;
}

static bool accepts_signless(const Type *type) {
  return type->kind == TYPE_INTEGER && type->flags == SIGNLESS;
}

static bool accepts_int_or_index(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX;
}

static bool accepts_signless_or_index(const Type *type) {
  return accepts_signless(type) || type->kind == TYPE_INDEX;
}

static bool accepts_float(const Type *type) {
  return type->kind == TYPE_FLOAT;
}

static bool accepts_any_memref(const Type *type) {
  return type->kind == TYPE_MEMREF;
}

static bool accepts_memref(const Type *type) {
  return type->kind == TYPE_MEMREF && !(type->flags & SHAPE_UNRANKED);
}

static bool accepts_function(const Type *type) {
  return type->kind == TYPE_FUNCTION;
}

// A scalable vector is opaque, and passes for any vector.
static bool is_like(const Type *type, bool (*accepts)(const Type *)) {
  return accepts(scalar_type_of(type)) ||
         (type->kind == TYPE_OPAQUE && starts_with(type->name, "vector<"));
}

static bool accepts_bool(const Type *type) {
  return accepts_signless(type) && type->width == 1;
}

static bool accepts_bool_like(const Type *type) {
  return is_like(type, accepts_bool);
}

static bool accepts_int_like(const Type *type) {
  return is_like(type, accepts_signless_or_index);
}

static bool accepts_fixed_int_like(const Type *type) {
  return is_like(type, accepts_signless);
}

static bool accepts_float_like(const Type *type) {
  return is_like(type, accepts_float);
}

const TypeConstraint builtin_type_constraints[] = {
    {"I1", "1-bit signless integer", NULL, "i1"},
    {"I8", "8-bit signless integer", NULL, "i8"},
    {"I32", "32-bit signless integer", NULL, "i32"},
    {"I64", "64-bit signless integer", NULL, "i64"},
    {"Index", "index", NULL, "index"},
    {"Integer", "integer", accepts_integer, NULL},
    {"SignlessInteger", "signless integer", accepts_signless, NULL},
    {"IntOrIndex", "integer or index", accepts_int_or_index, NULL},
    {"SignlessIntOrIndex", "signless integer or index", accepts_signless_or_index, NULL},
    {"Float", "floating-point", accepts_float, NULL},
    {"MemRef", "memref of any type values", accepts_memref, NULL},
    {"AnyMemRef", "ranked or unranked memref of any type values", accepts_any_memref, NULL},
    {"Function", "function type", accepts_function, NULL},
    {"BoolLike", "bool-like", accepts_bool_like, NULL},
    {"IntLike", "signless-integer-like", accepts_int_like, NULL},
    {"FixedIntLike", "signless-fixed-width-integer-like", accepts_fixed_int_like, NULL},
    {"FloatLike", "floating-point-like", accepts_float_like, NULL},
    {0},
};

#define DEFINE_KIND_TEST(name, KIND)                                                               \
  static bool name(const Attr *attr) {                                                             \
    return attr->kind == (KIND);                                                                   \
  }
DEFINE_KIND_TEST(accepts_unit, ATTR_UNIT)
DEFINE_KIND_TEST(accepts_string, ATTR_STRING)
DEFINE_KIND_TEST(accepts_type, ATTR_TYPE)
DEFINE_KIND_TEST(accepts_symbol, ATTR_SYMBOL)
DEFINE_KIND_TEST(accepts_array, ATTR_ARRAY)
DEFINE_KIND_TEST(accepts_dictionary, ATTR_DICTIONARY)

static bool accepts_positive(const Attr *attr) {
  return attr->integer > 0;
}

static bool accepts_non_negative(const Attr *attr) {
  return attr->integer >= 0;
}

static bool accepts_function_type(const Attr *attr) {
  return attr->kind == ATTR_TYPE && attr->type->kind == TYPE_FUNCTION;
}

static bool accepts_flat_symbol(const Attr *attr) {
  return attr->kind == ATTR_SYMBOL && !attr->elements.count;
}

static const Attr *parse_name(Parser *p) {
  return attr_string(parse_symbol_name(p));
}

static void print_name(Printer *p, const Attr *attr) {
  print_symbol_name(p, attr->text);
}

const AttrConstraint builtin_attr_constraints[] = {
    {"Unit", "unit attribute", .accepts = accepts_unit},
    {"Bool", "bool attribute", .integer_type = "i1"},
    {"I32", "32-bit signless integer attribute", .integer_type = "i32"},
    {"I64", "64-bit signless integer attribute", .integer_type = "i64"},
    {"Index", "index attribute", .integer_type = "index"},
    {"PositiveI64", "64-bit signless integer attribute whose value is positive",
     .integer_type = "i64", .accepts = accepts_positive},
    {"NonNegativeI64", "64-bit signless integer attribute whose minimum value is 0",
     .integer_type = "i64", .accepts = accepts_non_negative},
    {"String", "string attribute", .accepts = accepts_string, .parse = parse_string},
    {"SymbolName", "string attribute", .accepts = accepts_string, .parse = parse_name,
     .print = print_name},
    {"Type", "any type attribute", .accepts = accepts_type},
    {"FunctionType", "type attribute of function type", .accepts = accepts_function_type},
    {"SymbolRef", "symbol reference attribute", .accepts = accepts_symbol},
    {"FlatSymbolRef", "flat symbol reference attribute", .accepts = accepts_flat_symbol},
    {"Array", "array attribute", .accepts = accepts_array},
    {"Dictionary", "dictionary of named attribute values", .accepts = accepts_dictionary},
    {"I64Array", "64-bit integer array attribute", .element = "I64"},
    {"BoolArray", "1-bit boolean array attribute", .element = "Bool"},
    {"StringArray", "string array attribute", .element = "String"},
    {"SymbolRefArray", "symbol ref array attribute", .element = "SymbolRef"},
    {"TypeArray", "type array attribute", .element = "Type"},
    {"DictionaryArray", "Array of dictionary attributes", .element = "Dictionary"},
    {"DenseBoolArray", "i1 dense array attribute", .dense_type = "i1"},
    {"DenseI32Array", "i32 dense array attribute", .dense_type = "i32"},
    {"DenseI64Array", "i64 dense array attribute", .dense_type = "i64"},
    {0},
};
