// What a launch's kernel does with its arguments.
#include "passes/launch/describe.h"

#include "analysis/alias.h"

static bool makes_no_pointers(const Op *function, Map *seen) {
  if (!set_add(seen, function))
    return true;
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_LLVM_CALL && !is_pure(op)) {
      const char *name = llvm_callee(op);
      const Op *callee = name ? symbol_lookup(op_root(op), name) : NULL;
      if (!callee ||
          !(op_body(callee, 0) ? makes_no_pointers(callee, seen) : starts_with(name, "__gw_")))
        return false;
    } else if (op->results.count == 1 && op_result(op, 0)->type == PTR &&
               (op->code == OP_LLVM_INTTOPTR || op->code == OP_LLVM_EXTRACTVALUE ||
                !(is_pure(op) || op->regions.count || op->code == OP_LLVM_ALLOCA))) {
      return false;
    }
  }
  return true;
}

bool is_self_contained(const Op *launch) {
  Values args = launch_read_kernel(launch).args;
  VEC_FOR_EACH (arg, args) {
    const Value *base = pointer_base(arg);
    if (arg->type == PTR && !defined_by(base, OP_LAUNCH_ADDRESS) &&
        !defined_by(base, OP_LAUNCH_DEVICE_POINTER) && !defined_by(base, OP_LAUNCH_TEMPORARY))
      return false;
  }
  const Op *kernel = launch_function_of(launch);
  return kernel && op_body(kernel, 0) && makes_no_pointers(kernel, &(Map){0});
}

// The parameter that the use of a launch.kernel gives its value to, or NULL.
static const Value *parameter_for(const Use *use) {
  const Op *kernel = launch_function_of(use->user);
  const Block *body = kernel ? op_body(kernel, 0) : NULL;
  int index = 1 + use_index(use) - op_group_span(use->user, FIELD_args).start;
  return body && index > 0 && index < body->args.count ? block_arg(body, index) : NULL;
}

static void add_uses(const Value *pointer, PointerUse *found) {
  FOR_EACH_USE (use, pointer) {
    const Op *user = use->user;
    const Value *derived = user->code == OP_LLVM_GETELEMENTPTR ? op_result(user, 0)
                           : user->code == OP_LAUNCH_KERNEL    ? parameter_for(use)
                                                               : NULL;
    if (derived) {
      add_uses(derived, found);
      continue;
    }
    found->is_indexed |= user->code == OP_LLVM_LOAD || user->code == OP_LLVM_ATOMICRMW ||
                         (user->code == OP_LLVM_STORE && use_index(use) == 1);
    found->may_write |= user->code != OP_LLVM_LOAD && user->code != OP_LLVM_ICMP &&
                        user->code != OP_LAUNCH_BYTES_FROM;
  }
}

PointerUse kernels_use_of(const Value *pointer) {
  PointerUse found = {0};
  add_uses(pointer, &found);
  return found;
}
