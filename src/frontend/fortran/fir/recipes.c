// Placeholders for the recipes of private copies; see recipes.h.
#include "frontend/fortran/fir/recipes.h"

#include "frontend/fortran/fir/fir.h"

#include <assert.h>

typedef struct {
  OpCode code, recipe;
  const char *symbol, *group;
} CopyKind;

static const CopyKind kinds[] = {
    {OP_ACC_PRIVATE, OP_ACC_PRIVATE_RECIPE, "gw.pending", "privateOperands"},
    {OP_ACC_FIRSTPRIVATE, OP_ACC_FIRSTPRIVATE_RECIPE, "gw.pending.first", "firstprivateOperands"},
    {OP_ACC_REDUCTION, OP_ACC_REDUCTION_RECIPE, "gw.pending.reduction", "reductionOperands"},
};

static const CopyKind *kind_of(OpCode code) {
  const CopyKind *kind = kinds;
  for (; kind->code != code; kind++)
    assert(kind + 1 < kinds + COUNT_OF(kinds));
  return kind;
}

const char *pending_recipe(OpCode code) {
  return kind_of(code)->symbol;
}

static void add_recipe(Op *module, const CopyKind *kind) {
  Builder b = builder_at_end(op_body(module, 0), module->loc);
  Op *recipe = build(&b, kind->recipe, NO_VALUES, NO_TYPES);
  op_set_attr(recipe, FIELD_sym_name, attr_string(kind->symbol));
  op_set_attr(recipe, FIELD_type, attr_type(PTR));
  b = builder_at_end(region_add_block(op_region(recipe, 0)), module->loc);
  build(&b, OP_ACC_YIELD, VALUES(block_add_arg(b.block, PTR)), NO_TYPES);
  if (kind->code == OP_ACC_PRIVATE)
    return;
  b = builder_at_end(region_add_block(op_region(recipe, 1)), module->loc);
  Value *first = block_add_arg(b.block, PTR);
  block_add_arg(b.block, PTR);
  if (kind->code == OP_ACC_FIRSTPRIVATE) {
    build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
    return;
  }
  build(&b, OP_ACC_YIELD, VALUES(first), NO_TYPES);
  op_set_attr(recipe, FIELD_reductionOperator, enum_attr(&acc_operators, ACC_OPERATOR_ADD));
}

void add_pending_recipes(Op *module) {
  for (int i = 0; i < COUNT_OF(kinds); i++)
    add_recipe(module, &kinds[i]);
}

void erase_pending_recipes(Op *module) {
  for (int i = 0; i < COUNT_OF(kinds); i++)
    op_erase(symbol_lookup(module, kinds[i].symbol));
}

AccData clause_data(Value *variable, const char *name) {
  bool is_reference = fir_type_of(variable)->kind == FIR_REFERENCE;
  return (AccData){.var = variable,
                   .var_type = is_reference ? fir_unwrap(variable->type) : variable->type,
                   .name = name};
}

// In a construct, a variable's address no longer leads to its declaration.
static Value *with_size(Builder *b, Value *variable) {
  const FirType *type = fir_type_of(variable);
  const Op *declare = made_by(variable, "fir.declare hlfir.declare");
  if (!declare || type->kind != FIR_REFERENCE || type->target->llvm)
    return variable;
  Value *length = fir_element(type)->llvm ? NULL : fir_segment_value(declare, DECLARE_LENGTHS);
  return fir_embox(b, variable, fir_segment_value(declare, SEGMENT_SHAPE), length,
                   fir_wrap("box", fir_unwrap(variable->type)));
}

Op *add_private_copy(Op *directive, OpCode code, AccData data) {
  Builder b = builder_before(directive);
  data.var = with_size(&b, data.var);
  data.var_type = clause_data(data.var, NULL).var_type;
  data.recipe = pending_recipe(code);
  Op *op = acc_build_entry(&b, code, data);
  op_add_to_group(directive, kind_of(code)->group, op_result(op, 0));
  return op;
}

void add_reduction(Op *directive, AccData data, ReductionKind kind) {
  if (kind == REDUCE_MUL && fir_element(fir_type_of(data.var))->kind == FIR_COMPLEX)
    kind = REDUCE_COMPLEX_MUL;
  op_set_attr(add_private_copy(directive, OP_ACC_REDUCTION, data), PENDING_OPERATOR,
              reduction_attr(kind));
}
