// The hand-written syntax of the omp clauses that give no region arguments.
#include "dialect/omp/hooks.h"

static Value *parse_into(Parser *p, Slot *slot) {
  vec_push(&slot->values, parse_operand(p));
  return vec_last(&slot->values);
}

static void parse_type_of_last(Parser *p, Slot *slot) {
  parse_token(p, ":");
  vec_push(&slot->types, parse_type(p));
}

static void parse_typed(Parser *p, Slot *slot) {
  parse_into(p, slot);
  parse_type_of_last(p, slot);
}

static const char *keyword_of(const EnumDef *def, const Attr *attr) {
  return enum_name(def, enum_value(def, attr, 0));
}

static const Attr *parse_case(Parser *p, const EnumDef *def, const char *complaint) {
  const char *position = parser_position(p), *keyword = parse_keyword(p);
  if (enum_named(def, keyword) == ENUM_INVALID)
    parse_error_at(p, position, "%s: '%s'", complaint, keyword);
  return enum_attr(def, enum_named(def, keyword));
}

// ---- Lists. Each has a parser and a printer for one item; the first slot has the operands.

typedef void ItemParser(Parser *p, Slot *const *slots, Attrs *attrs);
typedef void ItemPrinter(Printer *p, Slot *const *slots, int index);

static void parse_list(Parser *p, Slot *const *slots, ItemParser *parse_item) {
  Attrs attrs = {0};
  do
    parse_item(p, slots, &attrs);
  while (accept_token(p, ","));
  if (attrs.count)
    slots[1]->attr = attr_array(attrs);
}

static void print_list(Printer *p, Slot *const *slots, ItemPrinter *print_item) {
  for (int i = 0; i < slots[0]->values.count; i++) {
    print_text(p, i ? ", " : "");
    print_item(p, slots, i);
  }
}

#define LIST_DIRECTIVE(name)                                                                       \
  static void parse_##name(Parser *p, Slot *const *slots) {                                        \
    parse_list(p, slots, parse_##name##_item);                                                     \
  }                                                                                                \
  static void print_##name(Printer *p, Slot *const *slots) {                                       \
    print_list(p, slots, print_##name##_item);                                                     \
  }

// `%allocator : type -> %variable : type`
static void parse_allocate_item(Parser *p, Slot *const *slots, Attrs *attrs) {
  (void)attrs;
  parse_typed(p, slots[1]);
  parse_token(p, "->");
  parse_typed(p, slots[0]);
}

static void print_allocate_item(Printer *p, Slot *const *slots, int index) {
  print_typed_value(p, slots[1]->values.items[index]);
  print_text(p, " -> ");
  print_typed_value(p, slots[0]->values.items[index]);
}
LIST_DIRECTIVE(allocate)

// `taskdependin -> %variable : type`
static void parse_depend_item(Parser *p, Slot *const *slots, Attrs *attrs) {
  vec_push(attrs, parse_case(p, &omp_depends, "invalid clause value"));
  parse_token(p, "->");
  parse_typed(p, slots[0]);
}

static void print_depend_item(Printer *p, Slot *const *slots, int index) {
  print_format(p, "%s -> ", keyword_of(&omp_depends, slots[1]->attr->elements.items[index]));
  print_typed_value(p, slots[0]->values.items[index]);
}
LIST_DIRECTIVE(depend)

// `%variable : type = %step : type`, or LLVM 22's `%variable = %step : type`
static void parse_linear_item(Parser *p, Slot *variables, Slot *steps) {
  parse_into(p, variables);
  if (accept_token(p, "=")) {
    parse_into(p, steps);
    vec_push(&steps->types, I32);
    parse_type_of_last(p, variables);
  } else {
    parse_type_of_last(p, variables);
    parse_token(p, "=");
    parse_typed(p, steps);
  }
}

// An item may stand in a modifier, as in `val(...)`.
static void parse_linear(Parser *p, Slot *const *slots) {
  Attrs modifiers = {0};
  bool has_any = false;
  do {
    bool has_one = !next_is(p, "%");
    vec_push(&modifiers, has_one ? parse_case(p, &omp_linear_modifiers, "invalid linear modifier")
                                 : attr_unit());
    if (has_one)
      parse_token(p, "(");
    parse_linear_item(p, slots[0], slots[1]);
    if (has_one)
      parse_token(p, ")");
    has_any |= has_one;
  } while (accept_token(p, ","));
  slots[2]->attr = has_any ? attr_array(modifiers) : NULL;
}

