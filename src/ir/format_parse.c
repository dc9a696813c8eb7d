// Parses an op by its compiled syntax: the elements fill a slot for each field, and the op is then
// put together from the slots.
#include "ir/format.h"
#include "ir/parser.h"

#include <string.h>

// With room for one value and one type, which is all that most fields have.
typedef struct {
  Slot slot;
  Value *value;
  const Type *type;
  bool has_types;
} Parsed;

typedef struct {
  Parser *p;
  Op *op;
  const OpInfo *info;
  Parsed *fields;
} State;

static bool next_is_enum(Parser *p, const EnumDef *def) {
  const char *opener = enum_spelling(def).opener;
  if (*opener)
    return *p->at == *opener;
  for (int i = 0; i < def->count; i++)
    if (next_is(p, def->cases[i].name))
      return true;
  return false;
}

static const Attr *parse_dense_list(Parser *p, const Type *type) {
  parse_char(p, '[', "'['");
  const Attr *attr = parse_dense_values(p, type);
  parse_char(p, ']', "']'");
  return attr;
}

static const Attr *parse_field_attr(Parser *p, const AttrConstraint *rule, bool is_optional) {
  if (rule && rule->parse)
    return is_optional && !strchr(rule->parse == parse_string ? "\"" : "@#<", *p->at)
               ? NULL
               : rule->parse(p);
  if (rule && rule->enumeration && *p->at != '#')
    return is_optional && !next_is_enum(p, rule->enumeration)
               ? NULL
               : parse_enum_body(p, rule->enumeration);
  if (rule && rule->dense_type && *p->at == '[')
    return parse_dense_list(p, type_spelled(rule->dense_type));
  const Type *type = rule && rule->integer_type ? type_spelled(rule->integer_type) : NULL;
  return is_optional ? accept_attr(p, type) : parse_attr_of_type(p, type);
}

static void parse_field(State *s, const Field *field, bool is_optional) {
  Parser *p = s->p;
  Slot *slot = &s->fields[field->index].slot;
  bool may_lack = is_optional || field->arity != ARITY_ONE;
  if (field->kind == FIELD_OPERAND && (!may_lack || *p->at == '%')) {
    do
      vec_push(&slot->values, parse_operand(p));
    while (field->arity == ARITY_MANY && accept_comma_before_operand(p));
  } else if (field->kind == FIELD_ATTRIBUTE) {
    slot->attr = field->is_unit ? attr_unit() : parse_field_attr(p, field->attrs, is_optional);
  } else if (field->kind == FIELD_REGION && slot->region && (!may_lack || *p->at == '{')) {
    parse_region(p, slot->region, (Arguments){0});
    if (!slot->region->first && s->info->def->terminator)
      region_add_block(slot->region);
  } else if (field->kind == FIELD_SUCCESSOR && (!may_lack || *p->at == '^')) {
    do
      vec_push(&slot->successors, parse_successor(p));
    while (field->arity == ARITY_MANY && accept_char(p, ','));
  }
}

static const Type *parse_field_type(State *s, const Field *field) {
  const char *start = s->p->at, *interface = s->info->dialect->type_interface;
  const Type *type = parse_type(s->p);
  if (interface && field->types && equals(field->types->name, interface) &&
      !field->types->accepts(type))
    parse_error_at(s->p, start, "invalid kind of type specified");
  return type;
}

static void parse_slot_types(State *s, int index, bool is_optional) {
  Parsed *parsed = &s->fields[index];
  Arity arity = index < s->info->all.count ? s->info->all.items[index].arity : ARITY_MANY;
  const Type *first = arity == ARITY_ONE && !is_optional
                          ? parse_field_type(s, &s->info->all.items[index])
                          : accept_type(s->p);
  parsed->has_types = true;
  if (!first)
    return;
  vec_push(&parsed->slot.types, first);
  while (arity == ARITY_MANY && accept_char(s->p, ','))
    vec_push(&parsed->slot.types, parse_type(s->p));
}

