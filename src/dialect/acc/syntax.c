// The hand-written pieces of the acc ops' syntax. Most are lists whose items each end in an optional
// device type, `item [#acc.device_type<nvidia>]`; a Grammar says what an item looks like.
#include "dialect/acc/hooks.h"
#include "dialect/pointer_like.h"

static const Attr *no_device(void) {
  return enum_attr(&acc_device_types, ACC_DEVICE_NONE);
}

static const Attr *array_or_null(Attrs elements) {
  return elements.count ? attr_array(elements) : NULL;
}

static Attrs elements_of(const Slot *slot) {
  return slot && slot->attr ? slot->attr->elements : (Attrs){0};
}

// The verifier refuses lists of unequal length, except where an extra item does no harm.
static const Attr *element_at(const Slot *slot, int index) {
  Attrs elements = elements_of(slot);
  return index < elements.count ? elements.items[index] : NULL;
}

static void parse_typed_into(Parser *p, Slot *slot) {
  Value *value = parse_typed_operand(p);
  vec_push(&slot->values, value);
  vec_push(&slot->types, value->type);
}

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

// ---- Lists keyed by device type

static const Attr *parse_device(Parser *p) {
  if (!accept_token(p, "["))
    return no_device();
  const Attr *device = parse_attr(p);
  parse_token(p, "]");
  return device;
}

static void print_device(Printer *p, const Attr *device) {
  if (!device || device == no_device())
    return;
  print_text(p, " [");
  print_attr(p, device);
  print_text(p, "]");
}

typedef enum { ONE_VALUE, SEGMENT, WAIT_SEGMENT, GANG_SEGMENT, GANG_DIMENSION } Grammar;

typedef struct {
  Grammar grammar;
  Slot *items, *devices, *bare, *segments;
  Slot *details; // whether each wait has a device number, or what each gang value is
} Keyed;

static const char *const gang_keywords[] = {
    [ACC_GANG_NUM] = "num", [ACC_GANG_DIM] = "dim", [ACC_GANG_STATIC] = "static"};

static const Attr *parse_gang_keyword(Parser *p, bool is_first) {
  for (int arg = 0; arg < COUNT_OF(gang_keywords); arg++)
    if (accept_token(p, gang_keywords[arg])) {
      parse_token(p, "=");
      return enum_attr(&acc_gang_args, arg);
    }
  parse_error(p, "%s", is_first ? "expect at least one of num, dim or static values" : "new value expected after comma");
}

// `{...}`; returns how many values it held.
static int parse_segment(Parser *p, Keyed keyed, Attrs *details) {
  int count = 0;
  parse_token(p, "{");
  if (keyed.grammar == WAIT_SEGMENT) {
    bool has_devnum = accept_token(p, "devnum");
    if (has_devnum)
      parse_token(p, ":");
    vec_push(details, attr_bool(has_devnum));
  }
  do {
    if (keyed.grammar == GANG_SEGMENT)
      vec_push(details, parse_gang_keyword(p, count == 0));
    parse_typed_into(p, keyed.items);
    count++;
  } while (accept_token(p, ","));
  parse_token(p, "}");
  return count;
}

static void parse_items(Parser *p, Keyed keyed) {
  Attrs devices = {0}, details = {0}, dimensions = {0};
  VEC(int32_t) segments = {0};
  do {
    if (keyed.grammar == GANG_DIMENSION) {
      parse_token(p, "dim");
      parse_token(p, ":");
      vec_push(&dimensions, parse_attr(p));
    } else if (keyed.grammar == ONE_VALUE) {
      parse_typed_into(p, keyed.items);
    } else {
      vec_push(&segments, parse_segment(p, keyed, &details));
    }
    vec_push(&devices, parse_device(p));
  } while (accept_token(p, ","));
  keyed.devices->attr = attr_array(devices);
  if (keyed.grammar == GANG_DIMENSION)
    keyed.items->attr = attr_array(dimensions);
  if (keyed.segments)
    keyed.segments->attr = attr_i32_array(segments.items, segments.count);
  if (keyed.details)
    keyed.details->attr = attr_array(details);
}

