// Recipes for LLVM variables. A section is first flattened to one dimension, so a recipe depends
// only on the clause, the element type and which of the section's start and length vary.
#include "dialect/acc/recipes.h"

#include "dialect/acc/acc.h"
#include "dialect/llvm/build.h"

// On a recipe: the variable's or the element's LLVM type.
#define GW_ELEMENT "gw.element"

typedef enum { WHOLE, PREFIX, SECTION } Shape;

typedef struct {
  OpCode code;
  const Type *type;
  Shape shape;
  ReductionKind kind;
} RecipeKey;

static Value *to_i64(Builder *b, Value *value) {
  int64_t constant;
  if (match_int(value, &constant))
    return llvm_i64(b, constant);
  return value->type->kind == TYPE_INDEX ? llvm_cast(b, OP_ARITH_INDEX_CAST, value, I64)
                                         : llvm_resize(b, value, I64);
}

Span build_span(Builder *b, const Type *element, Values bounds) {
  Value *one = llvm_i64(b, 1), *packed = one;
  Span span = {llvm_i64(b, 0), one};
  VEC_FOR_EACH (value, bounds) {
    AccBounds dim = acc_read_bounds(value->op);
    Value *lower = dim.lower ? to_i64(b, dim.lower) : llvm_i64(b, 0);
    Value *count = dim.extent && !dim.upper
                       ? to_i64(b, dim.extent)
                       : llvm_add(b, llvm_sub(b, to_i64(b, dim.upper), lower), one);
    Value *stride = dim.stride ? to_i64(b, dim.stride) : packed;
    if (dim.stride && dim.stride_in_bytes)
      stride = llvm_binary(b, OP_LLVM_SDIV, stride, llvm_i64(b, llvm_size_of(element)));
    span.first = llvm_add(b, span.first, llvm_mul(b, lower, stride));
    span.count = bounds.count == 1 && is_int(stride, 1)
                     ? count
                     : llvm_add(b, span.count, llvm_mul(b, llvm_sub(b, count, one), stride));
    packed = llvm_mul(b, packed, dim.extent ? to_i64(b, dim.extent) : count);
  }
  return span;
}

bool is_llvm_recipe(const Op *recipe) {
  return op_attr(recipe, GW_ELEMENT) != NULL;
}

// A recipe's region, with its pointer arguments and the part of the variable that it works on.
typedef struct {
  Builder b;
  Value *original, *copy;
  Span span; // `first` is NULL when it is zero
} RecipeBody;

static Value *read_bound(Builder *b, OpCode getter, Value *bounds) {
  return to_i64(b, op_result(build(b, getter, VALUES(bounds), TYPES(type_index())), 0));
}

static RecipeBody open_region(Op *recipe, int index, RecipeKey key) {
  Block *block = region_add_block(op_region(recipe, index));
  RecipeBody body = {builder_at_end(block, recipe->loc), .original = block_add_arg(block, PTR)};
  if (index > 0)
    body.copy = block_add_arg(block, PTR);
  Value *bounds = key.shape == WHOLE ? NULL : block_add_arg(block, acc_bounds_type());
  if (key.shape == SECTION)
    body.span.first = read_bound(&body.b, OP_ACC_GET_LOWERBOUND, bounds);
  body.span.count = bounds ? read_bound(&body.b, OP_ACC_GET_EXTENT, bounds) : llvm_i64(&body.b, 1);
  return body;
}

static Value *first_element(RecipeBody *body, const Type *type, Value *address) {
  return body->span.first ? llvm_element(&body->b, type, address, body->span.first) : address;
}

static Value *build_reduction_copy(RecipeBody *body, RecipeKey key) {
  Value *target = first_element(body, key.type, body->original), *count = body->span.count;
  const Type *element = key.type;
  for (; is_llvm_array(element); element = llvm_member_type(element, 0))
    count = llvm_mul(&body->b, count, llvm_i64(&body->b, llvm_member_count(element)));
  Op *copy = build(&body->b, OP_GW_REDUCTION_COPY, VALUES(target, count), TYPES(PTR));
  op_set_attr(copy, FIELD_kind, reduction_attr(key.kind));
  op_set_attr(copy, FIELD_elem_type, attr_type(element));
  return op_result(copy, 0);
}

static void build_init(Op *recipe, RecipeKey key) {
  RecipeBody body = open_region(recipe, 0, key);
  Builder *b = &body.b;
  Value *copy = key.code == OP_ACC_REDUCTION_RECIPE ? build_reduction_copy(&body, key)
                                                    : llvm_alloca(b, key.type, body.span.count);
  // The region goes on using the original's subscripts.
  if (body.span.first)
    copy = llvm_element(b, key.type, copy, llvm_sub(b, llvm_i64(b, 0), body.span.first));
  build(b, OP_ACC_YIELD, VALUES(copy), NO_TYPES);
}

