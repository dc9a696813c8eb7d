#include "dialect/llvm/types.h"

#include "support/text.h"

static const Type *llvm_type(const char *name, int64_t width, Types types) {
  return type_get((Type){.kind = TYPE_DIALECT, .name = name, .width = width, .types = types});
}

const Type *llvm_ptr_type(int address_space) {
  return llvm_type("llvm.ptr", address_space, NO_TYPES);
}

const Type *llvm_void_type(void) {
  return llvm_type("llvm.void", 0, NO_TYPES);
}

const Type *llvm_array_type(const Type *element, int64_t count) {
  return llvm_type("llvm.array", count, TYPES(element));
}

const Type *llvm_struct_type(Types fields) {
  return llvm_type("llvm.struct", 0, fields);
}

const Type *llvm_function_type(const Type *result, Types parameters) {
  Types types = {0};
  vec_push(&types, result ? result : llvm_void_type());
  VEC_FOR_EACH (parameter, parameters)
    vec_push(&types, parameter);
  return llvm_type("llvm.func", 0, types);
}

static bool is_named(const Type *type, const char *name) {
  return type->kind == TYPE_DIALECT && equals(type->name, name);
}

bool is_llvm_ptr(const Type *type) {
  return is_named(type, "llvm.ptr");
}

bool is_llvm_void(const Type *type) {
  return is_named(type, "llvm.void");
}

bool is_llvm_array(const Type *type) {
  return is_named(type, "llvm.array");
}

bool is_llvm_struct(const Type *type) {
  return is_named(type, "llvm.struct");
}

bool is_llvm_aggregate(const Type *type) {
  return is_llvm_array(type) || is_llvm_struct(type);
}

int64_t llvm_member_count(const Type *aggregate) {
  if (aggregate->kind == TYPE_VECTOR)
    return aggregate->dims.items[0];
  return is_llvm_array(aggregate) ? aggregate->width : aggregate->types.count;
}

const Type *llvm_member_type(const Type *aggregate, int64_t index) {
  return aggregate->types.items[is_llvm_struct(aggregate) ? index : 0];
}

static int64_t round_up(int64_t size, int64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static int64_t power_of_two_bytes(int64_t bits) {
  int64_t bytes = 1;
  while (8 * bytes < bits)
    bytes *= 2;
  return bytes;
}

// An index past the last field gives the end of that field.
int64_t llvm_member_offset(const Type *aggregate, int64_t index) {
  if (!is_llvm_struct(aggregate))
    return index * llvm_size_of(aggregate->types.items[0]);
  int64_t offset = 0;
  VEC_FOR_EACH (field, aggregate->types) {
    if (!(aggregate->flags & LLVM_PACKED))
      offset = round_up(offset, llvm_align_of(field));
    if (field_index == index)
      break;
    offset += llvm_size_of(field);
  }
  return offset;
}

int64_t llvm_size_of(const Type *type) {
  if (is_llvm_aggregate(type))
    return round_up(llvm_member_offset(type, llvm_member_count(type)), llvm_align_of(type));
  switch (type->kind) {
  case TYPE_INTEGER:
  case TYPE_INDEX:
  case TYPE_FLOAT:
    return round_up((type->width + 7) / 8, llvm_align_of(type));
  case TYPE_COMPLEX:
    return 2 * llvm_size_of(type->types.items[0]);
  case TYPE_VECTOR:
    return power_of_two_bytes(8 * type->dims.items[0] * llvm_size_of(type->types.items[0]));
  default:
    return is_llvm_ptr(type) ? 8 : 0;
  }
}

int64_t llvm_align_of(const Type *type) {
  if (type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX || type->kind == TYPE_FLOAT)
    return type->width > 128 ? 16 : power_of_two_bytes(type->width);
  if (type->kind == TYPE_VECTOR || is_llvm_ptr(type))
    return llvm_size_of(type);
  int64_t alignment = 1;
  if (is_llvm_struct(type) && (type->flags & LLVM_PACKED))
    return alignment;
  VEC_FOR_EACH (member, type->types) {
    int64_t needed = llvm_align_of(member);
    alignment = needed > alignment ? needed : alignment;
  }
  return alignment;
}