static void print_linear_item(Printer *p, Slot *const *slots, int index) {
  const Value *variable = slots[0]->values.items[index], *step = slots[1]->values.items[index];
  const Attr *modifier = slots[2]->attr ? slots[2]->attr->elements.items[index] : attr_unit();
  if (printer_syntax(p) == SYNTAX_22) {
    print_value(p, variable);
    print_text(p, " = ");
    print_value(p, step);
    print_text(p, " : ");
    print_type(p, variable->type);
    return;
  }
  if (modifier != attr_unit())
    print_format(p, "%s(", keyword_of(&omp_linear_modifiers, modifier));
  print_typed_value(p, variable);
  print_text(p, " = ");
  print_typed_value(p, step);
  print_text(p, modifier != attr_unit() ? ")" : "");
}

static void print_linear(Printer *p, Slot *const *slots) {
  print_list(p, slots, print_linear_item);
}

// `%variable : type -> 32 : i64`
static void parse_aligned_item(Parser *p, Slot *const *slots, Attrs *attrs) {
  parse_typed(p, slots[0]);
  parse_token(p, "->");
  vec_push(attrs, parse_attr(p));
}

static void print_aligned_item(Printer *p, Slot *const *slots, int index) {
  print_typed_value(p, slots[0]->values.items[index]);
  print_text(p, " -> ");
  print_attr(p, slots[1]->attr->elements.items[index]);
}
LIST_DIRECTIVE(aligned)

// `%variable : type`
static void parse_uniform_item(Parser *p, Slot *const *slots, Attrs *attrs) {
  (void)attrs;
  parse_typed(p, slots[0]);
}

static void print_uniform_item(Printer *p, Slot *const *slots, int index) {
  print_typed_value(p, slots[0]->values.items[index]);
}
LIST_DIRECTIVE(uniform)

// `%variable -> @function : type`
static void parse_paired_item(Parser *p, Slot *const *slots, Attrs *attrs) {
  parse_into(p, slots[0]);
  parse_token(p, "->");
  vec_push(attrs, attr_symbol(parse_symbol_name(p)));
  parse_type_of_last(p, slots[0]);
}

static void print_paired_item(Printer *p, Slot *const *slots, int index) {
  print_value(p, slots[0]->values.items[index]);
  print_text(p, " -> ");
  print_attr(p, slots[1]->attr->elements.items[index]);
  print_text(p, " : ");
  print_type(p, slots[0]->values.items[index]->type);
}
LIST_DIRECTIVE(paired)

// ---- Keywords

#define KEYWORD_DIRECTIVE(name, def)                                                               \
  static void parse_##name(Parser *p, Slot *const *slots) {                                        \
    slots[0]->attr = parse_case(p, def, "invalid clause value");                                   \
  }                                                                                                \
  static void print_##name(Printer *p, Slot *const *slots) {                                       \
    print_text(p, keyword_of(def, slots[0]->attr));                                                \
  }

KEYWORD_DIRECTIVE(kernel_type, &omp_kernel_types)
KEYWORD_DIRECTIVE(capture, &omp_captures)
KEYWORD_DIRECTIVE(memory_order, &omp_memory_orders)
KEYWORD_DIRECTIVE(affinity, &omp_affinities)
KEYWORD_DIRECTIVE(binding, &omp_bindings)
KEYWORD_DIRECTIVE(cancel, &omp_cancels)

static void parse_sharing(Parser *p, Slot *const *slots) {
  parse_token(p, "{");
  parse_token(p, "type");
  parse_token(p, "=");
  slots[0]->attr = parse_enum(p, &omp_sharings);
  parse_token(p, "}");
}

static void print_sharing(Printer *p, Slot *const *slots) {
  print_format(p, "{type = %s}", keyword_of(&omp_sharings, slots[0]->attr));
}

