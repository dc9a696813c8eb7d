// Prints a verified op by its compiled syntax.
#include "ir/format.h"
#include "ir/printer.h"

enum { USUAL_VALUES = 16 };

typedef struct {
  Printer *p;
  const Op *op;
  const OpInfo *info;
  Slot *slots;
} State;

static bool is_present(const State *s, const Element *element) {
  if (element->kind == ELEMENT_FIELD || element->kind == ELEMENT_OPERANDS ||
      element->kind == ELEMENT_TYPES) {
    const Slot *slot = &s->slots[element->slot];
    return slot->types.count || slot->successors.count || (slot->region && slot->region->first) ||
           (slot->attr && slot->attr != s->info->all.items[element->slot].fallback);
  }
  if (element->anchor)
    return is_present(s, element->anchor);
  for (int i = 0; i < element->children.count; i++)
    if (is_present(s, element->children.items[i]))
      return true;
  return false;
}

static void print_field_attr(Printer *p, const AttrConstraint *rule, const Attr *attr) {
  if (rule && rule->print) {
    rule->print(p, attr);
  } else if (rule && rule->enumeration) {
    EnumSpelling spelling = enum_spelling(rule->enumeration);
    print_text(p, spelling.opener);
    print_enum(p, rule->enumeration, attr);
    if (spelling.closer_length)
      print_bytes(p, rule->enumeration->suffix, spelling.closer_length);
  } else if (rule && rule->dense_type) {
    print_char(p, '[');
    print_dense_values(p, attr->elements);
    print_char(p, ']');
  } else if (rule && rule->integer_type) {
    print_attr_without_type(p, attr);
  } else {
    print_attr(p, attr);
  }
}

static void print_field(const State *s, const Element *element) {
  const Field *field = &s->info->all.items[element->slot];
  const Slot *slot = &s->slots[element->slot];
  const Attr *attr = slot->attr ? slot->attr : field->fallback;
  if (field->kind == FIELD_OPERAND)
    print_values(s->p, slot->values);
  else if (attr && !field->is_unit)
    print_field_attr(s->p, element->is_qualified ? NULL : field->attrs, attr);
  else if (slot->region)
    print_region(s->p, slot->region, true);
  for (int i = 0; i < slot->successors.count; i++) {
    print_text(s->p, i ? ", " : "");
    print_successor(s->p, slot->successors.items[i]);
  }
}

static void print_custom(const State *s, const Element *element) {
  Slot *slots[MAX_DIRECTIVE_ARGS];
  for (int i = 0; i < element->children.count; i++)
    slots[i] = &s->slots[element->children.items[i]->slot];
  element->directive->print(s->p, slots);
}

static void print_prop_dict(const State *s) {
  if (s->p->options.syntax != SYNTAX_MAIN)
    return;
  collect_attrs(s->p, s->op, OWN_ATTRS, s->info->format->generations);
  print_collected(s->p, " <{", "}>");
}

static void print_other_attrs(const State *s, const char *keyword) {
  if (!s->info->format->has_prop_dict)
    print_prop_dict(s);
  collect_attrs(s->p, s->op, s->p->options.syntax == SYNTAX_MAIN ? OTHER_ATTRS : ALL_ATTRS,
                s->info->format->generations);
  print_collected(s->p, keyword ? " attributes {" : " {", "}");
}

static void print_elements(const State *s, Elements elements);

static void print_element(const State *s, const Element *element) {
  if (element->has_space_before)
    print_char(s->p, ' ');
  switch (element->kind) {
  case ELEMENT_LITERAL:
    print_text(s->p, element->text);
    break;
  case ELEMENT_FIELD:
    print_field(s, element);
    break;
  case ELEMENT_OPERANDS:
    print_values(s->p, s->slots[element->slot].values);
    break;
  case ELEMENT_TYPES:
    print_types(s->p, s->slots[element->slot].types);
    break;
  case ELEMENT_FUNCTIONAL_TYPE:
    print_function_type(s->p, s->slots[element->children.items[0]->slot].types,
                        s->slots[element->children.items[1]->slot].types);
    break;
  case ELEMENT_GROUP:
    if (element->generations & generation_bit(s->p->options.syntax))
      print_elements(s, is_present(s, element) ? element->children : element->otherwise);
    break;
  case ELEMENT_OILIST:
    print_elements(s, element->children);
    break;
  case ELEMENT_CUSTOM:
    print_custom(s, element);
    break;
  case ELEMENT_ATTR_DICT:
    print_other_attrs(s, element->text);
    break;
  case ELEMENT_PROP_DICT:
    print_prop_dict(s);
    break;
  }
}

static void print_elements(const State *s, Elements elements) {
  for (int i = 0; i < elements.count; i++)
    print_element(s, elements.items[i]);
}

static void set_part(Slot *slot, const Slot *all, OperandSpan span) {
  slot->values.items = all->values.items + span.start;
  slot->types.items = all->types.items + span.start;
  slot->values.count = slot->types.count = span.count;
}

static void fill_slots(const State *s) {
  const Op *op = s->op;
  const Fields *of = s->info->of;
  Slot *slot = s->slots;
  OperandSpan spans[MAX_GROUPS];
  operand_spans(op, s->info, spans);
  for (int i = 0; i < of[FIELD_OPERAND].count; i++)
    set_part(slot++, &s->slots[all_operands_slot(s->info)], spans[i]);
  divide_evenly(of[FIELD_RESULT], op->results.count, spans);
  for (int i = 0; i < of[FIELD_RESULT].count; i++)
    set_part(slot++, &s->slots[all_results_slot(s->info)], spans[i]);
  for (int i = 0; i < of[FIELD_ATTRIBUTE].count; i++)
    slot++->attr = find_attr(op, of[FIELD_ATTRIBUTE].items[i].name);
  for (int i = 0; i < of[FIELD_REGION].count; i++)
    slot++->region = i < op->regions.count ? op_region(op, i) : NULL;
  divide_evenly(of[FIELD_SUCCESSOR], op->successors.count, spans);
  for (int i = 0; i < of[FIELD_SUCCESSOR].count; i++)
    slot++->successors =
        (Blocks){.items = op->successors.items + spans[i].start, .count = spans[i].count};
}

void format_print(Printer *p, const Op *op, const OpInfo *info) {
  Value *usual_values[USUAL_VALUES];
  const Type *usual_types[USUAL_VALUES];
  Slot all = {.values = {.items = usual_values, .capacity = USUAL_VALUES},
              .types = {.items = usual_types, .capacity = USUAL_VALUES}};
  int operands = op->operands.count;
  for (int i = 0; i < operands + op->results.count; i++) {
    vec_push(&all.values, i < operands ? op_operand(op, i) : op_result(op, i - operands));
    vec_push(&all.types, vec_last(&all.values)->type);
  }
  Slot slots[info->all.count + EXTRA_SLOTS];
  memset(slots, 0, sizeof slots);
  set_part(&slots[all_operands_slot(info)], &all, (OperandSpan){0, operands});
  set_part(&slots[all_results_slot(info)], &all, (OperandSpan){operands, op->results.count});
  State s = {p, op, info, slots};
  fill_slots(&s);
  print_elements(&s, info->format->elements);
}
