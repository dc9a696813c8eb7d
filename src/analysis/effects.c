// Effects come from an op's traits, from the name of an intrinsic, or from the `memory_effects` of
// a call or its callee. An op of which nothing is known may read and write anything.
#include "analysis/effects.h"

#include "analysis/loops.h"
#include "dialect/llvm/build.h"

#include <string.h>

#define INTRINSIC_PREFIX "llvm.intr."

static const char *intrinsic_name(const Op *op) {
  return starts_with(op->name, INTRINSIC_PREFIX) ? op->name + strlen(INTRINSIC_PREFIX) : "";
}

bool is_intrinsic(const Op *op, const char *name) {
  return equals(intrinsic_name(op), name);
}

bool is_memory_copy(const Op *op) {
  return is_intrinsic(op, "memcpy") || is_intrinsic(op, "memmove");
}

bool is_annotation(const Op *op) {
  const char *name = intrinsic_name(op);
  return starts_with(name, "lifetime.") || starts_with(name, "dbg.") || equals(name, "assume") ||
         equals(name, "experimental.noalias.scope.decl");
}

static bool is_plain(const Op *op) {
  return !op_attr(op, FIELD_volatile_) && op_int_attr(op, FIELD_ordering, 0) == 0;
}

bool is_plain_load(const Op *op) {
  return op->code == OP_LLVM_LOAD && is_plain(op);
}

bool is_plain_store(const Op *op) {
  return op->code == OP_LLVM_STORE && is_plain(op);
}

Value *accessed_address(const Op *op) {
  return op_operand(op, op->code == OP_LLVM_LOAD ? 0 : 1);
}

const Type *accessed_type(const Op *op) {
  return (op->code == OP_LLVM_LOAD ? op_result(op, 0) : op_operand(op, 0))->type;
}

// The text of the call's #llvm.memory_effects, or "".
static const char *declared_effects(const Op *call) {
  const Attr *effects = op_attr(call, FIELD_memory_effects);
  if (!effects && llvm_callee(call)) {
    const Op *callee = symbol_lookup(op_root(call), llvm_callee(call));
    effects = callee ? op_attr(callee, FIELD_memory_effects) : NULL;
  }
  return effects && effects->text ? effects->text : "";
}

static bool touches_only_arguments(const char *effects) {
  return strstr(effects, "other = none") && strstr(effects, "inaccessibleMem = none");
}

static bool takes_pointer(const Op *op) {
  VEC_FOR_EACH (use, op->operands) {
    if (is_llvm_ptr(use.value->type))
      return true;
  }
  return false;
}

bool is_pure(const Op *op) {
  if (op_has_trait(op, PURE))
    return true;
  if (op->results.count == 0)
    return false;
  if (op->code == OP_LLVM_CALL) {
    const char *effects = declared_effects(op);
    return touches_only_arguments(effects) &&
           (strstr(effects, "argMem = none") || !takes_pointer(op));
  }
  bool is_any_intrinsic = *intrinsic_name(op) || op->code == OP_LLVM_CALL_INTRINSIC;
  return is_any_intrinsic && op->operands.count > 0 && !takes_pointer(op);
}

bool is_speculatable(const Op *op) {
  if (!is_pure(op) || op->code == OP_LLVM_CALL)
    return false;
  int64_t divisor = 0;
  return !op_has_trait(op, MAY_TRAP) ||
         (op->operands.count == 2 && match_int(op_operand(op, 1), &divisor) && divisor > 0);
}

static void add(MemoryAccesses *list, Op *op, Value *address, bool reads, bool writes,
                int64_t size) {
  vec_push(list, (MemoryAccess){op, address, reads, writes, size, NEW(AddressFacts)});
}

static void add_call(MemoryAccesses *list, Op *call) {
  const char *effects = declared_effects(call);
  if (!touches_only_arguments(effects)) {
    add(list, call, NULL, true, !*effects || strstr(effects, "write"), 0);
    return;
  }
  bool writes = !strstr(effects, "argMem = read,") && !strstr(effects, "argMem = none");
  VEC_FOR_EACH (use, call->operands) {
    if (is_llvm_ptr(use.value->type))
      add(list, call, use.value, true, writes, 0);
  }
}

static void add_other(MemoryAccesses *list, Op *op) {
  if (is_memory_copy(op) || is_intrinsic(op, "memset")) {
    int64_t size = 0;
    match_int(op_operand(op, 2), &size);
    if (is_memory_copy(op))
      add(list, op, op_operand(op, 1), true, false, size);
    add(list, op, op_operand(op, 0), false, true, size);
  } else if (!op_has_trait(op, TERMINATOR) && !op_has_trait(op, RECURSIVE_EFFECTS) &&
             !is_annotation(op) && !starts_with(intrinsic_name(op), "stack")) {
    add(list, op, NULL, true, !op_has_trait(op, READS_MEMORY), 0);
  }
}

static void add_own(MemoryAccesses *list, Op *op) {
  switch (op->code) {
  case OP_LLVM_LOAD:
    add(list, op, accessed_address(op), true, !is_plain(op), llvm_size_of(accessed_type(op)));
    break;
  case OP_LLVM_STORE:
    add(list, op, accessed_address(op), false, true, llvm_size_of(accessed_type(op)));
    break;
  case OP_GW_ACCUMULATE:
    add(list, op, op_operand(op, 1), true, true, llvm_size_of(op_operand(op, 0)->type));
    break;
  case OP_LLVM_ATOMICRMW:
  case OP_LLVM_CMPXCHG:
    add(list, op, op_operand(op, 0), true, true, llvm_size_of(op_operand(op, 1)->type));
    break;
  case OP_GW_REDUCTION_MERGE: {
    const Op *copy = defined_by(op_operand(op, 0), OP_GW_REDUCTION_COPY);
    add(list, op, op_operand(op, 0), true, false, 0);
    add(list, op, copy ? op_operand(copy, 0) : NULL, true, true, 0);
    break;
  }
  case OP_LLVM_CALL:
    add_call(list, op);
    break;
  case OP_ACC_COMPUTE_REGION:
  case OP_LLVM_ALLOCA:
  case OP_GW_REDUCTION_COPY:
    break;
  default:
    add_other(list, op);
  }
}

// Other threads' stores may come into view there, and this thread's must be out by then.
static bool synchronizes(const Op *op) {
  int64_t order =
      op_int_attr(op, op->code == OP_LLVM_CMPXCHG ? FIELD_success_ordering : FIELD_ordering, 0);
  bool only_updates = op->code == OP_LLVM_ATOMICRMW && !op_result(op, 0)->uses;
  return order > ORDER_MONOTONIC ||
         ((order || op_attr(op, FIELD_volatile_)) && !only_updates && is_in_threads_loop(op));
}

static void add_all(MemoryAccesses *list, Op *op) {
  if (is_pure(op))
    return;
  add_own(list, op);
  if (synchronizes(op))
    add(list, op, NULL, true, true, 0);
  VEC_FOR_EACH (region, op->regions) {
    FOR_EACH_BLOCK (block, region) {
      FOR_EACH_OP (inner, block) {
        add_all(list, inner);
      }
    }
  }
}

MemoryAccesses memory_accesses(Op *op) {
  MemoryAccesses list = {0};
  add_all(&list, op);
  return list;
}

bool writes_memory(Op *op) {
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses)
    if (access.writes)
      return true;
  return false;
}
