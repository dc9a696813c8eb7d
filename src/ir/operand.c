// Operands, their named groups, and the use lists that they keep.
#include "ir/op.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_GROUPS = 32 };

void use_set(Use *use, Value *value) {
  if (use->value) {
    *use->link = use->next;
    if (use->next)
      use->next->link = use->link;
  }
  use->value = value;
  if (!value)
    return;
  use->link = &value->uses;
  use->next = value->uses;
  if (use->next)
    use->next->link = &use->next;
  value->uses = use;
}

// Moves a use in memory without changing its place in the use list.
static void relocate(Use *to, Use *from) {
  *to = *from;
  from->value = NULL;
  if (!to->value)
    return;
  *to->link = to;
  if (to->next)
    to->next->link = &to->next;
}

void value_replace(Value *value, Value *replacement) {
  while (value != replacement && value->uses)
    use_set(value->uses, replacement);
}

void value_replace_inside(Value *value, Value *replacement, const Op *scope) {
  if (value == replacement)
    return;
  FOR_EACH_USE (use, value)
    if (op_is_inside(use->user, scope))
      use_set(use, replacement);
}

Types value_types(Values values) {
  Types types = {0};
  VEC_FOR_EACH (value, values)
    vec_push(&types, value->type);
  return types;
}

static Values operands_in(const Op *op, OperandSpan span) {
  Values values = {NEW_ARRAY(Value *, span.count), span.count, span.count};
  for (int i = 0; i < span.count; i++)
    values.items[i] = op_operand(op, span.start + i);
  return values;
}

Values op_operands(const Op *op) {
  return operands_in(op, (OperandSpan){0, op->operands.count});
}

void op_set_operand(Op *op, int index, Value *value) {
  use_set(&op->operands.items[index], value);
}

void op_add_operand(Op *op, Value *value) {
  op_splice_operands(op, op->operands.count, 0, VALUES(value));
}

void op_splice_operands(Op *op, int start, int count, Values values) {
  Use *old = op->operands.items;
  int old_count = op->operands.count, shift = values.count - count;
  for (int i = start; i < start + count; i++)
    use_set(&old[i], NULL);
  op->operands.count += shift;
  if (op->operands.count > op->operands.capacity) {
    op->operands.capacity = op->operands.count + old_count;
    op->operands.items = NEW_ARRAY(Use, op->operands.capacity);
    for (int i = 0; i < start; i++)
      relocate(&op->operands.items[i], &old[i]);
  }
  Use *uses = op->operands.items;
  if (shift > 0)
    for (int i = old_count - 1; i >= start + count; i--)
      relocate(&uses[i + shift], &old[i]);
  else if (shift < 0 || uses != old)
    for (int i = start + count; i < old_count; i++)
      relocate(&uses[i + shift], &old[i]);
  for (int i = 0; i < values.count; i++) {
    uses[start + i] = (Use){.user = op};
    use_set(&uses[start + i], values.items[i]);
  }
}

// An op's operand groups, read once from its table row.
typedef struct {
  int count, variable_count;
  struct {
    const char *name;
    size_t length;
    bool is_variable;
  } groups[MAX_GROUPS];
} Layout;

static const Layout *layout_of(const Op *op) {
  static Layout layouts[OP_COUNT];
  Layout *layout = &layouts[op->code];
  if (layout->count || op->code == OP_UNKNOWN)
    return layout;
  const char *cursor = op_def(op->code)->operands;
  while (cursor && *(cursor += strspn(cursor, " "))) {
    size_t length = strcspn(cursor, "?*: ");
    bool is_variable = cursor[length] == '?' || cursor[length] == '*';
    layout->groups[layout->count].name = cursor;
    layout->groups[layout->count].length = length;
    layout->groups[layout->count++].is_variable = is_variable;
    layout->variable_count += is_variable;
    cursor += strcspn(cursor, " ");
  }
  return layout;
}

static int find_group(const Layout *layout, const char *name) {
  size_t length = strlen(name);
  for (int i = 0; i < layout->count; i++)
    if (layout->groups[i].length == length && !memcmp(layout->groups[i].name, name, length))
      return i;
  return -1;
}

static int required_group(const Op *op, const char *name) {
  int index = find_group(layout_of(op), name);
  if (index < 0) {
    diag_error(op->loc, "internal error: '%s' has no operand group '%s'", op->name, name);
    exit(1);
  }
  return index;
}

// An op under construction may have fewer operands than its row asks for.
static void group_sizes(const Op *op, int32_t *sizes) {
  const Layout *layout = layout_of(op);
  const Attr *segments = layout->variable_count > 1 ? op_attr(op, FIELD_operandSegmentSizes) : NULL;
  int left = op->operands.count, spare = left - (layout->count - layout->variable_count);
  for (int i = 0; i < layout->count; i++) {
    int64_t size = 1;
    if (segments)
      size = i < segments->elements.count ? segments->elements.items[i]->integer : 0;
    else if (layout->groups[i].is_variable)
      size = spare, spare = 0;
    sizes[i] = size < 0 ? 0 : size > left ? left : (int)size;
    left -= sizes[i];
  }
}

OperandSpan op_group_span(const Op *op, const char *group) {
  int32_t sizes[MAX_GROUPS] = {0};
  int index = required_group(op, group);
  group_sizes(op, sizes);
  OperandSpan span = {0, sizes[index]};
  for (int i = 0; i < index; i++)
    span.start += sizes[i];
  return span;
}

bool op_has_group(const Op *op, const char *group) {
  return find_group(layout_of(op), group) >= 0;
}

Values op_group(const Op *op, const char *group) {
  return operands_in(op, op_group_span(op, group));
}

Value *op_value(const Op *op, const char *group) {
  OperandSpan span = op_group_span(op, group);
  return span.count ? op_operand(op, span.start) : NULL;
}

static void splice_group(Op *op, const char *group, OperandSpan replaced, Values values) {
  const Layout *layout = layout_of(op);
  if (layout->variable_count > 1) {
    int32_t sizes[MAX_GROUPS] = {0};
    group_sizes(op, sizes);
    sizes[required_group(op, group)] += values.count - replaced.count;
    op_set_attr(op, FIELD_operandSegmentSizes, attr_i32_array(sizes, layout->count));
  }
  op_splice_operands(op, replaced.start, replaced.count, values);
}

void op_set_group(Op *op, const char *group, Values values) {
  splice_group(op, group, op_group_span(op, group), values);
}

void op_add_to_group(Op *op, const char *group, Value *value) {
  OperandSpan span = op_group_span(op, group);
  splice_group(op, group, (OperandSpan){span.start + span.count, 0}, VALUES(value));
}

void op_record_group_sizes(Op *op) {
  const Layout *layout = layout_of(op);
  if (layout->variable_count < 2)
    return;
  int32_t sizes[MAX_GROUPS] = {0};
  group_sizes(op, sizes);
  op_set_attr(op, FIELD_operandSegmentSizes, attr_i32_array(sizes, layout->count));
}