static void parse_functional_type(State *s, const Element *element) {
  const char *start = s->p->at;
  const Type *type = parse_type(s->p);
  if (type->kind != TYPE_FUNCTION)
    parse_error_at(s->p, start, "invalid kind of type specified");
  for (int i = 0; i < 2; i++) {
    Parsed *parsed = &s->fields[element->children.items[i]->slot];
    parsed->slot.types = i ? function_results(type) : function_inputs(type);
    parsed->has_types = true;
  }
}

static void parse_custom(State *s, const Element *element) {
  Slot *slots[MAX_DIRECTIVE_ARGS];
  for (int i = 0; i < element->children.count; i++)
    slots[i] = &s->fields[element->children.items[i]->slot].slot;
  element->directive->parse(s->p, slots);
}

static void parse_element(State *s, const Element *element, bool is_optional);

static void parse_elements(State *s, Elements elements, int first) {
  for (int i = first; i < elements.count; i++)
    parse_element(s, elements.items[i], false);
}

// Returns whether the group was there.
static bool parse_group(State *s, const Element *group) {
  const char *start = s->p->at;
  parse_element(s, group->children.items[0], true);
  bool is_present = s->p->at != start;
  if (is_present)
    parse_elements(s, group->children, 1);
  else
    parse_elements(s, group->otherwise, 0);
  return is_present;
}

static void parse_oilist(State *s, Elements clauses) {
  uint64_t seen = 0;
  for (int i = 0; i < clauses.count; i++) {
    const char *keyword = clauses.items[i]->children.items[0]->text;
    if (keyword && *keyword != *s->p->at)
      continue;
    if ((seen >> i & 1) && keyword && next_is(s->p, keyword))
      parse_error(s->p,
                  "`%s` clause can appear at most once in the expansion of the oilist directive",
                  keyword);
    if (!(seen >> i & 1) && parse_group(s, clauses.items[i])) {
      seen |= (uint64_t)1 << i;
      i = -1;
    }
  }
}

static void parse_element(State *s, const Element *element, bool is_optional) {
  switch (element->kind) {
  case ELEMENT_LITERAL:
    if (*element->text != ' ' && !accept_token(s->p, element->text) && !is_optional)
      parse_token(s->p, element->text);
    break;
  case ELEMENT_FIELD:
    parse_field(s, &s->info->all.items[element->slot], is_optional);
    break;
  case ELEMENT_OPERANDS:
    s->fields[element->slot].slot.values = parse_operands(s->p);
    break;
  case ELEMENT_TYPES:
    parse_slot_types(s, element->slot, is_optional);
    break;
  case ELEMENT_FUNCTIONAL_TYPE:
    parse_functional_type(s, element);
    break;
  case ELEMENT_GROUP:
    parse_group(s, element);
    break;
  case ELEMENT_OILIST:
    parse_oilist(s, element->children);
    break;
  case ELEMENT_CUSTOM:
    parse_custom(s, element);
    break;
  case ELEMENT_ATTR_DICT:
    (element->text ? parse_attr_dict_with_keyword : parse_attr_dict)(s->p, s->op);
    break;
  case ELEMENT_PROP_DICT:
    parse_properties(s->p, s->op);
    break;
  }
}

// The type that SAME_TYPE or SAME_OPERAND_TYPES gives a field of that kind, or NULL.
static const Type *shared_type(const State *s, FieldKind kind) {
  unsigned traits = s->info->def->traits;
  int count = s->info->of[FIELD_OPERAND].count;
  if (traits & SAME_TYPE)
    count += s->info->of[FIELD_RESULT].count;
  else if (!(traits & SAME_OPERAND_TYPES) || kind != FIELD_OPERAND)
    return NULL;
  for (int i = 0; i < count; i++)
    if (s->fields[i].slot.types.count)
      return s->fields[i].slot.types.items[0];
  return NULL;
}

