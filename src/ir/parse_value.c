// The names of values and blocks. A value used before its definition is a placeholder until the
// end of the parse, and a name is forgotten when the region that defines it closes.
#include "ir/parser.h"
#include "ir/print.h"

#include <string.h>

struct Forward {
  Value placeholder;
  Value *definition;
  const char *position;
  Forward *next; // for the same name
};

struct Binding {
  Value *first; // NULL while undefined
  Forward *forwards;
  const char *position;
  int count;
};

static const char *name_at(const char *sigil) {
  return intern_bytes(sigil, (size_t)(suffix_id_end(sigil + 1) - sigil));
}

// `limit` unless the name ends in a lower number, written without leading zeros.
static int64_t number_at(const char *digits, const char *end, int64_t limit) {
  if (!is_digit(*digits) || (*digits == '0' && is_digit(digits[1])))
    return limit;
  int64_t number = 0;
  for (; is_digit(*digits) && number < limit; digits++)
    number = number * 10 + (*digits - '0');
  return number < limit && digits == end ? number : limit;
}

// Most names are `%N` or `%argN`, and those index an array.
static Binding *binding_at(Parser *p, const char *sigil) {
  bool is_argument = sigil[1] == 'a' && sigil[2] == 'r' && sigil[3] == 'g';
  int64_t limit = p->end - p->start;
  int64_t number = number_at(sigil + (is_argument ? 4 : 1), suffix_id_end(sigil + 1), limit);
  if (number < limit) {
    Bindings *bindings = &p->numbered_values[is_argument];
    while (bindings->count <= number)
      vec_push(bindings, NULL);
    Binding **binding = &bindings->items[number];
    return *binding ? *binding : (*binding = NEW(Binding));
  }
  const char *name = name_at(sigil);
  Binding *binding = map_get(&p->named_values, name);
  if (!binding)
    map_put(&p->named_values, name, binding = NEW(Binding));
  return binding;
}

static Value *bound_value(Parser *p, const Binding *binding, int64_t index, const char *position) {
  if (index >= binding->count)
    parse_error_at(p, position, "reference to invalid result number");
  Value *first = binding->first;
  return index ? op_result(first->op, first->index + (int)index) : first;
}

void define_values(Parser *p, const char *position, Value *first, int count) {
  Binding *binding = binding_at(p, position);
  if (binding->first) {
    diag_error(loc_at(p, position), "redefinition of SSA value '%s'", name_at(position));
    diag_note(loc_at(p, binding->position), "previously defined here");
    longjmp(p->escape, 1);
  }
  Forward *forward = binding->forwards;
  *binding = (Binding){.first = first, .count = count, .position = position};
  vec_push(&p->defined, binding);
  for (; forward; forward = forward->next)
    forward->definition = bound_value(p, binding, forward->placeholder.index, forward->position);
}

static const char *parse_value_name(Parser *p) {
  const char *position = p->at;
  const char *end = *position == '%' ? suffix_id_end(position + 1) : NULL;
  if (!end || end == position + 1)
    expected(p, "SSA operand");
  advance_to(p, end);
  return position;
}

static Value *forward_reference(Parser *p, Binding *binding, int index, const char *position) {
  Forward *forward = NEW(Forward);
  *forward = (Forward){.placeholder.index = index, .position = position, .next = binding->forwards};
  binding->forwards = forward;
  vec_push(&p->forwards, forward);
  return &forward->placeholder;
}

Value *parse_operand(Parser *p) {
  const char *position = parse_value_name(p);
  int64_t index = 0;
  if (*p->at == '#' && is_digit(p->at[1])) {
    p->at++;
    index = parse_integer(p);
    if (index < 0 || index > INT32_MAX)
      parse_error_at(p, position, "invalid SSA value result number");
  }
  Binding *binding = binding_at(p, position);
  Value *value = binding->first ? bound_value(p, binding, index, position)
                                : forward_reference(p, binding, (int)index, position);
  vec_push(&p->mentions, (Mention){value, position});
  return value;
}

bool accept_comma_before_operand(Parser *p) {
  const char *comma = p->at;
  const char *token_end = p->token_end;
  if (accept_char(p, ',') && *p->at == '%')
    return true;
  p->at = comma;
  p->token_end = token_end;
  return false;
}

