// Kinds of acc op, and reading and building the data ops.
#include "dialect/acc/acc.h"

const Type *acc_bounds_type(void) {
  return type_opaque("!acc.data_bounds_ty");
}

const Type *acc_token_type(void) {
  return type_opaque("!acc.declare_token");
}

bool acc_is_op(const Op *op) {
  return op && op->code != OP_UNKNOWN && starts_with(op->name, "acc.");
}

bool acc_is_compute(const Op *op) {
  return op &&
         (op->code == OP_ACC_PARALLEL || op->code == OP_ACC_SERIAL || op->code == OP_ACC_KERNELS);
}

bool acc_is_data_exit(const Op *op) {
  return op && (op->code == OP_ACC_COPYOUT || op->code == OP_ACC_DELETE ||
                op->code == OP_ACC_DETACH || op->code == OP_ACC_UPDATE_HOST);
}

bool acc_is_data_entry(const Op *op) {
  return op && acc_default_clause(op->code) && !acc_is_data_exit(op);
}

bool acc_is_recipe(const Op *op) {
  return op && (op->code == OP_ACC_PRIVATE_RECIPE || op->code == OP_ACC_FIRSTPRIVATE_RECIPE ||
                op->code == OP_ACC_REDUCTION_RECIPE);
}

Op *acc_enclosing_compute(const Op *op) {
  Op *parent = op_parent(op);
  while (parent && !acc_is_compute(parent))
    parent = op_parent(parent);
  return parent;
}

AccDataClause acc_default_clause(OpCode code) {
  static const AccDataClause defaults[] = {
      [OP_ACC_ATTACH] = ACC_DATA_ATTACH,
      [OP_ACC_CACHE] = ACC_DATA_CACHE,
      [OP_ACC_COPYIN] = ACC_DATA_COPYIN,
      [OP_ACC_COPYOUT] = ACC_DATA_COPYOUT,
      [OP_ACC_CREATE] = ACC_DATA_CREATE,
      [OP_ACC_DECLARE_DEVICE_RESIDENT] = ACC_DATA_DECLARE_DEVICE_RESIDENT,
      [OP_ACC_DECLARE_LINK] = ACC_DATA_DECLARE_LINK,
      [OP_ACC_DELETE] = ACC_DATA_DELETE,
      [OP_ACC_DETACH] = ACC_DATA_DETACH,
      [OP_ACC_DEVICEPTR] = ACC_DATA_DEVICEPTR,
      [OP_ACC_FIRSTPRIVATE] = ACC_DATA_FIRSTPRIVATE,
      [OP_ACC_FIRSTPRIVATE_MAP] = ACC_DATA_FIRSTPRIVATE,
      [OP_ACC_GETDEVICEPTR] = ACC_DATA_GETDEVICEPTR,
      [OP_ACC_NOCREATE] = ACC_DATA_NO_CREATE,
      [OP_ACC_PRESENT] = ACC_DATA_PRESENT,
      [OP_ACC_PRIVATE] = ACC_DATA_PRIVATE,
      [OP_ACC_REDUCTION] = ACC_DATA_REDUCTION,
      [OP_ACC_UPDATE_DEVICE] = ACC_DATA_UPDATE_DEVICE,
      [OP_ACC_UPDATE_HOST] = ACC_DATA_UPDATE_HOST,
      [OP_ACC_USE_DEVICE] = ACC_DATA_USE_DEVICE,
  };
  return (int)code < COUNT_OF(defaults) ? defaults[code] : 0;
}

AccDataClause acc_data_clause(const Op *op) {
  return (AccDataClause)enum_value(&acc_data_clauses, op_attr(op, FIELD_dataClause),
                                   acc_default_clause(op->code));
}

int acc_modifiers_of(const Op *op) {
  return (int)enum_value(&acc_modifiers, op_attr(op, FIELD_modifiers), ACC_MODIFIER_NONE);
}

bool acc_is_structured(const Op *op) {
  return op_int_attr(op, FIELD_structured, true);
}

bool acc_is_implicit(const Op *op) {
  return op_int_attr(op, FIELD_implicit, false);
}

static Value *optional_value(const Op *op, const char *group) {
  return op_has_group(op, group) ? op_value(op, group) : NULL;
}

