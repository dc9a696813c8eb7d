// The scf dialect's verifiers: what flows into and out of each region must agree in type.
#include "dialect/builtin/directives.h"
#include "dialect/scf/build.h"
#include "dialect/scf/hooks.h"
#include "ir/print.h"
#include "ir/verify.h"

// The operands of `source` from `first` on become `targets`.
static bool verify_flow(const Op *op, const Op *source, int first, Values targets,
                        const char *target_name) {
  const char *source_name = source == op ? "parent operands" : source->name;
  int count = source->operands.count - first;
  if (count != targets.count)
    return op_error(op,
                    "region control flow edge from %s to %s: source has %d operands, but target "
                    "successor needs %d",
                    source_name, target_name, count, targets.count);
  for (int i = 0; i < count; i++)
    if (op_operand(source, first + i)->type != targets.items[i]->type)
      return op_error(op,
                      "along control flow edge from %s to %s: source type #%d '%s' should match "
                      "input type #%d '%s'",
                      source_name, target_name, i,
                      type_to_text(op_operand(source, first + i)->type), i,
                      type_to_text(targets.items[i]->type));
  return true;
}

static bool verify_yields(const Op *op) {
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      if (block->last->code == OP_SCF_YIELD &&
          !verify_flow(op, block->last, 0, op->results, "parent results"))
        return false;
  return true;
}

static bool verify_if(const Op *op) {
  if (op->results.count && !op_body(op, 1))
    return op_error(op, "must have an else block if defining values");
  return verify_yields(op);
}

static bool verify_for(const Op *op) {
  const Type *type = op_operand(op, FOR_LOWER)->type;
  Values args = op_body(op, 0)->args;
  if (op_operand(op, FOR_UPPER)->type != type || op_operand(op, FOR_STEP)->type != type)
    return op_error(op,
                    "failed to verify that all of {lowerBound, upperBound, step} have same type");
  if (op->operands.count - FOR_INITS != op->results.count)
    return op_error(op, "mismatch in number of loop-carried values and defined values");
  if (!args.count || args.items[0]->type != type)
    return op_error(op, "expected induction variable to be same type as bounds and step");
  if (args.count - 1 != op->results.count)
    return op_error(op, "mismatch in number of basic block args and defined values");
  Values carried = {.items = args.items + 1, .count = args.count - 1};
  return verify_flow(op, op, FOR_INITS, op->results, "parent results") &&
         verify_flow(op, op, FOR_INITS, carried, "Region #0") && verify_yields(op);
}

static bool verify_while(const Op *op) {
  const Block *before = op_body(op, 0);
  const Block *after = op_body(op, 1);
  if (before->last->code != OP_SCF_CONDITION)
    return op_error(op, "expects the 'before' region to terminate with 'scf.condition'");
  if (after->last->code != OP_SCF_YIELD)
    return op_error(op, "expects the 'after' region to terminate with 'scf.yield'");
  return verify_flow(op, op, 0, before->args, "Region #0") &&
         verify_flow(op, before->last, 1, after->args, "Region #1") &&
         verify_flow(op, before->last, 1, op->results, "parent results") &&
         verify_flow(op, after->last, 0, before->args, "Region #0");
}

static bool verify_index_switch(const Op *op) {
  Attrs cases = op_attr(op, FIELD_cases)->elements;
  if (cases.count != op->regions.count - 1)
    return op_error(op, "has %d case regions but %d case values", op->regions.count - 1,
                    cases.count);
  Map seen = {0};
  VEC_FOR_EACH (value, cases)
    if (!set_add(&seen, value))
      return op_error(op, "has duplicate case value: %lld", (long long)value->integer);
  return verify_yields(op);
}

static bool verify_parallel(const Op *op) {
  const Block *body = op_body(op, 0);
  Values steps = op_group(op, FIELD_step);
  if (!steps.count)
    return op_error(op, "needs at least one tuple element for lowerBound, upperBound and step");
  if (op_group_span(op, FIELD_lowerBound).count != steps.count ||
      op_group_span(op, FIELD_upperBound).count != steps.count)
    return op_error(op, "expects as many lower bounds and upper bounds as steps");
  VEC_FOR_EACH (step, steps) {
    int64_t size = 0;
    if (integer_of(step, &size) && size <= 0)
      return op_error(op, "constant step operand must be positive");
  }
  if (body->args.count != steps.count)
    return op_error(
        op, "expects the same number of induction variables: %d as bound and step values: %d",
        body->args.count, steps.count);
  if (!same_types(body->args, value_types(steps)))
    return op_error(op, "expects arguments for the induction variable to be of index type");
  if (op->results.count != body->last->operands.count)
    return op_error(op, "expects number of results: %d to be the same as number of reductions: %d",
                    op->results.count, body->last->operands.count);
  return verify_flow(op, op, 3 * steps.count, op->results, "parent results") &&
         verify_flow(op, body->last, 0, op->results, "parent results");
}

static bool verify_reduce(const Op *op) {
  if (op->regions.count != op->operands.count)
    return op_error(op,
                    "expects number of reduction regions: %d to be the same as number of reduction "
                    "operands: %d",
                    op->regions.count, op->operands.count);
  for (int i = 0; i < op->operands.count; i++) {
    const Type *type = op_operand(op, i)->type;
    const Block *body = op_body(op, i);
    if (!same_types(body->args, TYPES(type, type)))
      return op_error(op,
                      "expected two block arguments with type '%s' in the %d-th reduction region",
                      type_to_text(type), i);
    if (body->last->code != OP_SCF_REDUCE_RETURN)
      return op_error(op, "reduction bodies must be terminated with an 'scf.reduce.return' op");
    if (op_operand(body->last, 0)->type != type)
      return op_error(body->last, "must have type '%s' (the type of the reduction inputs)",
                      type_to_text(type));
  }
  return true;
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/scf/ops.def"
    {0},
};

const Dialect scf_dialect = {.name = "scf", .ops = ops};
