// Reads the field lists of an op's row on first use, and resolves the constraints that they name.
#include "ir/op_info.h"

#include "ir/format.h"
#include "ir/parser.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static OpInfo *infos[OP_COUNT];
static Map spelled_types;
static const Attr *small_i32s[8];

void op_info_reset(void) {
  memset((void *)infos, 0, sizeof infos);
  memset((void *)small_i32s, 0, sizeof small_i32s);
  spelled_types = (Map){0};
}

const Type *type_spelled(const char *spelling) {
  const Type *type = map_get(&spelled_types, spelling);
  if (!type)
    map_put(&spelled_types, spelling, type = type_from_text(spelling));
  return type;
}

void table_error(const OpDef *def, const char *problem, const char *name) {
  (void)fprintf(stderr, "internal error: the row of %s: %s '%s'\n", def->name, problem, name);
  abort();
}

static const TypeConstraint *find_type_constraint(const Dialect *dialect, const char *name) {
  for (const TypeConstraint *row = dialect->type_constraints; row && row->name; row++)
    if (equals(row->name, name))
      return row;
  return dialect == all_dialects[0] ? NULL : find_type_constraint(all_dialects[0], name);
}

const AttrConstraint *find_attr_constraint(const Dialect *dialect, const char *name) {
  for (const AttrConstraint *row = dialect->attr_constraints; row && row->name; row++)
    if (equals(row->name, name))
      return row;
  return dialect == all_dialects[0] ? NULL : find_attr_constraint(all_dialects[0], name);
}

static const Attr *default_attr(const AttrConstraint *constraint, const char *text) {
  if (constraint && constraint->enumeration)
    return enum_attr(constraint->enumeration, enum_named(constraint->enumeration, text));
  if (equals(text, "true") || equals(text, "false"))
    return attr_bool(equals(text, "true"));
  if (constraint && constraint->integer_type)
    return attr_from_text(format("%s : %s", text, constraint->integer_type));
  return attr_from_text(text);
}

static void resolve_constraint(const OpInfo *info, Field *field) {
  if (field->kind == FIELD_REGION)
    return;
  if (field->kind == FIELD_ATTRIBUTE)
    field->attrs = find_attr_constraint(info->dialect, field->constraint);
  else
    field->types = find_type_constraint(info->dialect, field->constraint);
  if (!field->attrs && !field->types)
    table_error(info->def, "unknown constraint", field->constraint);
  if (field->types && field->types->spelling)
    field->fixed_type = type_from_text(field->types->spelling);
}

static const char *take_word(const char **text, const char *stops) {
  size_t length = strcspn(*text, stops);
  *text += length;
  return intern_bytes(*text - length, length);
}

static Field read_field(const OpInfo *info, FieldKind kind, const char **text) {
  Field field = {.name = take_word(text, "?*:= "), .kind = kind};
  if (**text == '?' || **text == '*')
    field.arity = *(*text)++ == '?' ? ARITY_OPTIONAL : ARITY_MANY;
  if (**text == ':') {
    field.constraint = intern(take_word(text, "= ") + 1);
    field.is_unit = equals(field.constraint, "Unit");
    resolve_constraint(info, &field);
  }
  if (**text == '=')
    field.fallback = default_attr(field.attrs, take_word(text, " ") + 1);
  return field;
}

static void read_fields(OpInfo *info) {
  const OpDef *def = info->def;
  const char *lists[] = {def->operands, def->results, def->attributes, def->regions,
                         def->successors};
  VEC(Field) fields = {0};
  for (int kind = 0; kind < FIELD_KINDS; kind++)
    for (const char *text = lists[kind]; text && *(text += strspn(text, " "));) {
      Field field = read_field(info, (FieldKind)kind, &text);
      field.index = fields.count;
      info->of[kind].variable_count += field.arity != ARITY_ONE;
      if (++info->of[kind].count > MAX_GROUPS && kind != FIELD_ATTRIBUTE)
        table_error(def, "too many fields, at", field.name);
      vec_push(&fields, field);
    }
  info->all = (Fields){.items = fields.items, .count = fields.count};
  for (int kind = 0, start = 0; fields.count && kind < FIELD_KINDS; kind++) {
    info->of[kind].items = fields.items + start;
    start += info->of[kind].count;
  }
}

