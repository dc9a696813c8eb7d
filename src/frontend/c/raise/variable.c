// Turns what a marker says of a clause's variable into an address, a type and bounds.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

typedef struct {
  Subscripted of;
  Value *lower, *length, *stride;
  bool is_element;
} Dimension;

static Value *divide(Builder *b, Value *dividend, Value *divisor) {
  int64_t top, bottom;
  if (match_int(dividend, &top) && match_int(divisor, &bottom))
    return llvm_i64(b, bottom ? top / bottom : 0);
  return llvm_binary(b, OP_LLVM_SDIV, dividend, llvm_max(b, divisor, llvm_i64(b, 1)));
}

// `g[4][8]` for all of `double g[4][8]` is no standard, but cannot mean an element either.
static void widen_declarator(Site *site, Dimension *dimension, Value *extent, const char *name) {
  Builder *b = &site->b;
  int64_t index, count;
  if (match_int(dimension->lower, &index) && match_int(extent, &count)) {
    if (index != count)
      return;
    directive_warning(site->directive, "'%s' repeats the array's size; taking the whole dimension",
                      name);
  }
  Value *is_size = llvm_icmp(b, EQ, dimension->lower, extent);
  dimension->length = llvm_select(b, is_size, extent, dimension->length);
  dimension->lower = llvm_select(b, is_size, llvm_i64(b, 0), dimension->lower);
}

static bool read_dimension(Site *site, const Variable *variable, int depth, Dimension *out) {
  const Subscript *subscript = &variable->subscripts.items[depth];
  const char *name = spell_compact(variable->tokens);
  int slot = variable->slot + VARIABLE_VALUES + depth * SUBSCRIPT_VALUES;
  int64_t of = OF_ARRAY;
  match_int(site_value(site, slot + SUBSCRIPT_OF), &of);
  *out = (Dimension){(Subscripted)of, site_value(site, slot + SUBSCRIPT_LOWER),
                     site_value(site, slot + SUBSCRIPT_LENGTH),
                     site_value(site, slot + SUBSCRIPT_STRIDE), subscript->is_element};
  if (depth > 0 && of == OF_CLASS)
    return directive_error(site->directive, "in '%s', only the first subscript may call operator[]",
                           name);
  if (!is_empty(subscript->length) || (subscript->is_element && of != OF_ARRAY))
    return true;
  if (of != OF_ARRAY)
    return directive_error(site->directive,
                           "'%s' needs a length: the size of what it points to is not known", name);
  Value *bytes = site_value(site, depth ? slot - SUBSCRIPT_VALUES + SUBSCRIPT_STRIDE
                                        : variable->slot + VARIABLE_SIZE);
  Value *extent = divide(&site->b, bytes, out->stride);
  if (subscript->is_element)
    widen_declarator(site, out, extent, name);
  else
    out->length = llvm_sub(&site->b, extent, out->lower);
  return true;
}

static Value *build_dimension(Builder *b, Dimension dimension) {
  return acc_build_bounds(b, (AccBounds){.lower = dimension.lower,
                                         .extent = dimension.length,
                                         .stride = dimension.stride,
                                         .stride_in_bytes = true});
}

static Value *attach_point(const Variable *variable, Value *pointer_address) {
  bool is_local = pointer_address && defined_by(pointer_address, OP_LLVM_ALLOCA);
  return is_local && !variable->is_mapped_whole ? NULL : pointer_address;
}

static bool raise_section(Site *site, const Variable *variable, RaisedVariable *out) {
  Builder *b = &site->b;
  int count = variable->subscripts.count, first = 0;
  Dimension dimensions[MAX_SUBSCRIPTS] = {0};
  for (int i = 0; i < count; i++)
    if (!read_dimension(site, variable, i, &dimensions[i]))
      return false;
  out->is_pointee = dimensions[0].of == OF_POINTER;
  if (!out->object || dimensions[0].of == OF_CLASS)
    out->data.var = site_value(site, variable->slot + VARIABLE_FIRST);
  else if (out->is_pointee)
    out->data.var = llvm_load(b, PTR, out->object);
  if (has_trait(out->clause, PRIVATIZES) && (dimensions[0].of == OF_CLASS || !out->object))
    return directive_error(site->directive,
                           "'%s' must be a section of an array or of a pointer variable",
                           out->data.name);
  // In `rows[i][j]`, `rows[i]` only chooses the array.
  for (; first + 1 < count && dimensions[first].is_element &&
         dimensions[first + 1].of == OF_POINTER && !has_trait(out->clause, PRIVATIZES);
       first++) {
    out->object = llvm_element(b, PTR, out->data.var, dimensions[first].lower);
    out->data.var = llvm_load(b, PTR, out->object);
    out->is_pointee = true;
  }
  for (int i = count - 1; i >= first; i--) {
    Value *bounds = build_dimension(b, dimensions[i]);
    vec_push(&out->data.bounds, bounds);
    if (i + 1 == count || dimensions[i + 1].of != OF_POINTER)
      continue;
    if (has_trait(out->clause, PRIVATIZES))
      return directive_error(site->directive, "'%s' follows pointers, so it cannot be made private",
                             out->data.name);
    op_set_attr(bounds->op, GW_INDIRECT, attr_unit());
  }
  return true;
}

