// Checks one op against its table row: how many of each field it has, their constraints, and the
// traits that concern the op alone.
#include "ir/op_info.h"
#include "ir/print.h"
#include "ir/verify.h"

#include <string.h>

static bool verify_count(const Op *op, Fields fields, int count, const char *noun) {
  int fixed = fields.count - fields.variable_count;
  if (fields.variable_count ? count >= fixed : count == fixed)
    return true;
  if (!fields.variable_count && fixed == 0)
    return op_error(op, "requires zero %ss", noun);
  if (!fields.variable_count && fixed == 1)
    return op_error(op, "requires %s %s", equals(noun, "operand") ? "a single" : "one", noun);
  return op_error(op, "expected %d%s %ss, but found %d", fixed,
                  fields.variable_count ? " or more" : "", noun, count);
}

static bool report_segments(const Op *op, const OpInfo *info) {
  const char *name = info->segments_name;
  const Attr *sizes = find_attr(op, name);
  int groups = info->of[FIELD_OPERAND].count;
  if (info->def->traits & EQUAL_GROUPS)
    return op_error(op, "requires its variadic operand groups to be equally long");
  if (!sizes || sizes->kind != ATTR_DENSE_ARRAY || sizes->type != I32)
    return op_error(op, "requires dense i32 array attribute '%s'", name);
  if (sizes->elements.count != groups)
    return op_error(
        op, "'%s' attribute for specifying operand segments must have %d elements, but got %d",
        name, groups, sizes->elements.count);
  long long total = 0;
  VEC_FOR_EACH (size, sizes->elements) {
    if (size->integer < 0)
      return op_error(op, "'%s' attribute cannot have negative elements", name);
    total += size->integer;
  }
  return op_error(
      op,
      "operand count (%d) does not match with the total size (%lld) specified in attribute '%s'",
      op->operands.count, total, name);
}

static bool verify_group(const Op *op, const Field *field, OperandSpan span) {
  bool is_operand = field->kind == FIELD_OPERAND;
  const char *noun = is_operand ? "operand" : "result";
  if (field->arity == ARITY_ONE ? span.count != 1
                                : field->arity == ARITY_OPTIONAL && span.count > 1)
    return op_error(op, "%s group starting at #%d requires %s element, but found %d", noun,
                    span.start, field->arity == ARITY_ONE ? "1" : "0 or 1", span.count);
  const TypeConstraint *rule = field->types;
  for (int i = span.start; rule && i < span.start + span.count; i++) {
    const Type *type = (is_operand ? op_operand(op, i) : op_result(op, i))->type;
    if (field->fixed_type ? type != field->fixed_type : rule->accepts && !rule->accepts(type))
      return op_error(op, "%s #%d must be %s%s, but got '%s'", noun, i,
                      field->arity == ARITY_MANY ? "variadic of " : "", rule->description,
                      type_to_text(type));
  }
  return true;
}

static bool verify_groups(const Op *op, Fields fields, const OperandSpan *spans) {
  for (int i = 0; i < fields.count; i++)
    if (!verify_group(op, &fields.items[i], spans[i]))
      return false;
  return true;
}

static bool meets(const Dialect *dialect, const AttrConstraint *rule, const Attr *attr) {
  if (rule->enumeration && enum_value(rule->enumeration, attr, ENUM_INVALID) == ENUM_INVALID)
    return false;
  if (rule->integer_type &&
      (attr->kind != ATTR_INTEGER || attr->type != type_spelled(rule->integer_type)))
    return false;
  if (rule->dense_type &&
      (attr->kind != ATTR_DENSE_ARRAY || attr->type != type_spelled(rule->dense_type)))
    return false;
  if (rule->element) {
    const AttrConstraint *element_rule = find_attr_constraint(dialect, rule->element);
    if (attr->kind != ATTR_ARRAY)
      return false;
    VEC_FOR_EACH (element, attr->elements)
      if (!meets(dialect, element_rule, element))
        return false;
  }
  return !rule->accepts || rule->accepts(attr);
}

static bool verify_attrs(const Op *op, const OpInfo *info) {
  Fields fields = info->of[FIELD_ATTRIBUTE];
  for (int i = 0; i < fields.count; i++) {
    const Field *field = &fields.items[i];
    const Attr *attr = find_attr(op, field->name);
    if (!attr && field->arity == ARITY_ONE && !field->fallback)
      return op_error(op, "requires attribute '%s'", field->name);
    if (attr && attr != field->fallback && field->attrs &&
        !meets(info->dialect, field->attrs, attr))
      return op_error(op, "attribute '%s' failed to satisfy constraint: %s", field->name,
                      field->attrs->description);
  }
  return true;
}