static void add_operands(State *s) {
  Fields groups = s->info->of[FIELD_OPERAND];
  OperandSpan spans[MAX_GROUPS];
  int total = 0;
  for (int i = 0; i < groups.count; i++)
    total += spans[i].count = s->fields[i].slot.values.count;
  reserve_operands(s->op, total);
  const Type *shared = shared_type(s, FIELD_OPERAND);
  for (int i = 0; i < groups.count; i++) {
    const Slot *slot = &s->fields[i].slot;
    const Type *implied = groups.items[i].fixed_type ? groups.items[i].fixed_type : shared;
    bool has_types = s->fields[i].has_types || slot->types.count;
    if (has_types)
      check_types(s->p, slot->values, slot->types);
    for (int j = 0; j < slot->values.count; j++) {
      if (!has_types && implied)
        check_type(s->p, slot->values.items[j], implied);
      op_add_operand(s->op, slot->values.items[j]);
    }
  }
  const Parsed *all = &s->fields[all_operands_slot(s->info)];
  if (all->slot.values.count)
    op_splice_operands(s->op, 0, 0, all->slot.values);
  if (all->has_types)
    check_types(s->p, op_operands(s->op), all->slot.types);
  if (groups.variable_count > 1)
    op_set_attr(s->op, s->info->segments_name, segments_attr(spans, groups.count));
}

static void add_all_results(State *s) {
  const Parsed *all = &s->fields[all_results_slot(s->info)];
  add_results(s->op, all->slot.types);
  Fields groups = s->info->of[FIELD_RESULT];
  for (int i = 0; i < groups.count && !all->has_types; i++) {
    const Field *field = &groups.items[i];
    Types types = s->fields[field->index].slot.types;
    const Type *implied = field->fixed_type ? field->fixed_type : shared_type(s, FIELD_RESULT);
    add_results(s->op,
                types.count || !implied || field->arity != ARITY_ONE ? types : TYPES(implied));
  }
}

static void add_attrs_and_successors(State *s) {
  Fields attrs = s->info->of[FIELD_ATTRIBUTE];
  int count = s->info->of[FIELD_OPERAND].variable_count > 1; // operandSegmentSizes
  for (int i = 0; i < attrs.count; i++)
    count += (s->fields[attrs.items[i].index].slot.attr ||
              (attrs.items[i].fallback && attrs.items[i].arity == ARITY_ONE)) &&
             !find_attr(s->op, attrs.items[i].name);
  reserve_attrs(s->op, count);
  for (int i = 0; i < attrs.count; i++) {
    const Field *field = &attrs.items[i];
    const Attr *attr = s->fields[field->index].slot.attr;
    if (attr && find_attr(s->op, field->name))
      op_set_attr(s->op, field->name, attr);
    else if (attr)
      vec_push(&s->op->attrs, (NamedAttr){field->name, attr, false});
  }
  Fields successors = s->info->of[FIELD_SUCCESSOR];
  for (int i = 0; i < successors.count; i++)
    VEC_FOR_EACH (block, s->fields[successors.items[i].index].slot.successors)
      vec_push(&s->op->successors, block);
}

void format_parse(Parser *p, Op *op, const OpInfo *info) {
  int count = info->all.count + EXTRA_SLOTS;
  Parsed fields[count];
  memset(fields, 0, sizeof fields);
  for (int i = 0; i < info->of[FIELD_OPERAND].count + info->of[FIELD_RESULT].count; i++) {
    Slot *slot = &fields[i].slot;
    slot->values.items = &fields[i].value;
    slot->types.items = &fields[i].type;
    slot->values.capacity = slot->types.capacity = 1;
  }
  for (int i = 0; i < op->regions.count; i++)
    fields[info->of[FIELD_REGION].items[i].index].slot.region = op_region(op, i);

  State s = {p, op, info, fields};
  parse_elements(&s, info->format->elements, 0);
  add_attrs_and_successors(&s);
  add_operands(&s);
  add_all_results(&s);
  if (info->def->infer)
    info->def->infer(p, op);
}
