// Builds the items of map clauses, and the declarations that private and reduction clauses name.
#include "frontend/openmp/build.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "ir/print.h"

void set_optional(Op *op, const char *group, Value *value) {
  if (value)
    op_set_group(op, group, VALUES(value));
}

static Value *build_section(Builder *b, const Op *dimension) {
  AccBounds bounds = acc_read_bounds(dimension);
  Op *op = build(b, OP_OMP_MAP_BOUNDS, NO_VALUES, TYPES(omp_bounds_type()));
  set_optional(op, FIELD_lower_bound, bounds.lower);
  set_optional(op, FIELD_extent, bounds.extent);
  set_optional(op, FIELD_stride, bounds.stride);
  op_set_attr(op, FIELD_stride_in_bytes, attr_bool(bounds.stride_in_bytes));
  op_set_attr(op, GW_INDIRECT, op_attr(dimension, GW_INDIRECT));
  return op_result(op, 0);
}

Value *build_map(Builder *b, AccData data, int flags, OmpCapture capture) {
  Values bounds = {0};
  VEC_FOR_EACH (dimension, data.bounds) {
    vec_push(&bounds, build_section(b, dimension->op));
    op_erase(dimension->op);
  }
  Op *op = build(b, OP_OMP_MAP_INFO, NO_VALUES, TYPES(PTR));
  op_set_group(op, FIELD_var_ptr, VALUES(data.var));
  set_optional(op, FIELD_var_ptr_ptr, data.var_ptr_ptr);
  op_set_group(op, FIELD_bounds, bounds);
  op_set_attr(op, FIELD_var_type, attr_type(data.var_type));
  op_set_attr(op, FIELD_map_type, enum_attr(&omp_map_flags, flags));
  op_set_attr(op, FIELD_map_capture_type, enum_attr(&omp_captures, capture));
  op_set_attr(op, FIELD_name, data.name ? attr_string(data.name) : NULL);
  return op_result(op, 0);
}

Op *declare_recipe(const Op *user, OpCode code, const char *name, const Type *type) {
  Op *module = op_enclosing(user, OP_BUILTIN_MODULE);
  if (symbol_lookup(module, name))
    return NULL;
  Loc loc = {user->loc.file, user->loc.line, user->loc.column, NULL};
  Builder b = builder_at_start(op_body(module, 0), loc);
  Op *op = build(&b, code, NO_VALUES, NO_TYPES);
  op_set_attr(op, FIELD_sym_name, attr_string(name));
  op_set_attr(op, FIELD_type, attr_type(type));
  return op;
}

Builder open_region(Op *op, int region, Types args) {
  Builder b = builder_at_end(region_add_block(op_region(op, region)), op->loc);
  VEC_FOR_EACH (type, args)
    block_add_arg(b.block, type);
  return b;
}

enum { INIT_REGION, COPY_REGION, DEALLOC_REGION, INITIALIZER_REGION = 1, COMBINER_REGION = 2 };

void build_copy(Builder *b, const Type *type, Value *to, Value *from) {
  if (is_llvm_aggregate(type))
    llvm_memcpy(b, to, from, llvm_i64(b, llvm_size_of(type)));
  else
    llvm_store(b, llvm_load(b, type, from), to);
}

static void fill_privatizer(Op *op, const Type *type, bool is_first, Life life) {
  op_set_attr(op, FIELD_data_sharing_type, enum_attr(&omp_sharings, is_first));
  // A firstprivate copy with no init region may be left out where nothing writes it.
  if (is_first && life.construct) {
    Builder b = open_region(op, INIT_REGION, TYPES(PTR, PTR));
    build(&b, OP_OMP_YIELD, VALUES(block_arg(b.block, 1)), NO_TYPES);
  }
  if (is_first || life.construct) {
    Builder b = open_region(op, is_first ? COPY_REGION : INIT_REGION, TYPES(PTR, PTR));
    Value *original = block_arg(b.block, 0), *copy = block_arg(b.block, 1);
    if (life.construct)
      llvm_call(&b, life.construct, NULL, VALUES(copy, is_first ? original : copy));
    else
      build_copy(&b, type, copy, original);
    build(&b, OP_OMP_YIELD, VALUES(copy), NO_TYPES);
  }
  if (life.destroy) {
    Builder b = open_region(op, DEALLOC_REGION, TYPES(PTR));
    llvm_call(&b, life.destroy, NULL, VALUES(block_arg(b.block, 0), block_arg(b.block, 0)));
    build(&b, OP_OMP_YIELD, NO_VALUES, NO_TYPES);
  }
}

const Attr *privatizer_for(const Op *user, const Type *type, bool is_first, Life life) {
  const char *name = intern(format("%s %s", is_first ? "firstprivate" : "private",
                                   life.construct ? life.construct : type_to_text(type)));
  Op *op = declare_recipe(user, OP_OMP_PRIVATE, name, type);
  if (op)
    fill_privatizer(op, type, is_first, life);
  return attr_symbol(name);
}

const Attr *assigner_for(const Op *user, const Type *type, const char *assign) {
  const char *name = intern(format("assign %s", assign ? assign : type_to_text(type)));
  Op *module = op_enclosing(user, OP_BUILTIN_MODULE);
  if (symbol_lookup(module, name))
    return attr_symbol(name);
  Block *body = op_body(
      llvm_define(module, NO_LOC, name, llvm_function_type(NULL, TYPES(PTR, PTR)), true), 0);
  Builder b = builder_at_end(body, NO_LOC);
  if (assign)
    llvm_call(&b, assign, NULL, VALUES(block_arg(body, 1), block_arg(body, 0)));
  else
    build_copy(&b, type, block_arg(body, 0), block_arg(body, 1));
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  return attr_symbol(name);
}

Value *pass_by_value(Op *target, Value *value) {
  const char *name = intern(format("value %s", type_to_text(value->type)));
  Op *op = declare_recipe(target, OP_OMP_PRIVATE, name, value->type);
  if (op) {
    op_set_attr(op, FIELD_data_sharing_type, enum_attr(&omp_sharings, OMP_SHARING_FIRSTPRIVATE));
    op_set_attr(op, OMP_BY_VALUE, attr_unit());
    Builder b = open_region(op, COPY_REGION, TYPES(value->type, value->type));
    build(&b, OP_OMP_YIELD, VALUES(block_arg(b.block, 0)), NO_TYPES);
  }
  omp_append_attr(target, FIELD_private_syms, attr_symbol(name));
  return omp_add_clause_operand(target, FIELD_private_vars, value);
}

const Attr *reduction_declaration_for(const Op *user, const Type *type, ReductionKind kind) {
  const char *name = intern(format("%s %s", reduction_attr(kind)->text, type_to_text(type)));
  Op *op = declare_recipe(user, OP_OMP_DECLARE_REDUCTION, name, type);
  if (op) {
    op_set_attr(op, OMP_REDUCTION_KIND, reduction_attr(kind));
    Builder b = open_region(op, INITIALIZER_REGION, TYPES(type));
    Value *identity = build_identity(&b, kind, type);
    build(&b, OP_OMP_YIELD, VALUES(identity), NO_TYPES);
    b = open_region(op, COMBINER_REGION, TYPES(type, type));
    Value *combined = expand_combine(&b, kind, block_arg(b.block, 0), block_arg(b.block, 1));
    build(&b, OP_OMP_YIELD, VALUES(combined), NO_TYPES);
  }
  return attr_symbol(name);
}
