// A `declare target` variable whose initial value holds the address of another variable. That one
// is `declare target` too, and the device's copy of the first points to its copy of the second.
#include "passes/omp/initial_pointers.h"

#include "dialect/launch/marks.h"
#include "dialect/omp/omp.h"
#include "passes/acc/variables.h"

// Flang makes a pointer's descriptor from the fields of its target's.
static Value *source_of(Value *address) {
  address = address_root(address);
  if (!defined_by(address, OP_LLVM_EXTRACTVALUE))
    return address;
  for (const Value *at = op_operand(address->op, 0); defined_by(at, OP_LLVM_INSERTVALUE);
       at = op_operand(at->op, 0))
    if (op_attr(at->op, FIELD_position) == op_attr(address->op, FIELD_position))
      return source_of(op_operand(at->op, 1));
  return address;
}

// Flang's constants here are the tables of types, which device code reaches by the host's address.
static void find_pointers(Attrs *found, Value *value, int64_t offset) {
  for (; defined_by(value, OP_LLVM_INSERTVALUE); value = op_operand(value->op, 0)) {
    const Type *type = value->type;
    int64_t inner = offset;
    VEC_FOR_EACH (index, op_attr(value->op, FIELD_position)->elements) {
      inner += llvm_member_offset(type, index->integer);
      type = llvm_member_type(type, index->integer);
    }
    find_pointers(found, op_operand(value->op, 1), inner);
  }
  const Op *target = is_llvm_ptr(value->type) ? addressed_symbol(source_of(value)->op) : NULL;
  if (target && target->code == OP_LLVM_GLOBAL && !is_constant_global(target))
    vec_push(found, attr_array(ATTRS(attr_int(I64, offset), op_attr(target, FIELD_sym_name))));
}

static Attrs pointers_of(const Op *global) {
  Attrs found = {0};
  if (op_attr(global, GW_INITIAL_POINTERS))
    return op_attr(global, GW_INITIAL_POINTERS)->elements;
  if (op_body(global, 0))
    find_pointers(&found, op_operand(op_body(global, 0)->last, 0), 0);
  return found;
}

static Op *target_of(const Op *global, const Attr *pointer) {
  Attrs parts = pointer->elements;
  return parts.count > 1 ? symbol_lookup(op_root(global), parts.items[1]->text) : NULL;
}

Ops initial_targets(const Op *global) {
  Ops targets = {0};
  Attrs pointers = pointers_of(global);
  VEC_FOR_EACH (pointer, pointers)
    if (target_of(global, pointer))
      vec_push(&targets, target_of(global, pointer));
  return targets;
}

void declare_initial_pointers(Builder *b, const Op *global, Value *address) {
  Attrs pointers = pointers_of(global);
  VEC_FOR_EACH (pointer, pointers) {
    const Op *target = target_of(global, pointer);
    llvm_call(b, "__gw_declare_pointer", NULL,
              VALUES(llvm_offset(b, address, pointer->elements.items[0]->integer),
                     target ? llvm_address_of(b, op_text_attr(target, FIELD_sym_name))
                            : llvm_zero(b, PTR)));
  }
}
