// The `allocate` clause and directive. A team's variables are in shared memory and a thread's are
// in registers whichever predefined allocator is named, so those only leave the alignment to see
// to. An allocator that the program made is called.
#include "passes/omp/lowering.h"

#include "analysis/effects.h"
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

static Value *bytes_of(Builder *b, const Type *type, Value *count) {
  return llvm_mul(b, or_else(b, count, 1), llvm_i64(b, llvm_size_of(type)));
}

// Returns the variable's address from now on. Shared memory has only the usual alignment, so a
// larger one takes spare bytes.
static Value *align(Op *alloca, int64_t alignment) {
  if (alignment > op_int_attr(alloca, FIELD_alignment, 1))
    op_set_attr(alloca, FIELD_alignment, attr_int(I64, USUAL_ALIGNMENT));
  if (alignment <= USUAL_ALIGNMENT)
    return op_result(alloca, 0);
  Builder b = builder_before(alloca);
  Value *bytes = bytes_of(&b, op_type_attr(alloca, FIELD_elem_type), op_operand(alloca, 0));
  Value *room = llvm_alloca(&b, I8, llvm_add(&b, bytes, llvm_i64(&b, alignment)));
  Value *below =
      llvm_binary(&b, OP_LLVM_SUB, llvm_i64(&b, 0), llvm_cast(&b, OP_LLVM_PTRTOINT, room, I64));
  Value *address = llvm_element(&b, I8, room, llvm_and(&b, below, llvm_i64(&b, alignment - 1)));
  op_set_attr(room->op, GW_NAME, op_attr(alloca, GW_NAME));
  FOR_EACH_USE (use, op_result(alloca, 0))
    if (is_annotation(use->user))
      op_erase(use->user);
  op_replace(alloca, VALUES(address));
  return address;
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
  if (!variable.allocator)
    return align(llvm_alloca(&b, type, count)->op, variable.alignment);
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

static bool is_for_team(const Op *directive) {
  enum { CGROUP_ALLOCATOR = 6, PTEAM_ALLOCATOR = 7 };
  const Value *allocator = op_value(directive, FIELD_allocator);
  return allocator && (is_int(allocator, CGROUP_ALLOCATOR) || is_int(allocator, PTEAM_ALLOCATOR));
}

// The global behind an address, which may be one of the target's arguments; or NULL.
static const Op *global_at(const Op *target, const Value *address) {
  Values args = omp_clause_args(target, FIELD_map_vars), maps = op_group(target, FIELD_map_vars);
  VEC_FOR_EACH (arg, args)
    if (arg == address)
      address = op_value(maps.items[arg_index]->op, FIELD_var_ptr);
  return addressed_symbol(address->op);
}

static void replace_global(Op *target, Op *directive, const Op *global) {
  Op *teams = op_enclosing(directive, OP_OMP_TEAMS), *owner = teams ? teams : target;
  Builder b = builder_at_start(op_body(owner, 0), directive->loc);
  Value *own = llvm_alloca(&b, op_type_attr(global, FIELD_global_type), NULL);
  int64_t usual = op_int_attr(global, FIELD_alignment, 1),
          asked = op_int_attr(directive, FIELD_align, 1);
  op_set_attr(own->op, GW_NAME, op_attr(global, GW_NAME));
  own = align(own->op, usual > asked ? usual : asked);
  Ops ops = ops_preorder(owner);
  VEC_FOR_EACH (op, ops)
    VEC_FOR_EACH (use, op->operands)
      if (is_llvm_ptr(use.value->type) && global_at(target, use.value) == global)
        op_set_operand(op, use_index, own);
}

// That is how programs for Clang declare shared memory. As there, it starts with no value.
void give_teams_their_statics(Op *target) {
  Ops directives = ops_with_code(target, OP_OMP_ALLOCATE_DIR);
  VEC_FOR_EACH (directive, directives)
    for (int i = 0; is_for_team(directive) && i < op_group_span(directive, FIELD_varList).count;
         i++)
      if (global_at(target, op_operand(directive, i)))
        replace_global(target, directive, global_at(target, op_operand(directive, i)));
}

void lower_allocate_directive(Op *op) {
  Values variables = op->code == OP_OMP_ALLOCATE_DIR ? op_group(op, FIELD_varList) : NO_VALUES;
  Value *allocator = own_allocator(op_value(op, FIELD_allocator));
  VEC_FOR_EACH (variable, variables) {
    Op *alloca = defined_by(address_root(variable), OP_LLVM_ALLOCA);
    if (!alloca && (is_for_team(op) || op_int_attr(op, FIELD_align, 1) > USUAL_ALIGNMENT))
      diag_error(op->loc,
                 "'allocate' cannot give this static variable that allocator or alignment");
    else if (!alloca)
      continue;
    else if (allocator)
      move_to_allocator(op, alloca, allocator);
    else
      align(alloca, op_int_attr(op, FIELD_align, 1));
  }
  op_erase(op);
}