// NULL if the region meets the constraint.
static const char *region_fault(const Region *region, const char *constraint) {
  bool has_several = region->first != region->last;
  if (equals(constraint, "OneBlock") && (!region->first || has_several))
    return "region with 1 blocks";
  if (equals(constraint, "AtMostOneBlock") && has_several)
    return "region with at most 1 blocks";
  return equals(constraint, "NonEmpty") && !region->first ? "region with at least 1 blocks" : NULL;
}

static bool verify_region_shape(const Op *op, const OpInfo *info, int index) {
  const Region *region = op_region(op, index);
  unsigned traits = info->def->traits;
  if ((traits & SINGLE_BLOCK) || info->def->terminator) {
    if (region->first != region->last)
      return op_error(op, "expects region #%d to have 0 or 1 blocks", index);
    if (region->first && !region->first->first && !(traits & NO_TERMINATOR))
      return op_error(op, "expects a non-empty block");
  }
  Fields fields = info->of[FIELD_REGION];
  const Field *field = &fields.items[index < fields.count ? index : fields.count - 1];
  const char *fault = field->constraint ? region_fault(region, field->constraint) : NULL;
  if (fault)
    return op_error(op, "region #%d ('%s') failed to verify constraint: %s", index, field->name,
                    fault);
  if ((traits & NO_REGION_ARGS) && region->first && region->first->args.count)
    return op->regions.count > 1 ? op_error(op, "region #%d should have no arguments", index)
                                 : op_error(op, "region should have no arguments");
  return true;
}

static bool verify_parent(const Op *op, const char *parents) {
  const Op *parent = op_parent(op);
  if (!parents || (parent && has_word(parents, parent->name)))
    return true;
  Text list = {0};
  for (const char *c = parents; *c; c++)
    text_append(&list, *c == ' ' ? ", " : c, *c == ' ' ? 2 : 1);
  return op_error(op, "expects parent op %s'%s'", strchr(parents, ' ') ? "to be one of " : "",
                  text_string(&list));
}

static bool verify_same_types(const Op *op, unsigned traits) {
  if (!(traits & (SAME_TYPE | SAME_OPERAND_TYPES)) || !op->operands.count)
    return true;
  const Type *type = op_operand(op, 0)->type;
  bool is_same = true;
  for (int i = 1; i < op->operands.count; i++)
    is_same &= op_operand(op, i)->type == type;
  for (int i = 0; (traits & SAME_TYPE) && i < op->results.count; i++)
    is_same &= op_result(op, i)->type == type;
  return is_same ||
         op_error(op, (traits & SAME_TYPE) ? "requires the same type for all operands and results"
                                           : "requires all operands to have the same type");
}

static bool verify_symbol(const Op *op) {
  const Attr *name = op_attr(op, FIELD_sym_name);
  const Attr *visibility = op_attr(op, FIELD_sym_visibility);
  const Op *parent = op_parent(op);
  if (!name || name->kind != ATTR_STRING)
    return op_error(op, "requires string attribute 'sym_name'");
  if (visibility &&
      (visibility->kind != ATTR_STRING || !has_word("public private nested", visibility->text)))
    return op_error(
        op, "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got %s",
        attr_to_text(visibility));
  if (parent && parent->code != OP_UNKNOWN && !op_has_trait(parent, SYMBOL_TABLE))
    return op_error(op, "symbol's parent must have the SymbolTable trait");
  return true;
}

bool verify_row(const Op *op) {
  const OpInfo *info = op_info(op->code);
  const Fields *of = info->of;
  unsigned traits = info->def->traits;
  if (!verify_count(op, of[FIELD_REGION], op->regions.count, "region") ||
      !verify_count(op, of[FIELD_RESULT], op->results.count, "result") ||
      !verify_count(op, of[FIELD_SUCCESSOR], op->successors.count, "successor") ||
      !verify_count(op, of[FIELD_OPERAND], op->operands.count, "operand") ||
      !verify_parent(op, info->def->parents))
    return false;
  OperandSpan operands[MAX_GROUPS];
  OperandSpan results[MAX_GROUPS];
  if (!operand_spans(op, info, operands))
    return report_segments(op, info);
  if (!divide_evenly(of[FIELD_RESULT], op->results.count, results))
    return op_error(op, "has results that do not divide among its groups");
  if (!verify_attrs(op, info) || !verify_groups(op, of[FIELD_OPERAND], operands) ||
      !verify_groups(op, of[FIELD_RESULT], results))
    return false;
  for (int i = 0; i < op->regions.count; i++)
    if (!verify_region_shape(op, info, i))
      return false;
  if ((traits & TERMINATOR) && op->next)
    return op_error(op, "must be the last operation in the parent block");
  return verify_same_types(op, traits) && (!(traits & SYMBOL) || verify_symbol(op));
}
