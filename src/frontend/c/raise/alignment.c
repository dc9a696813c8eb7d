// Clang tells each access how the variable itself is aligned, which for an array is more than its
// type needs. A construct may use a copy of the variable or of a section, which is not so aligned.
#include "frontend/c/raise/raise.h"

#include "analysis/alias.h"
#include "analysis/effects.h"
#include "dialect/acc/acc.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"

// What a clause's value stands for, or NULL.
static Value *clause_variable(const Value *value) {
  static const char *const groups[] = {FIELD_map_vars, FIELD_private_vars, FIELD_reduction_vars};
  if (value->op)
    return acc_is_data_entry(value->op) || value->op->code == OP_OMP_MAP_INFO
               ? op_operand(value->op, 0)
               : NULL;
  const Op *owner = value->block->region->op;
  for (int i = 0; omp_is_op(owner) && i < COUNT_OF(groups); i++) {
    Values args = op_has_group(owner, groups[i]) ? omp_clause_args(owner, groups[i]) : (Values){0};
    VEC_FOR_EACH (arg, args)
      if (arg == value)
        return op_group(owner, groups[i]).items[arg_index];
  }
  return NULL;
}

static const Op *variable_at(Value *pointer) {
  Value *base = pointer_base(pointer);
  for (Value *outer; (outer = clause_variable(base));)
    base = pointer_base(outer);
  return base->op;
}

// The type of the variable that the pointer is into, if a construct stands between it and `user`.
static const Type *outer_variable_type(Op *module, const Op *user, Value *pointer) {
  const Op *base = pointer->type == PTR ? variable_at(pointer) : NULL;
  if (!base || op_parent(user)->code == OP_LLVM_FUNC)
    return NULL;
  if (base->code == OP_LLVM_ALLOCA && op_parent(base) != op_parent(user))
    return op_type_attr(base, FIELD_elem_type);
  const Op *global = base->code == OP_LLVM_ADDRESSOF
                         ? symbol_lookup(module, op_text_attr(base, FIELD_global_name))
                         : NULL;
  return global && global->code == OP_LLVM_GLOBAL ? op_type_attr(global, FIELD_global_type) : NULL;
}

static void limit_access(Op *module, Op *access) {
  const Type *type = outer_variable_type(module, access, accessed_address(access));
  int64_t size = llvm_size_of(accessed_type(access));
  if (!type || op_int_attr(access, FIELD_alignment, 1) <= llvm_align_of(type))
    return;
  bool is_atomic = op_int_attr(access, FIELD_ordering, 0);
  op_set_attr(access, FIELD_alignment, attr_int(I64, is_atomic ? size : llvm_align_of(type)));
}

static void limit_arguments(Op *module, Op *call) {
  Attrs limited = {0};
  VEC_FOR_EACH (attrs, op_attr(call, FIELD_arg_attrs)->elements) {
    const Type *type = outer_variable_type(module, call, op_operand(call, attrs_index));
    const Attr *known = dictionary_get(attrs, "llvm.align");
    if (type && known && known->integer > llvm_align_of(type)) {
      Attrs entry = ATTRS(attr_string("llvm.align"), attr_int(I64, llvm_align_of(type)));
      vec_push(&limited, attr_get((Attr){.kind = ATTR_DICTIONARY, .elements = entry}));
    } else {
      vec_push(&limited, attrs);
    }
  }
  op_set_attr(call, FIELD_arg_attrs, attr_array(limited));
}

void limit_alignments(Op *module) {
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_LLVM_LOAD || op->code == OP_LLVM_STORE)
      limit_access(module, op);
    else if ((is_memory_copy(op) || is_intrinsic(op, "memset")) && op_attr(op, FIELD_arg_attrs))
      limit_arguments(module, op);
  }
}
