// The hand-written pieces of the acc ops' syntax, but for those of keyed_syntax.c.
#include "dialect/acc/hooks.h"
#include "dialect/pointer_like.h"

// `%a, %b : i32, i64`
static void parse_values_then_types(Parser *p, Slot *slot) {
  slot->values = parse_operands(p);
  parse_token(p, ":");
  slot->types = parse_types(p);
}

static void print_values_then_types(Printer *p, Values values) {
  print_values(p, values);
  print_text(p, " : ");
  print_types(p, value_types(values));
}

// ---- Clauses with no device types

static void parse_values_or_keyword(Parser *p, Slot *const *slots) {
  if (!accept_token(p, "(")) {
    slots[1]->attr = attr_unit();
    return;
  }
  parse_values_then_types(p, slots[0]);
  parse_token(p, ")");
}

static void print_values_or_keyword(Printer *p, Slot *const *slots) {
  if (!slots[0]->values.count)
    return;
  print_text(p, "(");
  print_values_then_types(p, slots[0]->values);
  print_text(p, ")");
}

// LLVM 22 keyed a kernel environment's clauses by device type; only the default one carries over.
static void refuse_device_type(Parser *p) {
  if (next_is(p, "[") || next_is(p, ","))
    parse_error(p,
                "acc.kernel_environment takes one async and one wait clause, with no device type");
}

static void parse_kernel_async(Parser *p, Slot *const *slots) {
  if (!accept_token(p, "(")) {
    slots[1]->attr = attr_unit();
    return;
  }
  refuse_device_type(p);
  acc_parse_typed_into(p, slots[0]);
  refuse_device_type(p);
  parse_token(p, ")");
}

// In LLVM 22's form the device number is the first of the queues, as `hasWaitDevnum` notes for
// acc_upgrade_kernel_environment().
static void parse_kernel_wait(Parser *p, Slot *const *slots) {
  if (!accept_token(p, "(")) {
    slots[1]->attr = attr_unit();
    return;
  }
  refuse_device_type(p);
  if (next_is(p, "{")) {
    op_set_attr(parser_op(p), FIELD_hasWaitDevnum, acc_parse_wait_segment(p, slots[0]));
    refuse_device_type(p);
  } else {
    parse_values_then_types(p, slots[0]);
  }
  parse_token(p, ")");
}

static void print_kernel_wait(Printer *p, Slot *const *slots) {
  if (printer_syntax(p) != SYNTAX_22 || !slots[0]->values.count) {
    print_values_or_keyword(p, slots);
    return;
  }
  const AccEntry *wait = acc_find_entry(printer_op(p), ACC_CLAUSE_WAIT, ACC_DEVICE_NONE);
  print_text(p, wait->has_devnum ? "({devnum: " : "({");
  VEC_FOR_EACH (value, wait->values) {
    print_text(p, value_index ? ", " : "");
    print_typed_value(p, value);
  }
  print_text(p, "})");
}

// ---- Variables

static const Type *default_var_type(const Type *type) {
  const Type *pointee = pointee_type(type);
  return pointee ? pointee : type;
}

static void parse_variable(Parser *p, Slot *slot, const char *as_pointer, const char *as_value) {
  if (!accept_token(p, as_pointer))
    parse_token(p, as_value);
  parse_token(p, "(");
  acc_parse_typed_into(p, slot);
  parse_token(p, ")");
}

static void print_variable(Printer *p, const Slot *slot, const char *as_pointer,
                           const char *as_value) {
  print_format(p, "%s(", is_plain_pointer(slot->values.items[0]->type) ? as_pointer : as_value);
  print_typed_value(p, slot->values.items[0]);
  print_text(p, ")");
}

static void parse_var(Parser *p, Slot *const *slots) {
  parse_variable(p, slots[0], "varPtr", "var");
  const Type *type = slots[0]->types.items[0];
  if (accept_token(p, "varType")) {
    parse_token(p, "(");
    slots[1]->attr = attr_type(parse_type(p));
    parse_token(p, ")");
  } else {
    slots[1]->attr = attr_type(default_var_type(type));
  }
}