static void print_segment(Printer *p, Keyed keyed, int index, int *next) {
  const Attr *detail = element_at(keyed.details, index);
  print_text(p, keyed.grammar == WAIT_SEGMENT && detail && detail->integer ? "{devnum: " : "{");
  for (int i = 0; i < element_at(keyed.segments, index)->integer; i++, ++*next) {
    print_text(p, i ? ", " : "");
    if (keyed.grammar == GANG_SEGMENT)
      print_format(p, "%s=", gang_keywords[enum_value(&acc_gang_args, element_at(keyed.details, *next), 0)]);
    print_typed_value(p, keyed.items->values.items[*next]);
  }
  print_text(p, "}");
}

static int item_count(Keyed keyed) {
  if (keyed.grammar == GANG_DIMENSION)
    return elements_of(keyed.items).count;
  return keyed.segments ? elements_of(keyed.segments).count : keyed.items->values.count;
}

static void print_items(Printer *p, Keyed keyed) {
  for (int i = 0, next = 0; i < item_count(keyed); i++) {
    print_text(p, i ? ", " : "");
    if (keyed.grammar == GANG_DIMENSION) {
      print_text(p, "dim: ");
      print_attr(p, element_at(keyed.items, i));
    } else if (keyed.grammar == ONE_VALUE) {
      print_typed_value(p, keyed.items->values.items[i]);
    } else {
      print_segment(p, keyed, i, &next);
    }
    print_device(p, element_at(keyed.devices, i));
  }
}

static bool is_bare_keyword(const Slot *bare) {
  return elements_of(bare).count == 1 && element_at(bare, 0) == no_device();
}

// Nothing, for the keyword alone; else `([devices that have the keyword alone], items)`.
static void parse_clause(Parser *p, Keyed keyed) {
  if (!accept_token(p, "(")) {
    keyed.bare->attr = attr_array(ATTRS(no_device()));
    return;
  }
  if (next_is(p, "["))
    keyed.bare->attr = parse_attr(p);
  if (!keyed.bare->attr || accept_token(p, ","))
    parse_items(p, keyed);
  parse_token(p, ")");
}

static void print_clause(Printer *p, Keyed keyed) {
  bool has_items = item_count(keyed) > 0;
  if (!has_items && is_bare_keyword(keyed.bare))
    return;
  print_text(p, "(");
  if (!has_items || elements_of(keyed.bare).count) {
    print_attr(p, attr_array(elements_of(keyed.bare)));
    print_text(p, has_items ? ", " : "");
  }
  print_items(p, keyed);
  print_text(p, ")");
}

// Defines parse_NAME and print_NAME from how the slots make a Keyed.
#define KEYED_DIRECTIVE(name, shape, ...)                                                          \
  static void parse_##name(Parser *p, Slot *const *s) {                                            \
    parse_##shape(p, (Keyed){__VA_ARGS__});                                                        \
  }                                                                                                \
  static void print_##name(Printer *p, Slot *const *s) {                                           \
    print_##shape(p, (Keyed){__VA_ARGS__});                                                        \
  }

KEYED_DIRECTIVE(sizes, items, ONE_VALUE, s[0], s[1], NULL, NULL, NULL)
KEYED_DIRECTIVE(segments, items, SEGMENT, s[0], s[1], NULL, s[2], NULL)
KEYED_DIRECTIVE(keyed_values, clause, ONE_VALUE, s[0], s[1], s[2], NULL, NULL)
KEYED_DIRECTIVE(wait, clause, WAIT_SEGMENT, s[0], s[1], s[2], s[3], s[4])
KEYED_DIRECTIVE(gang, clause, GANG_SEGMENT, s[0], s[1], s[2], s[3], s[4])
KEYED_DIRECTIVE(routine_gang, clause, GANG_DIMENSION, s[0], s[1], s[2], NULL, NULL)

