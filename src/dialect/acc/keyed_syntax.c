// The syntax of clauses that device_type selects among: lists whose items each end in an optional
// device type, `item [#acc.device_type<nvidia>]`. A Grammar says what an item looks like.
#include "dialect/acc/hooks.h"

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

void acc_parse_typed_into(Parser *p, Slot *slot) {
  Value *value = parse_typed_operand(p);
  vec_push(&slot->values, value);
  vec_push(&slot->types, value->type);
}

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
  parse_error(p, "%s",
              is_first ? "expect at least one of num, dim or static values"
                       : "new value expected after comma");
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
    acc_parse_typed_into(p, keyed.items);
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
      acc_parse_typed_into(p, keyed.items);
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
      print_format(
          p, "%s=", gang_keywords[enum_value(&acc_gang_args, element_at(keyed.details, *next), 0)]);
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

// Defines acc_parse_NAME and acc_print_NAME from how the slots make a Keyed.
#define KEYED_DIRECTIVE(name, shape, ...)                                                          \
  void acc_parse_##name(Parser *p, Slot *const *slots) {                                           \
    parse_##shape(p, (Keyed){__VA_ARGS__});                                                        \
  }                                                                                                \
  void acc_print_##name(Printer *p, Slot *const *slots) {                                          \
    print_##shape(p, (Keyed){__VA_ARGS__});                                                        \
  }

KEYED_DIRECTIVE(sizes, items, ONE_VALUE, slots[0], slots[1], NULL, NULL, NULL)
KEYED_DIRECTIVE(segments, items, SEGMENT, slots[0], slots[1], NULL, slots[2], NULL)
KEYED_DIRECTIVE(keyed_values, clause, ONE_VALUE, slots[0], slots[1], slots[2], NULL, NULL)
KEYED_DIRECTIVE(wait, clause, WAIT_SEGMENT, slots[0], slots[1], slots[2], slots[3], slots[4])
KEYED_DIRECTIVE(gang, clause, GANG_SEGMENT, slots[0], slots[1], slots[2], slots[3], slots[4])
KEYED_DIRECTIVE(routine_gang, clause, GANG_DIMENSION, slots[0], slots[1], slots[2], NULL, NULL)

void acc_parse_device_types(Parser *p, Slot *const *slots) {
  slots[0]->attr = attr_array(ATTRS(no_device()));
  if (accept_token(p, "(")) {
    slots[0]->attr = parse_attr(p);
    parse_token(p, ")");
  }
}

void acc_print_device_types(Printer *p, Slot *const *slots) {
  if (is_bare_keyword(slots[0]))
    return;
  print_text(p, "(");
  print_attr(p, slots[0]->attr);
  print_text(p, ")");
}

void acc_print_routine_level(Printer *p, Slot *const *slots) {
  print_text(p, is_bare_keyword(slots[0]) ? "" : " ");
  acc_print_device_types(p, slots);
}

// The slots are the symbols and their devices, then the strings and theirs.
void acc_parse_bind(Parser *p, Slot *const *slots) {
  Attrs lists[4] = {0};
  do {
    const char *position = parser_position(p);
    const Attr *name = parse_attr(p);
    if (name->kind != ATTR_STRING && name->kind != ATTR_SYMBOL)
      parse_error_at(p, position, "expected symbol reference or string attribute");
    Attrs *names = name->kind == ATTR_STRING ? &lists[2] : &lists[0];
    vec_push(&names[0], name);
    vec_push(&names[1], parse_device(p));
  } while (accept_token(p, ","));
  for (int i = 0; i < COUNT_OF(lists); i++)
    slots[i]->attr = array_or_null(lists[i]);
}

void acc_print_bind(Printer *p, Slot *const *slots) {
  const char *separator = "";
  for (int list = 0; list < 4; list += 2)
    for (int i = 0; i < elements_of(slots[list]).count; i++, separator = ", ") {
      print_text(p, separator);
      print_attr(p, element_at(slots[list], i));
      print_device(p, element_at(slots[list + 1], i));
    }
}

const Attr *acc_parse_wait_segment(Parser *p, Slot *values) {
  Attrs has_devnum = {0};
  parse_segment(p, (Keyed){.grammar = WAIT_SEGMENT, .items = values}, &has_devnum);
  return attr_array(has_devnum);
}
