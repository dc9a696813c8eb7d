// A mapper on an array, or on what a pointer points to. Host loops around the construct apply it to
// each element, with data directives of their own.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

typedef struct {
  Op *construct;
  const Op *array;
  const Attr *mapper;
  const Type *element;
  Ops *added;
} Elements;

static void add_directive(const Elements *e, Builder *b, OpCode code, Op *map) {
  static const char *const groups[] = {"device", "if_expr", "depend_vars"};
  Op *directive = build(b, code, NO_VALUES, NO_TYPES);
  op_set_group(directive, FIELD_map_vars, map->results);
  for (int i = 0; i < COUNT_OF(groups); i++)
    if (op_has_group(e->construct, groups[i]))
      op_set_group(directive, groups[i], op_group(e->construct, groups[i]));
  op_set_attr(directive, FIELD_depend_kinds, op_attr(e->construct, FIELD_depend_kinds));
  vec_push(e->added, directive);
}

static void map_element(const Elements *e, Builder *b, OpCode code, Value *address) {
  Op *map = build_clone(b, e->array, &(Map){0});
  op_set_group(map, FIELD_var_ptr, VALUES(address));
  op_set_group(map, FIELD_var_ptr_ptr, NO_VALUES);
  op_set_group(map, FIELD_members, NO_VALUES);
  op_set_group(map, FIELD_bounds, NO_VALUES);
  op_set_attr(map, FIELD_var_type, attr_type(e->element));
  op_set_attr(map, FIELD_mapper_id, e->mapper);
  add_directive(e, b, code, map);
}

// In bytes. Without a stride, the extents of the inner dimensions give it.
static Value *stride_of(Builder *b, AccData data, int k) {
  Value *stride = acc_read_bounds(data.bounds.items[k]->op).stride;
  if (stride || k == 0)
    return stride ? stride : llvm_i64(b, llvm_size_of(data.var_type));
  return llvm_mul(b, stride_of(b, data, k - 1),
                  acc_read_bounds(data.bounds.items[k - 1]->op).extent);
}

static void map_each_element(const Elements *e, Builder b, OpCode code) {
  AccData data = data_of_map(&b, e->array);
  Value *address = data.var, *one = llvm_i64(&b, 1);
  b = builder_in(scf_if(&b, llvm_icmp(&b, NE, address, llvm_zero(&b, PTR)), NO_TYPES), 0);
  for (int k = data.bounds.count - 1; k >= 0; k--) {
    AccBounds bounds = acc_read_bounds(data.bounds.items[k]->op);
    Value *stride = stride_of(&b, data, k);
    Op *loop = scf_for(&b, bounds.lower, llvm_add(&b, bounds.upper, one), one, NO_VALUES);
    b = builder_in(loop, 0);
    address = llvm_element(&b, I8, address, llvm_mul(&b, for_index(loop), stride));
  }
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  map_element(e, &b, code, address);
}

// Whoever has put an array on the device has seen to its components.
static Value *must_map_elements(const Elements *e, Builder *b) {
  if (!(omp_map_flags_of(e->array) & OMP_MAP_IMPLICIT))
    return llvm_int(b, I1, 1);
  AccData data = data_of_map(b, e->array);
  VEC_FOR_EACH (bounds, data.bounds)
    op_erase(bounds->op);
  Value *found = llvm_call(b, "acc_deviceptr", PTR, VALUES(data.var));
  return llvm_icmp(b, EQ, found, llvm_zero(b, PTR));
}

// The array enters first and leaves last, so that its elements' pointers can be attached.
static void surround(const Elements *e) {
  Builder b = builder_before(e->construct);
  Value *must = must_map_elements(e, &b);
  b = builder_in(scf_if(&b, must, NO_TYPES), 0);
  Op *whole = build_clone(&b, e->array, &(Map){0});
  op_set_attr(whole, FIELD_map_type,
              enum_attr(&omp_map_flags, omp_map_flags_of(whole) | OMP_MAP_TO));
  add_directive(e, &b, OP_OMP_TARGET_ENTER_DATA, whole);
  map_each_element(e, b, OP_OMP_TARGET_ENTER_DATA);

  b = builder_after(e->construct);
  b = builder_in(scf_if(&b, must, NO_TYPES), 0);
  map_each_element(e, b, OP_OMP_TARGET_EXIT_DATA);
  add_directive(e, &b, OP_OMP_TARGET_EXIT_DATA, build_clone(&b, e->array, &(Map){0}));
}

void map_elements(Op *construct, Op *array, const Op *mapper, Ops *added) {
  Elements e = {construct, array, attr_symbol(op_text_attr(mapper, FIELD_sym_name)),
                op_type_attr(mapper, FIELD_type), added};
  op_set_attr(construct, FIELD_nowait, NULL);
  if (construct->regions.count)
    surround(&e);
  else if (construct->code == OP_OMP_TARGET_ENTER_DATA)
    map_each_element(&e, builder_after(construct), construct->code);
  else
    map_each_element(&e, builder_before(construct), construct->code);
  if (construct->code == OP_OMP_TARGET_UPDATE)
    op_set_attr(array, FIELD_partial_map, attr_bool(true));
}
