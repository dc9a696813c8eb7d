// The memref dialect's common ops.
#include "dialect/builtin/directives.h"
#include "ir/print.h"
#include "ir/verify.h"

#include <string.h>

static const EnumDef atomic_kinds = {
    .integer_width = 64,
    ENUM_CASES({"addf", 0}, {"addi", 1}, {"andi", 2}, {"assign", 3}, {"maximumf", 4},
               {"maxnumf", 5}, {"maxs", 6}, {"maxu", 7}, {"minimumf", 8}, {"minnumf", 9},
               {"mins", 10}, {"minu", 11}, {"mulf", 12}, {"muli", 13}, {"ori", 14}, {"xori", 15})};

static const char *name_after_op(const Op *op) {
  return op->code == OP_MEMREF_MEMORY_SPACE_CAST                  ? "memspacecast"
         : op->code == OP_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX ? "intptr"
                                                                  : op->name + strlen("memref.");
}

// `[%a, 4]`: the attribute has DYNAMIC_SIZE where an operand stands.
static void parse_indices(Parser *p, Slot *const *slots) {
  Attr list = {.kind = ATTR_DENSE_ARRAY, .type = I64};
  parse_token(p, "[");
  if (!next_is(p, "]"))
    do {
      bool is_dynamic = next_is(p, "%");
      if (is_dynamic)
        vec_push(&slots[0]->values, parse_operand(p));
      vec_push(&list.elements, attr_int(I64, is_dynamic ? DYNAMIC_SIZE : parse_integer(p)));
    } while (accept_token(p, ","));
  parse_token(p, "]");
  slots[1]->attr = attr_get(list);
}

static void print_indices(Printer *p, Slot *const *slots) {
  int next = 0;
  print_text(p, "[");
  VEC_FOR_EACH (entry, slots[1]->attr->elements) {
    print_text(p, entry_index ? ", " : "");
    if (entry->integer == DYNAMIC_SIZE)
      print_value(p, slots[0]->values.items[next++]);
    else
      print_integer(p, entry->integer);
  }
  print_text(p, "]");
}

static const Type *tensor_for(const Type *memref) {
  return type_get((Type){.kind = TYPE_TENSOR, .types = memref->types, .dims = memref->dims});
}

static void parse_global_value(Parser *p, Slot *const *slots) {
  const Type *type = parse_type(p);
  if (type->kind != TYPE_MEMREF)
    parse_error(p, "type should be static shaped memref, but got '%s'", type_to_text(type));
  slots[0]->attr = attr_type(type);
  if (accept_token(p, "="))
    slots[1]->attr =
        accept_token(p, "uninitialized") ? attr_unit() : parse_attr_of_type(p, tensor_for(type));
}

static void print_global_value(Printer *p, Slot *const *slots) {
  print_attr(p, slots[0]->attr);
  if (!slots[1]->attr)
    return;
  print_text(p, " = ");
  if (slots[1]->attr->kind == ATTR_UNIT)
    print_text(p, "uninitialized");
  else
    print_attr_without_type(p, slots[1]->attr);
}

static int dynamic_extents(const Type *type, int64_t before) {
  int count = 0;
  for (int i = 0; i < type->dims.count && i < before; i++)
    count += type->dims.items[i] == DYNAMIC_SIZE;
  return count;
}

static bool verify_allocation(const Op *op) {
  return op_group_span(op, FIELD_dynamicSizes).count ==
             dynamic_extents(op_result(op, 0)->type, INT64_MAX) ||
         op_error(op, "dimension operand count does not equal memref dynamic dimension count");
}

static int memref_position(const Op *access) {
  return access->code != OP_MEMREF_LOAD;
}

static void infer_access(Parser *p, Op *op) {
  const Type *type = op_operand(op, memref_position(op))->type;
  if (type->kind != TYPE_MEMREF)
    parse_error(p, "'memref' must be memref of any type values, but got '%s'", type_to_text(type));
  if (op->code == OP_MEMREF_LOAD)
    op_add_result(op, type->types.items[0]);
  else
    check_type(p, op_operand(op, 0), type->types.items[0]);
}

static bool verify_access(const Op *op) {
  bool is_load = op->code == OP_MEMREF_LOAD;
  const Type *type = op_operand(op, memref_position(op))->type;
  int indices = op->operands.count - memref_position(op) - 1;
  if ((is_load ? op_result(op, 0) : op_operand(op, 0))->type != type->types.items[0])
    return op_error(op, "failed to verify that %s matches element type of 'memref'",
                    is_load ? "result type" : "type of 'value'");
  if (indices == type->dims.count)
    return true;
  return is_load ? op_error(op, "incorrect number of indices for load, expected %d but got %d",
                            type->dims.count, indices)
                 : op_error(op, "store index operand count not equal to memref rank");
}