static void parse_order(Parser *p, Slot *const *slots) {
  for (int i = 0; i < omp_order_modifiers.count && !slots[1]->attr; i++)
    if (accept_token(p, omp_order_modifiers.cases[i].name)) {
      slots[1]->attr = enum_attr(&omp_order_modifiers, i);
      parse_token(p, ":");
    }
  slots[0]->attr = parse_case(p, &omp_loop_orders, "invalid clause value");
}

static void print_order(Printer *p, Slot *const *slots) {
  if (slots[1]->attr)
    print_format(p, "%s:", keyword_of(&omp_order_modifiers, slots[1]->attr));
  print_text(p, slots[0]->attr ? "concurrent" : "");
}

// A set of flags, whose keywords are printed in the order of their table.
static void print_flags(Printer *p, const EnumCase *flags, int count, int64_t bits) {
  const char *separator = "";
  for (int i = 0; i < count; i++)
    if (flags[i].value && (bits & flags[i].value) == flags[i].value) {
      bool is_renamed = printer_syntax(p) == SYNTAX_22 && equals(flags[i].name, "attach_never");
      print_format(p, "%s%s", separator, is_renamed ? "attach_none" : flags[i].name);
      bits &= ~flags[i].value;
      separator = ", ";
    }
  print_text(p, *separator ? "" : "none");
}

static int64_t parse_flags(Parser *p, const EnumCase *flags, int count, const char *noun) {
  int64_t bits = 0;
  do {
    const char *keyword = parse_keyword(p);
    int64_t value = enum_named(&(EnumDef){.cases = flags, .count = count}, keyword);
    if (value == ENUM_INVALID)
      parse_error(p, "%s is not a valid %s", keyword, noun);
    bits |= value;
  } while (accept_token(p, ","));
  return bits;
}

static const EnumCase hints[] = {
    {"none", 0}, {"uncontended", 1}, {"contended", 2}, {"nonspeculative", 4}, {"speculative", 8}};

static void parse_hint(Parser *p, Slot *const *slots) {
  slots[0]->attr = attr_int(I64, parse_flags(p, hints, COUNT_OF(hints), "hint"));
}

static void print_hint(Printer *p, Slot *const *slots) {
  print_flags(p, hints, COUNT_OF(hints), slots[0]->attr->integer);
}

static const EnumCase map_keywords[] = {
    {"none", OMP_MAP_NONE},
    {"exit_release_or_enter_alloc", OMP_MAP_NONE},
    {"always", OMP_MAP_ALWAYS},
    {"implicit", OMP_MAP_IMPLICIT},
    {"ompx_hold", OMP_MAP_OMPX_HOLD},
    {"close", OMP_MAP_CLOSE},
    {"present", OMP_MAP_PRESENT},
    {"tofrom", OMP_MAP_TO | OMP_MAP_FROM},
    {"from", OMP_MAP_FROM},
    {"to", OMP_MAP_TO},
    {"delete", OMP_MAP_DEL},
    {"return_param", OMP_MAP_RETURN_PARAM},
    {"storage", OMP_MAP_STORAGE},
    {"private", OMP_MAP_PRIV},
    {"literal", OMP_MAP_LITERAL},
    {"attach", OMP_MAP_ATTACH},
    {"attach_always", OMP_MAP_ATTACH_ALWAYS},
    {"attach_never", OMP_MAP_ATTACH_NEVER},
    {"attach_none", OMP_MAP_ATTACH_NONE},
    {"attach_auto", OMP_MAP_ATTACH_AUTO},
    {"ref_ptr", OMP_MAP_REF_PTR},
    {"ref_ptee", OMP_MAP_REF_PTEE},
    {"ref_ptr_ptee", OMP_MAP_REF_PTR_PTEE},
    {"is_device_ptr", OMP_MAP_IS_DEVICE_PTR},
};

static void parse_map_flags(Parser *p, Slot *const *slots) {
  slots[0]->attr =
      enum_attr(&omp_map_flags, parse_flags(p, map_keywords, COUNT_OF(map_keywords), "map type"));
}

static void print_map_flags(Printer *p, Slot *const *slots) {
  print_flags(p, map_keywords, COUNT_OF(map_keywords),
              enum_value(&omp_map_flags, slots[0]->attr, 0));
}

