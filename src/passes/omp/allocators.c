// The `allocate` clause and directive. A team's variables are in shared memory and a thread's are
// in registers whichever predefined allocator is named, so those only leave the alignment to see
// to. An allocator that the program made is called.
#include "passes/omp/lowering.h"

#include "ir/dominance.h"
#include "passes/acc/variables.h"

static Value *own_allocator(Value *allocator) {
  return allocator && !match_int(allocator, NULL) ? allocator : NULL;
}

void find_allocation(const Op *construct, Shared *variable) {
  Values named = op_has_group(construct, FIELD_allocate_vars)
                     ? op_group(construct, FIELD_allocate_vars)
                     : NO_VALUES;
  const Attr *alignments = op_attr(construct, OMP_ALIGNMENTS);
  VEC_FOR_EACH (address, named) {
    if (address != variable->original)
      continue;
    variable->allocator =
        own_allocator(op_group(construct, FIELD_allocator_vars).items[address_index]);
    variable->alignment = alignments ? alignments->elements.items[address_index]->integer : 0;
  }
}

bool has_special_storage(Shared variable) {
  return variable.allocator || variable.alignment > 1;
}

static void align(Op *alloca, int64_t alignment) {
  if (alignment > 1 && alignment > op_int_attr(alloca, FIELD_alignment, 1))
    op_set_attr(alloca, FIELD_alignment,
                attr_int(I64, alignment > USUAL_ALIGNMENT ? alignment : USUAL_ALIGNMENT));
}

static Value *bytes_of(Builder *b, const Type *type, Value *count) {
  return llvm_mul(b, or_else(b, count, 1), llvm_i64(b, llvm_size_of(type)));
}

static Value *build_allocation(Builder *b, Value *allocator, int64_t alignment, Value *bytes) {
  return llvm_call(b, "omp_aligned_alloc", PTR,
                   VALUES(llvm_i64(b, alignment > USUAL_ALIGNMENT ? alignment : USUAL_ALIGNMENT),
                          bytes, llvm_resize(b, allocator, I64)));
}

static void build_release(Op *before, Value *memory, Value *allocator) {
  Builder b = builder_before(before);
  llvm_call(&b, "omp_free", NULL, VALUES(memory, llvm_resize(&b, allocator, I64)));
}

Value *allocate_copy(Shared variable, const Type *type, Value *count, Op *start, Op *end) {
  Builder b = builder_before(start);
  if (!variable.allocator) {
    Value *copy = llvm_alloca(&b, type, count);
    align(copy->op, variable.alignment);
    return copy;
  }
  Value *copy =
      build_allocation(&b, variable.allocator, variable.alignment, bytes_of(&b, type, count));
  build_release(end, copy, variable.allocator);
  return copy;
}

// ---- The directive

static Ops ends_of_life(const Value *variable, const Op *directive) {
  Ops ends = {0};
  FOR_EACH_USE (use, variable)
    if (starts_with(use->user->name, "llvm.intr.lifetime.end"))
      vec_push(&ends, use->user);
  return ends.count ? ends : region_exits(directive->block->region);
}

// The variable's declaration comes first, and may have given it a value.
static void move_to_allocator(Op *directive, Op *alloca, Value *allocator) {
  Value *variable = op_result(alloca, 0);
  Builder b = builder_before(directive);
  Value *bytes = bytes_of(&b, op_type_attr(alloca, FIELD_elem_type), op_operand(alloca, 0));
  Value *memory = build_allocation(&b, allocator, op_int_attr(directive, FIELD_align, 1), bytes);
  Dominance dominance = {0};
  Ops ends = ends_of_life(variable, directive);
  FOR_EACH_USE (use, variable)
    if (!starts_with(use->user->name, "llvm.intr.lifetime.") &&
        value_dominates(&dominance, memory, use->user))
      use_set(use, memory);
  llvm_memcpy(&b, memory, variable, bytes);
  VEC_FOR_EACH (end, ends)
    if (value_dominates(&dominance, memory, end))
      build_release(end, memory, allocator);
}

void lower_allocate_directive(Op *op) {
  Values variables = op->code == OP_OMP_ALLOCATE_DIR ? op_group(op, FIELD_varList) : NO_VALUES;
  Value *allocator = own_allocator(op_value(op, FIELD_allocator));
  VEC_FOR_EACH (variable, variables) {
    Op *alloca = defined_by(address_root(variable), OP_LLVM_ALLOCA);
    if (!alloca)
      diag_error(op->loc, "in device code, 'allocate' can name only automatic variables; one that "
                          "is declared in 'teams' is in the team's own memory");
    else if (allocator)
      move_to_allocator(op, alloca, allocator);
    else
      align(alloca, op_int_attr(op, FIELD_align, 1));
  }
  op_erase(op);
}
