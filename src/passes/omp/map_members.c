// Flang lists only the members that are in clauses and the allocatable ones, even of a struct in no
// clause.
#include "passes/omp/map_members.h"

#include "analysis/effects.h"
#include "dialect/launch/marks.h"
#include "passes/acc/variables.h"

typedef enum { UNUSED, READ, WRITTEN } MemberUse;

// The index of the member whose address the op takes, or -1.
static int64_t member_taken_by(const Op *op) {
  int64_t offset = 0;
  if (op->code != OP_LLVM_GETELEMENTPTR || !is_llvm_struct(op_type_attr(op, FIELD_elem_type)))
    return -1;
  Attrs indices = op_attr(op, FIELD_rawConstantIndices)->elements;
  return indices.count == 2 && add_constant_offset(op, &offset) &&
                 offset == llvm_member_offset(op_type_attr(op, FIELD_elem_type),
                                              indices.items[1]->integer)
             ? indices.items[1]->integer
             : -1;
}

static bool has_item_in(const Op *parent, int64_t offset, int64_t bytes) {
  int64_t base = 0;
  const Value *root = constant_root(op_value(parent, FIELD_var_ptr), &base);
  Values members = op_group(parent, FIELD_members);
  VEC_FOR_EACH (member, members) {
    int64_t start = 0;
    if (!is_same_expression(constant_root(op_value(member->op, FIELD_var_ptr), &start), root))
      return true;
    int64_t end = start + llvm_size_of(op_type_attr(member->op, FIELD_var_type));
    if (start < base + offset + bytes && base + offset < end)
      return true;
  }
  return false;
}

static void map_used_member(Op *compute, const Op *parent, int64_t index, bool is_written) {
  const Type *type = op_type_attr(parent, FIELD_var_type);
  int64_t offset = llvm_member_offset(type, index);
  Builder b = builder_before(compute);
  AccData data = {.var = llvm_offset(&b, op_value(parent, FIELD_var_ptr), offset),
                  .var_type = llvm_member_type(type, index),
                  .clause = is_written ? ACC_DATA_COPY : ACC_DATA_COPYIN,
                  .is_implicit = true,
                  .name = op_text_attr(parent, FIELD_name)};
  if (has_item_in(parent, offset, llvm_size_of(data.var_type)))
    return;
  Op *entry = acc_build_entry(&b, OP_ACC_COPYIN, data);
  op_set_attr(entry, GW_OPENMP_RULES, attr_unit());
  op_add_to_group(compute, FIELD_dataClauseOperands, op_result(entry, 0));
  b = builder_after(compute);
  acc_build_exit(&b, is_written ? OP_ACC_COPYOUT : OP_ACC_DELETE, entry);
}

void map_used_members(const Op *target, Op *compute, Op *parent, const Value *arg) {
  const Type *type = op_type_attr(parent, FIELD_var_type);
  if (!arg || !op_int_attr(parent, FIELD_partial_map, false) || !is_llvm_struct(type))
    return;
  MemberUse *uses = NEW_ARRAY(MemberUse, llvm_member_count(type));
  FOR_EACH_USE (use, arg) {
    int64_t index = member_taken_by(use->user);
    if (index >= 0 && op_type_attr(use->user, FIELD_elem_type) == type) {
      if (uses[index] != WRITTEN)
        uses[index] = is_written_in(op_result(use->user, 0), target) ? WRITTEN : READ;
    } else if (omp_map_flags_of(parent) & OMP_MAP_IMPLICIT && !is_annotation(use->user)) {
      op_set_attr(parent, FIELD_partial_map, attr_bool(false));
      return;
    }
  }
  for (int64_t index = 0; index < llvm_member_count(type); index++)
    if (uses[index] != UNUSED)
      map_used_member(compute, parent, index, uses[index] == WRITTEN);
}
