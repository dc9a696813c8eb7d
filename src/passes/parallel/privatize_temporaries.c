// gw-privatize-temporaries: `kernels` copies every variable that it writes back to the host. If
// nothing reads it there, as with loop counters and temporaries, the region takes its own copy. The
// same goes for what another construct has taken for a result, or uses as its loops' scratch.
#include "analysis/alias.h"
#include "analysis/exposure.h"
#include "analysis/loops.h"
#include "analysis/results.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/host_variables.h"
#include "passes/parallel/shared_scalars.h"
#include "passes/scalar/scalar.h"

// Every thread may end up with a copy.
enum { MAX_PRIVATE_BYTES = 2048 };

static bool is_updated_atomically(Value *arg) {
  Ops users = {0};
  find_all_pointer_users(arg, &users);
  VEC_FOR_EACH (user, users) {
    if (user->code == OP_LLVM_ATOMICRMW || user->code == OP_LLVM_CMPXCHG ||
        op_int_attr(user, FIELD_ordering, 0) != 0)
      return true;
  }
  return false;
}

static bool privatize(Op *region, Value *arg, Op *clause, HostVariables *variables) {
  const Type *type = op_type_attr(clause, FIELD_varType);
  Value *variable = acc_var(clause);
  if (llvm_size_of(type) > MAX_PRIVATE_BYTES || !is_never_present(variables, variable) ||
      is_updated_atomically(arg) || is_read_after(variables, variable, region))
    return false;
  bool needs_value = reads_earlier_contents(region, arg, llvm_size_of(type));
  if (needs_value && (is_llvm_aggregate(type) || may_be_in_flight(variables, variable, clause)))
    return false;
  Builder b = builder_at_start(op_body(region, 0), region->loc);
  Value *copy = llvm_alloca(&b, type, NULL);
  op_set_attr(copy->op, GW_NAME, op_attr(clause, FIELD_name));
  value_replace(arg, copy);
  if (needs_value) {
    Builder host = builder_before(clause);
    llvm_store(&b, compute_pass_in(region, llvm_load(&host, type, variable)), copy);
  }
  return true;
}

// Whether each gang could do with its own: all uses are in parallel loops that fill it first.
static bool is_scratch_of_loops(Op *region, Value *arg, const Op *clause) {
  int64_t size = llvm_size_of(op_type_attr(clause, FIELD_varType));
  if (size > MAX_PRIVATE_BYTES || !find_all_pointer_users(arg, NULL))
    return false;
  Ops accesses = scalar_accesses(arg, region);
  Map seen = {0};
  VEC_FOR_EACH (access, accesses) {
    Op *loop = outermost_directed_loop(access, region);
    if (!loop || is_in_threads_loop(access) ||
        (set_add(&seen, loop) && reads_earlier_contents(loop, arg, size)))
      return false;
  }
  return is_read_in(region, arg);
}

static void privatize_temporaries(Op *region, HostVariables *variables) {
  Values args = op_body(region, 0)->args;
  Ops clauses = {0};
  VEC_FOR_EACH (arg, args) {
    Op *clause = clause_behind(arg);
    if (is_implicit_copy(clause) &&
        (is_kernels_region(region) || op_attr(clause, GW_RESULT) ||
         is_scratch_of_loops(region, arg, clause)) &&
        privatize(region, arg, clause, variables))
      vec_push(&clauses, clause);
  }
  if (clauses.count > 0)
    clean_region(region);
  VEC_FOR_EACH (clause, clauses) {
    diag_remark(region->loc, "'%s' is not used after the region, and is private instead of copied",
                op_attr(clause, FIELD_name) ? op_text_attr(clause, FIELD_name) : "a temporary");
    drop_clause_if_unused(clause);
  }
}

void pass_gw_privatize_temporaries(Op *root, const PassOptions *options) {
  (void)options;
  HostVariables variables = {0};
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  remember_host_variables();
  VEC_FOR_EACH (region, regions)
    privatize_temporaries(region, &variables);
  forget_host_variables();
}
