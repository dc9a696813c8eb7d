// The gpu dialect's common ops. Clusters and workgroup buffers have only the generic form.
#include "dialect/builtin/directives.h"
#include "dialect/func/signature.h"

#include <string.h>

static const EnumDef dimensions = {"#gpu<dim ", ">", ENUM_CASES({"x", 0}, {"y", 1}, {"z", 2})};

static const char *index_name(const Op *op) {
  int64_t dimension = enum_value(&dimensions, op_attr(op, FIELD_dimension), 0);
  return format("%s_%s", op->name + strlen("gpu."), enum_name(&dimensions, dimension));
}

static void parse_func(Parser *p, Op *op) {
  op_set_attr(op, FIELD_sym_name, attr_string(parse_symbol_name(p)));
  Signature signature = parse_function_signature(p, op);
  op_set_attr(op, FIELD_function_type,
              attr_type(type_function(signature.inputs, signature.results)));
  if (accept_token(p, "kernel"))
    op_set_attr(op, FIELD_gpu_kernel, attr_unit());
  parse_attr_dict_with_keyword(p, op);
  op_set_attr(op, FIELD_workgroup_attributions, attr_int(I64, 0));
  parse_function_body(p, op, signature);
}

static void print_func(Printer *p, const Op *op) {
  print_text(p, " ");
  print_symbol_name(p, op_text_attr(op, FIELD_sym_name));
  print_function_signature(p, op, signature_of(op_type_attr(op, FIELD_function_type)), false);
  print_text(p, op_attr(op, FIELD_gpu_kernel) ? " kernel" : "");
  print_attr_dict_with_keyword(
      p, op, "sym_name function_type arg_attrs res_attrs gpu.kernel workgroup_attributions");
  print_function_body(p, op);
}

static bool has_buffers(const Op *op) {
  return op_body(op, 0)->args.count != op_type_attr(op, FIELD_function_type)->width;
}

static bool verify_func(const Op *op) {
  return verify_signature(op, signature_of(op_type_attr(op, FIELD_function_type)));
}

static bool has_clusters(const Op *op) {
  return op_value(op, FIELD_clusterSizeX) || op_value(op, FIELD_clusterSizeY) ||
         op_value(op, FIELD_clusterSizeZ);
}

// A launch's block takes block indices, thread indices, grid sizes and block sizes, three of each.
enum { LAUNCH_ARGS = 12 };
static const char *const size_groups[2][3] = {{"gridSizeX", "gridSizeY", "gridSizeZ"},
                                              {"blockSizeX", "blockSizeY", "blockSizeZ"}};

static bool is_unusual_launch(const Op *op) {
  return has_clusters(op) || op->results.count || op_value(op, FIELD_asyncDependencies) ||
         op_body(op, 0)->args.count != LAUNCH_ARGS;
}

static void parse_launch(Parser *p, Op *op) {
  Argument args[LAUNCH_ARGS];
  for (int level = 0; level < 2; level++) {
    parse_token(p, level ? "threads" : "blocks");
    for (int axis = 0; axis < 3; axis++) {
      parse_token(p, axis ? "," : "(");
      args[3 * level + axis] = parse_argument(p);
    }
    parse_token(p, ")");
    parse_token(p, "in");
    Arguments sizes = {0};
    Values values = {0};
    parse_assignments(p, &sizes, &values);
    check_types(p, values, TYPES(type_index(), type_index(), type_index()));
    for (int axis = 0; axis < 3; axis++) {
      args[6 + 3 * level + axis] = sizes.items[axis];
      op_set_group(op, size_groups[level][axis], VALUES(values.items[axis]));
    }
  }
  if (accept_token(p, "dynamic_shared_memory_size"))
    op_set_group(op, FIELD_dynamicSharedMemorySize, VALUES(parse_operand(p)));
  for (int i = 0; i < LAUNCH_ARGS; i++)
    args[i].type = type_index();
  parse_region(p, op_region(op, 0), (Arguments){.items = args, .count = LAUNCH_ARGS});
  parse_attr_dict(p, op);
  op_set_attr(op, FIELD_workgroup_attributions, attr_int(I64, 0));
}

static void print_launch(Printer *p, const Op *op) {
  const Block *body = op_body(op, 0);
  for (int level = 0; level < 2; level++) {
    const char *const *groups = size_groups[level];
    int first = 3 * level;
    print_text(p, level ? " threads" : " blocks");
    print_value_tuple(p, (Values){.items = body->args.items + first, .count = 3});
    print_text(p, " in ");
    print_assignments(
        p, body, 6 + first,
        VALUES(op_value(op, groups[0]), op_value(op, groups[1]), op_value(op, groups[2])));
  }
  if (op_value(op, FIELD_dynamicSharedMemorySize)) {
    print_text(p, " dynamic_shared_memory_size ");
    print_value(p, op_value(op, FIELD_dynamicSharedMemorySize));
  }
  print_text(p, " ");
  print_region(p, op_region(op, 0), false);
  print_attr_dict(p, op, "workgroup_attributions");
}

static void parse_async(Parser *p, Slot *const *slots) {
  if (accept_token(p, "async"))
    vec_push(&slots[0]->types, type_opaque("!gpu.async.token"));
  if (accept_token(p, "[")) {
    slots[1]->values = parse_operands(p);
    parse_token(p, "]");
  }
}

static void print_async(Printer *p, Slot *const *slots) {
  print_text(p, slots[0]->types.count ? "async" : "");
  if (!slots[1]->values.count)
    return;
  print_text(p, slots[0]->types.count ? " [" : "[");
  print_values(p, slots[1]->values);
  print_text(p, "]");
}

static void parse_size_type(Parser *p, Slot *const *slots) {
  vec_push(&slots[0]->types, accept_token(p, ":") ? parse_type(p) : type_index());
}

static void print_size_type(Printer *p, Slot *const *slots) {
  if (slots[0]->types.items[0]->kind == TYPE_INDEX)
    return;
  print_text(p, ": ");
  print_types(p, slots[0]->types);
}

static void parse_arguments(Parser *p, Slot *const *slots) {
  if (next_is(p, "%"))
    do
      vec_push(&slots[0]->values, parse_typed_operand(p));
    while (accept_token(p, ","));
}

static void print_arguments(Printer *p, Slot *const *slots) {
  VEC_FOR_EACH (value, slots[0]->values) {
    print_text(p, value_index ? ", " : "");
    print_typed_value(p, value);
  }
}

static void parse_targets(Parser *p, Slot *const *slots) {
  slots[0]->attr = next_is(p, "[") ? parse_attr(p) : NULL;
}

static void print_targets(Printer *p, Slot *const *slots) {
  print_attr(p, slots[0]->attr);
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/gpu/ops.def"
    {0},
};

static const TypeConstraint type_constraints[] = {
    {"Token", "async token type", NULL, "!gpu.async.token"}, {0}};
static const AttrConstraint attr_constraints[] = {
    {"Dimension", "a dimension, either 'x', 'y', or 'z'", .enumeration = &dimensions}, {0}};
static const Directive directives[] = {
    {"Async", parse_async, print_async},
    {"SizeType", parse_size_type, print_size_type},
    {"Arguments", parse_arguments, print_arguments},
    {"Targets", parse_targets, print_targets},
    {0},
};

const Dialect gpu_dialect = {.name = "gpu",
                             .ops = ops,
                             .type_constraints = type_constraints,
                             .attr_constraints = attr_constraints,
                             .directives = directives};