static void parse_device_types(Parser *p, Slot *const *slots) {
  slots[0]->attr = attr_array(ATTRS(no_device()));
  if (accept_token(p, "(")) {
    slots[0]->attr = parse_attr(p);
    parse_token(p, ")");
  }
}

static void print_device_types(Printer *p, Slot *const *slots) {
  if (is_bare_keyword(slots[0]))
    return;
  print_text(p, "(");
  print_attr(p, slots[0]->attr);
  print_text(p, ")");
}

static void print_routine_level(Printer *p, Slot *const *slots) {
  print_text(p, is_bare_keyword(slots[0]) ? "" : " ");
  print_device_types(p, slots);
}

// The slots are the symbols and their devices, then the strings and theirs.
static void parse_bind(Parser *p, Slot *const *slots) {
  Attrs lists[4] = {0};
  do {
    Attrs *names = next_is(p, "\"") ? &lists[2] : &lists[0];
    vec_push(&names[0], parse_attr(p));
    vec_push(&names[1], parse_device(p));
  } while (accept_token(p, ","));
  for (int i = 0; i < COUNT_OF(lists); i++)
    slots[i]->attr = array_or_null(lists[i]);
}

static void print_bind(Printer *p, Slot *const *slots) {
  const char *separator = "";
  for (int list = 0; list < 4; list += 2)
    for (int i = 0; i < elements_of(slots[list]).count; i++, separator = ", ") {
      print_text(p, separator);
      print_attr(p, element_at(slots[list], i));
      print_device(p, element_at(slots[list + 1], i));
    }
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
    parse_error(p, "acc.kernel_environment takes one async and one wait clause, with no device type");
}

static void parse_kernel_async(Parser *p, Slot *const *slots) {
  if (!accept_token(p, "(")) {
    slots[1]->attr = attr_unit();
    return;
  }
  refuse_device_type(p);
  parse_typed_into(p, slots[0]);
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
    Attrs has_devnum = {0};
    parse_segment(p, (Keyed){.grammar = WAIT_SEGMENT, .items = slots[0]}, &has_devnum);
    op_set_attr(parser_op(p), "hasWaitDevnum", attr_array(has_devnum));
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
  VEC_FOR_EACH(value, wait->values) {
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
  parse_typed_into(p, slot);
  parse_token(p, ")");
}

static void print_variable(Printer *p, const Slot *slot, const char *as_pointer, const char *as_value) {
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
  } else if (is_plain_pointer(type) && !pointee_type(type)) {
    parse_error(p, "expected 'varType', since the pointer's type has no element type");
  } else {
    slots[1]->attr = attr_type(default_var_type(type));
  }
}

static void print_var(Printer *p, Slot *const *slots) {
  print_variable(p, slots[0], "varPtr", "var");
  const Type *type = slots[0]->values.items[0]->type;
  if (slots[1]->attr->type == (is_plain_pointer(type) ? pointee_type(type) : type))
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
    VEC_FOR_EACH(index, indices) {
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

static void print_bindings(Printer *p, const char *keyword, Values operands, Value *const *arguments) {
  VEC_FOR_EACH(operand, operands) {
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
    VEC_FOR_EACH(type, inputs->types)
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
    {"Values", parse_sizes, print_sizes},
    {"Segments", parse_segments, print_segments},
    {"KeyedValues", parse_keyed_values, print_keyed_values},
    {"Wait", parse_wait, print_wait},
    {"Gang", parse_gang, print_gang},
    {"RoutineGang", parse_routine_gang, print_routine_gang},
    {"RoutineLevel", parse_device_types, print_routine_level},
    {"DeviceTypes", parse_device_types, print_device_types},
    {"Bind", parse_bind, print_bind},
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
