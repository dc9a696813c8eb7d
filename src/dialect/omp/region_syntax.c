// The syntax of omp regions whose arguments are named before they open: by clauses such as
// `private(@recipe %x -> %copy : type)`, or by the header of a loop.
#include "dialect/omp/hooks.h"

// A clause's fields among the slots of custom<Body>; NULL for those that it lacks.
typedef struct {
  Slot *operands, *symbols, *by_reference, *modifier, *barrier, *map_indices;
} Fields;

static Fields take_fields(const Op *op, const BodyClause *clause, Slot *const **next) {
  Fields fields = {.operands = *(*next)++};
  if (clause->kind != BODY_PLAIN)
    fields.symbols = *(*next)++;
  if (clause->kind == BODY_PRIVATE)
    fields.barrier = *(*next)++;
  if (clause->kind == BODY_PRIVATE && op->code == OP_OMP_TARGET)
    fields.map_indices = *(*next)++;
  if (clause->kind == BODY_REDUCTION || clause->kind == BODY_MODIFIED_REDUCTION)
    fields.by_reference = *(*next)++;
  if (clause->kind == BODY_MODIFIED_REDUCTION)
    fields.modifier = *(*next)++;
  return fields;
}

static const Attr *dense_array(const Type *type, Attrs elements) {
  return attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = type, .elements = elements});
}

enum { NO_MAP = -1 };

static int64_t parse_map_index(Parser *p) {
  if (!accept_token(p, "["))
    return NO_MAP;
  parse_token(p, "map_idx");
  parse_token(p, "=");
  int64_t index = parse_integer(p);
  parse_token(p, "]");
  return index;
}

static void parse_bindings(Parser *p, Fields fields, Arguments *arguments) {
  Attrs symbols = {0}, by_reference = {0}, map_indices = {0};
  do {
    if (fields.by_reference)
      vec_push(&by_reference, attr_bool(accept_token(p, "byref")));
    if (fields.symbols)
      vec_push(&symbols, next_is(p, "@") ? parse_attr(p) : attr_symbol(parse_symbol_name(p)));
    vec_push(&fields.operands->values, parse_operand(p));
    parse_token(p, "->");
    vec_push(arguments, parse_argument(p));
    if (fields.map_indices)
      vec_push(&map_indices, attr_int(I64, parse_map_index(p)));
  } while (accept_token(p, ","));
  if (fields.symbols)
    fields.symbols->attr = attr_array(symbols);
  if (fields.by_reference)
    fields.by_reference->attr = dense_array(I1, by_reference);
  if (fields.map_indices)
    fields.map_indices->attr = dense_array(I64, map_indices);
}

static void parse_clause(Parser *p, Fields fields, Arguments *arguments) {
  int first = arguments->count;
  parse_token(p, "(");
  if (fields.modifier && accept_token(p, "mod")) {
    parse_token(p, ":");
    fields.modifier->attr = parse_enum(p, &omp_reduction_modifiers);
    parse_token(p, ",");
  }
  parse_bindings(p, fields, arguments);
  parse_token(p, ":");
  fields.operands->types = parse_types(p);
  check_types(p, fields.operands->values, fields.operands->types);
  VEC_FOR_EACH (type, fields.operands->types)
    arguments->items[first + type_index].type = type;
  parse_token(p, ")");
  if (fields.barrier && accept_token(p, "private_barrier"))
    fields.barrier->attr = attr_unit();
}

void omp_parse_body(Parser *p, Slot *const *slots) {
  Arguments arguments = {0};
  Slot *const *next = slots + 1;
  for (const BodyClause *clause = omp_body_clauses; clause->group; clause++) {
    bool is_allowed = omp_binds_clause(parser_op(p), clause);
    Fields fields = is_allowed ? take_fields(parser_op(p), clause, &next) : (Fields){0};
    if (!accept_token(p, clause->keyword))
      continue;
    if (!is_allowed)
      parse_error(p, "invalid `%s` format", clause->keyword);
    parse_clause(p, fields, &arguments);
  }
  parse_region(p, slots[0]->region, arguments);
}

static const Attr *element_at(const Slot *slot, int index) {
  bool is_there = slot && slot->attr && index < slot->attr->elements.count;
  return is_there ? slot->attr->elements.items[index] : NULL;
}

