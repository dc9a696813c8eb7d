// The acc dialect: its table, and the constraints that the table names.
#include "dialect/acc/hooks.h"
#include "dialect/atomic.h"
#include "dialect/pointer_like.h"

static int length_of(const Op *op, const char *name) {
  const Attr *list = op_attr(op, name);
  return list ? list->elements.count : 0;
}

// Upstream's verifier lets a routine have values without device types, and the reverse.
static bool has_unpaired_lists(const Op *op) {
  return length_of(op, "bindIdName") != length_of(op, "bindIdNameDeviceType") ||
         length_of(op, "bindStrName") != length_of(op, "bindStrNameDeviceType") ||
         length_of(op, "gangDim") != length_of(op, "gangDimDeviceType");
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/acc/ops.def"
    {0},
};

static bool is_variable(const Type *type) {
  return is_pointer_like(type) || is_mappable(type);
}

static bool is_bounds(const Type *type) {
  return type == acc_bounds_type();
}

static bool is_token(const Type *type) {
  return type == acc_token_type();
}

static bool is_stream(const Type *type) {
  return type->kind == TYPE_OPAQUE && equals(type->name, "!gpu.async.token");
}

static bool is_private(const Type *type) {
  return type->kind == TYPE_OPAQUE && starts_with(type->name, "!acc.private_type<");
}

static bool is_number(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type->kind == TYPE_COMPLEX;
}

static const TypeConstraint type_constraints[] = {
    {"Variable", "any pointer or mappable", is_variable, NULL},
    {"Pointer", "pointer-like type", is_pointer_like, NULL},
    {"PointerToPointer", "PointerLikeType instance", is_pointer_like, NULL},
    {"Bounds", "Type for representing acc data clause bounds information", is_bounds,
     "!acc.data_bounds_ty"},
    {"Token", "declare token type", is_token, "!acc.declare_token"},
    {"Stream", "async token type", is_stream, NULL},
    {"Private", "private storage handle", is_private, NULL},
    {"Number", "integer, floating-point or complex", is_number, NULL},
    {0},
};

static bool is_par_dims(const Attr *attr) {
  return attr->kind == ATTR_OPAQUE && starts_with(attr->text, "#acc<par_dims[");
}

static const AttrConstraint attr_constraints[] = {
    {"DataClause", "data clauses supported by OpenACC", .enumeration = &acc_data_clauses},
    {"Modifiers", "Captures data clause modifiers", .enumeration = &acc_modifiers},
    {"DeviceType", "built-in device type supported by OpenACC", .enumeration = &acc_device_types},
    {"DeviceTypes", "device type array attribute", .element = "DeviceType"},
    {"DeviceTypeList", "Device type attributes", .element = "DeviceType"},
    {"Operator", "built-in reduction operations supported by OpenACC",
     .enumeration = &acc_operators},
    {"Default", "DefaultValue Clause", .enumeration = &acc_defaults},
    {"Combined", "Differentiate between combined constructs", .enumeration = &acc_combined_kinds},
    {"GangArg", "Differentiate the different gang arg values", .enumeration = &acc_gang_args},
    {"GangArgs", "gang arg type array attribute", .element = "GangArg"},
    {"ParLevel", "Parallelism level (gang/worker/vector/seq)", .enumeration = &acc_par_levels},
    {"ParDim", "a launch dimension", .enumeration = &acc_par_dims},
    {"ParDims", "a list of launch dimensions", .accepts = is_par_dims},
    {"DescKind", "kinds of descriptor", .enumeration = &acc_desc_kinds},
    {"MapFlags", "map flags", .enumeration = &acc_map_flags},
    {0},
};

const Dialect acc_dialect = {.name = "acc",
                             .ops = ops,
                             .type_constraints = type_constraints,
                             .attr_constraints = attr_constraints,
                             .directives = acc_directives,
                             .type_interface = "Pointer",
                             .is_complete = true,
                             .parse_attr = acc_parse_attr};