Values parse_operands(Parser *p) {
  Values values = {0};
  if (*p->at == '%')
    do
      vec_push(&values, parse_operand(p));
    while (accept_comma_before_operand(p));
  return values;
}

static _Noreturn void type_mismatch(Parser *p, const char *position, const Type *used,
                                    const Type *known) {
  const Binding *binding = binding_at(p, position);
  diag_error(loc_at(p, position),
             "use of value '%s' expects different type than prior uses: '%s' vs '%s'",
             name_at(position), type_to_text(used), type_to_text(known));
  if (binding->position)
    diag_note(loc_at(p, binding->position), "prior use here");
  longjmp(p->escape, 1);
}

void check_type(Parser *p, Value *value, const Type *type) {
  if (!value->type)
    value->type = type;
  if (value->type == type)
    return;
  for (int i = p->mentions.count - 1; i >= 0; i--)
    if (p->mentions.items[i].value == value)
      type_mismatch(p, p->mentions.items[i].position, type, value->type);
  parse_error(p, "expected a value of type '%s'", type_to_text(type));
}

void check_types(Parser *p, Values values, Types types) {
  if (values.count != types.count)
    parse_error_at(p, p->token_end,
                   "number of operands and types do not match: got %d operands and %d types",
                   values.count, types.count);
  for (int i = 0; i < values.count; i++)
    check_type(p, values.items[i], types.items[i]);
}

Value *parse_typed_operand(Parser *p) {
  Value *value = parse_operand(p);
  parse_char(p, ':', "':'");
  check_type(p, value, parse_type(p));
  return value;
}

void resolve_forwards(Parser *p) {
  VEC_FOR_EACH (forward, p->forwards) {
    Value *placeholder = &forward->placeholder;
    if (!forward->definition)
      parse_error_at(p, forward->position, "use of undeclared SSA value name");
    if (placeholder->type && placeholder->type != forward->definition->type)
      parse_error_at(p, forward->position,
                     "definition of SSA value '%s#%d' has type '%s', but it is used with type '%s'",
                     name_at(forward->position), placeholder->index,
                     type_to_text(forward->definition->type), type_to_text(placeholder->type));
    value_replace(placeholder, forward->definition);
  }
}

Argument parse_argument(Parser *p) {
  return (Argument){.position = parse_value_name(p)};
}

Argument parse_typed_argument(Parser *p) {
  Argument argument = parse_argument(p);
  parse_char(p, ':', "':' and type for SSA operand");
  argument.type = parse_type(p);
  accept_argument_location(p, &argument);
  return argument;
}

void accept_argument_location(Parser *p, Argument *argument) {
  if (!next_is(p, "loc"))
    return;
  parse_trailing_location(p, NULL);
  argument->location = p->pending_locations.count;
}

static Label *parse_label(Parser *p) {
  const char *position = p->at;
  if (*position != '^' || suffix_id_end(position + 1) == position + 1)
    expected(p, "block name");
  const char *name = name_at(position);
  advance_to(p, position + strlen(name));
  Label *label = map_get(&p->scope->labels, name);
  if (!label) {
    label = NEW(Label);
    *label = (Label){.block = block_create(), .position = position};
    map_put(&p->scope->labels, name, label);
    vec_push(&p->scope->mentioned_labels, label);
  }
  return label;
}

Block *parse_successor(Parser *p) {
  return parse_label(p)->block;
}

Block *define_block(Parser *p) {
  const char *position = p->at;
  Label *label = parse_label(p);
  if (label->is_defined)
    parse_error_at(p, position, "redefinition of block '%s'", name_at(position));
  label->is_defined = true;
  return label->block;
}

void open_scope(Parser *p, RegionScope *scope) {
  *scope = (RegionScope){.outer = p->scope, .first_definition = p->defined.count};
  p->scope = scope;
}

void close_scope(Parser *p) {
  VEC_FOR_EACH (label, p->scope->mentioned_labels)
    if (!label->is_defined)
      parse_error_at(p, label->position, "reference to an undefined block");
  while (p->defined.count > p->scope->first_definition)
    *vec_pop(&p->defined) = (Binding){0};
  p->scope = p->scope->outer;
}