static void print_clause(Printer *p, const BodyClause *clause, Fields fields) {
  Values operands = fields.operands->values, args = omp_clause_args(printer_op(p), clause->group);
  print_format(p, "%s(", clause->keyword);
  if (fields.modifier && fields.modifier->attr)
    print_format(p, "mod: %s, ",
                 enum_name(&omp_reduction_modifiers,
                           enum_value(&omp_reduction_modifiers, fields.modifier->attr, 0)));
  for (int i = 0; i < operands.count; i++) {
    print_text(p, i ? ", " : "");
    print_text(p, element_at(fields.by_reference, i) == attr_bool(true) ? "byref " : "");
    if (element_at(fields.symbols, i)) {
      print_attr(p, element_at(fields.symbols, i));
      print_text(p, " ");
    }
    print_value(p, operands.items[i]);
    print_text(p, " -> ");
    print_value(p, args.items[i]);
    const Attr *map_index = element_at(fields.map_indices, i);
    if (map_index && map_index->integer != NO_MAP)
      print_format(p, " [map_idx=%lld]", (long long)map_index->integer);
  }
  print_text(p, " : ");
  print_types(p, value_types(operands));
  print_text(p, fields.barrier && fields.barrier->attr ? ") private_barrier " : ") ");
}

void omp_print_body(Printer *p, Slot *const *slots) {
  const Op *op = printer_op(p);
  Slot *const *next = slots + 1;
  for (const BodyClause *clause = omp_body_clauses; clause->group; clause++) {
    if (!omp_binds_clause(op, clause))
      continue;
    Fields fields = take_fields(op, clause, &next);
    if (fields.operands->values.count)
      print_clause(p, clause, fields);
  }
  print_region(p, slots[0]->region, omp_clause_arg_count(op) == 0);
}

// ---- Loops

static void parse_range(Parser *p, Slot *slot, Arguments indices) {
  const char *position = parser_position(p);
  parse_token(p, "(");
  slot->values = parse_operands(p);
  if (slot->values.count != indices.count)
    parse_error_at(p, position, "expected %d operands", indices.count);
  parse_token(p, ")");
  VEC_FOR_EACH (index, indices)
    vec_push(&slot->types, index.type);
}

static Attrs parse_integers(Parser *p) {
  Attrs integers = {0};
  parse_token(p, "(");
  do
    vec_push(&integers, attr_int(I64, parse_integer(p)));
  while (accept_token(p, ","));
  parse_token(p, ")");
  return integers;
}

enum { REGION, LOWER, UPPER, STEP, INCLUSIVE, COLLAPSE, TILES };

void omp_parse_loop_nest(Parser *p, Slot *const *slots) {
  Arguments indices = {0};
  parse_token(p, "(");
  while (!accept_token(p, ")")) {
    if (indices.count)
      parse_token(p, ",");
    vec_push(&indices, parse_argument(p));
  }
  parse_token(p, ":");
  const Type *type = parse_type(p);
  for (int i = 0; i < indices.count; i++)
    indices.items[i].type = type;
  parse_token(p, "=");
  parse_range(p, slots[LOWER], indices);
  parse_token(p, "to");
  parse_range(p, slots[UPPER], indices);
  if (accept_token(p, "inclusive"))
    slots[INCLUSIVE]->attr = attr_unit();
  parse_token(p, "step");
  parse_range(p, slots[STEP], indices);
  const Attr *collapse = accept_token(p, "collapse") ? parse_integers(p).items[0] : NULL;
  slots[COLLAPSE]->attr = collapse && collapse->integer > 1 ? collapse : NULL;
  if (accept_token(p, "tiles"))
    slots[TILES]->attr = dense_array(I64, parse_integers(p));
  parse_region(p, slots[REGION]->region, indices);
}

void omp_print_loop_nest(Printer *p, Slot *const *slots) {
  Values indices = slots[REGION]->region->first->args;
  print_text(p, "(");
  print_values(p, indices);
  print_text(p, ") : ");
  print_type(p, indices.items[0]->type);
  print_text(p, " = (");
  print_values(p, slots[LOWER]->values);
  print_text(p, ") to (");
  print_values(p, slots[UPPER]->values);
  print_text(p, slots[INCLUSIVE]->attr ? ") inclusive step (" : ") step (");
  print_values(p, slots[STEP]->values);
  print_text(p, ") ");
  if (slots[COLLAPSE]->attr && slots[COLLAPSE]->attr->integer > 1)
    print_format(p, "collapse(%lld) ", (long long)slots[COLLAPSE]->attr->integer);
  for (int i = 0; element_at(slots[TILES], i); i++)
    print_format(p, "%s%lld%s", i ? ", " : "tiles(",
                 (long long)element_at(slots[TILES], i)->integer,
                 element_at(slots[TILES], i + 1) ? "" : ") ");
  print_region(p, slots[REGION]->region, false);
}

void omp_parse_canonical_loop(Parser *p, Slot *const *slots) {
  Arguments index = {0};
  vec_push(&index, parse_typed_argument(p));
  parse_token(p, "in");
  parse_token(p, "range");
  parse_range(p, slots[1], index);
  parse_region(p, slots[0]->region, index);
}

void omp_print_canonical_loop(Printer *p, Slot *const *slots) {
  print_typed_value(p, block_arg(slots[0]->region->first, 0));
  print_text(p, " in range(");
  print_values(p, slots[1]->values);
  print_text(p, ") ");
  print_region(p, slots[0]->region, false);
}