static void print_var(Printer *p, Slot *const *slots) {
  print_variable(p, slots[0], "varPtr", "var");
  const Type *type = slots[0]->values.items[0]->type;
  // LLVM 22 crashes on a pointer that has neither an element type nor a varType.
  bool is_needed = printer_syntax(p) == SYNTAX_22 && is_plain_pointer(type) && !pointee_type(type);
  if (!is_needed && slots[1]->attr->type == default_var_type(type))
    return;
  print_text(p, " varType(");
  print_type(p, slots[1]->attr->type);
  print_text(p, ")");
}

static void parse_acc_var(Parser *p, Slot *const *slots) {
  parse_variable(p, slots[0], "accPtr", "accVar");
}

static void print_acc_var(Printer *p, Slot *const *slots) {
  print_variable(p, slots[0], "accPtr", "accVar");
}

// ---- Loops

static const char *const constructs[] = {
    [ACC_KERNELS_LOOP] = "kernels", [ACC_PARALLEL_LOOP] = "parallel", [ACC_SERIAL_LOOP] = "serial"};

static void parse_combined_with(Parser *p, Slot *const *slots) {
  for (int kind = ACC_KERNELS_LOOP; kind < COUNT_OF(constructs) && !slots[0]->attr; kind++)
    if (accept_token(p, constructs[kind]))
      slots[0]->attr = enum_attr(&acc_combined_kinds, kind);
  if (!slots[0]->attr)
    parse_error(p, "expected compute construct name");
}

static void print_combined_with(Printer *p, Slot *const *slots) {
  print_text(p, constructs[enum_value(&acc_combined_kinds, slots[0]->attr, ACC_KERNELS_LOOP)]);
}

static const char *const bound_keywords[] = {"=", "to", "step"};

static void parse_loop_control(Parser *p, Slot *const *slots) {
  Arguments indices = {0};
  if (accept_token(p, "control")) {
    parse_token(p, "(");
    do
      vec_push(&indices, parse_typed_argument(p));
    while (accept_token(p, ","));
    parse_token(p, ")");
    for (int i = 0; i < COUNT_OF(bound_keywords); i++) {
      parse_token(p, bound_keywords[i]);
      parse_token(p, "(");
      const char *position = parser_position(p);
      parse_values_then_types(p, slots[1 + i]);
      if (slots[1 + i]->values.count != indices.count)
        parse_error_at(p, position, "expected %d operands", indices.count);
      parse_token(p, ")");
    }
  }
  parse_region(p, slots[0]->region, indices);
}

static void print_loop_control(Printer *p, Slot *const *slots) {
  Values indices = slots[0]->region->first->args;
  if (indices.count) {
    VEC_FOR_EACH (index, indices) {
      print_text(p, index_index ? ", " : "control(");
      print_typed_value(p, index);
    }
    for (int i = 0; i < COUNT_OF(bound_keywords); i++) {
      print_format(p, ") %s (", bound_keywords[i]);
      print_values_then_types(p, slots[1 + i]->values);
    }
    print_text(p, ") ");
  }
  print_region(p, slots[0]->region, false);
}

// ---- Code generation

// `(%argument = %operand, ...)`
static void parse_bindings(Parser *p, Slot *slot, Arguments *arguments) {
  parse_token(p, "(");
  do {
    vec_push(arguments, parse_argument(p));
    vec_last(arguments).type = type_index();
    parse_token(p, "=");
    vec_push(&slot->values, parse_operand(p));
  } while (accept_token(p, ","));
  parse_token(p, ")");
}

static void print_bindings(Printer *p, const char *keyword, Values operands,
                           Value *const *arguments) {
  VEC_FOR_EACH (operand, operands) {
    print_text(p, operand_index ? ", " : keyword);
    print_value(p, arguments[operand_index]);
    print_text(p, " = ");
    print_value(p, operand);
  }
  print_text(p, operands.count ? ")" : "");
}

