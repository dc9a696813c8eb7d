// The acc ops whose fields differ between generations of the syntax. In memory they are always as
// in the newest.
#include "dialect/acc/hooks.h"

static const char segments_name[] = "operandSegmentSizes";

static void set_segments(Op *op, const int32_t *sizes, int count) {
  op_set_attr(op, segments_name, attr_i32_array(sizes, count));
}

static Values operands_from(const Op *op, int64_t start, int64_t count) {
  Values values = {0};
  for (int64_t i = start; i < start + count; i++)
    vec_push(&values, op_operand(op, (int)i));
  return values;
}

// Reads a clause in LLVM 22's lists, and removes those.
static AccEntries take_keyed_clause(Parser *p, Op *op, AccClause clause, Values operands) {
  const AccLayout *layout = acc_usual_layout(clause);
  AccEntries entries = acc_read_entries(op, layout, operands);
  int read = entries.count ? entries.items[0].values.count : 0;
  if (entries.count > 1 || read != operands.count ||
      (entries.count && entries.items[0].device != ACC_DEVICE_NONE))
    parse_error(p,
                "acc.kernel_environment takes one async and one wait clause, with no device type");
  acc_write_entries(op, layout, (AccEntries){0});
  return entries;
}

static void upgrade_generic_22(Parser *p, Op *op, Attrs sizes) {
  int64_t data = sizes.items[0]->integer, async = sizes.items[1]->integer,
          wait = sizes.items[2]->integer;
  if (data < 0 || async < 0 || wait < 0 || data + async + wait != op->operands.count)
    return;
  AccEntries asyncs = take_keyed_clause(p, op, ACC_CLAUSE_ASYNC, operands_from(op, data, async));
  AccEntries waits =
      take_keyed_clause(p, op, ACC_CLAUSE_WAIT, operands_from(op, data + async, wait));
  int32_t devnum = wait && waits.items[0].has_devnum;
  set_segments(op, (int32_t[]){(int32_t)data, (int32_t)async, devnum, (int32_t)wait - devnum}, 4);
  op_set_attr(op, FIELD_asyncOnly, asyncs.count && !async ? attr_unit() : NULL);
  op_set_attr(op, FIELD_waitOnly, waits.count && !wait ? attr_unit() : NULL);
}

void acc_upgrade_kernel_environment(Parser *p, Op *op) {
  const Attr *segments = op_attr(op, segments_name), *has_devnum = op_attr(op, FIELD_hasWaitDevnum);
  if (!segments || segments->kind != ATTR_DENSE_ARRAY)
    return;
  Attrs sizes = segments->elements;
  if (sizes.count == 3) {
    upgrade_generic_22(p, op, sizes);
  } else if (sizes.count == 4 && has_devnum && has_devnum->elements.count == 1) {
    int32_t devnum = has_devnum->elements.items[0]->integer != 0;
    set_segments(op,
                 (int32_t[]){(int32_t)sizes.items[0]->integer, (int32_t)sizes.items[1]->integer,
                             (int32_t)sizes.items[2]->integer + devnum,
                             (int32_t)sizes.items[3]->integer - devnum},
                 4);
    op_set_attr(op, FIELD_hasWaitDevnum, NULL);
  }
}

// The operands keep their order: the device number joins the queues that follow it.
void acc_downgrade_kernel_environment(Op *copy, Syntax syntax, bool is_generic) {
  if (syntax != SYNTAX_22 || !is_generic)
    return;
  AccEntries asyncs = acc_entries(copy, ACC_CLAUSE_ASYNC),
             waits = acc_entries(copy, ACC_CLAUSE_WAIT);
  int32_t sizes[] = {op_group_span(copy, FIELD_dataClauseOperands).count, 0, 0};
  sizes[1] = acc_write_entries(copy, acc_usual_layout(ACC_CLAUSE_ASYNC), asyncs).count;
  sizes[2] = acc_write_entries(copy, acc_usual_layout(ACC_CLAUSE_WAIT), waits).count;
  set_segments(copy, sizes, COUNT_OF(sizes));
  for (NamedAttr *attr = copy->attrs.items; attr < copy->attrs.items + copy->attrs.count; attr++)
    attr->is_property |= starts_with(attr->name, "asyncOperands") ||
                         starts_with(attr->name, "waitOperands") ||
                         equals(attr->name, "hasWaitDevnum");
}

static void rename_attr(Op *op, const char *from, const char *to) {
  const Attr *value = op_attr(op, from);
  if (value) {
    op_set_attr(op, from, NULL);
    op_set_attr(op, to, value);
  }
}

void acc_upgrade_reduction_combine(Parser *p, Op *op) {
  (void)p;
  rename_attr(op, ACC_PAR_DIMS_ATTR, "par_dims");
}

void acc_downgrade_reduction_combine(Op *copy, Syntax syntax, bool is_generic) {
  (void)is_generic;
  if (syntax != SYNTAX_MAIN)
    rename_attr(copy, "par_dims", ACC_PAR_DIMS_ATTR);
}

void acc_downgrade_map_info(Op *copy, Syntax syntax, bool is_generic) {
  (void)is_generic;
  if (syntax == SYNTAX_23)
    op_error(copy, "does not exist in LLVM 23; use --syntax=main");
}