const OpInfo *op_info(OpCode code) {
  if (infos[code] || code == OP_UNKNOWN)
    return infos[code];
  OpInfo *info = infos[code] = NEW(OpInfo);
  const OpDef *def = info->def = op_def(code);
  info->dialect = dialect_of(def->name);
  read_fields(info);
  info->segments_name = intern("operandSegmentSizes");
  info->has_segments = (def->traits & SEGMENTED) || (info->of[FIELD_OPERAND].variable_count > 1 &&
                                                     !(def->traits & EQUAL_GROUPS));
  if (def->syntax)
    info->format = format_compile(info);
  return info;
}

const OpDef *syntax_row(const Op *op) {
  const OpDef *def = op_def(op->code);
  if (op->code != OP_UNKNOWN)
    return def->syntax || def->parse ? def : NULL;
  const Dialect *dialect = dialect_of(op->name);
  bool is_plain = !op->regions.count && !op->successors.count;
  return is_plain && dialect && dialect->syntax_of_other ? dialect->syntax_of_other(op->name)
                                                         : NULL;
}

const Field *find_field(Fields fields, const char *name) {
  for (int i = 0; i < fields.count; i++)
    if (fields.items[i].name == name)
      return &fields.items[i];
  return NULL;
}

const Attr *find_attr(const Op *op, const char *name) {
  for (int i = 0; i < op->attrs.count; i++)
    if (op->attrs.items[i].name == name)
      return op->attrs.items[i].value;
  return NULL;
}

bool divide_evenly(Fields fields, int total, OperandSpan *spans) {
  int spare = total - (fields.count - fields.variable_count);
  int each = spare > 0 && fields.variable_count ? spare / fields.variable_count : 0;
  int start = 0;
  for (int i = 0; i < fields.count; i++) {
    spans[i] = (OperandSpan){start, fields.items[i].arity == ARITY_ONE ? 1 : each};
    start += spans[i].count;
  }
  return start == total;
}

bool operand_spans(const Op *op, const OpInfo *info, OperandSpan *spans) {
  Fields groups = info->of[FIELD_OPERAND];
  if (groups.variable_count < 2)
    return divide_evenly(groups, op->operands.count, spans);
  const Attr *sizes = find_attr(op, info->segments_name);
  if (!sizes)
    return divide_evenly(groups, op->operands.count, spans) &&
           op->operands.count == groups.count - groups.variable_count;
  if (sizes->kind != ATTR_DENSE_ARRAY || sizes->type != I32 ||
      sizes->elements.count != groups.count)
    return false;
  int start = 0;
  for (int i = 0; i < groups.count; i++) {
    int64_t count = sizes->elements.items[i]->integer;
    if (count < 0 || count > op->operands.count - start)
      return false;
    spans[i] = (OperandSpan){start, (int)count};
    start += (int)count;
  }
  return start == op->operands.count;
}

const Attr *small_int(const Type *type, int64_t value) {
  if (type != I32 || value < 0 || value >= COUNT_OF(small_i32s))
    return attr_int(type, value);
  if (!small_i32s[value])
    small_i32s[value] = attr_int(type, value);
  return small_i32s[value];
}

const Attr *segments_attr(const OperandSpan *spans, int count) {
  const Attr *sizes[MAX_GROUPS];
  for (int i = 0; i < count; i++)
    sizes[i] = small_int(I32, spans[i].count);
  return attr_get(
      (Attr){.kind = ATTR_DENSE_ARRAY, .type = I32, .elements = {.items = sizes, .count = count}});
}