// ---- The rest

static void parse_schedule_modifiers(Parser *p, Slot *modifier, Slot *simd) {
  const char *position = parser_position(p);
  Strings words = {0};
  while (accept_token(p, ","))
    vec_push(&words, parse_keyword(p));
  if (words.count > 2)
    parse_error_at(p, position, " unexpected modifier(s)");
  VEC_FOR_EACH (word, words) {
    int64_t value = enum_named(&omp_schedule_modifiers, word);
    if (value == ENUM_INVALID)
      parse_error_at(p, position, " unknown modifier type: %s", word);
    if (words.count == 2 && (value == OMP_MODIFIER_SIMD) != (word_index == 1))
      parse_error_at(p, position, " incorrect modifier order");
    if (value == OMP_MODIFIER_SIMD)
      simd->attr = attr_unit();
    if (!modifier->attr)
      modifier->attr = enum_attr(&omp_schedule_modifiers,
                                 value == OMP_MODIFIER_SIMD ? OMP_MODIFIER_NONE : value);
  }
}

static void parse_schedule(Parser *p, Slot *const *slots) {
  const char *position = parser_position(p);
  int64_t kind = enum_named(&omp_schedules, parse_keyword(p));
  if (kind == ENUM_INVALID)
    parse_error_at(p, position, " expected schedule kind");
  slots[0]->attr = enum_attr(&omp_schedules, kind);
  if (kind <= OMP_SCHEDULE_GUIDED && accept_token(p, "="))
    parse_typed(p, slots[1]);
  parse_schedule_modifiers(p, slots[2], slots[3]);
}

static void print_schedule(Printer *p, Slot *const *slots) {
  print_text(p, keyword_of(&omp_schedules, slots[0]->attr));
  if (slots[1]->values.count) {
    print_text(p, " = ");
    print_typed_value(p, slots[1]->values.items[0]);
  }
  if (slots[2]->attr)
    print_format(p, ", %s", keyword_of(&omp_schedule_modifiers, slots[2]->attr));
  print_text(p, slots[3]->attr ? ", simd" : "");
}

static void parse_num_teams(Parser *p, Slot *const *slots) {
  if (next_is(p, "%"))
    parse_typed(p, slots[0]);
  parse_token(p, "to");
  do
    parse_into(p, slots[1]);
  while (accept_token(p, ","));
  parse_token(p, ":");
  slots[1]->types = parse_types(p);
}

static void print_num_teams(Printer *p, Slot *const *slots) {
  if (slots[0]->values.count)
    print_typed_value(p, slots[0]->values.items[0]);
  print_text(p, " to ");
  print_values(p, slots[1]->values);
  print_text(p, " : ");
  print_types(p, value_types(slots[1]->values));
}

// LLVM 22's allocator is an i64, whose type is not written.
static void parse_allocator(Parser *p, Slot *const *slots) {
  parse_into(p, slots[0]);
  vec_push(&slots[0]->types, accept_token(p, ":") ? parse_type(p) : I64);
}

static void print_allocator(Printer *p, Slot *const *slots) {
  (printer_syntax(p) == SYNTAX_22 ? print_value : print_typed_value)(p, slots[0]->values.items[0]);
}

static void parse_granularity(Parser *p, Slot *const *slots, const EnumDef *def,
                              const char *complaint) {
  if (!next_is(p, "%")) {
    slots[1]->attr = parse_case(p, def, complaint);
    parse_token(p, ",");
  }
  parse_typed(p, slots[0]);
}

static void parse_grainsize(Parser *p, Slot *const *slots) {
  parse_granularity(p, slots, &omp_grainsize_modifiers, "invalid grainsize modifier ");
}

static void parse_num_tasks(Parser *p, Slot *const *slots) {
  parse_granularity(p, slots, &omp_num_tasks_modifiers, "invalid num_tasks modifier ");
}

static void print_granularity(Printer *p, Slot *const *slots) {
  print_text(p, slots[1]->attr ? "strict, " : "");
  VEC_FOR_EACH (value, slots[0]->values) {
    print_value(p, value);
    print_text(p, ": ");
    print_type(p, value->type);
  }
}