// An element whose size is not fixed is itself an array of the probed type.
static void add_element_bounds(Site *site, const Variable *variable, RaisedVariable *out) {
  Builder *b = &site->b;
  Value *bytes = site_value(site, variable->slot + VARIABLE_ELEMENT);
  if (match_int(bytes, NULL))
    return;
  Value *stride = llvm_i64(b, llvm_size_of(out->data.var_type));
  Dimension whole = {.lower = llvm_i64(b, 0), .length = divide(b, bytes, stride), .stride = stride};
  vec_push(&out->data.bounds, build_dimension(b, whole));
}

static bool raise_pointee(Site *site, RaisedVariable *out) {
  bool attaches = out->clause->kind == CLAUSE_ATTACH || out->clause->kind == CLAUSE_DETACH;
  if (!is_llvm_ptr(out->data.var_type))
    return !attaches || directive_error(site->directive, "'%s' in '%s' must be a pointer",
                                        out->data.name, token_text(out->clause->name));
  out->is_pointee = true;
  out->data.var = llvm_load(&site->b, PTR, out->object);
  out->data.var_type = I8;
  if (attaches)
    out->data.var_ptr_ptr = out->object;
  return true;
}

// LLVM gives a struct's first member the struct's own address, which passes take for the whole.
static bool is_first_member(const Site *site, const RaisedVariable *variable) {
  const Op *whole = variable->object ? variable->object->op : NULL;
  if (whole && whole->code == OP_LLVM_ADDRESSOF)
    whole = symbol_lookup(site->raiser->module, op_text_attr(whole, "global_name"));
  if (!whole || variable->is_pointee || variable->bytes < 0 || is_fixed_step(whole))
    return false;
  const Type *type =
      op_type_attr(whole, whole->code == OP_LLVM_GLOBAL ? "global_type" : "elem_type");
  return type && llvm_size_of(type) > variable->bytes;
}

bool raise_variable(Site *site, const Clause *clause, const Variable *variable,
                    RaisedVariable *out) {
  Value *object = site_value(site, variable->slot + VARIABLE_ADDRESS);
  const Declared *probe =
      map_get(&site->raiser->declared, site_value(site, variable->slot + VARIABLE_DECLARED));
  *out = (RaisedVariable){
      .clause = clause,
      .data = {.var = object,
               .var_type = probed_type(site_value(site, variable->slot + VARIABLE_TYPE)),
               .name = spell_compact(variable->tokens)},
      .object = defined_by(object, OP_LLVM_ZERO) ? NULL : object,
      .bytes = -1,
      .numbers = probe ? probe->pointee : NUMBER_PLAIN};
  match_int(site_value(site, variable->slot + VARIABLE_SIZE), &out->bytes);
  add_element_bounds(site, variable, out);
  if (variable->subscripts.count ? !raise_section(site, variable, out)
                                 : variable->means_pointee && !raise_pointee(site, out))
    return false;
  if (has_trait(clause, REBINDS) && is_first_member(site, out))
    out->data.var = build_alias(&site->b, out->data.var, out->data.var_type);
  if (out->is_pointee && !out->data.var_ptr_ptr && !has_trait(clause, REBINDS) &&
      clause->kind != CLAUSE_DEVICEPTR)
    out->data.var_ptr_ptr = attach_point(variable, out->object);
  return true;
}

// A pointer just past a whole variable still belongs to it; one past a member is the next member.
static bool lies_in(const RaisedVariable *variable, Address object, Address address) {
  int64_t distance = address.offset - object.offset;
  const Op *base = object.base->op;
  const Type *whole = base && base->code == OP_LLVM_ALLOCA ? op_type_attr(base, "elem_type") : NULL;
  bool is_whole = variable->bytes < 0 || (whole && llvm_size_of(whole) == variable->bytes);
  return (is_whole || (distance >= 0 && distance < variable->bytes)) &&
         same_value(address.base, object.base);
}

static void rebind_operands(Op *user, const RaisedVariable *variable, Value *storage) {
  Address object = split_address(variable->object);
  for (int i = 0; i < user->operands.count; i++) {
    if (!is_llvm_ptr(op_operand(user, i)->type))
      continue;
    Address address = split_address(op_operand(user, i));
    Builder b = builder_before(user);
    if (lies_in(variable, object, address))
      op_set_operand(user, i, llvm_offset(&b, storage, address.offset - object.offset));
  }
}

void rebind_variable(Op *op, const RaisedVariable *variable, Value *storage) {
  if (!variable->object)
    return;
  Ops users = ops_preorder(op);
  VEC_FOR_EACH (user, users) {
    if (!variable->is_pointee && !is_fixed_step(user))
      rebind_operands(user, variable, storage);
    else if (variable->is_pointee && user->code == OP_LLVM_LOAD &&
             is_llvm_ptr(op_result(user, 0)->type) &&
             same_address(op_operand(user, 0), variable->object))
      op_replace(user, VALUES(storage));
  }
}