static void build_copy(Op *recipe, RecipeKey key) {
  RecipeBody body = open_region(recipe, 1, key);
  Builder *b = &body.b;
  if (key.shape == WHOLE && !is_llvm_aggregate(key.type)) {
    llvm_store(b, llvm_load(b, key.type, body.original), body.copy);
  } else {
    Value *bytes = llvm_mul(b, body.span.count, llvm_i64(b, llvm_size_of(key.type)));
    Value *to = first_element(&body, key.type, body.copy);
    llvm_memcpy(b, to, first_element(&body, key.type, body.original), bytes);
  }
  build(b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
}

static void build_combiner(Op *recipe, RecipeKey key) {
  RecipeBody body = open_region(recipe, 1, key);
  Value *copy = first_element(&body, key.type, body.copy);
  build(&body.b, OP_GW_REDUCTION_MERGE, VALUES(copy), NO_TYPES);
  build(&body.b, OP_ACC_YIELD, VALUES(body.original), NO_TYPES);
}

static const AccOperator operators[REDUCE_NONE] = {
    [REDUCE_ADD] = ACC_OPERATOR_ADD,          [REDUCE_MUL] = ACC_OPERATOR_MUL,
    [REDUCE_COMPLEX_MUL] = ACC_OPERATOR_MUL,  [REDUCE_MAX] = ACC_OPERATOR_MAX,
    [REDUCE_MIN] = ACC_OPERATOR_MIN,          [REDUCE_UNSIGNED_MAX] = ACC_OPERATOR_MAX,
    [REDUCE_UNSIGNED_MIN] = ACC_OPERATOR_MIN, [REDUCE_AND] = ACC_OPERATOR_IAND,
    [REDUCE_OR] = ACC_OPERATOR_IOR,           [REDUCE_XOR] = ACC_OPERATOR_XOR,
    [REDUCE_LOGICAL_AND] = ACC_OPERATOR_LAND, [REDUCE_LOGICAL_OR] = ACC_OPERATOR_LOR,
    [REDUCE_EQV] = ACC_OPERATOR_EQV,          [REDUCE_NEQV] = ACC_OPERATOR_NEQV,
};

static void build_recipe(Op *module, Loc loc, const char *name, RecipeKey key) {
  Builder b = builder_at_start(op_body(module, 0), (Loc){loc.file, loc.line, loc.column, NULL});
  Op *recipe = build(&b, key.code, NO_VALUES, NO_TYPES);
  op_set_attr(recipe, FIELD_sym_name, attr_string(name));
  op_set_attr(recipe, FIELD_type, attr_type(PTR));
  op_set_attr(recipe, GW_ELEMENT, attr_type(key.type));
  build_init(recipe, key);
  if (key.code == OP_ACC_FIRSTPRIVATE_RECIPE)
    build_copy(recipe, key);
  if (key.code == OP_ACC_REDUCTION_RECIPE) {
    op_set_attr(recipe, FIELD_reductionOperator, enum_attr(&acc_operators, operators[key.kind]));
    build_combiner(recipe, key);
  }
}

// Types of one size share a name, up to a number.
static const char *recipe_for(Op *construct, const char *clause, RecipeKey key) {
  static const char *const shapes[] = {"whole", "prefix", "section"};
  Op *module = op_enclosing(construct, OP_BUILTIN_MODULE);
  for (int number = 0;; number++) {
    const char *name = intern(format("gw.%s.%s.%lld.%d", clause, shapes[key.shape],
                                     (long long)llvm_size_of(key.type), number));
    Op *recipe = symbol_lookup(module, name);
    if (!recipe)
      build_recipe(module, construct->loc, name, key);
    if (!recipe || op_type_attr(recipe, GW_ELEMENT) == key.type)
      return name;
  }
}

// Leaves at most one bound, and none for a section of constant length from zero.
static Shape flatten(Builder *b, AccData *data) {
  if (!data->bounds.count)
    return WHOLE;
  Span span = build_span(b, data->var_type, data->bounds);
  data->bounds = NO_VALUES;
  int64_t count;
  if (is_int(span.first, 0) && match_int(span.count, &count) && count >= 0) {
    data->var_type = llvm_array_type(data->var_type, count);
    return WHOLE;
  }
  AccBounds flat = {.lower = span.first, .extent = span.count};
  vec_push(&data->bounds, acc_build_bounds(b, flat));
  return is_int(span.first, 0) ? PREFIX : SECTION;
}

static Op *add_clause(Op *construct, ClauseVariable variable, OpCode code, const char *clause,
                      RecipeKey key) {
  Builder b = builder_before(construct);
  AccData data = {.var = variable.address,
                  .var_type = variable.type,
                  .bounds = variable.bounds,
                  .name = variable.name};
  key.shape = flatten(&b, &data);
  key.type = data.var_type;
  data.recipe = recipe_for(construct, clause, key);
  Op *op = acc_build_entry(&b, code, data);
  op_add_to_group(construct, format("%sOperands", op->name + sizeof "acc"), op_result(op, 0));
  return op;
}

Op *acc_add_private(Op *construct, ClauseVariable variable) {
  return add_clause(construct, variable, OP_ACC_PRIVATE, "private",
                    (RecipeKey){.code = OP_ACC_PRIVATE_RECIPE});
}

Op *acc_add_firstprivate(Op *construct, ClauseVariable variable) {
  return add_clause(construct, variable, OP_ACC_FIRSTPRIVATE, "firstprivate",
                    (RecipeKey){.code = OP_ACC_FIRSTPRIVATE_RECIPE});
}

Op *acc_add_reduction(Op *construct, ClauseVariable variable, ReductionKind kind) {
  static const char *const names[] = {
#define X(id, name, spelling) "reduction_" name,
      REDUCTION_KINDS(X)
#undef X
  };
  return add_clause(construct, variable, OP_ACC_REDUCTION, names[kind],
                    (RecipeKey){.code = OP_ACC_REDUCTION_RECIPE, .kind = kind});
}
