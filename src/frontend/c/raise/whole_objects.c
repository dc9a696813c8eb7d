// A virtual function may use any part of its object, but a reference or pointer to a base tells
// only the base's size. So a construct that makes such a call also copies the whole object, whose
// extent the runtime finds from its virtual table.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/launch/marks.h"
#include "dialect/llvm/build.h"
#include "frontend/c/raise/address.h"
#include "ir/parse.h"
#include "passes/acc/implicit_data.h"

static Value *source_of(Value *value) {
  return defined_by(value, OP_LLVM_LOAD) ? op_operand(value->op, 0) : NULL;
}

// Clang's type-based aliasing tells a virtual table from one that the program made.
static bool loads_virtual_table(const Value *value) {
  const Attr *tags = defined_by(value, OP_LLVM_LOAD) ? op_attr(value->op, FIELD_tbaa) : NULL;
  const Attr *type = tags ? opaque_field(tags->elements.items[0], "access_type") : NULL;
  const Attr *name = type ? opaque_field(type, "id") : NULL;
  return name && equals(name->text, "vtable pointer");
}

// Of a virtual call, or NULL.
static Value *object_of(const Op *call) {
  Value *entry = llvm_callee(call) ? NULL : source_of(op_operand(call, 0));
  Value *table = entry ? split_address(entry).base : NULL;
  return table && loads_virtual_table(table) ? source_of(table) : NULL;
}

// The same address before the region, or NULL if only the region knows it.
static Value *address_before(Op *region, Value *address) {
  Address parts = split_address(address);
  Builder b = builder_before(region);
  if (!value_is_inside(parts.base, region))
    return llvm_offset(&b, parts.base, parts.offset);
  Value *variable = source_of(parts.base);
  if (!variable || value_is_inside(variable, region) || !is_only_read_in(variable, region))
    return NULL;
  return llvm_offset(&b, llvm_load(&b, PTR, variable), parts.offset);
}

static void copy_whole(Op *region, Value *object) {
  Builder b = builder_before(region);
  Values arguments = VALUES(object, llvm_call(&b, CLASSES_FUNCTION, PTR, NO_VALUES),
                            llvm_string(&b, region->loc.file), llvm_i32(&b, region->loc.line));
  AccData data = {.var = llvm_call(&b, LIBRARY_PREFIX "object_start", PTR, arguments),
                  .var_type = I8,
                  .name = "an object with virtual functions"};
  AccBounds all = {.lower = llvm_i64(&b, 0),
                   .extent = llvm_call(&b, LIBRARY_PREFIX "object_bytes", I64, arguments)};
  vec_push(&data.bounds, acc_build_bounds(&b, all));
  op_set_attr(add_implicit_copy(region, data, true), GW_INFERRED_RECORD, attr_unit());
}

// LLVM joins like calls in the branches of a test, and chooses the object instead.
static void add_objects(Values *objects, Value *object) {
  if (defined_by(object, OP_LLVM_SELECT)) {
    add_objects(objects, op_operand(object->op, 1));
    add_objects(objects, op_operand(object->op, 2));
    return;
  }
  VEC_FOR_EACH (earlier, *objects)
    if (same_address(earlier, object))
      return;
  vec_push(objects, object);
}

void copy_whole_objects(const Raiser *raiser, Op *region) {
  Ops calls = raiser->import->unit->is_cxx ? ops_with_code(region, OP_LLVM_CALL) : (Ops){0};
  Values objects = {0};
  VEC_FOR_EACH (call, calls)
    if (object_of(call))
      add_objects(&objects, object_of(call));
  VEC_FOR_EACH (object, objects) {
    Value *address = address_before(region, object);
    if (address)
      copy_whole(region, address);
  }
}