static void parse_kernel_body(Parser *p, Slot *const *slots) {
  Arguments arguments = {0};
  Slot *launch = slots[1], *inputs = slots[2];
  if (accept_token(p, "launch"))
    parse_bindings(p, launch, &arguments);
  if (accept_token(p, "ins")) {
    parse_bindings(p, inputs, &arguments);
    parse_token(p, ":");
    inputs->types = parse_result_types(p);
    check_types(p, inputs->values, inputs->types);
    VEC_FOR_EACH (type, inputs->types)
      arguments.items[launch->values.count + type_index].type = type;
  }
  if (accept_token(p, "->"))
    slots[3]->types = parse_result_types(p);
  Region *region = slots[0]->region;
  parse_region(p, region, arguments);
  Block *body = region->first ? region->last : region_add_block(region);
  if (!body->last || !op_has_trait(body->last, TERMINATOR)) {
    Builder b = builder_at_end(body, parser_op(p)->loc);
    build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  }
}

static void print_kernel_body(Printer *p, Slot *const *slots) {
  Values launch = slots[1]->values, inputs = slots[2]->values;
  Value *const *arguments = slots[0]->region->first->args.items;
  print_bindings(p, " launch(", launch, arguments);
  if (inputs.count) {
    print_bindings(p, " ins(", inputs, arguments + launch.count);
    print_text(p, " : (");
    print_types(p, value_types(inputs));
    print_text(p, ")");
  }
  if (slots[3]->types.count) {
    print_text(p, " -> ");
    print_result_types(p, slots[3]->types);
  }
  print_text(p, " ");
  print_region(p, slots[0]->region, false);
}

static void parse_private_dims(Parser *p, Slot *const *slots) {
  bool has_keyword = accept_token(p, "par_dims");
  if (!has_keyword && !next_is(p, "["))
    return;
  parse_token(p, has_keyword ? "(" : "[");
  slots[0]->attr = parse_attr(p);
  parse_token(p, has_keyword ? ")" : "]");
}

static void print_private_dims(Printer *p, Slot *const *slots) {
  bool has_keyword = printer_syntax(p) == SYNTAX_MAIN;
  if (!slots[0]->attr)
    return;
  print_text(p, has_keyword ? " par_dims(" : " [");
  print_attr(p, slots[0]->attr);
  print_text(p, has_keyword ? ")" : "]");
}

// One type, for an operand and the result.
static void parse_same_type(Parser *p, Slot *const *slots) {
  vec_push(&slots[0]->types, parse_type(p));
  slots[1]->types = slots[0]->types;
}

static void print_same_type(Printer *p, Slot *const *slots) {
  print_types(p, slots[1]->types);
}

const Directive acc_directives[] = {
    {"Values", acc_parse_sizes, acc_print_sizes},
    {"Segments", acc_parse_segments, acc_print_segments},
    {"KeyedValues", acc_parse_keyed_values, acc_print_keyed_values},
    {"Wait", acc_parse_wait, acc_print_wait},
    {"Gang", acc_parse_gang, acc_print_gang},
    {"RoutineGang", acc_parse_routine_gang, acc_print_routine_gang},
    {"RoutineLevel", acc_parse_device_types, acc_print_routine_level},
    {"DeviceTypes", acc_parse_device_types, acc_print_device_types},
    {"Bind", acc_parse_bind, acc_print_bind},
    {"ValuesOrKeyword", parse_values_or_keyword, print_values_or_keyword},
    {"KernelAsync", parse_kernel_async, print_values_or_keyword},
    {"KernelWait", parse_kernel_wait, print_kernel_wait},
    {"Var", parse_var, print_var},
    {"AccVar", parse_acc_var, print_acc_var},
    {"CombinedWith", parse_combined_with, print_combined_with},
    {"LoopControl", parse_loop_control, print_loop_control},
    {"KernelBody", parse_kernel_body, print_kernel_body},
    {"PrivateDims", parse_private_dims, print_private_dims},
    {"SameType", parse_same_type, print_same_type},
    {0},
};
