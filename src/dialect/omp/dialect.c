// The omp dialect: its table, and the constraints that the table names.
#include "dialect/atomic.h"
#include "dialect/omp/hooks.h"
#include "dialect/pointer_like.h"

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/omp/ops.def"
    {0},
};

static bool is_variable(const Type *type) {
  return is_pointer_like(type) || type->kind == TYPE_MEMREF;
}

static bool is_bounds(const Type *type) {
  return type == omp_bounds_type();
}

static bool is_loop_handle(const Type *type) {
  return type == type_opaque("!omp.cli");
}

static const TypeConstraint type_constraints[] = {
    {"Variable", "OpenMP-compatible variable type", is_variable, NULL},
    {"Bounds", "Type for representing omp map clause bounds information", is_bounds,
     "!omp.map_bounds_ty"},
    {"LoopHandle", "Type for representing a reference to a canonical loop", is_loop_handle,
     "!omp.cli"},
    {0},
};

static bool is_positive(const Attr *attr) {
  return attr->integer > 0;
}

static bool is_type(const Attr *attr) {
  return attr->kind == ATTR_TYPE;
}

// A unit stands for a variable without one.
static bool is_linear_modifier(const Attr *attr) {
  return attr == attr_unit() ||
         enum_value(&omp_linear_modifiers, attr, ENUM_INVALID) != ENUM_INVALID;
}

static const AttrConstraint attr_constraints[] = {
    {"KernelType", "target kernel type", .enumeration = &omp_kernel_types},
    {"MapFlags", "Map types and modifiers tied to data maps", .enumeration = &omp_map_flags},
    {"Capture", "variable capture kind", .enumeration = &omp_captures},
    {"Sharing", "Type of a data-sharing clause", .enumeration = &omp_sharings},
    {"Depend", "depend clause in a target or task construct", .enumeration = &omp_depends},
    {"Depends", "depend clause in a target or task construct array", .element = "Depend"},
    {"Doacross", "depend clause", .enumeration = &omp_doacross_kinds},
    {"Schedule", "ScheduleKind Clause", .enumeration = &omp_schedules},
    {"ScheduleModifier", "OpenMP Schedule Modifier", .enumeration = &omp_schedule_modifiers},
    {"ReductionModifier", "reduction modifier", .enumeration = &omp_reduction_modifiers},
    {"MemoryOrder", "MemoryOrderKind Clause", .enumeration = &omp_memory_orders},
    {"LoopOrder", "OrderKind Clause", .enumeration = &omp_loop_orders},
    {"OrderModifier", "OpenMP Order Modifier", .enumeration = &omp_order_modifiers},
    {"Binding", "BindKind Clause", .enumeration = &omp_bindings},
    {"Affinity", "ProcBindKind Clause", .enumeration = &omp_affinities},
    {"Cancel", "CancellationConstructType Clause", .enumeration = &omp_cancels},
    {"GrainsizeModifier", "GrainsizeType Clause", .enumeration = &omp_grainsize_modifiers},
    {"NumTasksModifier", "NumTasksType Clause", .enumeration = &omp_num_tasks_modifiers},
    {"LinearModifier", "linear modifier", .enumeration = &omp_linear_modifiers},
    {"LinearModifierOrUnit", "linear modifier or unit", .accepts = is_linear_modifier},
    {"LinearModifiers", "linear modifier array", .element = "LinearModifierOrUnit"},
    {"DeviceType", "device_type clause", .enumeration = &omp_device_types},
    {"InteropType", "interop type", .enumeration = &omp_interop_types},
    {"InteropTypes", "interop type array", .element = "InteropType"},
    {"Requirements", "requires clauses", .enumeration = &omp_requirements},
    {"IndexLists", "Array of 64-bit integer array attributes", .element = "I64Array"},
    {"LoopCount", "64-bit signless integer attribute whose minimum value is 1",
     .integer_type = "i64", .accepts = is_positive},
    {"AnyType", "type attribute of any type", .accepts = is_type},
    {0},
};

const Dialect omp_dialect = {.name = "omp",
                             .ops = ops,
                             .type_constraints = type_constraints,
                             .attr_constraints = attr_constraints,
                             .directives = omp_directives};
