// The step to a first member adds nothing and has been folded away, so an access that names no
// member is tried against the first one of the struct that the other access shows.
#include "analysis/members.h"

#include "analysis/subscripts.h"
#include "dialect/llvm/build.h"

static Op *step_to(const Value *address) {
  return defined_by(address, OP_LLVM_GETELEMENTPTR);
}

// The type that the step picks one part of, as `p->m` and `(*p)[i]` do; or NULL.
static const Type *entered_type(const Op *step) {
  Attrs indices = op_attr(step, FIELD_rawConstantIndices)->elements;
  if (indices.count != 2)
    return NULL;
  int64_t first = indices.items[0]->integer;
  bool stays = first == GEP_DYNAMIC ? is_int(op_operand(step, 1), 0) : first == 0;
  return stays ? op_type_attr(step, FIELD_elem_type) : NULL;
}

// -1 unless the step picks a struct's member.
static int64_t picked_member(const Op *step) {
  const Type *type = entered_type(step);
  int64_t member = type ? op_attr(step, FIELD_rawConstantIndices)->elements.items[1]->integer : -1;
  return member >= 0 && is_llvm_struct(type) ? member : -1;
}

// The address's step that starts at `from`, or NULL.
static Op *step_from(const Value *from, const Value *address) {
  Op *step = step_to(address);
  while (step && op_operand(step, 0) != from)
    step = step_to(op_operand(step, 0));
  return step;
}

static const Type *first_part(const Type *type) {
  return is_llvm_aggregate(type) && llvm_member_count(type) ? llvm_member_type(type, 0) : NULL;
}

static bool opens_with(const Type *type, const Type *part) {
  while (type && type != part)
    type = first_part(type);
  return type != NULL;
}

static bool opens_with_array_of(const Type *type, const Type *element) {
  while (type && is_llvm_struct(type))
    type = first_part(type);
  return type && opens_with(first_part(type), element);
}

// C's arithmetic on an unnamed first member may be a walk over the whole struct.
static bool stays_within(MemoryAccess access, const Value *start, const Type *type, bool is_named) {
  if (!access.size || access.size > llvm_size_of(type))
    return false;
  if (access.address == start)
    return true;
  Op *step = step_from(start, access.address);
  const Type *entered = step ? entered_type(step) : NULL;
  if (!entered)
    return step && (is_named || op_attr(step, GW_DIMENSION)) &&
           opens_with_array_of(type, op_type_attr(step, FIELD_elem_type));
  if (!opens_with(type, entered))
    return false;
  int64_t member = picked_member(step);
  return member < 0
             ? !is_llvm_struct(entered)
             : stays_within(access, op_result(step, 0), llvm_member_type(entered, member), true);
}

// The member of `*object` that holds all that the access touches, or -1.
static int64_t member_touched(MemoryAccess access, const Value *object, const Type *type) {
  Op *step = step_from(object, access.address);
  bool is_named = step && entered_type(step) == type && picked_member(step) >= 0;
  int64_t member = is_named ? picked_member(step) : 0;
  const Value *start = is_named ? op_result(step, 0) : object;
  return stays_within(access, start, llvm_member_type(type, member), is_named) ? member : -1;
}

static bool names_other_member(MemoryAccess a, MemoryAccess b) {
  for (Op *step = step_to(a.address); step; step = step_to(op_operand(step, 0))) {
    if (picked_member(step) < 0)
      continue;
    int64_t own = member_touched(a, op_operand(step, 0), entered_type(step));
    int64_t other = member_touched(b, op_operand(step, 0), entered_type(step));
    if (own >= 0 && other >= 0 && own != other)
      return true;
  }
  return false;
}

bool touch_different_members(MemoryAccess a, MemoryAccess b) {
  return names_other_member(a, b) || names_other_member(b, a);
}