static bool shapes_agree(const Type *a, const Type *b) {
  if ((a->flags | b->flags) & SHAPE_UNRANKED)
    return true;
  bool agree = a->dims.count == b->dims.count;
  for (int i = 0; agree && i < a->dims.count; i++)
    agree = a->dims.items[i] == b->dims.items[i] || a->dims.items[i] == DYNAMIC_SIZE ||
            b->dims.items[i] == DYNAMIC_SIZE;
  return agree;
}

static bool verify_copy(const Op *op) {
  const Type *from = op_operand(op, 0)->type;
  const Type *to = op_operand(op, 1)->type;
  if (from->types.items[0] != to->types.items[0])
    return op_error(op, "requires the same element type for all operands");
  return shapes_agree(from, to) || op_error(op, "requires the same shape for all operands");
}

static bool verify_cast(const Op *op) {
  const Type *from = op_operand(op, 0)->type;
  const Type *to = op_result(op, 0)->type;
  return (from->types.items[0] == to->types.items[0] && from->memory_space == to->memory_space &&
          shapes_agree(from, to)) ||
         op_error(op, "operand type '%s' and result type '%s' are cast incompatible",
                  type_to_text(from), type_to_text(to));
}

static bool verify_strided(const Op *op) {
  static const char *const lists[][2] = {
      {"offsets", "static_offsets"}, {"sizes", "static_sizes"}, {"strides", "static_strides"}};
  bool is_subview = op->code == OP_MEMREF_SUBVIEW;
  int rank = (is_subview ? op_operand(op, 0) : op_result(op, 0))->type->dims.count;
  for (int i = 0; i < COUNT_OF(lists); i++) {
    Attrs entries = op_attr(op, lists[i][1])->elements;
    int expected = i || is_subview ? rank : 1;
    int dynamic = 0;
    VEC_FOR_EACH (entry, entries)
      dynamic += entry->integer == DYNAMIC_SIZE;
    if (entries.count != expected)
      return op_error(op, "expected %d %s, got %d", expected, lists[i][0], entries.count);
    if (dynamic != op_group_span(op, lists[i][0]).count)
      return op_error(op, "expected %d dynamic %s", dynamic, lists[i][0]);
  }
  return true;
}

static bool verify_global(const Op *op) {
  const Type *type = op_type_attr(op, FIELD_type);
  const Attr *value = op_attr(op, FIELD_initial_value);
  if (type->kind != TYPE_MEMREF || type->flags || dynamic_extents(type, INT64_MAX))
    return op_error(op, "type should be static shaped memref, but got '%s'", type_to_text(type));
  if (value && value->kind != ATTR_UNIT &&
      (value->kind != ATTR_OPAQUE || value->type != tensor_for(type)))
    return op_error(op, "initial value should be a unit or elements attribute of type '%s'",
                    type_to_text(tensor_for(type)));
  return true;
}

static bool verify_get_global(const Op *op) {
  const Op *global = symbol_resolve(op, op_attr(op, FIELD_name));
  const char *name = op_text_attr(op, FIELD_name);
  if (!global || global->code != OP_MEMREF_GLOBAL)
    return op_error(op, "'%s' does not reference a valid global memref", name);
  return op_type_attr(global, FIELD_type) == op_result(op, 0)->type ||
         op_error(op, "result type '%s' does not match type '%s' of the global memref @%s",
                  type_to_text(op_result(op, 0)->type),
                  type_to_text(op_type_attr(global, FIELD_type)), name);
}

static Fold fold_cast(const Op *op) {
  Value *source = op_operand(op, 0);
  return (Fold){.value = source->type == op_result(op, 0)->type ? source : NULL};
}

static Fold fold_dim(const Op *op) {
  const Value *source = op_operand(op, 0);
  int64_t index = 0;
  if (!integer_of(op_operand(op, 1), &index) || index < 0 || index >= source->type->dims.count)
    return (Fold){0};
  int64_t extent = source->type->dims.items[index];
  if (extent != DYNAMIC_SIZE)
    return (Fold){.constant = attr_int(type_index(), extent)};
  bool is_allocated =
      source->op && op_has_trait(source->op, ALLOCATES) && starts_with(source->op->name, "memref.");
  return (Fold){.value = is_allocated ? op_operand(source->op, dynamic_extents(source->type, index))
                                      : NULL};
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/memref/ops.def"
    {0},
};

static const AttrConstraint attr_constraints[] = {
    {"AtomicKind", "allowed 64-bit signless integer cases: 0 to 15", .enumeration = &atomic_kinds},
    {0}};

static const Directive directives[] = {
    {"Indices", parse_indices, print_indices},
    {"GlobalValue", parse_global_value, print_global_value},
    {0},
};

const Dialect memref_dialect = {
    .name = "memref", .ops = ops, .attr_constraints = attr_constraints, .directives = directives};