// `%a, %b : [0], [1, 2] : type, type`
static void parse_members(Parser *p, Slot *const *slots) {
  Attrs paths = {0};
  slots[0]->values = parse_operands(p);
  parse_token(p, ":");
  while (next_is(p, "[")) {
    vec_push(&paths, parse_attr(p));
    accept_token(p, ",");
  }
  slots[1]->attr = paths.count ? attr_array(paths) : NULL;
  parse_token(p, ":");
  slots[0]->types = parse_types(p);
}

static void print_members(Printer *p, Slot *const *slots) {
  print_values(p, slots[0]->values);
  print_text(p, " : ");
  for (int i = 0; slots[1]->attr && i < slots[1]->attr->elements.count; i++) {
    print_text(p, i ? ", " : "");
    print_attr(p, slots[1]->attr->elements.items[i]);
  }
  print_text(p, " : ");
  print_types(p, value_types(slots[0]->values));
}

// `[(%parameters : types)] [, %extents]`
static void parse_allocation(Parser *p, Slot *const *slots) {
  if (accept_token(p, "(")) {
    slots[0]->values = parse_operands(p);
    parse_token(p, ":");
    slots[0]->types = parse_types(p);
    parse_token(p, ")");
  }
  while (accept_token(p, ",")) {
    parse_into(p, slots[1]);
    vec_push(&slots[1]->types, type_index());
  }
}

static void print_allocation(Printer *p, Slot *const *slots) {
  if (slots[0]->values.count) {
    print_text(p, "(");
    print_values(p, slots[0]->values);
    print_text(p, " : ");
    print_types(p, value_types(slots[0]->values));
    print_text(p, ")");
  }
  print_text(p, slots[1]->values.count ? ", " : "");
  print_values(p, slots[1]->values);
}

// `[(%generated)] [<- (%transformed)]`
static void parse_loop_handles(Parser *p, Slot *const *slots) {
  if (accept_token(p, "(")) {
    slots[0]->values = parse_operands(p);
    parse_token(p, ")");
  }
  parse_token(p, "<");
  parse_token(p, "-");
  parse_token(p, "(");
  slots[1]->values = parse_operands(p);
  parse_token(p, ")");
}

static void print_loop_handles(Printer *p, Slot *const *slots) {
  if (slots[0]->values.count) {
    print_text(p, "(");
    print_values(p, slots[0]->values);
    print_text(p, ") ");
  }
  print_text(p, "<- (");
  print_values(p, slots[1]->values);
  print_text(p, ")");
}

const Directive omp_directives[] = {
    {"Allocate", parse_allocate, print_allocate},
    {"Depend", parse_depend, print_depend},
    {"Linear", parse_linear, print_linear},
    {"Aligned", parse_aligned, print_aligned},
    {"Uniform", parse_uniform, print_uniform},
    {"Paired", parse_paired, print_paired},
    {"KernelType", parse_kernel_type, print_kernel_type},
    {"Capture", parse_capture, print_capture},
    {"MemoryOrder", parse_memory_order, print_memory_order},
    {"Affinity", parse_affinity, print_affinity},
    {"Binding", parse_binding, print_binding},
    {"Cancel", parse_cancel, print_cancel},
    {"Sharing", parse_sharing, print_sharing},
    {"Order", parse_order, print_order},
    {"Hint", parse_hint, print_hint},
    {"MapFlags", parse_map_flags, print_map_flags},
    {"Schedule", parse_schedule, print_schedule},
    {"NumTeams", parse_num_teams, print_num_teams},
    {"Allocator", parse_allocator, print_allocator},
    {"Grainsize", parse_grainsize, print_granularity},
    {"NumTasks", parse_num_tasks, print_granularity},
    {"Members", parse_members, print_members},
    {"Allocation", parse_allocation, print_allocation},
    {"LoopHandles", parse_loop_handles, print_loop_handles},
    {"Body", omp_parse_body, omp_print_body},
    {"LoopNest", omp_parse_loop_nest, omp_print_loop_nest},
    {"CanonicalLoop", omp_parse_canonical_loop, omp_print_canonical_loop},
    {0},
};
