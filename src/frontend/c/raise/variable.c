// Turns what a marker says of a clause's variable into an address, a type and bounds.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"

typedef struct {
  Subscripted of;
  Value *lower, *length, *stride;
  bool is_element;
  Value *step; // in elements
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

static const ArrayParameter *array_parameter(const Site *site, const Variable *variable) {
  return map_get(&site->raiser->parameters, site_value(site, variable->slot + VARIABLE_ADDRESS));
}

static bool read_dimension(Site *site, const Variable *variable, int depth, Dimension *out) {
  const Subscript *subscript = &variable->subscripts.items[depth];
  const char *name = spell_compact(variable->tokens);
  int slot = variable->slot + VARIABLE_VALUES + depth * SUBSCRIPT_VALUES;
  int64_t of = OF_ARRAY;
  match_int(site_value(site, slot + SUBSCRIPT_OF), &of);
  *out = (Dimension){(Subscripted)of,
                     site_value(site, slot + SUBSCRIPT_LOWER),
                     site_value(site, slot + SUBSCRIPT_LENGTH),
                     site_value(site, slot + SUBSCRIPT_STRIDE),
                     subscript->is_element,
                     site_value(site, slot + SUBSCRIPT_STEP)};
  if (depth > 0 && of == OF_CLASS)
    return directive_error(site->directive, "in '%s', only the first subscript may call operator[]",
                           name);
  const ArrayParameter *parameter = depth ? NULL : array_parameter(site, variable);
  bool has_extent = of == OF_ARRAY || parameter;
  if (!is_empty(subscript->length) || (subscript->is_element && !has_extent))
    return true;
  if (!has_extent)
    return directive_error(site->directive,
                           "'%s' needs a length: the size of what it points to is not known", name);
  Value *bytes = parameter ? parameter->bytes
                           : site_value(site, depth ? slot - SUBSCRIPT_VALUES + SUBSCRIPT_STRIDE
                                                    : variable->slot + VARIABLE_SIZE);
  Value *extent = divide(&site->b, bytes, out->stride);
  if (subscript->is_element)
    widen_declarator(site, out, extent, name);
  else
    out->length = llvm_ceil_div(&site->b, llvm_sub(&site->b, extent, out->lower), out->step);
  return true;
}

static Value *build_dimension(Builder *b, Dimension dimension) {
  return acc_build_bounds(b, (AccBounds){.lower = dimension.lower,
                                         .extent = dimension.length,
                                         .stride = dimension.stride,
                                         .stride_in_bytes = true});
}

static bool is_own_access(const Use *use) {
  const Op *user = use->user;
  if (user->code != OP_LLVM_STORE)
    return user->code != OP_LLVM_CALL || is_marker(user, MARK_VARIABLE) ||
           is_marker(user, MARK_DIRECTIVE) || is_marker(user, MARK_PARAMETER);
  // An outlined body gets the addresses of its variables in a struct that has no name.
  const Op *holder = defined_by(split_address(op_operand(user, 1)).base, OP_LLVM_ALLOCA);
  return use_index(use) == 1 || (holder && is_llvm_struct(op_type_attr(holder, FIELD_elem_type)));
}

static void add_named_pointers(Raiser *raiser, const Op *marker) {
  const Directive *directive =
      raiser->import->unit->directives.items[constant_operand(marker, MARKER_NUMBER)];
  VEC_FOR_EACH (clause, directive->clauses) {
    OpCode entry = clause_info(clause)->entry;
    if (clause->is_on_loop || constant_operand(marker, MARKER_PART) == PART_LOOP ||
        !(entry == OP_ACC_COPYIN || entry == OP_ACC_CREATE || clause->kind == CLAUSE_OMP_MAP))
      continue;
    VEC_FOR_EACH (variable, clause->variables)
      if (!variable->subscripts.count)
        set_add(&raiser->mapped_pointers, op_operand(marker, variable->slot + VARIABLE_ADDRESS));
  }
}

// A local pointer needs attaching only if a clause names it, or other code has its address.
void find_mapped_pointers(Raiser *raiser) {
  Ops ops = ops_preorder(raiser->function);
  VEC_FOR_EACH (op, ops) {
    if (is_marker(op, MARK_DIRECTIVE))
      add_named_pointers(raiser, op);
    if (op->code != OP_LLVM_ALLOCA || !is_llvm_ptr(op_type_attr(op, FIELD_elem_type)))
      continue;
    FOR_EACH_USE (use, op_result(op, 0))
      if (!is_own_access(use))
        set_add(&raiser->mapped_pointers, op_result(op, 0));
  }
}

static Value *attach_point(const Site *site, Value *pointer_address) {
  bool is_local = pointer_address && defined_by(pointer_address, OP_LLVM_ALLOCA);
  return is_local && !set_has(&site->raiser->mapped_pointers, pointer_address) ? NULL
                                                                               : pointer_address;
}

// Bounds count strides, so a dimension that skips elements must start at its first one.
static bool take_steps(Site *site, Dimension *dimensions, int first, int depth,
                       RaisedVariable *out) {
  for (int i = first + 1; i <= depth; i++)
    if (dimensions[i].of == OF_POINTER)
      return directive_error(
          site->directive, "in '%s', a stride cannot follow a section of pointers", out->data.name);
  Builder *b = &site->b;
  Dimension *dimension = &dimensions[depth];
  out->data.var =
      llvm_element(b, I8, out->data.var, llvm_mul(b, dimension->lower, dimension->stride));
  out->is_pointee = false;
  dimension->lower = llvm_i64(b, 0);
  dimension->stride = llvm_mul(b, dimension->stride, dimension->step);
  return true;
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
  for (int i = first; i < count; i++)
    if (!is_int(dimensions[i].step, 1) && !take_steps(site, dimensions, first, i, out))
      return false;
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

// A variable-length element is an array of the probed type, even if clang can fold its size.
static void add_element_bounds(Site *site, const Variable *variable, RaisedVariable *out) {
  Builder *b = &site->b;
  Value *bytes = site_value(site, variable->slot + VARIABLE_ELEMENT);
  int64_t known;
  if (match_int(bytes, &known) && known <= llvm_size_of(out->data.var_type))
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
    whole = symbol_lookup(site->raiser->module, op_text_attr(whole, FIELD_global_name));
  if (!whole || variable->is_pointee || variable->bytes < 0 || is_fixed_step(whole))
    return false;
  const Type *type =
      op_type_attr(whole, whole->code == OP_LLVM_GLOBAL ? FIELD_global_type : FIELD_elem_type);
  return type && llvm_size_of(type) > variable->bytes;
}

static void raise_array_parameter(Site *site, const ArrayParameter *array, RaisedVariable *out) {
  Builder *b = &site->b;
  Value *stride = llvm_i64(b, llvm_size_of(array->element));
  out->is_pointee = true;
  out->data.var = llvm_load(b, PTR, out->object);
  out->data.var_type = array->element;
  vec_push(&out->data.bounds,
           build_dimension(b, (Dimension){.lower = llvm_i64(b, 0),
                                          .length = divide(b, array->bytes, stride),
                                          .stride = stride}));
}

bool is_whole_variable(const Site *site, const RaisedVariable *variable) {
  const Op *definition = variable->object->op;
  return definition && !is_first_member(site, variable) &&
         (definition->code == OP_LLVM_ALLOCA || definition->code == OP_LLVM_ADDRESSOF ||
          op_attr(definition, GW_VARIABLE));
}

// The clause of a construct within only names the variable.
bool is_only_read_in(const Value *address, const Op *region) {
  FOR_EACH_USE (use, address)
    if (use->user->code != OP_LLVM_LOAD && !acc_is_data_entry(use->user) &&
        !acc_is_data_exit(use->user) && op_is_inside(use->user, region))
      return false;
  return true;
}

// Only the present table knows whether the pointer itself is on the device, or what it points to.
static void raise_bare_pointer(Site *site, RaisedVariable *out) {
  out->bare_pointer = is_whole_variable(site, out) ? BARE_VARIABLE : BARE_MEMBER;
  raise_pointee(site, out);
  out->data.var_ptr_ptr = out->object;
}

// A private pointer that is never set could only point nowhere. The site's builder is before the
// op.
static bool means_declared_array(const Site *site, const RaisedVariable *variable) {
  const Clause *clause = variable->clause;
  if (!has_trait(clause, PRIVATIZES))
    return clause->kind == CLAUSE_OMP_MAP || clause_info(clause)->entry != OP_UNKNOWN;
  return !site->directive->leaves && clause->kind != CLAUSE_FIRSTPRIVATE &&
         is_only_read_in(variable->object, site->b.before);
}

// A variable with no subscripts.
static bool raise_whole(Site *site, RaisedVariable *out) {
  const ArrayParameter *array = array_parameter(site, out->written);
  DirectiveKind kind = site->directive->info->kind;
  if (has_trait(out->clause, MEANS_POINTEE))
    return raise_pointee(site, out);
  if (array && means_declared_array(site, out))
    raise_array_parameter(site, array, out);
  else if (is_llvm_ptr(out->data.var_type) && !out->data.bounds.count &&
           (kind == DIRECTIVE_EXIT_DATA || kind == DIRECTIVE_UPDATE))
    raise_bare_pointer(site, out);
  return true;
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
      .written = variable,
      .numbers = probe && probe->pointee ? probe->pointee : NUMBER_PLAIN};
  match_int(site_value(site, variable->slot + VARIABLE_SIZE), &out->bytes);
  add_element_bounds(site, variable, out);
  if (variable->subscripts.count ? !raise_section(site, variable, out) : !raise_whole(site, out))
    return false;
  if (has_trait(clause, PRIVATIZES) && names_element(variable))
    out->element = site_value(site, variable->extra_slot + PRIVATE_ELEMENT);
  if (has_trait(clause, REBINDS) && is_first_member(site, out))
    out->data.var = build_alias(&site->b, out->data.var, out->data.var_type);
  if (out->is_pointee && !out->data.var_ptr_ptr && !has_trait(clause, REBINDS) &&
      clause->kind != CLAUSE_DEVICEPTR)
    out->data.var_ptr_ptr = attach_point(site, out->object);
  return true;
}

// A pointer just past a whole variable still belongs to it; one past a member is the next member.
static bool lies_in(const RaisedVariable *variable, Address object, Address address) {
  int64_t distance = address.offset - object.offset;
  const Op *base = object.base->op;
  const Type *whole =
      base && base->code == OP_LLVM_ALLOCA ? op_type_attr(base, FIELD_elem_type) : NULL;
  bool is_whole = variable->bytes < 0 || (whole && llvm_size_of(whole) == variable->bytes);
  return (is_whole || (distance >= 0 && distance < variable->bytes)) &&
         same_value(address.base, object.base);
}

bool lies_in_variable(const RaisedVariable *variable, Value *address) {
  return lies_in(variable, split_address(variable->object), split_address(address));
}

static void rebind_operands(Op *user, const RaisedVariable *variable, Value *storage) {
  Address object = split_address(variable->object);
  for (int i = 0; i < user->operands.count; i++) {
    if (!is_llvm_ptr(op_operand(user, i)->type))
      continue;
    Address address = split_address(op_operand(user, i));
    if (!lies_in(variable, object, address))
      continue;
    // An atomic capture holds nothing but its two parts, which must name one address.
    Op *capture = op_parent(user)->code == OP_ACC_ATOMIC_CAPTURE ? op_parent(user) : NULL;
    Builder b = builder_before(capture ? capture : user);
    Value *rebound = llvm_offset(&b, storage, address.offset - object.offset);
    if (capture)
      value_replace_inside(op_operand(user, i), rebound, capture);
    else
      op_set_operand(user, i, rebound);
  }
}

void rebind_variable(Raiser *raiser, Op *op, const RaisedVariable *variable, Value *storage) {
  if (variable->is_beside_others)
    rebind_element(raiser, op, variable, storage);
  if (!variable->object || variable->is_beside_others)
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