Value *acc_var(const Op *op) {
  return optional_value(op, "var");
}

Value *acc_device_var(const Op *op) {
  return op->results.count ? op_result(op, 0) : op_operand(op, 0);
}

Op *acc_exit_of(const Op *entry) {
  FOR_EACH_USE (use, op_result(entry, 0))
    if (acc_is_data_exit(use->user) && use_index(use) == 0)
      return use->user;
  return NULL;
}

static void set_optional(Op *op, const char *group, Value *value) {
  op_set_group(op, group, value ? VALUES(value) : NO_VALUES);
}

Value *acc_build_bounds(Builder *b, AccBounds bounds) {
  Op *op = build(b, OP_ACC_BOUNDS, NO_VALUES, TYPES(acc_bounds_type()));
  set_optional(op, "lowerbound", bounds.lower);
  set_optional(op, "upperbound", bounds.upper);
  set_optional(op, "extent", bounds.extent);
  set_optional(op, "stride", bounds.stride);
  set_optional(op, "startIdx", bounds.start);
  op_set_attr(op, FIELD_strideInBytes, attr_bool(bounds.stride_in_bytes));
  return op_result(op, 0);
}

AccBounds acc_read_bounds(const Op *bounds) {
  return (AccBounds){.lower = op_value(bounds, FIELD_lowerbound),
                     .upper = op_value(bounds, FIELD_upperbound),
                     .extent = op_value(bounds, FIELD_extent),
                     .stride = op_value(bounds, FIELD_stride),
                     .start = op_value(bounds, FIELD_startIdx),
                     .stride_in_bytes = op_int_attr(bounds, FIELD_strideInBytes, false)};
}

static void write_data(Op *op, AccData data) {
  if (op_has_group(op, FIELD_var)) {
    op_set_group(op, FIELD_var, VALUES(data.var));
    op_set_attr(op, FIELD_varType, attr_type(data.var_type));
  }
  op_set_group(op, FIELD_bounds, data.bounds);
  AccDataClause clause = data.clause ? data.clause : acc_default_clause(op->code);
  op_set_attr(op, FIELD_dataClause, enum_attr(&acc_data_clauses, clause));
  op_set_attr(op, FIELD_structured, attr_bool(!data.is_unstructured));
  op_set_attr(op, FIELD_implicit, attr_bool(data.is_implicit));
  op_set_attr(op, FIELD_modifiers, enum_attr(&acc_modifiers, data.modifiers));
  op_set_attr(op, FIELD_name, data.name ? attr_string(data.name) : NULL);
}

Op *acc_build_entry(Builder *b, OpCode code, AccData data) {
  Op *op = build(b, code, NO_VALUES, TYPES(data.var->type));
  write_data(op, data);
  set_optional(op, "varPtrPtr", data.var_ptr_ptr);
  op_set_attr(op, FIELD_recipe, data.recipe ? attr_symbol(data.recipe) : NULL);
  return op;
}

AccData acc_read_data(const Op *op) {
  return (AccData){.var = acc_var(op),
                   .var_type = op_type_attr(op, FIELD_varType),
                   .var_ptr_ptr = optional_value(op, "varPtrPtr"),
                   .bounds = op_group(op, FIELD_bounds),
                   .clause = acc_data_clause(op),
                   .modifiers = acc_modifiers_of(op),
                   .is_unstructured = !acc_is_structured(op),
                   .is_implicit = acc_is_implicit(op),
                   .name = op_text_attr(op, FIELD_name),
                   .recipe = op_text_attr(op, FIELD_recipe)};
}

Op *acc_build_exit(Builder *b, OpCode code, const Op *entry) {
  Op *op = build(b, code, NO_VALUES, NO_TYPES);
  op_set_group(op, FIELD_accVar, VALUES(op_result(entry, 0)));
  AccData data = acc_read_data(entry);
  if (data.clause == ACC_DATA_GETDEVICEPTR)
    data.clause = acc_default_clause(code);
  write_data(op, data);
  acc_set_entries(op, ACC_CLAUSE_ASYNC, acc_entries(entry, ACC_CLAUSE_ASYNC));
  return op;
}
